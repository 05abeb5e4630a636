"""How fast a saved model answers one cut of 8 channels × 40,000 samples: `python -m tests.perf.serving_speed`.

Warm is `predict_one` with a state file, at the start of a tool's life and after 300 cuts. The command is the whole of
`bench predict` on one CSV file. The recordings are simulated. CPU time is not distorted by other work on the machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import benchmark
from benchmark_datasets.demo import demo

SIZE = {"samples": 40_000, "sensors": 8}
METHODS = ("linear:inputs=all", "forest", "auto")
LIFE = 300
TIMED = 20


def timed(call):
    """Wall and CPU milliseconds, with any child processes."""
    wall, cpu = time.perf_counter(), time.process_time() + sum(os.times()[2:4])
    call()
    return 1e3 * (time.perf_counter() - wall), 1e3 * (time.process_time() + sum(os.times()[2:4]) - cpu)


def summary(times):
    return "{:.0f} ms ({:.0f} of CPU)".format(*np.median(times, axis=0))


def measure(method, folder):
    training, path = demo(**SIZE), folder / "model"
    with mock.patch("benchmark.serving.fitting._score", return_value={"reason": "It was not scored."}):
        benchmark.fit(training, method, path, trials=0)
    cut, settings = demo(seed=1, tools=1, **SIZE).signals.sources[0], {"feed": 0.1, "depth": 1.0}
    clocks = np.linspace(3, 30, LIFE + 5)
    with benchmark.load(path, state=folder / "state") as model:
        warm = [
            timed(lambda clock=clock: model.predict_one(cut, tool="T", clock=clock, settings=settings))
            for clock in clocks[:LIFE]
        ]
    pd.DataFrame(cut.T, columns=training.channels).to_csv(folder / "cut.csv", index=False, float_format="%.6g")
    command = [sys.executable, "-m", "benchmark", "predict", "model", "cut.csv", "--tool=T", "--state=state"]
    command += ["--set", "feed=0.1", "depth=1", "--out=cut-prediction.csv"]
    whole = [
        timed(
            lambda clock=clock: subprocess.run(
                [*command, f"--clock={clock}"], cwd=folder, check=True, stdout=subprocess.DEVNULL
            )
        )
        for clock in clocks[LIFE:]
    ]
    return {"warm, new": summary(warm[:TIMED]), f"warm, cut {LIFE}": summary(warm[-TIMED:]), "command": summary(whole)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=METHODS)
    found = {}
    for method in parser.parse_args().methods:
        with tempfile.TemporaryDirectory() as folder:
            found[method] = measure(method, Path(folder))
    print(pd.DataFrame(found).T.to_string())


if __name__ == "__main__":
    main()
