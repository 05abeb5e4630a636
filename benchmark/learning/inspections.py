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
    def fit(cls, rows: Rows, held: Prediction, task: Task) -> tuple[Correction, list[tuple[Rows, Prediction]]]:
        """From held-out predictions, which are NaN where there are none.

        Also gives each rehearsal with its predictions, each tool's corrected with gains fitted on the other tools.
        """
        plain = cls._plain(rows, held, task)
        truth = rows.wear if task.is_classification else rows.y
        errors = np.where(rows.interpolated, np.nan, truth - plain._start(held, task))
        rehearsed = list(rehearsals(rows, task))
        terms = [plain._terms(each, held, task) for each in rehearsed]
        usable = [
            informed(each) & np.isfinite(x.sum(axis=1) + errors) for each, x in zip(rehearsed, terms, strict=True)
        ]
        x = np.vstack([x[used] for x, used in zip(terms, usable, strict=True)])
        positions = np.concatenate([np.flatnonzero(used) for used in usable])
        if not len(positions):
            return plain, []
        tools, tool = np.unique(rows.first, return_inverse=True)
        gains, without = _ridge(x, errors[positions], tool[positions], len(tools), plain.gains)
        left = errors[positions] - (x * without[tool[positions]]).sum(axis=1)
        spread = np.sqrt(np.average(left**2, weights=tool_weights(tool[positions])))
        longest = max(
            (np.arange(len(rows)) - each.last_inspection)[informed(each)].max(initial=1) for each in rehearsed
        )
        fitted = replace(plain, gains=gains, spread=float(spread), longest=float(longest))
        corrected = [
            (
                each,
                replace(
                    held,
                    value=np.where(each.last_inspection >= 0, held.value + (x * without[tool]).sum(axis=1), held.value),
                ),
            )
            for each, x in zip(rehearsed, terms, strict=True)
        ]
        return fitted, corrected

    def apply(self, rows: Rows, prediction: Prediction, task: Task) -> Prediction:
        """Rows before their tool's first inspection stay as they are."""
        after = rows.last_inspection >= 0
        corrected = self._start(prediction, task) + (self._terms(rows, prediction, task) * self.gains).sum(axis=1)
        if not task.is_classification:
            if task.kind.from_wear:
                corrected = np.maximum(corrected, 0)
            return replace(prediction, value=np.where(after, corrected, prediction.value))
        from scipy.special import ndtr

        assert prediction.probabilities is not None
        edges = np.array([-np.inf, *task.states, np.inf])
        shares = np.diff(ndtr((edges - corrected[:, None]) / max(self.spread, 1e-12)), axis=1)
        return replace(
            prediction,
            value=np.where(after, wear_states(corrected, task.states), prediction.value),
            probabilities=np.where(after[:, None], shares, prediction.probabilities),
        )

    @classmethod
    def _plain(cls, rows: Rows, held: Prediction, task: Task) -> Correction:
        """Before any gain is learnt: wear is shifted by the last surprise, and life is left alone."""
        known = ~np.isnan(rows.wear)
        gains = np.zeros(TERMS)
        gains[0] = task.kind.from_wear
        measured = np.flatnonzero(known)
        same_tool = np.diff(rows.first[measured]) == 0
        steps = np.diff(measured)[same_tool].sum()
        rate = np.diff(rows.wear[measured])[same_tool].sum() / max(steps, 1)
        wear = rows.wear[known]
        return cls(_implied(rows, held, task), float(wear.mean()), float(rate), np.inf, gains, float(wear.std()) / 2)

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


def _implied(rows: Rows, held: Prediction, task: Task) -> Array:
    if task.is_classification:
        edges = [task.states[0], *task.states, task.states[-1]]
        middles = np.convolve(edges, [0.5, 0.5], "valid")  # for a state that training lacks
        found = [rows.wear[rows.y == state] for state in range(len(middles))]
        return np.array([wear.mean() if len(wear) else middle for wear, middle in zip(found, middles, strict=True)])
    if task.kind.from_wear:
        return np.array([1.0, 0.0])
    both = np.isfinite(rows.wear + held.value)
    if not both.any() or not np.ptp(held.value[both]):
        return np.array([0.0, np.nanmean(rows.wear)])
    return np.asarray(np.polyfit(held.value[both], rows.wear[both], 1))


def _ridge(x: Array, y: Array, tool: Array, tools: int, prior: Array) -> tuple[Array, Array]:
    """Gains drawn towards `prior`, as firmly as suits left-out tools best; and for each tool, the gains without it."""
    weights = tool_weights(tool)
    size = np.sqrt(np.average(x**2, axis=0, weights=weights))
    size = np.where(size > 0, size, 1)
    scaled = x / size
    left = y - x @ prior
    grams = np.zeros((tools, TERMS, TERMS))
    moments = np.zeros((tools, TERMS))
    for term in range(TERMS):
        weighted = scaled[:, term] * weights
        moments[:, term] = np.bincount(tool, weighted * left, tools)
        grams[:, term] = np.column_stack([np.bincount(tool, weighted * other, tools) for other in scaled.T])

    def without_each(penalty: float) -> Array:
        others = grams.sum(axis=0) - grams + penalty * np.eye(TERMS)
        return np.asarray(np.linalg.solve(others, (moments.sum(axis=0) - moments)[..., None])[..., 0])

    def loss(penalty: float) -> float:
        return float(weights @ (left - (scaled * without_each(penalty)[tool]).sum(axis=1)) ** 2)

    penalty = min(PENALTIES, key=loss)
    gains = np.linalg.solve(grams.sum(axis=0) + penalty * np.eye(TERMS), moments.sum(axis=0))
    return prior + gains / size, prior + without_each(penalty) / size
