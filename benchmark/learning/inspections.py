"""Corrects any method's predictions from the wear that a tool's earlier inspections revealed.

How far to trust an inspection is learnt by rehearsing inspections on held-out training tools.
"""

from __future__ import annotations

from collections.abc import Callable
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
PHASES = 3  # the most ways in which the task's own schedule is shifted, for more examples of it
PENALTIES = (100.0, 3.0, 0.3, 0.03)  # in tools: how firmly wear's correction is held to a plain shift
LIFE_PENALTY = 1.0  # in tools: how firmly life is held to the method's own prediction
PLAIN_SHIFT = np.eye(7)[0]  # the gains that shift by the last surprise, and do no more


@dataclass(frozen=True)
class Rehearsal:
    """Held-out training rows, inspected as tested tools will be, under a few schedules.

    Its examples are the measured rows that come after an inspection, and are not one themselves.
    """

    schedules: list[Rows]  # without labels; the first is the tested tools' own
    schedule: Array  # of each example
    row: Array  # of each example

    @classmethod
    def of(cls, rows: Rows, task: Task) -> Rehearsal:
        """The correction and the interval after an inspection share one."""
        return rows.once(("rehearsal", task.inspect), lambda: cls._inspecting(rows, task.inspect))

    @classmethod
    def _inspecting(cls, rows: Rows, inspect: int) -> Rehearsal:
        if inspect:
            shifts = np.unique(np.arange(PHASES) * inspect // PHASES)
            schedules = [rows.inspecting(inspect, early) for early in shifts]
        else:
            schedules = [rows.inspecting(every) for every in SCHEDULES]
        informed = [(each.last_inspection >= 0) & np.isnan(each.inspected) for each in schedules]
        schedule, row = np.nonzero(informed & rows.measured)
        return cls([each.unlabelled() for each in schedules], schedule, row)

    @property
    def since(self) -> Array:
        """How many recordings each example lies after its last inspection."""
        return self.examples(lambda rows: rows.since_inspection)

    def examples(self, compute: Callable[[Rows], Array]) -> Array:
        """For each example, what `compute` gives its row under its schedule."""
        return np.array([compute(each) for each in self.schedules])[self.schedule, self.row]


def can_be_inspected(rows: Rows, task: Task) -> bool:
    follows_wear = task.kind.from_wear or (task.kind.from_end and not task.is_classification)
    has_wear_in_order = not np.isnan(rows.wear).all() and not np.isnan(rows.order).any()
    return task.inspectable and follows_wear and has_wear_in_order


@part("wear-correction")
@dataclass(frozen=True)
class WearCorrection:
    """A linear correction of wear, or of the wear behind a state.

    A prediction implies some wear, and an inspection finds more or less: the *surprise*. Most of that lasts.
    """

    of_states: Array | None  # the wear that each state implies
    usual_wear: float
    usual_rate: float
    spread: float  # of the error that remains
    gains: Array  # of each term
    longest: float = np.inf  # recordings since an inspection: no more were rehearsed

    @classmethod
    def plain(cls, rows: Rows, task: Task) -> WearCorrection:
        """For when nothing can be held out."""
        of_states = _wear_of_states(rows, task) if task.is_classification else None
        mean, spread = float(np.nanmean(rows.wear)), float(np.nanstd(rows.wear))
        return cls(of_states, mean, _usual_rate(rows), spread / 2, PLAIN_SHIFT)

    @classmethod
    def fit(cls, rows: Rows, held: Prediction, task: Task) -> WearCorrection:
        """From held-out rows and their predictions."""
        plain, rehearsal = cls.plain(rows, task), Rehearsal.of(rows, task)
        if not len(rehearsal.row):
            return plain
        expected, tools = plain._expected(held), rows.first[rehearsal.row]
        terms = rehearsal.examples(lambda each: plain._terms(each, expected))
        errors = (rows.wear - expected)[rehearsal.row]
        gains = PLAIN_SHIFT + _ridge(terms, errors - terms @ PLAIN_SHIFT, tools)
        spread = np.sqrt(np.average((errors - terms @ gains) ** 2, weights=tool_weights(tools)))
        return replace(plain, gains=gains, spread=float(spread), longest=float(rehearsal.since.max()))

    def apply(self, rows: Rows, prediction: Prediction, task: Task) -> Prediction:
        """Rows before their tool's first inspection stay as they are."""
        expected = self._expected(prediction)
        wear = np.maximum(expected + (self._terms(rows, expected) * self.gains).sum(axis=1), 0)
        if prediction.probabilities is None:
            return _moved(rows, prediction, wear)
        from scipy.special import ndtr

        edges = np.array([-np.inf, *task.states, np.inf])
        shares = np.diff(ndtr((edges - wear[:, None]) / max(self.spread, 1e-12)), axis=1)
        after = rows.last_inspection >= 0
        probabilities = np.where(after[:, None], shares, prediction.probabilities)
        return replace(_moved(rows, prediction, wear_states(wear, task.states)), probabilities=probabilities)

    def _expected(self, prediction: Prediction) -> Array:
        if self.of_states is None:
            return prediction.value
        return np.asarray((prediction.probabilities * self.of_states).sum(axis=1))

    def _terms(self, rows: Rows, expected: Array) -> Array:
        """Rows × terms, from each row's last two inspections. They mean nothing for a row that has none."""
        surprise = rows.inspected - expected
        last = rows.last_inspection
        before_last = np.where(last[last] >= 0, last[last], last)
        since = np.minimum(rows.since_inspection, self.longest)
        between = last - before_last
        excess_growth = rows.inspected[last] - rows.inspected[before_last] - self.usual_rate * between
        return np.column_stack(
            [
                surprise[last],
                surprise[last] * np.log(since),  # it may fade, or grow
                surprise[last] * (expected / (self.usual_wear or 1) - 1),  # or depend on the stage of life
                surprise[before_last] - surprise[last],  # two measurements average out some noise
                expected - expected[last],  # how far to believe the change that the method sees
                self.usual_rate * since,
                excess_growth / np.maximum(between, 1) * since,  # this tool wears faster than is usual
            ]
        )


@part("life-correction")
@dataclass(frozen=True)
class LifeCorrection:
    """Moves the life left some of the way towards what training tools had left at the inspected wear.

    Few tools reach their end, and they could not settle more than this one share.
    """

    line: Array  # the slope and the intercept of life left against wear
    usual_rate: float
    share: float

    @classmethod
    def fit(cls, rows: Rows, held: Prediction, task: Task) -> LifeCorrection | None:
        """From held-out rows and their predictions. None where they do not show what wear says of life."""
        both, rehearsal = rows.labelled & ~np.isnan(rows.wear), Rehearsal.of(rows, task)
        if not len(rehearsal.row) or len(np.unique(rows.wear[both])) < 2:
            return None
        line = np.polyfit(rows.wear[both], rows.y[both], 1, w=np.sqrt(tool_weights(rows.first[both])))
        whole_way = cls(line, _usual_rate(rows), 1.0)
        step = rehearsal.examples(lambda each: whole_way.apply(each, held, task).value - held.value)
        weights = tool_weights(rows.first[rehearsal.row])
        size = np.average(step**2, weights=weights) * (weights.sum() + LIFE_PENALTY)
        share = weights @ (step * (rows.y - held.value)[rehearsal.row]) / (size or 1)
        return replace(whole_way, share=float(np.clip(share, 0, 1)))

    def apply(self, rows: Rows, prediction: Prediction, task: Task) -> Prediction:
        """Rows before their tool's first inspection stay as they are."""
        wear = rows.inspected[rows.last_inspection] + self.usual_rate * rows.since_inspection
        by_wear = np.clip(np.polyval(self.line, wear), 0, task.cap)
        return _moved(rows, prediction, prediction.value + self.share * (by_wear - prediction.value))


def _usual_rate(rows: Rows) -> float:
    """By how much wear grows from one recording to the next."""
    measured = np.flatnonzero(~np.isnan(rows.wear))
    same_tool = np.diff(rows.first[measured]) == 0
    recordings = np.diff(measured)[same_tool].sum()
    return float(np.diff(rows.wear[measured])[same_tool].sum() / max(recordings, 1))


def _moved(rows: Rows, prediction: Prediction, corrected: Array) -> Prediction:
    """With the corrected values after an inspection. A method's own interval moves along."""
    value = np.where(rows.last_inspection >= 0, corrected, prediction.value)
    if prediction.low is None or prediction.high is None:
        return replace(prediction, value=value)
    shift = value - prediction.value
    return replace(prediction, value=value, low=prediction.low + shift, high=prediction.high + shift)


def _wear_of_states(rows: Rows, task: Task) -> Array:
    """Each state's mean wear. For one that these rows lack, the middle between its thresholds."""
    edges = np.array([task.states[0], *task.states, task.states[-1]])
    means = (edges[:-1] + edges[1:]) / 2
    for state in np.unique(rows.y[rows.labelled]):
        means[int(state)] = rows.wear[rows.y == state].mean()
    return np.asarray(means)


def _ridge(x: Array, y: Array, tools: Array) -> Array:
    """Ridge regression, with the penalty that does best when each tool is left out in turn. Columns share a unit."""
    weights = tool_weights(tools)
    size = np.sqrt(np.average(x**2, axis=0, weights=weights))
    size = np.where(size > 1e-9 * size.max(), size, np.inf)  # rounding error must not be blown up
    scaled = x / size
    tool = np.unique(tools, return_inverse=True)[1]
    weighted = scaled.T * weights
    grams = np.array([[np.bincount(tool, one * other) for other in scaled.T] for one in weighted]).T
    moments = np.array([np.bincount(tool, one * y) for one in weighted]).T
    gram, moment, identity = grams.sum(axis=0), moments.sum(axis=0), np.eye(len(size))

    def left_out_loss(penalty: float) -> float:
        gains = np.linalg.solve(gram - grams + penalty * identity, (moment - moments)[..., None])[..., 0]
        return float(weights @ (y - (scaled * gains[tool]).sum(axis=1)) ** 2)

    penalty = min(PENALTIES, key=left_out_loss)
    return np.asarray(np.linalg.solve(gram + penalty * identity, moment) / size)
