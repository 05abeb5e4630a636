"""The search inside one training fold, and the blend that it leaves."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmark import Array, Prediction, Rows, TargetScale, Task

from .blend import MOST, blend, blends_without_own_fold
from .forest import Forest
from .intervals import Intervals
from .processes import Design, Process
from .rising import latest_of_rising_fits
from .training import FOLDS, Training
from .variables import Variables

FOREST_FOLDS = 4  # a forest has no closed form, and must be grown again for each
CHUNK = 1024  # rows predicted at a time


@dataclass(frozen=True)
class Effort:
    """What a budget allows. Above these numbers of rows, evenly spaced ones are used."""

    designs: int
    bags: int
    search_rows: int
    process_rows: int
    trees: int
    forest_rows: int


QUICK = Effort(designs=24, bags=24, search_rows=100, process_rows=200, trees=8, forest_rows=2_000)
FULL = Effort(designs=800, bags=240, search_rows=240, process_rows=600, trees=100, forest_rows=20_000)


class Auto:
    """Learns wear, or classes through their indicators."""

    def __init__(self, task: Task) -> None:
        self.task = task

    def fit_rows(self, rows: Rows) -> Mapping[str, Any]:
        effort, rng = QUICK if self.task.budget == "quick" else FULL, np.random.default_rng(self.task.seed)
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
        chunks = np.split(self.variables.apply(rows), range(CHUNK, len(rows), CHUNK))
        each = np.hstack([[member.predict(x) for member in self.members] for x in chunks])
        if self.task.is_classification:
            scores = np.zeros((len(rows), len(self.task.classes)))
            scores[:, self.present] = np.tensordot(self.weights, each, 1) + 1e-9
            return Prediction.of_classes(scores / scores.sum(axis=1, keepdims=True))
        wear, disagreement = _mean_and_spread(each[..., 0].T, self.weights)
        if "history" in self.task.inputs:
            wear = np.concatenate([latest_of_rising_fits(wear[life]) for life in rows.lives()])
        half = self.intervals.half_width(wear, disagreement)
        value, low, high = (self.scale.undo(np.maximum(part, 0)) for part in (wear, wear - half, wear + half))
        return Prediction(value, None, low, high)

    def _prepare(self, rows: Rows) -> Training:
        y = rows.y[rows.labelled]
        if self.task.is_classification:
            self.present = np.unique(y).astype(int)
            targets = (y[:, None] == self.present).astype(float)
        else:
            floor = min(float(y.min()), 0.0)
            self.scale = TargetScale(floor, float(y.mean()) - floor)
            targets = self.scale.apply(y)[:, None]
        self.variables = Variables.fit(rows, self.task, targets)
        return Training.of(rows, self.variables.apply(rows), targets, self.task.seed)

    def _search(self, designs: list[Design], training: Training, effort: Effort, rng: np.random.Generator) -> Array:
        """The weight of each design, and last of the forest. Sizes the intervals too."""
        sample = training.thinned(effort.search_rows)
        scored = sample.measured & (sample.fold >= 0)
        if not scored.any():
            self.intervals = Intervals.guess(training.targets)
            # With nothing to validate on, the first draws count alike, and the forest as a quarter of them.
            weights = np.r_[np.arange(len(designs)) < MOST - 1, MOST / 4]
            return np.asarray(weights / weights.sum())
        held = [np.flatnonzero(sample.fold == fold) for fold in np.unique(sample.fold[scored])]
        same_tool = sample.same_tool
        unseen = [Process.fit(design, sample.x, sample.targets, same_tool, held)[1] for design in designs]
        unseen.append(self._forest_unseen(training.thinned(effort.forest_rows // 4), sample, effort))
        each, truth = np.array(unseen)[:, scored], sample.targets[scored]
        errors, fold = each - truth, sample.fold[scored]
        if not self.task.is_classification:
            blended = _mean_and_spread(each[..., 0].T, blends_without_own_fold(errors, fold, rng, effort.bags))
            self.intervals = Intervals.fit(truth[:, 0], *blended, len(held))
        return blend(errors, fold, rng, effort.bags)

    def _forest_unseen(self, training: Training, sample: Training, effort: Effort) -> Array:
        unseen = np.full_like(sample.targets, training.targets.mean(axis=0))
        for part in range(FOREST_FOLDS):
            folds = np.arange(part, FOLDS, FOREST_FOLDS)
            train, test = ~np.isin(training.fold, folds), np.isin(sample.fold, folds)
            if test.any() and train.any():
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
