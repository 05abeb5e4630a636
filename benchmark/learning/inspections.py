"""Corrects any method's predictions from the wear that a tool's earlier inspections revealed.

A prediction implies some wear, and an inspection finds more or less: the *surprise*. How much of it carries over to
later rows is learnt by replaying inspections on held-out training tools.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..data.wear import wear_states
from ..grouping import tool_weights
from .learner import Prediction
from .parts import part
from .rows import Rows
from .task import Task

SCHEDULES = (2, 4, 12)  # measurements from one inspection to the next, where the task does not say
PHASES = 3  # the most ways in which a schedule is shifted, for more examples of it
PENALTIES = (100.0, 3.0, 0.3, 0.03)  # in tools: how firmly the gains are held to a plain shift
TERMS = 7


def rehearsals(rows: Rows, task: Task) -> Iterator[Rows]:
    """Training rows, inspected as tested tools will be. The first is the tested tools' own schedule."""
    for every in (task.inspect,) if task.inspect else SCHEDULES:
        phases = min(every, PHASES) if task.inspect else 1
        for phase in range(phases):
            yield rows.inspecting(every, early=phase * every // phases)


def informed(rows: Rows) -> Array:
    """Marks the rows that an inspection can help to predict: those after one, that are not one themselves."""
    return np.asarray((rows.last_inspection >= 0) & np.isnan(rows.inspected))


@part("correction")
@dataclass(frozen=True)
class Correction:
    """A linear correction of wear, of the wear behind a state, or of the life left."""

    implied: Array  # the wear that a prediction implies: of each class, or a line's slope and intercept
    usual_wear: float
    usual_rate: float  # of wear, from one recording to the next
    longest: float  # recordings since an inspection: no more were rehearsed
    gains: Array  # of each term
    spread: float  # of what error remains

    @classmethod
    def plain(cls, rows: Rows, task: Task) -> Correction:
        """Before any gain is learnt: wear is shifted by the last surprise, and life is left alone."""
        measured = np.flatnonzero(~np.isnan(rows.wear))
        wear = rows.wear[measured]
        same_tool = np.diff(rows.first[measured]) == 0
        rate = np.diff(wear)[same_tool].sum() / max(np.diff(measured)[same_tool].sum(), 1)
        gains = np.zeros(TERMS)
        implied = np.array([0.0, wear.mean()])
        if task.kind.from_wear:
            gains[0] = 1
            implied = _wear_of_states(rows, task) if task.is_classification else np.array([1.0, 0.0])
        return cls(implied, float(wear.mean()), float(rate), np.inf, gains, spread=float(wear.std()) / 2)

    @classmethod
    def fit(cls, rows: Rows, held: Prediction, task: Task) -> Correction | None:
        """From held-out rows and their predictions. None where they have no wear."""
        known = ~np.isnan(rows.wear)
        if not known.any():
            return None
        plain = cls.plain(rows, task)
        if not task.kind.from_wear and np.ptp(held.value[known]):
            plain = replace(plain, implied=np.polyfit(held.value[known], rows.wear[known], 1))
        schedules = list(rehearsals(rows, task))
        schedule, row = np.nonzero([informed(each) & rows.measured for each in schedules])
        if not len(row):
            return plain
        terms = np.array([plain._terms(each, held, task) for each in schedules])[schedule, row]
        truth = rows.wear if task.is_classification else rows.y
        errors = (truth - plain._start(held, task))[row]
        gains = plain.gains + _ridge(terms, errors - terms @ plain.gains, rows.first[row])
        spread = np.sqrt(np.average((errors - terms @ gains) ** 2, weights=tool_weights(rows.first[row])))
        since = row - np.array([each.last_inspection for each in schedules])[schedule, row]
        return replace(plain, gains=gains, spread=float(spread), longest=float(since.max()))

    def apply(self, rows: Rows, prediction: Prediction, task: Task) -> Prediction:
        """Rows before their tool's first inspection stay as they are."""
        after = rows.last_inspection >= 0
        corrected = self._start(prediction, task) + (self._terms(rows, prediction, task) * self.gains).sum(axis=1)
        if task.is_classification:
            assert prediction.probabilities is not None
            return replace(
                prediction,
                value=np.where(after, wear_states(corrected, task.states), prediction.value),
                probabilities=np.where(after[:, None], self._shares(corrected, task), prediction.probabilities),
            )
        value = np.where(after, np.maximum(corrected, 0), prediction.value)
        if prediction.low is None or prediction.high is None:
            return replace(prediction, value=value)
        shift = value - prediction.value
        return replace(prediction, value=value, low=prediction.low + shift, high=prediction.high + shift)

    def _shares(self, wear: Array, task: Task) -> Array:
        """The probability of each state, where the true wear is spread normally about this."""
        from scipy.special import ndtr

        edges = np.array([-np.inf, *task.states, np.inf])
        return np.diff(ndtr((edges - wear[:, None]) / max(self.spread, 1e-12)), axis=1)

    def _expected(self, prediction: Prediction, task: Task) -> Array:
        if task.is_classification:
            return np.asarray((prediction.probabilities * self.implied).sum(axis=1))
        slope, intercept = self.implied
        return np.asarray(slope * prediction.value + intercept)

    def _start(self, prediction: Prediction, task: Task) -> Array:
        """What is corrected: the prediction itself, or the wear behind a state."""
        return self._expected(prediction, task) if task.is_classification else prediction.value

    def _terms(self, rows: Rows, prediction: Prediction, task: Task) -> Array:
        """Rows × terms, from each row's last two inspections. They mean nothing for a row that has none."""
        expected = self._expected(prediction, task)
        surprise = rows.inspected - expected
        last = rows.last_inspection
        before_last = np.where(last[last] >= 0, last[last], last)
        since = np.clip(np.arange(len(rows)) - last, 1, self.longest)
        between = last - before_last
        excess_growth = rows.inspected[last] - rows.inspected[before_last] - self.usual_rate * between
        return np.column_stack(
            [
                surprise[last],
                surprise[last] * np.log(since),  # it fades, or grows
                surprise[last] * (expected - self.usual_wear),  # with the stage of life
                surprise[before_last] - surprise[last],  # two measurements average out some noise
                expected - expected[last],  # how far to believe the change that the method sees
                self.usual_rate * since,
                excess_growth / np.maximum(between, 1) * since,  # this tool wears faster than is usual
            ]
        )


def _wear_of_states(rows: Rows, task: Task) -> Array:
    """Each state's mean wear. For one that these rows lack, the middle between its thresholds."""
    edges = np.array([task.states[0], *task.states, task.states[-1]])
    means = (edges[:-1] + edges[1:]) / 2
    for state in np.unique(rows.y[rows.labelled]):
        means[int(state)] = rows.wear[rows.y == state].mean()
    return means


def _ridge(x: Array, y: Array, tools: Array) -> Array:
    """Ridge regression, with the penalty that does best when each tool is left out in turn."""
    weights = tool_weights(tools)
    size = np.sqrt(np.average(x**2, axis=0, weights=weights))
    # A term that is nothing but rounding error must not be blown up.
    size = np.where(size > 1e-9 * size[0], size, np.inf)
    scaled = x / size
    _, starts, tool = np.unique(tools, return_index=True, return_inverse=True)
    grams = np.zeros((len(starts), TERMS, TERMS))
    moments = np.zeros((len(starts), TERMS))
    for term, weighted in enumerate(scaled.T * weights):
        moments[:, term] = np.bincount(tool, weighted * y)
        grams[:, term] = np.column_stack([np.bincount(tool, weighted * other) for other in scaled.T])
    gram, moment = grams.sum(axis=0), moments.sum(axis=0)

    def left_out_loss(penalty: float) -> float:
        gains = np.linalg.solve(gram - grams + penalty * np.eye(TERMS), (moment - moments)[..., None])[..., 0]
        return float(weights @ (y - (scaled * gains[tool]).sum(axis=1)) ** 2)

    penalty = min(PENALTIES, key=left_out_loss)
    return np.asarray(np.linalg.solve(gram + penalty * np.eye(TERMS), moment) / size)
