"""How far `auto` is from the best single method, which is picked with hindsight on each data set.

    python -m tests.perf.regret simulated        # a few minutes
    python -m tests.perf.regret development      # the real sets, and four of their tools at a time: hours
    python -m tests.perf.regret held-back        # sets that no choice in auto may rest on

A regret is auto's error over the best rival's: RMSE, or 1 − macro-F1. Rivals are untuned and have the same inputs.
"""

import argparse
import os
from pathlib import Path

import numpy as np
import pandas as pd

import benchmark
from benchmark import Task, fit_learner, method_named
from benchmark.plugins import load_installed
from tests.methods.shapes import SHAPES, simulate

RIVALS = ("linear", "svm", "gp", "extra-trees", "lightgbm")
EVERY_INPUT = ("sensors", "settings", "clock", "history")
BASELINES = {"dummy": (), "clock": ("settings", "clock")}
FIRST_SEED = 100  # lower ones were used in development
FEW = "tool:train=4"
REAL = {
    "development": [
        ("nasa", "wear", ["tool", "case", FEW]),
        ("vicomtech", "wear", ["tool", FEW]),
        ("phm2010-features", "wear", ["tool"]),
        ("femto:every=25", "rul", ["tool", FEW]),
        ("cmapss:cap=125", "rul", ["official"]),
        ("cwru-faults", "fault", ["tool"]),
        ("umich", "fault", ["tool"]),
        ("ottawa-features/card.yaml", "fault", ["tool"]),
        ("paderborn-features/card.yaml", "fault", ["tool"]),
    ],
    "held-back": [("ksf", "wear", ["tool"]), ("bosch", "fault", ["tool"])],
}


def simulated_errors(shape, seeds, rivals):
    """Each method's RMSE on 30 new tools, as the mean over some simulated shops."""
    errors = []
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        train, test = simulate(shape, seed)
        found = {}
        for name in ("auto", *rivals, *BASELINES):
            task = Task("wear", inputs=BASELINES.get(name, EVERY_INPUT), size=len(train))
            learner, _ = fit_learner(method_named(name).function, train, task)
            found[name] = task.kind.loss(test.y, learner.predict_rows(test.unlabelled()).value)
        errors.append(found)
    return pd.DataFrame(errors).mean()


def real_errors(dataset, task, splits, rivals):
    if dataset.endswith(".yaml"):
        dataset = str(Path(os.environ["BENCH_DATA"], dataset))
    methods = {"auto": "auto"} | {name: f"{name}:inputs=all" for name in rivals}
    board = benchmark.run(datasets=dataset, tasks=task, splits=splits, methods=methods, trials=0).leaderboard
    board["error"] = 1 - board["macro_f1"] if task == "fault" else board["rmse"]
    return {
        f"{name}, {split}": rows.set_index("method")["error"]
        for (name, split), rows in board.groupby(["dataset", "split"])
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", choices=["simulated", *REAL])
    parser.add_argument("--seeds", type=int, default=2, help="simulated shops of each shape")
    parser.add_argument("--rivals", nargs="+", default=RIVALS)
    arguments = parser.parse_args()
    load_installed()
    errors = {}
    if arguments.sets == "simulated":
        errors = {name: simulated_errors(shape, arguments.seeds, arguments.rivals) for name, shape in SHAPES.items()}
    for study in REAL.get(arguments.sets, []):
        errors |= real_errors(*study, arguments.rivals)
    table = pd.DataFrame(errors).T
    others = table.drop(columns="auto")
    table["best"] = others.idxmin(axis=1)
    table["regret"] = table["auto"] / others.min(axis=1)
    print(table.to_string(float_format="{:.4g}".format))
    mean = np.exp(np.log(table["regret"]).mean())
    print(f"\nGeometric mean of the regret: {mean:.2f}. Worst: {table['regret'].max():.2f}.")


if __name__ == "__main__":
    main()
