"""The life that a tool has left, read off its predicted wear."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..grouping import evenly, tool_weights
from ..learning.censoring import censoring_weights
from ..learning.intervals import COVERAGE
from ..learning.parts import part
from ..learning.rows import Rows

KNOTS = 50
USUAL_WEIGHT = 0.5  # of the usual life, for the share of life that is left, against the tool's own pace so far
LEAST_SPREAD = 0.15  # of a life: even at its end, the life left is not known exactly
FEW_TOOLS = 0.5  # the error of a curve from one tool, which cannot show how tools differ


@part("life-curve")
@dataclass(frozen=True)
class LifeCurve:
    """The share of their lives that training tools had left at each wear."""

    wear: Array  # rising, to the limit
    share_left: Array
    usual_life: float
    cap: float | None
    by_age: bool  # a tool's age is known, and shows how fast it wears
    error: float = 0.0  # as a share of `_spread`

    @classmethod
    def fit(cls, rows: Rows, limit: float, cap: float | None, *, by_age: bool) -> LifeCurve | None:
        """None unless some tool was measured on its way to its end."""
        from scipy.optimize import isotonic_regression

        if rows.age is None or rows.end is None or rows.ended is None:
            return None
        ended = rows.ended & (rows.end > 0)
        used = np.flatnonzero(ended & rows.measured & (rows.age < rows.end) & (rows.wear < limit))
        if not len(used):
            return None
        used = used[np.argsort(rows.wear[used], kind="stable")]
        tools = np.unique(rows.first)
        tool_weight = censoring_weights(np.where(ended, rows.end, np.nan)[tools], rows.end[tools], rows.ended[tools])
        weights = tool_weights(rows.tool[used]) * tool_weight[np.searchsorted(tools, rows.first[used])]
        wear, age, end = rows.wear[used], rows.age[used], rows.end[used]
        shares = isotonic_regression(1 - age / end, weights=weights, increasing=False).x
        knots = evenly(len(used), KNOTS, ends=True)
        usual = np.average(rows.end[tools][ended[tools]], weights=tool_weight[ended[tools]])
        curve = cls(np.r_[wear[knots], limit], np.r_[shares[knots], 0].clip(0, 1), float(usual), cap, by_age)

        left = curve._left(wear, age)
        errors = np.abs(end - age - left) / curve._spread(left)
        count = int(ended[tools].sum())
        # These errors are the curve's own, and a new tool's are larger, the more so the fewer tools there were.
        error = np.quantile(errors, COVERAGE, weights=weights, method="inverted_cdf") * (1 + 2 / count)
        return replace(curve, error=max(float(error), FEW_TOOLS / count))

    def predict(self, wear: float, low: float, high: float, age: float) -> tuple[float, float, float]:
        """The life left and its interval, from the predicted wear and its own."""
        left, most, least = self._left(np.array([wear, low, high]), np.array(age))
        own = self.error * self._spread(left)
        bounds = left, left - np.hypot(left - least, own), left + np.hypot(most - left, own)
        value, lowest, highest = np.clip(bounds, 0, self.cap).tolist()
        return value, lowest, highest

    def _left(self, wear: Array, age: Array) -> Array:
        share = np.interp(wear, self.wear, self.share_left)
        if not self.by_age:
            return np.asarray(share * self.usual_life)
        usual = USUAL_WEIGHT * share
        return np.asarray(share * (np.maximum(age, 0) + usual * self.usual_life) / (1 - share + usual))

    def _spread(self, left: Array) -> Array:
        return left + LEAST_SPREAD * self.usual_life
