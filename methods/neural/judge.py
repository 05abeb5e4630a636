"""Scores a network on held-out rows, as its predictions for them would be scored."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from torch import nn

from benchmark import Array, InnerFold, Prediction, Rows, Task

from .encoding import Encoding
from .examples import Examples
from .fitted import predict

SHARPNESSES = 2.0 ** np.arange(-4, 4)  # powers of the probabilities: one over a temperature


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
        return predict([network], self.examples, self.encoding, self.absent, padded=False)

    def losses(self, network: nn.Module) -> Array:
        return self.losses_of(self.predict(network))

    def losses_of(self, prediction: Prediction) -> Array:
        """Each row's weighted squared error, of its number or of its probabilities (Brier's score).

        Probabilities are first made as sure as suits these rows best, as calibration will make them. Otherwise a few
        confident errors make the loss rise from the first epochs on, while more and more rows come out right.
        """
        if prediction.probabilities is None:
            costly = (self.truth >= self.severe) & (prediction.value < self.truth)
            return np.asarray(self._weighted(costly) * np.square(prediction.value - self.truth))
        classes = len(self.absent)
        odds = prediction.probabilities ** SHARPNESSES[:, None, None]
        errors = odds / odds.sum(axis=2, keepdims=True) - np.eye(classes)[self.truth.astype(int)]
        candidates = self._weighted(self.truth == classes - 1) * np.square(errors).sum(axis=2)
        return np.asarray(candidates[candidates.sum(axis=1).argmin()])

    def _weighted(self, costly: Array) -> Array:
        return self.weights * np.where(costly, self.cost, 1)


def plain_score(truth: Array, predicted: Array, task: Task) -> float:
    """What the papers give: the accuracy, or the RMSE."""
    if task.is_classification:
        return float(np.mean(truth == predicted))
    return float(np.sqrt(np.mean(np.square(truth - predicted))))
