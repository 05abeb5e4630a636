"""A study that needs NumPy alone, so that a worker starts quickly; and ways to watch the processes that run it."""

import json
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pandas as pd
import psutil

import benchmark

HEADER = """
import ctypes, os, subprocess, sys, time
from pathlib import Path
import numpy as np
from benchmark import register_method

NOTES = Path({folder!r})

def note(name, text):
    with open(NOTES / name, "a") as file:
        print(text, file=file)

def start_a_child():
    '''In a session of its own, so that killing the worker's group would miss it.'''
    note("pids", os.getpid())
    note("pids", subprocess.Popen([sys.executable, "-Sc", "import time; time.sleep(60)"], start_new_session=True).pid)

def hang_holding_the_gil():
    ctypes.PyDLL("kernel32").Sleep(60_000) if sys.platform == "win32" else ctypes.PyDLL(None).sleep(60)

class Line:
    '''Least squares, plus seeded noise. `before` runs in fit, and `after` on the predictions.'''
    def __init__(self, before=None, after=None):
        self.before, self.after = before, after
    def fit(self, x, y):
        if self.before:
            self.before()
        self.weights = np.linalg.lstsq(x, y)[0] + np.random.normal(0, 0.01)
    def predict(self, x):
        return (self.after or np.asarray)(x @ self.weights)

def method(name, before=None, after=None, **declared):
    '''`before` is left out of the fits that only size its intervals.'''
    register_method(name, **declared)(lambda task: Line(None if task.tuning else before, after))
"""
CARD = "name: small\ntable: cuts.csv\ncolumns:\n  tool: tool\n  wear: wear\n  features: [a, b]\n"
TOOLS = 3


def table(tools=TOOLS):
    rows = [(f"T{t}", 0.1 * i + 0.01 * t, i + 0.37 * t, (i * 7 + t) % 5 + 0.5) for t in range(tools) for i in range(6)]
    return pd.DataFrame(rows, columns=["tool", "wear", "a", "b"])


class SmallStudy:
    """A card, a plugin and a cache in one folder. Its recordings have no order, so `dummy` is its one baseline."""

    def __init__(self, folder, plugin='method("line")'):
        self.folder, self.plugin, self.card = Path(folder), Path(folder) / "mine.py", Path(folder) / "card.yaml"
        self.cache, self.out = self.folder / "cache", self.folder / "out"
        self.folder.mkdir(exist_ok=True)
        self.card.write_text(CARD)
        table().to_csv(self.folder / "cuts.csv", index=False)
        self.write(plugin)

    def write(self, plugin):
        self.plugin.write_text(HEADER.format(folder=str(self.folder)) + textwrap.dedent(plugin))

    def run(self, methods="line", **settings):
        usual = {"datasets": self.card, "plugins": self.plugin, "cache_dir": self.cache, "jobs": 1}
        return benchmark.run(methods=methods, **usual | settings)

    def words(self, *more):
        given = {"datasets": self.card, "plugin": self.plugin, "cache-dir": self.cache, "out": self.out}
        return ["run", *(f"--{name}={value}" for name, value in given.items()), *map(str, more)]

    def start(self, *more, **popen):
        command = [sys.executable, "-m", "benchmark", *self.words(*more)]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **popen)

    def notes(self, name):
        return (self.folder / name).read_text().split() if (self.folder / name).exists() else []

    def stored(self):
        return sorted((self.cache / "jobs").glob("*"))

    def counts(self):
        return json.loads((self.out / "run.json").read_text())["jobs"]


def rows(results):
    return results.leaderboard.set_index("method")


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)


def living(pids):
    def lives(pid):
        try:
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [pid for pid in pids if lives(pid)]


def descendants(process):
    return [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
