"""A 90% interval for any method that predicts a number, from its errors on held-out training tools."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..grouping import tool_weights
from .learner import Prediction
from .parts import part

COVERAGE = 0.9


@part("interval")
@dataclass(frozen=True)
class Interval:
    """An interval's half width is `base`, plus `slope` times how far the prediction lies above `least`."""

    base: float
    slope: float
    least: float  # the lowest held-out prediction
    floor: float | None  # 0 where no label is negative

    @classmethod
    def fit(cls, truth: Array, predicted: Array, tools: Array) -> Interval:
        errors = np.abs(truth - predicted)
        weights = tool_weights(tools)
        half = np.quantile(errors, COVERAGE, weights=weights, method="inverted_cdf") * (1 + 1 / weights.sum())
        return cls(float(half), 0.0, float(predicted.min()), 0.0 if truth.min() >= 0 else None)

    def half_width(self, predicted: Array) -> Array:
        return np.asarray(self.base + self.slope * np.maximum(predicted - self.least, 0))

    def around(self, prediction: Prediction, half: Array) -> Prediction:
        value = prediction.value
        low = value - half
        if self.floor is not None:
            low = np.minimum(np.maximum(low, self.floor), value)
        return replace(prediction, low=low, high=value + half)
