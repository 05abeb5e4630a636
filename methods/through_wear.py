"""Wear states through the wear: the order of the states, and how near a threshold a row lies, are then learnt too."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from benchmark import Array, HeldOut, Learner, Prediction, Rows, Task, part, wear_states

from .portfolio.learner import predict_at


def for_task(make: Callable[[Task], Learner], task: Task) -> Learner:
    """What `make` gives, through the wear where the task's classes are wear states. It must have `held_out_rows`."""
    if task.kind.from_wear and task.is_classification:
        return States(make(task.of_wear()), task.of_wear())
    return make(task)


def states_of(wear: Array, spread: Array, states: tuple[float, ...]) -> Prediction:
    """The state of each predicted wear, and every state's probability under a normal spread around it."""
    standard = (np.array([-np.inf, *states, np.inf]) - wear[:, None]) / np.maximum(spread, 1e-12)[:, None]
    below = np.vectorize(math.erfc, otypes=[float])(-standard / np.sqrt(2)) / 2
    return Prediction(wear_states(wear, states), np.diff(below, axis=1))


@part("states", keeps=("learner", "task", "error", "usual_wear"))
class States:
    """Wear states from a learner of wear. The spread is that of its errors on held-out tools, and grows with wear."""

    def __init__(self, learner: Any, task: Task) -> None:
        self.learner = learner
        self.task = task

    def fit_rows(self, rows: Rows) -> Mapping[str, Any] | None:
        rows = rows.of_wear()
        diagnostics: Mapping[str, Any] | None = self.learner.fit_rows(rows)
        self.held: HeldOut | None = self.learner.held_out_rows(rows)
        self.usual_wear = float(np.nanmean(np.abs(rows.y)))
        self.error = float(np.nanstd(rows.y)) / 2
        if self.held is not None and (scored := self.held.scored(rows)).any():
            self.error = float(np.sqrt(np.mean((rows.y - self.held.prediction.value)[scored] ** 2)))
        return diagnostics

    def held_out_rows(self, rows: Rows) -> HeldOut | None:
        if self.held is None:
            return None
        with np.errstate(invalid="ignore"):  # a row that was never held out stays NaN
            return replace(self.held, prediction=self._states(self.held.prediction.value))

    def predict_rows(self, rows: Rows) -> Prediction:
        return self.predict_at(rows, np.arange(len(rows)))

    def predict_at(self, rows: Rows, positions: Array) -> Prediction:
        return self._states(predict_at(self.learner, rows, self.task, positions).value)

    def _states(self, wear: Array) -> Prediction:
        return states_of(wear, self.error * np.sqrt((1 + np.abs(wear) / self.usual_wear) / 2), self.task.states)
