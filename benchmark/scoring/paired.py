"""Which methods are clearly better than which, paired on the tools of one table."""

import numpy as np
from scipy import special

from ..arrays import Array
from .intervals import ALPHA, ROUNDING, standard_error


def advantages(errors: Array, *, relative: bool) -> Array:
    """From methods × tools, how much lower method i's error is than method j's on each tool, as [i, j, tool].

    A relative advantage is (j − i) / (j + i), so that one hard tool can neither decide a comparison nor drown it.
    """
    gap, size = errors[None] - errors[:, None], errors[None] + errors[:, None]
    gap[np.abs(gap) <= ROUNDING * size] = 0
    advantage: Array = gap / np.where(size > 0, size, 1) if relative else gap
    return advantage


def clearly_better(advantage: Array, losses: Array, blocks: Array | None) -> Array:
    """Whether method i is clearly better than method j, as [i, j]: multiple comparisons with the best.

    Each pair has a one-sided paired t test at 5% over the number of methods. So a method that is truly best is beaten
    in under 5% of studies, and among equals one beats all the others in under 5%. The winner of a pair must also have
    the lower pooled loss, so that no verdict contradicts the ranks.
    """
    methods, _, tools = advantage.shape
    mean = advantage.mean(axis=-1)
    error, freedom = standard_error((advantage - mean[..., None]) / tools, blocks)
    better: Array = (mean > special.stdtrit(freedom, 1 - ALPHA / methods) * error) & (losses[:, None] < losses)
    return better
