"""Nested tuning: Optuna on inner folds of the training rows, in memory and seeded."""

from __future__ import annotations

import functools
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import NotApplicable
from ..learning.held_out import InnerFold, inner_folds
from ..learning.learner import HeldOut, Prediction
from ..learning.rows import Rows
from ..learning.scaling import TargetScale
from ..learning.task import Task
from ..learning.training import fit_learner
from ..registry import Options, Search


@dataclass(frozen=True)
class Tuned:
    """The options that the search chose, and its trials."""

    params: Options
    history: list[dict[str, Any]]
    held_out: HeldOut | None = None  # each fold's predictions, by the trial that the other folds would choose


def tune(method: Callable[..., Any], search: Search, fixed: Options, task: Task, rows: Rows, trials: int) -> Tuned:
    """Search the options that are not fixed. With nothing to search or to validate on, the defaults stand."""
    import optuna

    folds = inner_folds(rows, task)
    if not folds:
        return Tuned({}, [])
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    objective = _Objective(method, search, fixed, replace(task, tuning=True), rows, folds)
    sampler: optuna.samplers.BaseSampler = optuna.samplers.TPESampler(seed=task.seed)
    if isinstance(search, Mapping):
        grid = {name: values for name, values in search.items() if name not in fixed}
        sampler = optuna.samplers.GridSampler(grid, seed=task.seed)
    study = optuna.create_study(sampler=sampler, pruner=optuna.pruners.MedianPruner(n_startup_trials=3))
    study.optimize(objective, n_trials=trials)
    finished = [trial for trial in objective.history if trial["loss"] is not None]
    if not finished:
        if objective.error and not isinstance(objective.error, NotApplicable):
            raise objective.error
        return Tuned({}, objective.history)
    best = min(finished, key=lambda trial: trial["loss"])
    return Tuned(best["params"], objective.history, objective.held_out([trial["params"] for trial in finished]))


@dataclass
class _Objective:
    """A trial's loss over the inner folds so far, pooled as the leaderboard's metric is."""

    method: Callable[..., Any]
    search: Search
    fixed: Options
    task: Task
    rows: Rows
    folds: list[InnerFold]
    history: list[dict[str, Any]] = field(default_factory=list)
    predicted: dict[tuple[str, int], Prediction] = field(default_factory=dict)  # a small search space repeats itself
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
                loss = self._loss(params, range(step + 1))
            except (Exception, SystemExit) as error:
                return self._bad_trial(error)
            trial.report(loss, step)
            if step + 1 < len(self.folds) and trial.should_prune():
                raise optuna.TrialPruned
        record["loss"] = loss
        return loss

    def held_out(self, finished: Sequence[Options]) -> HeldOut:
        """Held-out predictions of the search as a whole, at no further cost.

        The best trial's own errors are too small, since they chose it. So each fold is predicted by the trial that
        is best on the other folds. A lone fold has no others, and gets the middling trial.
        """
        chosen = []
        for number, fold in enumerate(self.folds):
            others = [other for other in range(len(self.folds)) if other != number]
            ranked = sorted(finished, key=functools.partial(self._loss, folds=others or [number]))
            params = ranked[0] if others else ranked[len(ranked) // 2]
            chosen.append((fold.held, self._prediction(params, number)))
        return HeldOut.of(len(self.rows), chosen)

    def _bad_trial(self, error: BaseException) -> float:
        """One bad trial does not fail a search."""
        traceback.print_exc()
        self.error = error
        return float("nan")

    def _prediction(self, params: Options, number: int) -> Prediction:
        key = (repr(params), number)
        if key not in self.predicted:
            fold = self.folds[number]
            task = replace(self.task, searched=tuple(params))
            learner, _ = fit_learner(functools.partial(self.method, **params, **self.fixed), fold.train, task)
            self.predicted[key] = fold.predict(learner, task)
        return self.predicted[key]

    def _loss(self, params: Options, folds: Sequence[int]) -> float:
        held = np.concatenate([self.folds[number].held for number in folds])
        predicted = np.concatenate([self._prediction(params, number).value for number in folds])
        measured = self.rows.measured[held]
        loss = self.task.kind.loss(self.rows.y[held][measured], predicted[measured])
        if self.task.is_classification:
            return loss
        # In standard deviations, and rounded, so that the labels' unit cannot decide a tie.
        return round(loss / TargetScale.fit(self.rows.y).spread, 7)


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
