"""A tool's own departure from the predicted wear, as a Gaussian process that its inspections inform."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from benchmark import Array, HeldOut, Prediction, Rows, Task, evenly, part

from .gaussian.algebra import chunks, fit_variances
from .portfolio.learner import predict_at

WINDOW = 8  # a tool's latest inspections that count
TOOLS = 20  # whose held-out errors the variances are fitted to
MEASUREMENTS = 10  # of each of those tools
NEARBY = 3.0  # recordings over which a passing departure fades
# Variances, as shares of the mean squared error: of an offset, a share of the wear, a drift with age, a random walk
# over age, one over the predicted wear, a passing departure, and last a measurement's own error.
GUESSES = (0.1, 0.2, 0.1, 0.2, 0.1, 0.1, 0.05)


@part("departure")
@dataclass(frozen=True)
class Departure:
    """Its variances are those under which the errors on held-out tools are most probable."""

    usual_wear: float
    usual_count: float  # of recordings before a row, in its tool's life
    variances: Array

    @classmethod
    def fit(cls, rows: Rows, held: HeldOut | None) -> Departure:
        wear = rows.y[rows.labelled]
        count = np.arange(len(rows)) - rows.first
        guessed = cls(float(np.abs(wear).mean()), float(count.mean()) + 1, np.array(GUESSES) * wear.var() / 4)
        if held is None or not held.scored(rows).any():
            return guessed
        used = _examples(rows, held.scored(rows))
        errors = (rows.y - held.prediction.value)[used]
        size = float(np.sqrt(np.mean(errors**2))) or 1.0
        points = guessed._points(rows, held.prediction)[used]
        same_tool = rows.first[used][:, None] == rows.first[used]
        components = [*(guessed._components(points, points) * same_tool), np.eye(len(used))]
        return replace(guessed, variances=size**2 * fit_variances(components, GUESSES, errors / size))

    def condition(self, rows: Rows, prediction: Prediction) -> tuple[Array, Array]:
        """Each row's wear given its tool's earlier inspections, and its standard deviation."""
        assert rows.inspected is not None
        points = self._points(rows, prediction)
        surprises = np.nan_to_num(rows.inspected - prediction.value)
        windows = _latest_inspections(rows)
        shift = np.empty(len(rows))
        variance = np.empty(len(rows))
        for some in chunks(len(rows)):
            window = windows[some]
            seen = window >= 0
            together = self._covariance(points[window], points[window]) * seen[:, :, None] * seen[:, None]
            towards = self._covariance(points[window], points[some, None]) * seen[:, :, None]
            gains = np.linalg.solve(together + self.variances[-1] * np.eye(WINDOW), towards)[..., 0]
            shift[some] = np.vecdot(gains, surprises[window])
            own = self._covariance(points[some, None], points[some, None])[:, 0, 0]
            variance[some] = own - np.vecdot(gains, towards[..., 0]) + self.variances[-1]
        value = np.where(windows[:, 0] >= 0, np.maximum(prediction.value + shift, 0), prediction.value)
        return value, np.sqrt(variance)

    def _points(self, rows: Rows, prediction: Prediction) -> Array:
        """Rows × (predicted wear relative to the usual, the count of the tool's recordings)."""
        return np.column_stack([prediction.value / self.usual_wear, np.arange(len(rows)) - rows.first + 1])

    def _covariance(self, first: Array, second: Array) -> Array:
        return np.asarray(np.tensordot(self.variances[:-1], self._components(first, second), 1))

    def _components(self, first: Array, second: Array) -> Array:
        """The covariances that `GUESSES` belong to, between two sets of points."""
        wear, other_wear = first[..., :, None, 0], second[..., None, :, 0]
        count, other_count = first[..., :, None, 1], second[..., None, :, 1]
        components = np.broadcast_arrays(
            1.0,
            wear * other_wear,
            count * other_count / self.usual_count**2,
            np.minimum(count, other_count) / self.usual_count,
            np.minimum(np.abs(wear), np.abs(other_wear)) ** 2,
            np.exp(-np.abs(count - other_count) / NEARBY),
        )
        return np.array(components)


@part("with-departure", keeps=("learner", "task", "departure"))
class WithDeparture:
    """A learner of wear, whose predictions are conditioned on inspections. It has held-out predictions of its own."""

    def __init__(self, learner: Any, task: Task) -> None:
        self.learner = learner
        self.task = task

    def fit_rows(self, rows: Rows) -> Mapping[str, Any] | None:
        diagnostics: Mapping[str, Any] | None = self.learner.fit_rows(rows)
        self.held: HeldOut | None = self.learner.held_out_rows(rows)
        self.departure = Departure.fit(rows, self.held)
        return diagnostics

    def held_out_rows(self, rows: Rows) -> HeldOut | None:
        return self.held

    def predict_rows(self, rows: Rows) -> Prediction:
        return self.predict_at(rows, np.arange(len(rows)))

    def predict_at(self, rows: Rows, positions: Array) -> Prediction:
        return predict_at(self.learner, rows, self.task, positions)

    def condition(self, rows: Rows, prediction: Prediction) -> Prediction:
        return Prediction(self.departure.condition(rows, prediction)[0])


def _examples(rows: Rows, scored: Array) -> Array:
    """Measurements spread over some tools' lives, and one beside each second of those, to show what passes quickly."""
    lives = [life[scored[life]] for life in rows.lives() if scored[life].any()]
    chosen = []
    for index in evenly(len(lives), TOOLS):
        life = lives[index]
        spread = evenly(len(life), MEASUREMENTS, ends=True)
        chosen.append(life[np.union1d(spread, np.maximum(spread[1::2] - 1, 0))])
    return np.concatenate(chosen)


def _latest_inspections(rows: Rows) -> Array:
    """Rows × WINDOW: the positions of the inspections before each row, the latest first, and then -1."""
    last = rows.last_inspection
    windows = [last]
    for _ in range(WINDOW - 1):
        windows.append(np.where(windows[-1] >= 0, last[windows[-1]], -1))
    return np.column_stack(windows)
