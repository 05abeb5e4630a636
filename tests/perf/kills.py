"""Kills a small study at seeded random moments, and resumes it: `python -m tests.perf.kills`.

After each kill no process may live on, and the output folder must hold one whole run: the earlier one or the new one.
No stored job may be computed again, and a study that ends must have the numbers of an unbroken one.
"""

import argparse
import contextlib
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from collections import Counter
from pathlib import Path

import pandas as pd
import psutil

from benchmark import Results
from tests.engine.small_study import SmallStudy, wait_for

PLUGIN = "method('line', lambda: (note('fits', 'fit'), time.sleep(0.05)))"
WORDS = ("--methods=line", "--seeds=6", "--jobs=2")
SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT)
MARK = "BENCH_KILLS"


def survivors(mark):
    """The processes that inherited this mark from a run that was started here."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.environ().get(MARK) == mark:
                found.append(process)
    return found


def stored(study):
    """A job that is computed again gets a new file."""
    return {path.name: path.stat().st_ino for path in study.stored()}


def finish(study, *words):
    with study.start(*words) as run:
        assert run.wait() == 0, run.stderr.read()
    return Results.load(study.out).predictions


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, mark, moments, studies = random.Random(arguments.seed), uuid.uuid4().hex, Counter(), 0
    with tempfile.TemporaryDirectory() as folder:
        study, earlier_out = SmallStudy(folder, PLUGIN), Path(folder) / "earlier"
        earlier = finish(study, "--methods=dummy", "--jobs=1")
        shutil.copytree(study.out, earlier_out)
        shutil.rmtree(study.cache)
        started = time.monotonic()
        unbroken = finish(study, *WORDS)
        seconds, jobs = time.monotonic() - started, len(study.stored())

        while moments.total() < arguments.kills:
            shutil.rmtree(study.cache), shutil.rmtree(study.out), shutil.copytree(earlier_out, study.out)
            while True:
                before, number = stored(study), rng.choice(SIGNALS)
                delay = rng.uniform(0, seconds) if moments.total() < arguments.kills else None
                with study.start(*WORDS, env=os.environ | {MARK: mark}) as run:
                    try:
                        run.wait(delay)
                    except subprocess.TimeoutExpired:
                        run.send_signal(number)
                    said = run.stderr.read()
                wait_for(lambda: not survivors(mark), seconds=10)
                assert before.items() <= stored(study).items(), "A finished job was repeated."
                shown = Results.load(study.out).predictions
                assert shown.equals(earlier) or shown.equals(unbroken), "The output folder is mixed."
                assert pd.read_csv(study.out / "leaderboard.csv").method.nunique() == shown.method.nunique()
                if run.returncode == 0:
                    break
                assert run.returncode in (-number, 128 + number), said
                count = len(study.stored())
                moments[
                    "after the jobs" if count == jobs else "among the jobs" if count > len(before) else "before a job"
                ] += 1
            assert shown.equals(unbroken), "The numbers differ."
            assert study.counts() == {"computed": jobs - len(before), "cached": len(before), "failed": 0}
            assert not list(study.cache.rglob("*.partial"))
            studies += 1
    print(f"{moments.total()} kills in {studies} studies of {jobs} jobs: {dict(moments)}.")
    print("No process lived on, no stored job was repeated, and each study ended with the unbroken numbers.")


if __name__ == "__main__":
    main()
