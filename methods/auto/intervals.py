"""90% intervals for wear, sized by the errors on held-out tools."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchmark import Array

from ..gaussian import Z_90

COVERAGE = 0.9
GUESSED_ERROR = 0.5  # of the spread of wear, where there is nothing to hold out


@dataclass(frozen=True)
class Intervals:
    """An interval widens with the predicted wear, and where the members disagree. Wear is in units of its mean."""

    error: float  # the usual one at the mean wear
    factor: float

    @classmethod
    def fit(cls, truth: Array, predicted: Array, disagreement: Array, groups: int) -> Intervals:
        errors = np.abs(truth - predicted)
        unit = cls(max(float(np.sqrt(np.mean(errors**2))), 1e-9), 1.0)
        factor = np.quantile(errors / unit.half_width(predicted, disagreement), COVERAGE, method="higher")
        # A tool's errors go together, so the quantile rests on as many draws as there are groups, not rows.
        # Student's t with that many degrees of freedom is wider than the normal by about one part in `groups`.
        return cls(unit.error, float(factor * (1 + 1 / groups)))

    @classmethod
    def guess(cls, wear: Array) -> Intervals:
        return cls(GUESSED_ERROR * float(wear.std()), Z_90)

    def half_width(self, predicted: Array, disagreement: Array) -> Array:
        return np.asarray(self.factor * np.sqrt(self.error**2 * (1 + predicted) / 2 + disagreement**2))
