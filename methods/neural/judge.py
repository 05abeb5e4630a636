"""Scores a network on held-out rows, as its predictions for them would be scored."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from torch import nn

from benchmark import Array, InnerFold, Prediction, Rows, Task

from .encoding import Encoding
from .examples import Examples
from .fitted import predict


@dataclass(frozen=True)
class Held:
    """An inner fold's held-out rows with their labels. Each array has one value for each of `fold.test`."""

    fold: InnerFold
    truth: Array  # NaN where it was not measured, or where no network of this fold could name the class
    weights: Array
    share: float  # of all the training rows

    @classmethod
    def of(cls, fold: InnerFold, rows: Rows, task: Task) -> Held:
        """`rows` are all the training rows. Classes weigh the same, as they do in macro-F1."""
        usable = rows.measured
        weights = np.ones(len(rows)) if rows.weights is None else rows.weights.copy()
        if task.is_classification:
            _, code, counts = np.unique(rows.y[usable], return_inverse=True, return_counts=True)
            weights[usable] *= counts.mean() / counts[code]
            usable = usable & np.isin(rows.y, fold.train.y)
        else:
            weights /= np.nanvar(rows.y) or 1.0

        def placed(values: Array) -> Array:
            own = np.full(len(fold.test), np.nan)
            own[fold.where] = values[fold.held]
            return own

        return cls(fold, placed(np.where(usable, rows.y, np.nan)), placed(weights), len(fold.held) / len(rows))


@dataclass(frozen=True)
class Judge:
    """Some held-out rows. Each array has one value for each of them."""

    examples: Examples
    encoding: Encoding
    absent: Array  # marks the classes that training lacked
    truth: Array
    weights: Array
    groups: Array
    severe: float  # predicting too little for a label of this or more counts `cost` times
    cost: float

    def predict(self, network: nn.Module) -> Prediction:
        return predict([network], self.examples, self.encoding, self.absent)

    def losses(self, network: nn.Module) -> Array:
        """Each row's weighted squared error, of its number or of its probabilities (Brier's score).

        Cross-entropy would not do. On unseen tools, a few confident errors make it rise from the first epochs on,
        while more and more rows come out right.
        """
        prediction = self.predict(network)
        if prediction.probabilities is None:
            errors = np.square(prediction.value - self.truth)
            costly = (self.truth >= self.severe) & (prediction.value < self.truth)
        else:
            wanted = np.eye(len(self.absent))[self.truth.astype(int)]
            errors = np.square(prediction.probabilities - wanted).sum(axis=1)
            costly = self.truth == len(self.absent) - 1
        return np.asarray(self.weights * errors * np.where(costly, self.cost, 1))


def plain_score(truth: Array, predicted: Array, task: Task) -> float:
    """What the papers give: the accuracy, or the RMSE."""
    if task.is_classification:
        return float(np.mean(truth == predicted))
    return float(np.sqrt(np.mean(np.square(truth - predicted))))
