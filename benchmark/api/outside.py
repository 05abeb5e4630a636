"""For methods that run elsewhere: a split's folds, and scores for the predictions that come back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..engine.collecting.collect import stacked
from ..engine.collecting.frames import prediction_frame
from ..engine.planning.contenders import PlannedFit
from ..engine.planning.contests import Contest
from ..engine.planning.folds import SplitChoice
from ..engine.planning.lineup import baselines, default_task
from ..engine.planning.plan import Plan
from ..engine.planning.rows import labelled_rows
from ..errors import BenchError, NotApplicable
from ..plugins import using
from ..records import PREDICTION_COLUMNS, EntryRecord, RunRecord
from ..results import Results
from ..study import Study
from .data import load_dataset
from .given_predictions import read_prediction
from .runs import run_study

SUMMARY = "Predictions that were made elsewhere. How they were made is not audited."
LOADING = ("data_dir", "cache_dir", "plugins")  # the settings that bear on how a data set is found


def folds(
    data: Any, split: str = "tool", *, task: str | None = None, scored_only: bool = False
) -> list[tuple[Array, Array]]:
    """The folds that a run uses, as (train, test) positions in `data.table`. The list works as scikit-learn's `cv=`.

    `train` has the rows with a label. `test` also has those without, as `cross_val_predict` needs.
    scored_only: `test` has only the rows that are scored, as `cross_val_score` and `GridSearchCV` need.
    """
    data = load_dataset(data)
    dataset = data.as_dataset()
    with using(Study.resolve(**data.settings_of_runs).plugins):
        choice, task = _of_whole_rows(split), task or default_task(dataset)
        try:
            rows = labelled_rows(dataset, task)
            drawn = choice.draw(dataset, task, dataset.table, rows)
        except NotApplicable as reason:
            raise BenchError(f"{dataset.name}, {task}, {split}: {reason}") from None
    pairs = [(fold.labelled_train(rows), fold.scored if scored_only else fold.test) for fold in drawn]
    return [(train, test) for train, test in pairs if len(test)]


def score(
    data: Any, predictions: Mapping[str, Any], split: str = "tool", *, task: str | None = None, **settings: Any
) -> Results:
    """Score predictions that were made elsewhere, beside the baselines. Their rows are marked as not audited.

    predictions: by row name, one for each row of `data.table`, from the fold of `folds(data, split)` that tests it.
        Each is numbers, or a DataFrame of y_pred, y_low and y_high; or else class names, class indices, or
        probabilities as rows × classes. A row that is not scored may have NaN.
    settings: those of `run`. With `methods`, those run too.
    """
    if not isinstance(predictions, Mapping) or not predictions:
        raise BenchError('Give the predictions by name, as in score(data, {"mine": y_pred}).')
    data = load_dataset(data, **{name: settings[name] for name in LOADING if name in settings})
    settings = data.settings_of_runs | settings
    with using(Study.resolve(**settings).plugins):
        if _of_whole_rows(split).common.repeats > 1:
            raise BenchError(f"{split}: one prediction a row cannot serve several repeats. Leave out repeats.")
        settings.setdefault("methods", baselines()[0])
    study = Study.resolve(datasets=[data], tasks=task, splits=[split], **settings)
    if len(study.tasks) > 1 or len(study.splits) > 1:
        raise BenchError("Predictions are scored for one task and one split at a time.")
    named = {str(name): given for name, given in predictions.items()}
    return run_study(study, lambda plan, results: _with_rows(results, plan, named))


def _of_whole_rows(split: str) -> SplitChoice:
    choice = SplitChoice.of(split)
    if choice.entry.recut:
        raise BenchError(f"{split} makes each window a row, so its folds are not rows of the table. Use another split.")
    if choice.common.inspect:
        raise BenchError(f"{split}: only a registered method is shown inspections. Leave out inspect.")
    return choice


def _with_rows(results: Results, plan: Plan, predictions: Mapping[str, Any]) -> Results:
    """The results of a plan of one table, with these rows before its own."""
    first = plan.contenders[0]
    contest, dataset = first.contest, first.store.dataset
    assert contest is not None
    if taken := predictions.keys() & {contender.method.name for contender in plan.contenders}:
        raise BenchError(f'"{min(taken)}" is the name of a method in this table. Give your predictions another.')
    scored = _scored_once(contest)
    fits = [PlannedFit("", replace(fold, kept=fold.scored), seed=0) for fold in contest.folds]
    frames = []
    for name, given in predictions.items():
        prediction = read_prediction(name, given, dataset.table, dataset.class_names(first.kind.name), scored)
        by_fold = [prediction.take(fit.fold.scored) for fit in fits]
        frames.append(prediction_frame(first.names | {"method": name}, contest, fits, by_fold))
    return replace(
        results,
        record=_with_entries(results.record, list(predictions)),
        predictions=stacked([*frames, results.predictions], PREDICTION_COLUMNS),
    )


def _scored_once(contest: Contest) -> Array:
    scored = pd.Index(np.concatenate([fold.scored for fold in contest.folds]))
    if scored.has_duplicates:
        raise BenchError("The split tests a row in several folds, which one prediction a row cannot serve.")
    return np.asarray(scored)


def _with_entries(record: RunRecord, names: list[str]) -> RunRecord:
    (table,) = record.tables
    entries = [
        EntryRecord(
            dataset=table.dataset,
            task=table.task,
            split=table.split,
            method=name,
            variant_of=name,
            budget=record.study.budget,
            summary=SUMMARY,
            leaky=table.leaky,
            leak=table.leak,
            warnings=record.datasets[table.dataset].suspicions,  # what it saw is not known, so any may bear on it
            audited=False,
        )
        for name in names
    ]
    study = replace(record.study, methods=(*names, *record.study.methods))
    return replace(record, study=study, entries=(*entries, *record.entries))
