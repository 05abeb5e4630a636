"""A 90% interval for any method that predicts a number, from its errors on held-out training tools."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..grouping import tool_weights
from .learner import Prediction
from .parts import part

COVERAGE = 0.9
Z_90 = 1.645  # the half width of a normal spread's middle 90%, in standard deviations
USUAL_GROWTH = 0.5  # before any tool is seen, half of an error is taken to be in proportion to the prediction
USUAL_GROWTH_TOOLS = 3  # the weight of that belief
MOST_GROWTH = 0.8  # some error remains where the prediction is 0
FEW_TOOLS = 0.25  # over their number, the widening for few tools. It is small, since inner fits have fewer still


@part("interval")
@dataclass(frozen=True)
class Interval:
    """Its width may grow with the prediction, and half of it follows the method's own interval if there is one."""

    half: float  # the half width at the usual label
    usual_label: float
    growth: float  # the share of the width that is in proportion to the prediction
    usual_own: float  # the mean width of the method's own interval, or 0
    never_negative: bool
    usual_since: float = 1.0  # recordings since an inspection, for the interval of the rows after one

    @classmethod
    def fit(cls, truth: Array, held: Prediction, tools: Array, since: Array | None = None) -> Interval:
        errors = np.abs(truth - held.value)
        weights = tool_weights(tools)
        usual_label = float(np.average(np.abs(truth), weights=weights)) or 1.0
        growth = _growth(errors, np.abs(held.value) / usual_label, weights)
        usual_own = 0.0
        if held.low is not None and held.high is not None:
            usual_own = float(np.average(np.abs(held.high - held.low), weights=weights))
        unit = cls(1.0, usual_label, growth, usual_own, never_negative=bool(truth.min() >= 0))
        if since is not None:
            unit = replace(unit, usual_since=float(np.average(since, weights=weights)))
        return replace(unit, half=_bound(errors / unit.half_width(held, since), weights))

    def half_width(self, prediction: Prediction, since: Array | None = None) -> Array:
        shape = 1 - self.growth + self.growth * np.abs(prediction.value) / self.usual_label
        if self.usual_own and prediction.low is not None and prediction.high is not None:
            shape = (shape + np.abs(prediction.high - prediction.low) / self.usual_own) / 2
        if since is not None:
            shape = shape * (1 + since / self.usual_since) / 2  # what an inspection found grows stale
        return np.asarray(self.half * shape)

    def around(self, prediction: Prediction, half_width: Array) -> Prediction:
        low = prediction.value - half_width
        if self.never_negative:
            low = np.minimum(np.maximum(low, 0), prediction.value)
        return replace(prediction, low=low, high=prediction.value + half_width)


def _growth(errors: Array, level: Array, weights: Array) -> float:
    """The slope of the errors against the predicted level, both as multiples of what is usual."""
    relative = errors / (np.average(errors, weights=weights) or 1)
    centred = level - np.average(level, weights=weights)
    covariance = weights @ (centred * relative) + USUAL_GROWTH_TOOLS * USUAL_GROWTH
    variance = weights @ centred**2 + USUAL_GROWTH_TOOLS
    return float(np.clip(covariance / variance, 0, MOST_GROWTH))


def _bound(errors: Array, weights: Array) -> float:
    """What 90% of a new tool's errors stay below.

    A tool's errors go together, so this rests on as many draws as there are tools, not rows. Of so few, a quantile
    alone hangs on the one worst tool. So it is averaged with what a normal spread gives, and widened for few tools.
    """
    quantile = np.quantile(errors, COVERAGE, weights=weights, method="inverted_cdf")
    normal = Z_90 * np.sqrt(np.average(errors**2, weights=weights))
    if quantile:
        normal = min(normal, 2 * quantile)  # one wild error must not decide
    return float((quantile + normal) / 2 * (1 + FEW_TOOLS / weights.sum()))
