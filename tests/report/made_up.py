"""Results of a made-up study, in the form that the engine hands over, with no training."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmark import registry
from benchmark.records import DatasetRecord, EntryRecord, RunRecord, StudyRecord, TableRecord
from benchmark.results import Results

STATES = ("below 0.2 mm", "0.2 to 0.7 mm", "from 0.7 mm")
LEAKY = {"mixed-windows": 0.25, "mixed": 0.5}  # how much of the error is left
HOLDS_OUT = {"mixed-windows": "windows", "mixed": "recordings"}
METHODS = {"dummy": 0.3, "clock": 0.1, "forest": 0.09, "knn": 0.2}  # the size of each one's errors
BASELINES = {"dummy": (), "clock": ("settings", "clock")}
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

    def predict(kind, size):
        guess = wear + size * (0.7 * rng.normal(size=len(names))[tool] + 0.7 * rng.normal(size=len(wear)))
        if not kind.is_classification:
            return {"y_true": wear, "y_pred": guess, "y_low": guess - 1.6 * size, "y_high": guess + 1.6 * size}
        near = 1 / (0.01 + (guess[:, None] - [0.0, 0.45, 0.9]) ** 2)
        chances = {f"p_{index}": near[:, index] / near.sum(axis=1) for index in range(3)}
        labels = {"y_true": np.digitize(wear, [0.2, 0.7]) * 1.0, "y_pred": near.argmax(axis=1) * 1.0}
        return {**labels, "y_low": np.nan, "y_high": np.nan, **chances}

    tables, entries, predictions, noisy, fits, folds = [], [], [], [], [], []
    for dataset, task, split in itertools.product(datasets, tasks, splits):
        where = {"dataset": dataset, "task": task, "split": split}
        table = _table(where, repeats)
        tables.append(table)
        fold = cut % 3 if table.leaky else tool // 2 if split == "case" else tool
        for number, (index, name) in itertools.product(np.unique(fold), enumerate(names)):
            test = int(np.sum((fold == number) & (tool == index))) // (seeds * repeats)
            train = 0 if table.train and (index - number) % len(names) > table.train else cuts - test
            folds.append({**where, "repeat": 0, "fold": str(number), "tool": name, "train": train, "test": test})
        base = rows.assign(fold=fold.astype(str))
        for method, size in methods.items():
            key = {**where, "method": method}
            entries.append(_entry(key, table, seeds, method in failed))
            if method in failed:
                continue
            if method not in BASELINES:
                size *= LEAKY.get(split, 1) * (len(names) / table.train if table.train else 1)
            predictions.append(base.assign(**key, **predict(table.kind, size)))
            for db in noise if method not in BASELINES else ():
                level = {"snr_db": float(db), "fault": "noise", "channel": "", "amount": np.nan}
                noisy.append(base.assign(**key, **predict(table.kind, size * (1 + 20 / db)), **level))
            for number in np.unique(fold):
                told = json.dumps(_diagnostics(rng) if diagnostics and method != "dummy" else {})
                cost = {"fit_seconds": 0.02 / size**2, "predict_seconds": 0.004, "view_seconds": 0.006}
                fit = {"seed": 0, "repeat": 0, "fold": str(number), "predicted": cuts, "diagnostics": told}
                fits.append(key | fit | cost)
    record = RunRecord(
        command=f"bench run --datasets {' '.join(datasets)}",
        study=StudyRecord(datasets=datasets, tasks=tasks, splits=splits, trials=20, seeds=seeds, budget="quick"),
        versions={"wearbench": "0.1.0", "numpy": np.__version__},
        hardware={"cpu": "abacus", "cores": 2, "memory_gb": 8, "platform": "Linux"},
        datasets={name: _data(name, len(names)) for name in datasets},
        tables=tuple(tables),
        entries=tuple(entries),
    )
    frames = (pd.concat(parts, ignore_index=True) if parts else pd.DataFrame() for parts in (predictions, noisy))
    return Results(record, next(frames), pd.DataFrame(fits), pd.DataFrame(folds), next(frames))


def with_record(results, **changes):
    return replace(results, record=replace(results.record, **changes))


def with_study(results, **changes):
    return with_record(results, study=replace(results.record.study, **changes))


def with_data(results, **changes):
    return with_record(results, datasets={n: replace(data, **changes) for n, data in results.record.datasets.items()})


def with_tables(results, **changes):
    return with_record(results, tables=tuple(replace(table, **changes) for table in results.record.tables))


def with_entries(results, *methods, **changes):
    entries = (replace(entry, **changes) if entry.method in methods else entry for entry in results.record.entries)
    return with_record(results, entries=tuple(entries))


def with_replay(changed_at, ends, ended=True, late_cost=5.0):
    """A study whose methods, "fixed" among them, change each tool at these ages. Recordings are one unit apart."""
    methods = {method: METHODS.get(method, 0.05) for method in changed_at if method != "fixed"}
    lives = []
    for method, ages in changed_at.items():
        for tool, (age, end, reached) in enumerate(zip(*np.broadcast_arrays(ages, ends, ended), strict=True), 1):
            clock = np.arange(1.0, np.ceil(end) + 1)
            own = {"method": method, "tool": f"T{tool}", "fold": str(tool), "end": end, "ended": reached}
            readings = {"clock": clock, "order": clock, "wear": clock / end * (1 if reached else 0.5)}
            lives.append(pd.DataFrame({**own, **readings, "y_pred": clock / age, "change": clock >= age}))
    replay = pd.concat(lives).assign(dataset="mill", task="wear", split="tool", seed=0, repeat=0)
    results = with_data(with_tables(made_up(methods, tools=len(ends)), late_cost=late_cost), limit=1.0)
    return replace(results, replay=replay.reset_index(drop=True))


def _data(name, tools):
    return DatasetRecord(
        checksum=name,
        simulated=True,
        unit="mm",
        states=(0.2, 0.7),
        classes={"state": STATES},
        channels=("current", "vibration"),
        rate=250,
        recordings=80,
        tools=tools,
        ordered=True,
        notes=("Two cuts were corrupt.",),
        findings=("The current clips in 4 recordings.",),
    )


def _table(where, repeats):
    kind = registry.tasks[where["task"]].kind
    split, _, train = where["split"].partition(":train=")
    return TableRecord(
        **where,
        kind=kind,
        unit="" if kind.is_classification else "mm",
        leaky=split in LEAKY,
        leak="Training holds later recordings of the tested tools." if split in LEAKY else "",
        folds=f"{where['split']}/{repeats}",
        holds_out=HOLDS_OUT.get(split, "tools"),
        by=split.partition(":by=")[2],
        train=int(train) if train else None,
        variant_of=split if train else "",
    )


def _entry(key, table, seeds, failed):
    return EntryRecord(
        **key,
        status="failed" if failed else "ok",
        reason="ValueError: it broke." if failed else "",
        inputs=BASELINES.get(key["method"], ("sensors",)),
        baseline=key["method"] in BASELINES,
        trials=20,
        seeds=seeds,
        budget="quick",
        summary="A made-up method.",
        leaky=table.leaky,
        leak=table.leak,
    )


def _diagnostics(rng):
    features = [f"{channel}__{name}" for channel in ("current", "vibration") for name in ("rms", "peak", "skew")]
    falling = (1 / np.arange(1, 31) + 0.02 * rng.random(30)).round(4)
    return {
        "tuning": [{"trial": n, "loss": None if n == 3 else round(rng.random(), 4), "params": {}} for n in range(20)],
        "importances": {name: rng.random() for name in [*features, "history__current__rms", "feed"]},
        "curves": [{"name": "fit", "train": falling.tolist(), "validation": (falling + 0.1).tolist()}],
        "parameters": 1234,
    }
