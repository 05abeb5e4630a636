"""The learner of `dummy`."""

from __future__ import annotations

import numpy as np

from benchmark import Array, HeldOut, Prediction, Rows, Task, part

from .sampling import held_positions, label_weights


@part("average", keeps=("classes", "mean"))
class Average:
    """Predicts the same for every row: the mean, or each class's share."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.classes = len(task.classes)

    def fit_rows(self, rows: Rows) -> None:
        self.mean = self._mean(rows.y, label_weights(rows))

    def predict_rows(self, rows: Rows) -> Prediction:
        return self._repeated(self.mean, len(rows))

    def held_out_rows(self, rows: Rows) -> HeldOut | None:
        folds = []
        for held in held_positions(rows, self.task):
            weights = label_weights(rows).copy()
            weights[held] = 0
            folds.append((held, self._repeated(self._mean(rows.y, weights), len(held))))
        return HeldOut.of(len(rows), folds) if folds else None

    def _mean(self, y: Array, weights: Array) -> Array:
        y, weights = y[weights > 0], weights[weights > 0]
        if self.classes:
            return np.asarray(np.bincount(y.astype(int), weights, self.classes) / weights.sum())
        return np.asarray(np.average(y, weights=weights, keepdims=True))

    def _repeated(self, mean: Array, count: int) -> Prediction:
        repeated = np.tile(mean, (count, 1))
        return Prediction.of_classes(repeated) if self.classes else Prediction(repeated.ravel())
