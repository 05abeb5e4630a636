"""What `gp`, `clock` and `auto` were in format 1, as far as predicting needs it. Nothing here is ever fitted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmark import Array, Learner, Prediction, Rows, Scaler, Tabular, TargetScale, Task, part

from ..gaussian.process import Kernel
from ..lenses.levels import bridged
from ..through_wear import states_of

Z_90 = 1.6448536269514722  # standard deviations on each side of a 90% interval
SMOOTHING = 0.3  # the newest recording's share of a smoothed feature


@part("format1-gp")
@dataclass(frozen=True)
class ProcessWithInterval:
    """A projected process whose interval is its posterior's."""

    kernel: Kernel
    noise: float
    inducing: Array
    whitening: Array
    factor: Array
    weights: Array

    def predict(self, x: Array) -> Array:
        return np.asarray(self._basis(x) @ self.weights)

    def predict_interval(self, x: Array) -> tuple[Array, Array]:
        from scipy import linalg

        basis = self._basis(x)
        prior = self.kernel.local + self.kernel.trend * (1 + np.vecdot(x, x))
        unexplained = np.maximum(prior - np.vecdot(basis, basis), 0)
        uncertain = np.square(linalg.solve_triangular(self.factor, basis.T, lower=True)).sum(axis=0)
        mean = basis @ self.weights
        half = Z_90 * np.sqrt(unexplained + uncertain + self.noise)
        return mean - half, mean + half

    def _basis(self, x: Array) -> Array:
        return np.asarray(self.kernel(x, self.inducing) @ self.whitening)


@part("format1-states")
@dataclass(frozen=True)
class StatesFromInterval:
    """Wear states from a learner of wear, whose interval is read as a normal spread."""

    learner: Learner
    states: tuple[float, ...]

    def predict_rows(self, rows: Rows) -> Prediction:
        wear = self.learner.predict_rows(rows)
        assert wear.high is not None
        assert wear.low is not None
        return states_of(wear.value, (wear.high - wear.low) / (2 * Z_90), self.states)


@part("format1-auto-faults")
@dataclass(frozen=True)
class BesideLinear:
    """The blend and a logistic regression, with half the vote each."""

    blend: Learner
    linear: Learner

    def predict_rows(self, rows: Rows) -> Prediction:
        votes = [learner.predict_rows(rows).probabilities for learner in (self.blend, self.linear)]
        return Prediction.of_classes(np.array(votes).mean(axis=0))


@part("format1-auto-variables")
@dataclass(frozen=True)
class Variables:
    """One standardised matrix: the kept features in each form, the clock twice, the settings, and a column of zeros."""

    kept: Array
    knee: Array
    forms: tuple[str, ...]
    run_in: float | None
    scaler: Scaler
    settings: Tabular

    def apply(self, rows: Rows) -> Array:
        blocks = [np.empty((len(rows), 0))]
        if len(self.kept):
            level = np.arcsinh(rows.features[:, self.kept] / self.knee)
            lives: list[Mapping[str, Array]] = [{"level": level}]
            if "change" in self.forms:
                level = bridged(level, rows)
                lives = [_over_life(level[life]) for life in rows.lives()]
            blocks += [np.vstack([life[form] for life in lives]) for form in self.forms]
        if self.run_in is not None and rows.clock is not None:
            blocks.append(np.c_[rows.clock, np.log1p(np.maximum(rows.clock, 0) / self.run_in)])
        return np.hstack([self.scaler.apply(np.hstack(blocks)), self.settings.apply(rows), np.zeros((len(rows), 1))])


@part("format1-auto")
@dataclass(frozen=True)
class Blend:
    """Small processes and a forest. Wear is in units of its training mean."""

    task: Task
    variables: Variables
    members: list[Any]
    weights: Array
    present: Array | None = None  # the classes of training
    scale: TargetScale | None = None
    error: float = 0.0  # the usual one at the mean wear
    factor: float = 0.0  # from that to the half width of an interval

    def predict_rows(self, rows: Rows) -> Prediction:
        x = self.variables.apply(rows)
        each = np.array([member.predict(x).reshape(len(x), -1) for member in self.members])
        blended = np.tensordot(self.weights, each, 1)
        if self.scale is None:
            scores = np.zeros((len(rows), len(self.task.classes)))
            scores[:, self.present] = blended + 1e-9
            return Prediction.of_classes(scores / scores.sum(axis=1, keepdims=True))
        wear = blended[:, 0]
        disagreement = self.weights @ np.square(each[..., 0] - wear)
        if "history" in self.task.inputs:
            wear = np.concatenate([_latest_of_rising_fits(wear[life]) for life in rows.lives()])
        half = self.factor * np.sqrt(self.error**2 * (1 + wear) / 2 + disagreement)
        value, low, high = (self.scale.undo(np.maximum(edge, 0)) for edge in (wear, wear - half, wear + half))
        return Prediction(value, None, low, high)


def _over_life(level: Array) -> Mapping[str, Array]:
    """One tool's features in every form. Before a feature's first value, each form of it is missing."""
    begun = ~np.isnan(level)
    start = np.where(begun, level[begun.argmax(axis=0), np.arange(level.shape[1])], np.nan)
    change = np.where(begun, level - start, 0)
    smoothed = SMOOTHING * change
    for step in range(1, len(level)):
        smoothed[step] += (1 - SMOOTHING) * smoothed[step - 1]
    return {
        "level": level,
        "change": level - start,
        "smoothed": start + smoothed,
        "average": start + change.cumsum(axis=0) / np.maximum(begun.cumsum(axis=0), 1),
    }


def _latest_of_rising_fits(values: Array) -> Array:
    """At each step, the last point of the least-squares rising curve through the values so far."""
    blocks: list[tuple[float, int]] = []
    latest = np.empty(len(values))
    for step, value in enumerate(values.tolist()):
        total, count = value, 1
        while blocks and blocks[-1][0] * count > total * blocks[-1][1]:
            earlier_total, earlier_count = blocks.pop()
            total += earlier_total
            count += earlier_count
        blocks.append((total, count))
        latest[step] = total / count
    return latest
