"""Makes class probabilities as sure as held-out training tools bear out. The order of a row's classes stays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..grouping import tool_weights
from .parts import part

POWERS = 2.0 ** np.linspace(-4, 2, 25)
DOUBTS = np.array([0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 0.95])
CAUTION = 0.1  # the weight, in tools, of the belief that the method's own probabilities are right


@part("calibration")
@dataclass(frozen=True)
class Calibration:
    """Temperature scaling (Guo et al. 2017), then a share of doubt that is spread over the classes of training.

    No temperature can soften the zeros and ones of a tree. The doubt does.
    """

    power: float
    doubt: float
    trained: Array  # marks the classes that training had

    @classmethod
    def fit(cls, truth: Array, probabilities: Array, tools: Array, trained: Array) -> Calibration:
        """The pair with the least log loss."""
        weights = tool_weights(tools)
        losses = np.empty((len(POWERS), len(DOUBTS)))
        for index, power in enumerate(POWERS):
            right = _sharpened(probabilities, power)[np.arange(len(truth)), truth.astype(int)]
            doubted = np.outer(1 - DOUBTS, right) + DOUBTS[:, None] / trained.sum()
            losses[index] = -np.log(doubted) @ weights + CAUTION * (np.log(power) ** 2 + DOUBTS)
        power, doubt = np.unravel_index(losses.round(9).argmin(), losses.shape)
        return cls(float(POWERS[power]), float(DOUBTS[doubt]), trained)

    def apply(self, probabilities: Array) -> Array:
        even = self.trained / self.trained.sum()
        return np.asarray((1 - self.doubt) * _sharpened(probabilities, self.power) + self.doubt * even)


def _sharpened(probabilities: Array, power: float) -> Array:
    raised = np.maximum(probabilities, 0) ** power
    return np.asarray(raised / np.maximum(raised.sum(axis=1, keepdims=True), 1e-300))
