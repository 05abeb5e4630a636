"""Results of a made-up study, in the form that the engine hands over, with no training."""

import itertools
import json

import numpy as np
import pandas as pd

from benchmark.results import Results

CLASSES = {"wear": [], "state": ["below 0.2 mm", "0.2 to 0.7 mm", "from 0.7 mm"]}
LEAKY = {"mixed-windows": 0.25, "mixed": 0.5}  # how much of the error is left
METHODS = {"dummy": 0.3, "clock": 0.1, "forest": 0.09, "knn": 0.2}  # the size of each one's errors
AWKWARD = ("<script>alert(1)</script>", "=1+1", "a_b&c", '"><img src=x>', r"50% $x^2$ #{\y}|~", "[*Größe µ 刀*]")


def awkward():
    """A study with every kind of figure, and names that mean something in HTML, LaTeX, Markdown or a spreadsheet."""
    methods = {"dummy": 0.3, "clock": 0.1, "broken": 1} | {name: 0.05 * (n + 1) for n, name in enumerate(AWKWARD)}
    tables = {"datasets": ("<b>mill</b>", "lathe"), "tasks": ("wear", "state"), "splits": ("tool", "mixed")}
    return made_up(methods, **tables, tools=AWKWARD, cuts=6, noise=(20,), failed=("broken",), diagnostics=True)


def made_up(
    methods=METHODS,
    *,
    datasets=("mill",),
    tasks=("wear",),
    splits=("tool",),
    tools=8,
    cuts=10,
    seeds=1,
    repeats=1,
    noise=(),
    failed=(),
    diagnostics=False,
    seed=0,
):
    rng = np.random.default_rng(seed)
    names = [f"T{number + 1}" for number in range(tools)] if isinstance(tools, int) else tools
    training_seed, repeat, tool, cut = (axis.ravel() for axis in np.indices((seeds, repeats, len(names), cuts)))
    wear = (0.05 + 0.9 * (cut / cuts) ** 1.3) * (0.8 + 0.4 * tool / len(names))
    rows = pd.DataFrame({"seed": training_seed, "repeat": repeat, "tool": np.array(names)[tool], "order": cut * 1.0})
    rows = rows.assign(recording=rows["tool"] + "/" + cut.astype(str), window=None, case=rows["tool"])
    rows = rows.astype({"window": "Int64"})

    def predict(task, size):
        guess = wear + size * (0.7 * rng.normal(size=len(names))[tool] + 0.7 * rng.normal(size=len(wear)))
        if task == "wear":
            return {"y_true": wear, "y_pred": guess, "y_low": guess - 1.6 * size, "y_high": guess + 1.6 * size}
        near = 1 / (0.01 + (guess[:, None] - [0.0, 0.45, 0.9]) ** 2)
        chances = {f"p_{index}": near[:, index] / near.sum(axis=1) for index in range(3)}
        labels = {"y_true": np.digitize(wear, [0.2, 0.7]) * 1.0, "y_pred": near.argmax(axis=1) * 1.0}
        return {**labels, "y_low": np.nan, "y_high": np.nan, **chances}

    record = _record(datasets, tasks, splits, methods, len(names), seeds)
    predictions, noisy, fits, folds = [], [], [], []
    for dataset, task, split in itertools.product(datasets, tasks, splits):
        table = {"dataset": dataset, "task": task, "split": split}
        leak = "Training holds later recordings of the tested tools." if split in LEAKY else ""
        record["tables"].append({**table, "leaky": bool(leak), "leak": leak, "folds": f"{split}/{repeats}"})
        fold = cut % 3 if leak else tool // 2 if split == "case" else tool
        for number, (index, name) in itertools.product(np.unique(fold), enumerate(names)):
            test = int(np.sum((fold == number) & (tool == index))) // (seeds * repeats)
            folds.append({**table, "repeat": 0, "fold": str(number), "tool": name, "train": cuts - test, "test": test})
        base = rows.assign(fold=fold.astype(str))
        for method, size in methods.items():
            key = {**table, "method": method}
            record["entries"].append(_entry(key, method in failed))
            if method in failed:
                continue
            size *= 1 if method in ("dummy", "clock") else LEAKY.get(split, 1)
            predictions.append(base.assign(**key, **predict(task, size)))
            if method not in ("dummy", "clock"):
                noisy += [base.assign(**key, **predict(task, size * (1 + 20 / db)), snr_db=db) for db in noise]
            for number in np.unique(fold):
                told = _diagnostics(rng) if diagnostics and method != "dummy" else {}
                cost = {"fit_seconds": 0.02 / size**2, "predict_seconds": 0.01, "predicted": cuts}
                fits.append(
                    {**key, "seed": 0, "repeat": 0, "fold": str(number), **cost, "diagnostics": json.dumps(told)}
                )
    frames = (pd.concat(parts, ignore_index=True) if parts else pd.DataFrame() for parts in (predictions, noisy))
    return Results(record, next(frames), pd.DataFrame(fits), pd.DataFrame(folds), next(frames))


def _record(datasets, tasks, splits, methods, tools, seeds):
    data = {"files": {}, "simulated": True, "unit": "mm", "states": [0.2, 0.7], "classes": CLASSES, "rate": 250}
    data |= {"channels": ["current", "vibration"], "recordings": 80, "tools": tools, "ordered": True, "facts": {}}
    data |= {"notes": ["Two cuts were corrupt."], "findings": ["The current clips in 4 recordings."]}
    study = {"datasets": list(datasets), "tasks": list(tasks), "splits": list(splits), "methods": list(methods)}
    return {
        "command": f"bench run --datasets {' '.join(datasets)}",
        "study": {**study, "trials": 20, "seeds": seeds, "budget": "quick", "noise": [], "device": "cpu"},
        "versions": {"wearbench": "0.1.0", "numpy": np.__version__},
        "hardware": {"cpu": "abacus", "cores": 2, "memory_gb": 8, "platform": "Linux"},
        "seconds": 12.0,
        "jobs": {"computed": 4, "cached": 0, "failed": 0},
        "datasets": {name: {"checksum": name, **data} for name in datasets},
        "tables": [],
        "entries": [],
    }


def _entry(key, failed):
    inputs = {"dummy": "", "clock": "settings+clock"}.get(key["method"], "sensors")
    outcome = {"status": "failed", "reason": "ValueError: it broke."} if failed else {"status": "ok", "reason": ""}
    about = {"trials": 20, "network": False, "summary": "A made-up method.", "log": "", "hyperparameters": []}
    return {**key, **outcome, "inputs": inputs, **about}


def _diagnostics(rng):
    features = [f"{channel}__{name}" for channel in ("current", "vibration") for name in ("rms", "peak", "skew")]
    falling = (1 / np.arange(1, 31) + 0.02 * rng.random(30)).round(4)
    return {
        "tuning": [{"trial": n, "loss": None if n == 3 else round(rng.random(), 4), "params": {}} for n in range(20)],
        "importances": {name: rng.random() for name in [*features, "history__current__rms", "feed"]},
        "curves": [{"name": "fit", "train": falling.tolist(), "validation": (falling + 0.1).tolist()}],
        "parameters": 1234,
    }
