"""Runs a study from an empty cache, with this checkout or with release 0.1.0, which is taken from git."""

import atexit
import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from tests.perf.rivals import timed

RELEASE = "595ee8d"
ROOT = Path(__file__).parents[2]
NO_LONGER_NEEDED = ["statsmodels", "patsy"]  # the release's other libraries are those of this checkout


def output(*command, **how):
    """What a command prints. Its errors go to the terminal."""
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **how).stdout


@functools.cache
def released():
    """A temporary folder with the release installed in it."""
    folder = Path(tempfile.mkdtemp(prefix="wearbench-release-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    output("git", "-C", ROOT, "archive", "--output", folder / "source.tar", RELEASE)
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder / "installed"]
    output(*install, folder / "source.tar", *NO_LONGER_NEEDED)
    return folder / "installed"


def cold_run(*words, jobs=2, release=False):
    """The seconds of `bench run`, and its leaderboard without the baselines."""
    environment = os.environ | ({"PYTHONPATH": str(released())} if release else {})
    with tempfile.TemporaryDirectory() as folder:
        where = ["--jobs", jobs, "--cache-dir", f"{folder}/cache", "--out", f"{folder}/out"]
        command = [sys.executable, "-P", "-m", "benchmark", "run", *words, *where]
        seconds = timed(lambda: output(*command, env=environment))
        table = pd.read_csv(f"{folder}/out/leaderboard.csv")
    return seconds, table.query("method not in ('dummy', 'clock')")
