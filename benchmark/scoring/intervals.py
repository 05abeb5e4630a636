"""Confidence intervals with tools as the units.

They are jackknife intervals with Student's t. With a dozen tools the percentile bootstrap is far too narrow.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from ..arrays import Array

ALPHA = 0.05
FEWEST_TOOLS = 6
ROUNDING = 1e-9  # a relative difference below this is no difference
LARGEST_EXPONENT = 50
LEAST_BLOCK_FREEDOM = 2.0  # two folds would give one, and intervals that span powers of ten


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float = np.nan
    high: float = np.nan


def influence_of(without: Array) -> Array:
    """How far each tool moves a figure, from the figure without each tool in turn.

    These are the jackknife's centred pseudo-values, over their number.
    """
    influence: Array = (without.mean() - without) * (1 - 1 / len(without))
    return influence


def standard_error(influence: Array, blocks: Array | None) -> tuple[float, float]:
    """The standard error and its degrees of freedom. `blocks` numbers each tool's fold, from 0.

    Tools of one block were scored by one trained model. Where they err together, the variance between blocks is the
    larger. It then takes over, and its excess draws the degrees of freedom toward the few that the blocks have.
    """
    tools = len(influence)
    variance = float(influence @ influence) * tools / (tools - 1)
    if blocks is None or not blocks.any():
        return math.sqrt(variance), tools - 1
    sums = np.bincount(blocks, influence)
    between = float(sums @ sums) * len(sums) / (len(sums) - 1)
    if between <= variance:
        return math.sqrt(variance), tools - 1
    excess = math.sqrt(1 - variance / between)
    freedom = 1 / ((1 - excess) / (tools - 1) + excess / (len(sums) - 1))
    return math.sqrt(between), max(freedom, LEAST_BLOCK_FREEDOM)


def quantile(freedom: float, alpha: float = ALPHA) -> float:
    """The standard errors on each side of an interval."""
    return float(special.stdtrit(freedom, 1 - alpha / 2))


def rmse_arms(rmse: float, error: float, t: float) -> tuple[float, float]:
    """How far an RMSE's interval reaches down and up. It is formed on the logarithmic scale.

    A few tools carry most of the squared error, and a small sample tends to miss them. The upper arm takes the
    Cornish-Fisher correction for the skewness of a gamma distribution with the observed spread.
    """
    relative = error / rmse if rmse else 0.0
    # The mean square has twice the relative error of its root, and at most 1: when one tool carries all of it.
    skew = min(2 * relative, 1) ** 2 * (2 * t**2 + 1) / 6
    return -rmse * math.expm1(-t * relative), rmse * math.expm1(min(t * relative + skew, LARGEST_EXPONENT))


def rmse_interval(rmse: float, influence: Array, blocks: Array | None) -> Estimate:
    error, freedom = standard_error(influence, blocks)
    down, up = rmse_arms(rmse, error, quantile(freedom))
    return Estimate(rmse, rmse - down, rmse + up)


def share_interval(share: float, influence: Array, blocks: Array | None) -> Estimate:
    """Clopper and Pearson's interval, at the effective sample size that the spread of the tools implies.

    Where the tools show no spread, as when all are right, each counts as one trial. A small spread is little better
    evidence: methods fail wholly on some tools, and a sample can miss them all. The lower limit leaves room for those.
    """
    error, freedom = standard_error(influence, blocks)
    size = float(len(influence))
    if error > ROUNDING and 0 < share < 1:
        size = share * (1 - share) * (special.ndtri(1 - ALPHA / 2) / (quantile(freedom) * error)) ** 2
    hits = size * share
    misses = size * (1 - share)
    low = special.betaincinv(hits, misses + 1, ALPHA / 2) if hits else 0
    high = special.betaincinv(hits + 1, misses, 1 - ALPHA / 2) if misses else 1
    like_these = (ALPHA / 2) ** (1 / len(influence))  # the least share of all tools that could fill a whole sample
    return Estimate(share, float(min(low, share * like_these)), float(high))
