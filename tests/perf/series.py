"""`minirocket` and `quant` beside aeon's, on the same folds and windows.

    python -m tests.perf.series --aeon PYTHON [--dataset cwru-faults]

PYTHON is an interpreter that has aeon and torch. Times are CPU seconds from a cold start: imports are included,
and both our cache and that of aeon's compiler are empty. Ours also include reading the files, and the baselines.
"""

import argparse
import json
import os
import sys
import tempfile

import numpy as np
import pandas as pd

import benchmark
from benchmark.data.survey import survey_recording
from benchmark.scoring.metrics import macro_f1, rmse
from tests.perf.release import output

METHODS = ("minirocket", "quant")
DATASET, SPLIT = "cwru-faults", "case:folds=3"
WINDOW, WINDOWS = 512, 4
OURS = """
import sys
import benchmark
dataset, split, method, folder = sys.argv[1:]
results = benchmark.run(datasets=dataset, splits=split, methods=method, jobs=1, cache_dir=f"{folder}/cache")
results.predictions.query("method == @method").to_parquet(f"{folder}/ours.parquet")
"""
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


def timed_python(python, program, *arguments, **environment):
    """The CPU seconds of a new interpreter with all that it starts, and what it prints."""
    before = sum(os.times()[2:4])
    printed = output(python, "-P", "-c", program, *arguments, env=os.environ | environment)
    return sum(os.times()[2:4]) - before, printed


def compare(name, python, dataset=DATASET, split=SPLIT):
    """Our seconds, aeon's, and a note with both scores."""
    data, method = benchmark.load_dataset(dataset), f"{name}:window={WINDOW}:windows={WINDOWS}"
    with tempfile.TemporaryDirectory() as folder:
        our_seconds, _ = timed_python(sys.executable, OURS, dataset, split, method, folder)
        ours = pd.read_parquet(f"{folder}/ours.parquet")

        view = benchmark.Scalograms(most=WINDOWS, events=False)
        cut = benchmark.Windowing(data.signals.rate, WINDOW, WINDOW // 2)
        source = dict(zip(data.table["recording"], data.signals.sources, strict=True))
        x = [view.windows(survey_recording(data.signals, source[each])[0], cut) for each in ours["recording"]]
        y, file = ours["y_true"].to_numpy(), f"{folder}/data.npz"
        np.savez(file, x=np.stack(x), y=y, fold=ours["fold"].factorize()[0], classes=len(data.classes))
        their_seconds, theirs = timed_python(python, AEON, file, name, NUMBA_CACHE_DIR=f"{folder}/numba")
    score = macro_f1 if data.classes else rmse
    scores = score(y, ours["y_pred"].to_numpy()), score(y, np.array(json.loads(theirs)))
    return our_seconds, their_seconds, "CPU time; {} {:.3f} against {:.3f}".format(score.__name__, *scores)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--aeon", required=True, metavar="PYTHON")
    parser.add_argument("--dataset", default=DATASET)
    parser.add_argument("--split", default=SPLIT)
    arguments = parser.parse_args()
    for name in METHODS:
        ours, theirs, note = compare(name, arguments.aeon, arguments.dataset, arguments.split)
        print(f"{name:11} ours {ours:.1f} s, aeon's {theirs:.1f} s, of {note}", flush=True)


if __name__ == "__main__":
    main()
