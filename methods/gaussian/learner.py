"""The learner of `gp`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from benchmark import Array, EstimatorLearner, HeldOut, Prediction, Rows, Task, held_out, part

from ..sampling import FORWARD_FOLDS, held_positions
from .process import INDUCING_ROWS, IndicatorProcess, ProjectedProcess

FEW_FOLDS = 5  # with so few, one tool shapes the kernel too much to count as unseen, and it is fitted again


@part("gp-learner", keeps=("learner",))
class GaussianLearner:
    """A process with its preprocessing. It holds a tool out by taking its rows from the posterior."""

    def __init__(
        self,
        task: Task,
        smoothness: float,
        each_input: bool,
        merge_repeats: bool = True,
        most_inducing: int = INDUCING_ROWS,
    ) -> None:
        self.options = (smoothness, each_input, task.seed, merge_repeats, most_inducing)
        self.learner = EstimatorLearner(self._estimator(task), task)

    def fit_rows(self, rows: Rows) -> Mapping[str, Any]:
        return self.learner.fit_rows(rows)

    def predict_rows(self, rows: Rows) -> Prediction:
        return self.learner.predict_rows(rows)

    def predict_at(self, rows: Rows, positions: Array) -> Prediction:
        return self.learner.predict_at(rows, positions)

    def held_out_rows(self, rows: Rows) -> HeldOut | None:
        task = self.learner.task
        if task.in_trial:  # a trial is itself scored on held-out rows
            return None
        helds = held_positions(rows, task)
        if len(helds) <= FEW_FOLDS:
            return held_out(self._estimator, rows, task, folds=FORWARD_FOLDS if rows.forward else FEW_FOLDS)
        whole = self.learner.estimator
        folds = []
        for held in helds:
            self.learner.estimator = whole.without(np.isin(np.flatnonzero(rows.labelled), held))
            folds.append((held, self.predict_at(rows, held)))
        self.learner.estimator = whole
        return HeldOut.of(len(rows), folds)

    def _estimator(self, task: Task) -> ProjectedProcess | IndicatorProcess:
        process = ProjectedProcess(*self.options)
        return IndicatorProcess(process) if task.is_classification else process
