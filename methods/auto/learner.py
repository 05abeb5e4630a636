"""The search inside one training fold, and the blend that it leaves."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmark import Array, Prediction, Rows, TargetScale, Task

from .blend import MOST, blend
from .forest import Forest
from .intervals import Intervals
from .processes import Design, Process
from .variables import Variables

FOLDS = 20  # up to this many groups, each is held out alone
FOREST_FOLDS = 4  # a forest has no closed form, and must be grown again for each
CHUNK = 1024  # rows predicted at a time


@dataclass(frozen=True)
class Effort:
    """What a budget allows. Above these numbers of rows, evenly spaced ones are used."""

    designs: int
    search_rows: int
    process_rows: int
    trees: int
    forest_rows: int


EFFORTS = {
    "quick": Effort(24, 100, 200, 8, 2_000),
    "standard": Effort(600, 260, 600, 100, 20_000),
    "paper": Effort(600, 260, 600, 100, 20_000),
}


@dataclass(frozen=True)
class _Training:
    """The labelled rows, as members take them."""

    x: Array
    targets: Array
    measured: Array
    tool: Array  # equal for rows that share a departure from the common model
    fold: Array  # -1 for a row that is never held out

    def thinned(self, limit: int) -> _Training:
        """At most `limit` rows. Measured ones come first, and each class has an equal claim."""
        kind = np.where(self.measured, self.targets.argmax(axis=1), -1)
        kinds, counts = np.unique(kind[self.measured], return_counts=True)
        chosen: list[int] = []
        for done, each in enumerate([*kinds[np.argsort(counts, kind="stable")], -1]):
            rows = np.flatnonzero(kind == each)
            room = min(len(rows), (limit - len(chosen)) // max(len(kinds) - done, 1))
            chosen += list(rows[np.linspace(0, len(rows) - 1, room).round().astype(int)])
        return _Training(**{name: part[np.sort(chosen)] for name, part in vars(self).items()})

    @property
    def same_tool(self) -> Array:
        return np.asarray(self.tool[:, None] == self.tool)


class Auto:
    """Learns wear, or classes through their indicators."""

    def __init__(self, task: Task) -> None:
        self.task = task

    def fit_rows(self, rows: Rows) -> Mapping[str, Any]:
        effort, rng = EFFORTS[self.task.budget], np.random.default_rng(self.task.seed)
        training = self._prepare(rows)
        of_wear = not self.task.is_classification
        designs = [Design.draw(self.variables, rng, of_wear=of_wear) for _ in range(effort.designs)]
        weights = self._search(designs, training, effort, rng)
        few, many = training.thinned(effort.process_rows), training.thinned(effort.forest_rows)
        self.members: list[Process | Forest] = [
            Process.fit(designs[index], few.x, few.targets, few.same_tool)[0] for index in np.flatnonzero(weights[:-1])
        ]
        if weights[-1]:
            self.members.append(Forest.fit(many.x, many.targets, effort.trees, self.task.seed))
        self.weights = weights[weights > 0]
        return {"importances": self._importances()}

    def predict_rows(self, rows: Rows) -> Prediction:
        chunks = np.split(self._matrix(rows), range(CHUNK, len(rows), CHUNK))
        each = np.hstack([[member.predict(x) for member in self.members] for x in chunks])
        if self.task.is_classification:
            scores = np.zeros((len(rows), len(self.task.classes)))
            scores[:, self.present] = np.tensordot(self.weights, each, 1) + 1e-9
            return Prediction.of_classes(scores / scores.sum(axis=1, keepdims=True))
        wear, disagreement = _mean_and_spread(each[..., 0].T, self.weights)
        half = self.intervals.half_width(wear, disagreement)
        value, low, high = (self.scale.undo(np.maximum(part, 0)) for part in (wear, wear - half, wear + half))
        return Prediction(value, None, low, high)

    def _prepare(self, rows: Rows) -> _Training:
        used = rows.labelled
        y = rows.y[used]
        if self.task.is_classification:
            self.present = np.unique(y).astype(int)
            targets = (y[:, None] == self.present).astype(float)
        else:
            floor = min(float(y.min()), 0.0)
            self.scale = TargetScale(floor, float(y.mean()) - floor)
            targets = self.scale.apply(y)[:, None]
        self.variables = Variables.fit(rows, self.task, targets)
        fold = np.full(len(rows), -1)
        for number, (_, held) in enumerate(rows.folds(3 if rows.forward else FOLDS, self.task.seed)):
            fold[held] = number
        # A tool's own departure must not reach across a fold, since no prediction can draw on it.
        tool = rows.first * (FOLDS + 1) + fold
        return _Training(self._matrix(rows)[used], targets, rows.measured[used], tool[used], fold[used])

    def _matrix(self, rows: Rows) -> Array:
        """With a column of zeros, so that a forest has one where no input varies."""
        return np.c_[self.variables.apply(rows), np.zeros(len(rows))]

    def _search(self, designs: list[Design], training: _Training, effort: Effort, rng: np.random.Generator) -> Array:
        """The weight of each design, and last of the forest. Sizes the intervals too."""
        sample = training.thinned(effort.search_rows)
        scored = sample.measured & (sample.fold >= 0)
        if not scored.any():
            self.intervals = Intervals.guess(training.targets)
            weights = np.r_[np.arange(len(designs)) < MOST - 1, MOST / 4]
            return np.asarray(weights / weights.sum())
        held = [np.flatnonzero(sample.fold == fold) for fold in np.unique(sample.fold[scored])]
        same_tool = sample.same_tool
        unseen = [Process.fit(design, sample.x, sample.targets, same_tool, held)[1] for design in designs]
        unseen.append(self._forest_unseen(training.thinned(effort.forest_rows // 4), sample, effort))
        each, truth = np.array(unseen)[:, scored], sample.targets[scored]
        weights, without_own_fold = blend(each - truth, sample.fold[scored], np.array([len(designs)]), rng)
        if not self.task.is_classification:
            blended = _mean_and_spread(each[..., 0].T, without_own_fold)
            self.intervals = Intervals.fit(truth[:, 0], *blended, len(held))
        return weights

    def _forest_unseen(self, training: _Training, sample: _Training, effort: Effort) -> Array:
        unseen = np.full_like(sample.targets, np.nan)
        for part in range(FOREST_FOLDS):
            folds = np.arange(part, FOLDS, FOREST_FOLDS)
            train, test = ~np.isin(training.fold, folds), np.isin(sample.fold, folds)
            if test.any():
                forest = Forest.fit(training.x[train], training.targets[train], effort.trees // 4, self.task.seed)
                unseen[test] = forest.predict(sample.x[test])
        return unseen

    def _importances(self) -> dict[str, float]:
        """How much of the blend's weight rests on each feature. A process shares its own evenly among its columns."""
        names, shares = self.variables.names, np.zeros(len(self.variables.names) + 1)
        for weight, member in zip(self.weights, self.members, strict=True):
            if isinstance(member, Forest):
                shares += weight * member.trees.feature_importances_
            elif len(columns := member.design.columns):
                shares[columns] += weight / len(columns)
        distinct, index = np.unique(np.array(names, dtype=str), return_inverse=True)
        totals = np.bincount(index, shares[:-1]).round(5)
        return {str(name): float(total) for name, total in zip(distinct, totals, strict=True) if total}


def _mean_and_spread(each: Array, weights: Array) -> tuple[Array, Array]:
    """Of the members' predictions (rows × members), under one set of weights or one a row."""
    mean = (each * weights).sum(axis=1)
    return mean, np.sqrt((np.square(each - mean[:, None]) * weights).sum(axis=1))
