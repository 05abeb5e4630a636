"""`minirocket` and `quant` beside aeon's, on the same folds and windows.

    python -m tests.perf.series --aeon PYTHON [--dataset cwru-faults]

PYTHON is an interpreter that has aeon and torch. Times are CPU seconds from a cold start, imports included.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import benchmark
from benchmark.data.survey import survey_recording
from benchmark.scoring.metrics import macro_f1, rmse

WINDOW, WINDOWS = 512, 4
AEON = """
import json, sys
import numpy as np
data, name = np.load(sys.argv[1]), sys.argv[2]
x, y, fold, classes = data["x"], data["y"], data["fold"], int(data["classes"])
if classes:
    from aeon.classification.convolution_based import MiniRocketClassifier as minirocket
    from aeon.classification.interval_based import QUANTClassifier as quant
else:
    from aeon.regression.convolution_based import MiniRocketRegressor as minirocket
    from aeon.regression.interval_based import QUANTRegressor as quant
predicted = np.empty(len(y))
for each in np.unique(fold):
    train, test = x[fold != each].reshape(-1, *x.shape[2:]), x[fold == each].reshape(-1, *x.shape[2:])
    mean, spread = train.mean((0, 2), keepdims=True), train.std((0, 2), keepdims=True)
    labels = y[fold != each].repeat(x.shape[1])
    model = globals()[name](random_state=0).fit((train - mean) / spread, labels.astype(int) if classes else labels)
    answers = (model.predict_proba if classes else model.predict)((test - mean) / spread)
    pooled = answers.reshape(-1, x.shape[1], *answers.shape[1:]).mean(axis=1)
    predicted[fold == each] = model.classes_[pooled.argmax(axis=1)] if classes else pooled
print(json.dumps(predicted.tolist()))
"""


def children_seconds():
    times = os.times()
    return times.children_user + times.children_system


def compare(name, data, split, python, folder):
    before = children_seconds()
    method = f"{name}:window={WINDOW}:windows={WINDOWS}"
    study = {"splits": split, "jobs": 1, "cache_dir": folder / name}
    ours = benchmark.run(datasets=data, methods=method, **study).predictions.query("method == @method")
    our_seconds = children_seconds() - before

    view = benchmark.Scalograms(most=WINDOWS, events=False)
    cut = benchmark.Windowing(data.signals.rate, WINDOW, WINDOW // 2)
    source = dict(zip(data.table["recording"], data.signals.sources, strict=True))
    x = np.stack([view.windows(survey_recording(data.signals, source[each])[0], cut) for each in ours["recording"]])
    y = ours["y_true"].to_numpy()
    np.savez(folder / "data.npz", x=x, y=y, fold=ours["fold"].factorize()[0], classes=len(data.classes))
    before = children_seconds()
    theirs = json.loads(subprocess.check_output([python, "-c", AEON, folder / "data.npz", name]))
    score = macro_f1 if data.classes else rmse
    print(
        f"{name:11} {score.__name__}: ours {score(y, ours['y_pred'].to_numpy()):.3f} in {our_seconds:.0f} s,"
        f" aeon's {score(y, np.array(theirs)):.3f} in {children_seconds() - before:.0f} s"
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--aeon", required=True)
    parser.add_argument("--dataset", default="cwru-faults")
    parser.add_argument("--split", default="case:folds=3")
    arguments = parser.parse_args()
    data = benchmark.load_dataset(arguments.dataset)
    with tempfile.TemporaryDirectory() as folder:
        for name in ("minirocket", "quant"):
            compare(name, data, arguments.split, arguments.aeon, Path(folder))


if __name__ == "__main__":
    main()
