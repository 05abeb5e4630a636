"""Gives a learner of numbers what the task calls for: a wear state through the wear, and the use of inspections."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from benchmark import Array, HeldOut, Learner, Prediction, Rows, Task, part, wear_states

from .departure import WithDeparture
from .portfolio.learner import predict_at

SAVED = ("learner", "task", "states", "error", "usual_wear")


def for_task(make: Callable[[Task], Learner], task: Task, *, departure: bool) -> Learner:
    """`make` returns a learner with held-out predictions of its own. With `departure`, it models each tool's."""
    if not task.kind.from_wear:
        return make(task)
    of_wear = task.of_wear() if task.is_classification else task
    learner = WithDeparture(make(of_wear), of_wear) if departure else make(of_wear)
    if not task.is_classification:
        return learner
    return (InspectedStates if departure else States)(learner, of_wear)


def states_of(wear: Array, spread: Array, states: tuple[float, ...]) -> Prediction:
    """The state of each predicted wear, and every state's probability under a normal spread around it."""
    standard = (np.array([-np.inf, *states, np.inf]) - wear[:, None]) / np.maximum(spread, 1e-12)[:, None]
    below = np.vectorize(math.erfc, otypes=[float])(-standard / np.sqrt(2)) / 2
    return Prediction(wear_states(wear, states), np.diff(below, axis=1))


@part("states", keeps=SAVED)
class States:
    """Wear states from a learner of wear. The spread is that of its errors on held-out tools, and grows with wear."""

    def __init__(self, learner: Any, task: Task) -> None:
        self.learner = learner
        self.task = task
        self.states = task.states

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
        return states_of(wear, self.error * np.sqrt((1 + np.abs(wear) / self.usual_wear) / 2), self.states)


@part("inspected-states", keeps=SAVED)
class InspectedStates(States):
    """For a learner `WithDeparture`: after an inspection, the state is that of the conditioned wear."""

    def condition(self, rows: Rows, prediction: Prediction) -> Prediction:
        wear = predict_at(self.learner, rows, self.task, np.arange(len(rows)))
        informed = states_of(*self.learner.departure.condition(rows, wear), self.states)
        after = rows.last_inspection >= 0
        assert informed.probabilities is not None
        assert prediction.probabilities is not None
        probabilities = np.where(after[:, None], informed.probabilities, prediction.probabilities)
        return Prediction(np.where(after, informed.value, prediction.value), probabilities)
