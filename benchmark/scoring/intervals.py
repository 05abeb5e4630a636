"""Confidence intervals with tools as the units.

They are jackknife intervals with Student's t. With a dozen tools the percentile bootstrap is far too narrow.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Array

ALPHA = 0.05
FEWEST_TOOLS = 6
ROUNDING = 1e-9  # a relative difference below this is no difference


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float = np.nan
    high: float = np.nan


def standard_error(influence: Array, blocks: Array | None) -> tuple[Array, Array]:
    """The standard error and its degrees of freedom, from each tool's centred influence (last axis).

    Tools of one block were scored by one trained model. Where they err together, the variance between blocks is the
    larger. It then takes over, and its excess draws the degrees of freedom toward the few that the blocks have.
    """
    tools = influence.shape[-1]
    variance = (influence**2).sum(axis=-1) * tools / (tools - 1)
    members = np.empty((tools, 0)) if blocks is None else blocks[:, None] == np.unique(blocks)
    count = members.shape[1]
    if count < 2:
        return np.sqrt(variance), np.full_like(variance, tools - 1)
    total = np.maximum(variance, ((influence @ members) ** 2).sum(axis=-1) * count / (count - 1))
    excess = (total - variance) / np.where(total > 0, total, 1)
    return np.sqrt(total), 1 / ((1 - excess) / (tools - 1) + excess / (count - 1))


def _error_and_quantile(influence: Array, blocks: Array | None) -> tuple[float, float]:
    error, freedom = standard_error(influence, blocks)
    return float(error), float(special.stdtrit(freedom, 1 - ALPHA / 2))


def rmse_interval(rmse: float, influence: Array, blocks: Array | None) -> Estimate:
    """An interval on the logarithmic scale, with a longer upper arm.

    A few tools carry most of the squared error, and a small sample tends to miss them. The upper limit takes the
    Cornish-Fisher correction for the skewness of a gamma distribution with the observed spread.
    """
    error, t = _error_and_quantile(influence, blocks)
    relative = error / rmse if rmse else 0.0
    # The mean square has twice the relative error of its root, and at most 1: when one tool carries all of it.
    skew = min(2 * relative, 1) ** 2 * (2 * t**2 + 1) / 6
    return Estimate(rmse, float(rmse * np.exp(-t * relative)), float(rmse * np.exp(t * relative + skew)))


def share_interval(share: float, influence: Array, blocks: Array | None) -> Estimate:
    """Clopper and Pearson's interval, at the effective sample size that the spread of the tools implies.

    Where the tools show no spread, as when all are right, each counts as one trial. A small spread is little better
    evidence: methods fail wholly on some tools, and a sample can miss them all. The lower limit leaves room for those.
    """
    error, t = _error_and_quantile(influence, blocks)
    size = float(len(influence))
    if error > ROUNDING and 0 < share < 1:
        size = share * (1 - share) * (special.ndtri(1 - ALPHA / 2) / (t * error)) ** 2
    hits, misses = size * share, size * (1 - share)
    low = special.betaincinv(hits, misses + 1, ALPHA / 2) if hits else 0
    high = special.betaincinv(hits + 1, misses, 1 - ALPHA / 2) if misses else 1
    like_these = (ALPHA / 2) ** (1 / len(influence))  # the least share of all tools that could fill a whole sample
    return Estimate(share, float(min(low, share * like_these)), float(high))


def difference_interval(a: Estimate, b: Estimate, influence_a: Array, influence_b: Array) -> Estimate:
    """The interval of a − b on the same tools, from their own lopsided intervals and their correlation."""
    norms = np.linalg.norm(influence_a) * np.linalg.norm(influence_b)
    correlation = influence_a @ influence_b / norms if norms else 0

    def arm(first: float, second: float) -> float:
        return float(np.sqrt(max(first**2 + second**2 - 2 * correlation * first * second, 0)))

    value = a.value - b.value
    return Estimate(
        value, value - arm(a.value - a.low, b.high - b.value), value + arm(a.high - a.value, b.value - b.low)
    )
