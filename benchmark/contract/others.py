"""Checks the plugins that are not methods: feature sets, tasks, data sets, file formats, splits and metrics."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .. import registry
from ..data.cards.channel_list import list_channels
from ..data.dataset import Dataset
from ..data.formats.layout import Layout
from ..data.formats.signal_files import read_channels
from ..data.load import load_dataset
from ..engine.collecting.collect import collect
from ..engine.execute import execute
from ..engine.planning.plan import NothingCanRun, make_plan
from ..engine.probes import FeatureProbe
from ..engine.running.calls import Call, Executor, Failure, attempt
from ..errors import NotApplicable
from ..learning.windowing import Rotation, Windowing
from ..study import Study
from ..tasks.kind import Labels
from .checks import Check

ROTATION = Rotation(speed=1800, orders={"teeth": 4})  # made up, for a feature set that asks


def feature_checks(name: str, study: Study, executor: Executor) -> Iterator[Check]:
    demo = _demo(study)
    assert demo.signals is not None
    window = demo.signals.window
    signal = np.hstack([demo.signal(recording) for recording in demo.table["recording"]])
    probe = FeatureProbe(registry.features[name], signal, Windowing(demo.signals.rate, window, window, False, ROTATION))
    code = make_plan(study, executor, with_views=False).code
    code.definition(probe.entry.function)  # which also puts its module among those that workers can import
    for rule, function in {"features": probe.values, "other windows": probe.independence}.items():
        call = Call(function, study.timeout, study.memory, code.snapshot, family=f"feature set {name}")
        ((_, outcome),) = executor.run([(None, call)])
        yield Check.of(f"feature set {name}", rule, outcome)
        if outcome:
            return


def task_checks(name: str, study: Study, executor: Executor) -> Iterator[Check]:
    demo, entry = _demo(study), registry.tasks[name]

    def uses_the_end() -> str:
        if entry.kind.from_end:
            return ""
        lives = demo.table.groupby("tool")["order"]
        early = np.flatnonzero(lives.rank(pct=True) <= 0.5)
        whole, shortened = demo.labels(name)[early], demo.take(early).labels(name)
        if np.allclose(whole, shortened, equal_nan=True):
            return ""
        return "A label changes when the tools' later recordings are left out."

    outcome = attempt(functools.partial(_wrong_labels, entry, demo))
    yield Check.of(f"task {name}", "labels", outcome)
    if not outcome:
        yield Check.of(f"task {name}", "tool's end", attempt(uses_the_end))


def dataset_checks(name: str, study: Study, executor: Executor) -> Iterator[Check]:
    def problem() -> str:
        first, second = (load_dataset(name, study.data_dir, study.cache_dir) for _ in range(2))
        if not first.tasks:
            return "It has neither wear nor labels."
        return "" if first.table.equals(second.table) else "Its table differs each time. Seed what is random."

    yield Check.of(f"data set {name}", "loads", attempt(problem))


def format_checks(name: str, study: Study, executor: Executor) -> Iterator[Check]:
    """On a file of that format which lies beside the plugin."""
    entry = registry.formats[name]

    def problem() -> str:
        folder = Path(entry.source).parent
        sample = next((path for path in sorted(folder.iterdir()) if path.name.lower().endswith(entry.suffixes)), None)
        if sample is None:
            raise NotApplicable(f"Put a file that ends in {' or '.join(entry.suffixes)} in {folder}, to try it on.")
        read = functools.partial(read_channels, sample, list_channels(sample, Layout())[0])
        first = read()
        if not np.isfinite(first).any():
            return f"It finds no samples in {sample.name}."
        return "" if np.array_equal(first, read(), equal_nan=True) else f"It reads {sample.name} differently each time."

    yield Check.of(f"file format {name}", "reads", attempt(problem))


def split_checks(name: str, study: Study, executor: Executor) -> Iterator[Check]:
    def problem() -> str | Failure:
        try:
            plans = [make_plan(_every_task(study).model_copy(update={"splits": (name,)}), executor) for _ in range(2)]
        except NothingCanRun as error:
            return Failure(str(error), skipped=True)
        first, second = (next(each.contest for each in plan.contenders if each.contest) for plan in plans)
        if first.folds_digest != second.folds_digest:
            return "Its folds differ each time."
        if shared := [fold.name for fold in first.folds if np.isin(fold.scored, fold.train).any()]:
            return f'The fold "{shared[0]}" trains on rows that it tests.'
        return ""

    yield Check.of(f"split {name}", "folds", attempt(problem))


def metric_checks(name: str, study: Study, executor: Executor) -> Iterator[Check]:
    def problem() -> str:
        plan = make_plan(_every_task(study), executor)
        tables = collect(plan, execute(plan, executor), 0).standings
        errors = [standing.entry.metric_errors for table in tables for standing in table.methods.values()]
        return next((each[name] for each in errors if name in each), "")

    yield Check.of(f"metric {name}", "value", attempt(problem))


def _demo(study: Study) -> Dataset:
    return load_dataset("demo", study.data_dir, study.cache_dir)


def _every_task(study: Study) -> Study:
    return study.model_copy(update={"tasks": sound_tasks(study)})


def sound_tasks(study: Study) -> tuple[str, ...]:
    """Those whose labels can be used. A broken task has its own check, and must not fail the others."""
    demo = _demo(study)
    entries = registry.tasks.entries.values()
    return tuple(entry.name for entry in entries if not attempt(functools.partial(_wrong_labels, entry, demo)))


def _wrong_labels(entry: registry.TaskEntry, dataset: Dataset) -> str:
    labels, count = entry.function(dataset), len(dataset.table)
    if not isinstance(labels, Labels):
        return f"It returned {type(labels).__name__}, and not Labels."
    values = np.asarray(labels.values, dtype=float)
    if values.shape != (count,):
        return f"Its labels have the shape {values.shape}, for {count} recordings."
    known = values[~np.isnan(values)]
    if not len(known) or np.isinf(known).any():
        return "Its labels are all missing, or some are infinite."
    if entry.kind.is_classification and not np.isin(known, np.arange(len(labels.classes))).all():
        return f"A label is not the index of one of its {len(labels.classes)} classes."
    if labels.classes and not entry.kind.is_classification:
        return 'It names classes, but was not registered with output="classes".'
    if not np.array_equal(values, entry.function(dataset).values, equal_nan=True):
        return "Its labels differ each time."
    return ""
