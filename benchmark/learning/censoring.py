"""Lets a plain regressor learn life from the tools that ended, without taking life for shorter than it is."""

from __future__ import annotations

import numpy as np

from ..arrays import Array

FINEST_SHARE = 0.25  # of the mean weight: repeating rows makes at most four times as many


def censoring_weights(known_at: Array, end: Array, ended: Array) -> Array:
    """For each row, one over the chance that a tool is followed for long enough to give its label. The mean is 1.

    `known_at` is the age at which a row's label became known, or NaN for a row without one, which weighs 0.
    `end` and `ended` have one value a tool. The chance is Kaplan and Meier's estimate (Robins and Rotnitzky 1992).
    """
    from scipy import stats

    labelled = ~np.isnan(known_at)
    if not labelled.any():
        return np.zeros(len(known_at))
    seen = ~np.isnan(end)
    # A tool that ends at the age at which another is last seen counts as ending first.
    instant = 1e-9 * np.abs(end[seen]).max()
    followed = stats.CensoredData(uncensored=end[seen & ~ended], right=end[seen & ended] - instant)
    chance = stats.ecdf(followed).sf.evaluate(known_at[labelled] - instant)
    weights = np.zeros(len(known_at))
    weights[labelled] = 1 / np.maximum(chance, 1 / len(end))
    return np.asarray(weights / weights[labelled].mean())


def repeated(weights: Array) -> Array:
    """Positions in which each row is repeated in proportion to its weight, for an estimator that takes no weights.

    Each row carries its remainder over to the next, so a tool's rows together get their due.
    """
    unit = max(weights.min(), FINEST_SHARE * weights.mean())
    totals = np.floor(np.cumsum(weights / unit) + 0.5).astype(np.intp)
    return np.repeat(np.arange(len(weights)), np.diff(totals, prepend=0))
