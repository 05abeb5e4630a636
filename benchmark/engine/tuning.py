"""Nested tuning: Optuna on inner folds of the training rows, in memory and seeded."""

from __future__ import annotations

import functools
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import NotApplicable
from ..grouping import evenly
from ..learning.held_out import InnerFold, inner_folds
from ..learning.learner import HeldOut, Prediction
from ..learning.rows import Rows
from ..learning.scaling import TargetScale
from ..learning.task import Task
from ..learning.training import fit_learner
from ..registry import ROUGH_ROWS, Options, Search

SEMIFINALISTS = 4  # trials that go on from a share of the rows to all of one fold's
FINALISTS = 2  # those of them that go on to the other folds
FEWEST_HALVED = 7  # trials: with fewer, the finals would cost more than the rough fits save
ROUGH_SHARE = 0.2  # of an inner fold's labelled rows, that every trial is fitted and scored on
FEWEST_SCORED = 1000  # rows
FEWEST_OF_A_CLASS = 20  # a rare class is not thinned away


@dataclass(frozen=True)
class Tuned:
    """The options that the search chose, and its trials."""

    params: Options
    history: list[dict[str, Any]]  # a trial's loss is None where it was dropped early
    held_out: HeldOut | None = None  # each fold's predictions, by the trial that the other folds would choose


def tune(
    method: Callable[..., Any],
    search: Search,
    fixed: Options,
    task: Task,
    rows: Rows,
    trials: int,
    rough_rows: int = ROUGH_ROWS,
) -> Tuned:
    """Search the options that are not fixed. With nothing to search or to validate on, the defaults stand.

    Where there are many rows, the search runs on a share of them, and only its best few trials see them all.
    """
    folds = inner_folds(rows, task)
    if not folds:
        return Tuned({}, [])
    whole = _Scores(functools.partial(method, **fixed), replace(task, tuning=True), rows, folds)
    halving = task.budget != "paper" and trials >= FEWEST_HALVED and _has_rows_to_spare(folds, rough_rows)
    rough = replace(whole, folds=[_thinned(fold, rows, rough_rows) for fold in folds]) if halving else whole
    history = _search(rough, search, fixed, trials)
    if halving:
        _run_finals(whole, history)
    finished = [trial for trial in history if trial["loss"] is not None]
    if not finished:
        errors = [error for error in (*rough.errors, *whole.errors)[-1:] if not isinstance(error, NotApplicable)]
        if errors:
            raise errors[0]
        return Tuned({}, history)
    best = min(finished, key=lambda trial: trial["loss"])
    return Tuned(best["params"], history, whole.held_out([trial["params"] for trial in finished]))


@dataclass(frozen=True)
class _Scores:
    """Fits a method on inner folds. Each fit is made once, since a small search space repeats itself."""

    method: Callable[..., Any]
    task: Task
    rows: Rows
    folds: list[InnerFold]
    errors: list[BaseException] = field(default_factory=list, init=False)
    predicted: dict[tuple[str, int], Prediction] = field(default_factory=dict, init=False)

    def loss(self, params: Options, folds: Sequence[int]) -> float | None:
        """Over these folds, pooled as the leaderboard's metric is. None where the method fails."""
        try:
            predicted = np.concatenate([self._prediction(params, number).value for number in folds])
        except (Exception, SystemExit) as error:
            self.note(error)
            return None
        held = np.concatenate([self.folds[number].held for number in folds])
        measured = self.rows.measured[held]
        loss = self.task.kind.loss(self.rows.y[held][measured], predicted[measured])
        if self.task.is_classification:
            return loss
        # In standard deviations, and rounded, so that the labels' unit cannot decide a tie.
        return round(loss / self._spread, 7)

    def note(self, error: BaseException) -> None:
        """One bad trial does not fail a search."""
        traceback.print_exc()
        self.errors.append(error)

    def held_out(self, finished: Sequence[Options]) -> HeldOut:
        """Held-out predictions of the search as a whole, at no further cost.

        The best trial's own errors are too small, since they chose it. So each fold is predicted by the trial that
        is best on the other folds. A lone fold has no others, and gets the middling trial.
        """
        chosen = []
        for number, fold in enumerate(self.folds):
            others = [other for other in range(len(self.folds)) if other != number]
            losses = np.array([self.loss(params, others or [number]) for params in finished])
            ranked = np.argsort(losses, kind="stable")
            params = finished[ranked[0] if others else ranked[len(ranked) // 2]]
            chosen.append((fold.held, self._prediction(params, number)))
        return HeldOut.of(len(self.rows), chosen)

    @functools.cached_property
    def _spread(self) -> float:
        return TargetScale.fit(self.rows.y).spread

    def _prediction(self, params: Options, number: int) -> Prediction:
        key = (repr(params), number)
        if key not in self.predicted:
            fold = self.folds[number]
            task = replace(self.task, searched=tuple(params))
            learner, _ = fit_learner(functools.partial(self.method, **params), fold.train, task)
            self.predicted[key] = fold.predict(learner, task)
        return self.predicted[key]


def _search(scores: _Scores, search: Search, fixed: Options, trials: int) -> list[dict[str, Any]]:
    """A trial is dropped after a fold where it is worse than the median so far."""
    import optuna

    history: list[dict[str, Any]] = []

    def objective(trial: optuna.Trial) -> float:
        try:
            params = suggest(search, trial, fixed)
        except Exception as error:
            scores.note(error)
            return np.nan
        if not params:
            trial.study.stop()
            raise optuna.TrialPruned
        record: dict[str, Any] = {"trial": trial.number, "loss": None, "params": params}
        history.append(record)
        loss: float | None = None
        for step in range(len(scores.folds)):
            if step and trial.should_prune():
                raise optuna.TrialPruned
            loss = scores.loss(params, range(step + 1))
            if loss is None:
                return np.nan
            trial.report(loss, step)
        record["loss"] = loss
        return np.nan if loss is None else loss

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler: optuna.samplers.BaseSampler = optuna.samplers.TPESampler(seed=scores.task.seed)
    if isinstance(search, Mapping):
        grid = {name: values for name, values in search.items() if name not in fixed}
        sampler = optuna.samplers.GridSampler(grid, seed=scores.task.seed)
    study = optuna.create_study(sampler=sampler, pruner=optuna.pruners.MedianPruner(n_startup_trials=3))
    study.optimize(objective, n_trials=trials)
    return history


def _has_rows_to_spare(folds: list[InnerFold], rough_rows: int) -> bool:
    return all(fold.train.labelled.sum() >= 2 * rough_rows for fold in folds)


def _thinned(fold: InnerFold, rows: Rows, rough_rows: int) -> InnerFold:
    """With a share of its training labels, and of its held rows. The other rows still serve as history."""
    train = fold.train.keeping_labels(_rough_share(fold.train.y, fold.train.labelled, rows.classified, rough_rows))
    scored = _rough_share(rows.y[fold.held], rows.measured[fold.held], rows.classified, FEWEST_SCORED)
    return InnerFold(train, fold.held[scored], fold.test, fold.where[scored])


def _rough_share(y: Array, among: Array, classified: bool, fewest: int) -> Array:
    """Marks an even share of the rows `among`, and of each class."""
    positions = np.flatnonzero(among)
    share = max(ROUGH_SHARE, fewest / len(positions))
    strata = y[positions] if classified else np.zeros(len(positions))
    kept = np.zeros(len(y), bool)
    for stratum in np.unique(strata):
        members = positions[strata == stratum]
        count = max(round(share * len(members)), FEWEST_OF_A_CLASS)
        kept[members[evenly(len(members), count)]] = True
    return kept


def _run_finals(scores: _Scores, history: list[dict[str, Any]]) -> None:
    """Fit the best few distinct trials on all of one fold's rows, and the best of those on the other folds' too.

    Each trial's earlier loss becomes its `rough_loss`.
    """
    for trial in history:
        trial["rough_loss"] = trial["loss"]
        trial["loss"] = None
    on_first: dict[str, tuple[float, dict[str, Any]]] = {}
    for trial in sorted(history, key=lambda each: np.inf if each["rough_loss"] is None else each["rough_loss"]):
        if len(on_first) < SEMIFINALISTS and (loss := scores.loss(trial["params"], [0])) is not None:
            on_first.setdefault(repr(trial["params"]), (loss, trial))
    for _, trial in sorted(on_first.values(), key=lambda pair: pair[0]):
        if sum(each["loss"] is not None for each in history) < FINALISTS:
            trial["loss"] = scores.loss(trial["params"], range(len(scores.folds)))


def suggest(search: Search, trial: Any, fixed: Options) -> Options:
    if isinstance(search, Mapping):
        return {name: trial.suggest_categorical(name, values) for name, values in search.items() if name not in fixed}
    return {name: value for name, value in search(_Fixing(trial, fixed)).items() if name not in fixed}


def leaves_a_choice(search: Search, fixed: Options) -> bool:
    """Whether a search has any option that the user has not set."""
    try:
        return bool(suggest(search, _NoTrial(), fixed))
    except (Exception, SystemExit):  # it asked for a value; or it is faulty, which its first trial will report
        return True


class _NoTrial:
    """Lets a search be read without Optuna, up to the first value that it asks for."""

    def __getattr__(self, attribute: str) -> Callable[..., Any]:
        def refuse(*arguments: Any, **options: Any) -> Any:
            raise LookupError(attribute)

        return refuse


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
