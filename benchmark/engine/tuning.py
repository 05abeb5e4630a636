"""Nested tuning: Optuna on inner folds of the training rows, in memory and seeded."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import NotApplicable
from ..learning.model import Model
from ..learning.rows import Rows
from ..learning.tabular import TargetScale
from ..learning.task import Task
from ..registry import Options, Search
from ..scoring.metrics import macro_f1

INNER_FOLDS = 3


@dataclass(frozen=True)
class Tuned:
    """The options that the search chose, and its trials."""

    params: Options
    history: list[dict[str, Any]]


def tune(method: Callable[..., Any], search: Search, fixed: Options, task: Task, rows: Rows, trials: int) -> Tuned:
    """Search the options that are not fixed. With nothing to search or to validate on, the defaults stand."""
    import optuna

    folds = [_InnerFold.of(rows, *fold, task) for fold in rows.folds(INNER_FOLDS, task.seed)]
    if not folds:
        return Tuned({}, [])
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    objective = _Objective(method, search, fixed, replace(task, tuning=True), folds, TargetScale.fit(rows.y))
    sampler: optuna.samplers.BaseSampler = optuna.samplers.TPESampler(seed=task.seed)
    if isinstance(search, Mapping):
        grid = {name: values for name, values in search.items() if name not in fixed}
        sampler = optuna.samplers.GridSampler(grid, seed=task.seed)
    study = optuna.create_study(sampler=sampler, pruner=optuna.pruners.MedianPruner(n_startup_trials=3))
    study.optimize(objective, n_trials=trials)
    finished = [trial for trial in objective.history if trial["loss"] is not None]
    if not finished and objective.error and not isinstance(objective.error, NotApplicable):
        raise objective.error
    return Tuned(min(finished, key=lambda trial: trial["loss"])["params"] if finished else {}, objective.history)


@dataclass(frozen=True)
class _InnerFold:
    train: Rows
    test: Rows
    scored: Array  # positions in `test`
    truth: Array

    @classmethod
    def of(cls, rows: Rows, train: Array, validation: Array, task: Task) -> _InnerFold:
        test, where = rows.to_predict(validation, train if "history" in task.inputs else train[:0])
        measured = rows.measured[validation]
        return cls(rows.take(train), test, where[measured], rows.y[validation][measured])


@dataclass
class _Objective:
    """A trial's loss over the inner folds so far, pooled as the leaderboard's metric is."""

    method: Callable[..., Any]
    search: Search
    fixed: Options
    task: Task
    folds: list[_InnerFold]
    scale: TargetScale
    history: list[dict[str, Any]] = field(default_factory=list)
    predicted: dict[tuple[str, int], Array] = field(default_factory=dict)  # a small search space repeats itself
    error: BaseException | None = None

    def __call__(self, trial: Any) -> float:
        import optuna

        try:
            params = suggest(self.search, trial, self.fixed)
        except Exception as error:
            return self._bad_trial(error)
        if not params:
            trial.study.stop()
            raise optuna.TrialPruned
        record = {"trial": trial.number, "loss": None, "params": params}
        self.history.append(record)
        for step in range(len(self.folds)):
            try:
                loss = self._loss(params, step + 1)
            except (Exception, SystemExit) as error:
                return self._bad_trial(error)
            trial.report(loss, step)
            if step + 1 < len(self.folds) and trial.should_prune():
                raise optuna.TrialPruned
        record["loss"] = loss
        return loss

    def _bad_trial(self, error: BaseException) -> float:
        """One bad trial does not fail a search."""
        traceback.print_exc()
        self.error = error
        return float("nan")

    def _loss(self, params: Options, folds: int) -> float:
        keys = [(repr(params), step) for step in range(folds)]
        if keys[-1] not in self.predicted:
            fold = self.folds[folds - 1]
            model = Model.fit(self.method, {**params, **self.fixed}, self.task, fold.train)
            self.predicted[keys[-1]] = model.predict(fold.test).value[fold.scored]
        predicted = np.concatenate([self.predicted[key] for key in keys])
        truth = np.concatenate([fold.truth for fold in self.folds[:folds]])
        if self.task.is_classification:
            return 1 - macro_f1(truth, predicted)
        # In standard deviations, and rounded, so that the unit of wear cannot decide a tie.
        return round(float(np.sqrt(np.mean((predicted - truth) ** 2))) / self.scale.spread, 7)


def suggest(search: Search, trial: Any, fixed: Options) -> Options:
    if isinstance(search, Mapping):
        return {name: trial.suggest_categorical(name, values) for name, values in search.items() if name not in fixed}
    return {name: value for name, value in search(_Fixing(trial, fixed)).items() if name not in fixed}


@dataclass(frozen=True)
class _Fixing:
    """A trial that answers with the user's own value for an option that is set."""

    trial: Any
    fixed: Options

    def __getattr__(self, attribute: str) -> Any:
        found = getattr(self.trial, attribute)
        if not attribute.startswith("suggest_"):
            return found
        return lambda name, *args, **kwargs: self.fixed[name] if name in self.fixed else found(name, *args, **kwargs)
