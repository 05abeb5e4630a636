"""Predictions on held-out training tools: what tuning, intervals, safety margins, stacking and epochs all read."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..arrays import Array
from .learner import HeldOut, Learner, Prediction
from .rows import Rows
from .task import Task
from .training import Make, bounded, fit_learner, fit_learners, make_learner, predict_with

INNER_FOLDS = 3


@dataclass(frozen=True)
class InnerFold:
    """Some training rows to fit on, and the others to predict."""

    train: Rows
    held: Array  # positions among all the training rows
    test: Rows  # those rows without labels, among their tools' earlier rows where `history` needs them
    where: Array  # of each held row in `test`

    def predict(self, learner: Learner, task: Task) -> Prediction:
        """For the held rows."""
        if len(self.where) < len(self.test) and hasattr(learner, "predict_at") and not task.monotone:
            return bounded(predict_with(learner, self.test, task, self.where), self.test, task)
        return bounded(predict_with(learner, self.test, task), self.test, task).take(self.where)


def inner_folds(rows: Rows, task: Task, count: int = INNER_FOLDS) -> list[InnerFold]:
    """Up to `count` folds, grouped as the outer ones are. The same rows and seed always give the same folds."""
    folds = []
    for train, held in rows.folds(count, task.seed):
        past = train if "history" in task.inputs else train[:0]
        folds.append(InnerFold(rows.take(train), held, *rows.to_predict(held, past)))
    return folds


def held_out(
    make: Make, rows: Rows, task: Task, *, folds: int = INNER_FOLDS, fitted: Learner | None = None
) -> HeldOut | None:
    """Fit `make(task)` on each inner fold, and predict the rows that it left out. None where nothing can be held out.

    Pass a task with `tuning=True` where a cheaper stand-in for the method will do.
    fitted: the same method, fitted on all these rows. If it has held-out predictions of its own, those are used.
    """
    if hasattr(fitted, "held_out_rows"):
        own: HeldOut | None = fitted.held_out_rows(rows)  # type: ignore[union-attr]
        return own
    waiting = inner_folds(rows, task, folds)
    if not waiting:
        return None
    together = []
    if hasattr(make_learner(make, rows, task), "fit_together"):
        together = fit_learners([(make, fold.train, task) for fold in waiting])
    predicted, diagnostics = [], []
    while waiting:
        fold = waiting.pop(0)  # so that each fold's examples are freed before the next is fitted
        learner, found = together.pop(0) if together else fit_learner(make, fold.train, task)
        predicted.append((fold.held, fold.predict(learner, task)))
        diagnostics.append(found)
    return replace(HeldOut.of(len(rows), predicted), diagnostics=tuple(diagnostics))
