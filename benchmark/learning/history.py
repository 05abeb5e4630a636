"""What a tool's earlier recordings add to each feature. No row's value depends on a later row."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from .rows import Rows

FAST, SLOW = 0.2, 0.05  # the newest recording's share of a smoothed feature
START = 10  # recordings whose mean is a tool's starting level
BLOCK = 128  # recordings that are smoothed at a time, so that no power of a share overflows

# Each form, with what its columns are called.
FORMS = {
    "change": "history",  # since the tool's first recording
    "smoothed": "smoothed",  # the level itself, which only a method with the input `sensors` may see
    "drift": "drift",  # of the smoothed level from the starting level
    "trend": "trend",  # how far the fast smoothing has run ahead of the slow one
}


def history(rows: Rows, forms: Sequence[str], positions: Array | slice = slice(None)) -> tuple[Array, list[str]]:
    """The rows at `positions` × (each feature in each form), and the columns' names."""
    assert rows.pooled is not None
    columns = {"change": rows.features[positions] - rows.features[rows.first[positions]]}
    if set(forms) - set(columns):
        fast, slow, start = rows.once("smoothed", lambda: _smoothed(rows))[:, positions]
        columns |= {"smoothed": fast, "drift": fast - start, "trend": fast - slow}
    names = [f"{FORMS[form]}__{name}" for form in forms for name in rows.pooled.names]
    return np.hstack([columns[form] for form in forms]), names


def _smoothed(rows: Rows) -> Array:
    """The fast, the slow and the starting mean, × rows × features. A missing value changes none of them."""
    known = np.isfinite(rows.features)
    values = np.where(known, rows.features, 0)
    weights = np.ones((len(rows), 1)) if known.all() else known.astype(float)
    means = np.empty((3, *values.shape))
    for life in rows.lives():
        own = slice(life[0], life[-1] + 1)
        with np.errstate(invalid="ignore"):  # before a feature's first value there is no mean
            for mean, share in zip(means, (FAST, SLOW), strict=False):
                mean[own] = _fading_sums(values[own], share) / _fading_sums(weights[own], share)
            at_start = values[own][:START].cumsum(axis=0) / weights[own][:START].cumsum(axis=0)
        means[2, own] = at_start[np.minimum(np.arange(len(life)), START - 1)]
    return means


def _fading_sums(terms: Array, share: float) -> Array:
    """Running sums along the first axis, which lose this share of themselves at each step.

    scipy.signal has such a filter, but importing it would take half the time of `bench predict`.
    """
    sums = np.empty_like(terms)
    carried = np.zeros_like(terms[0])
    for start in range(0, len(terms), BLOCK):
        block = terms[start : start + BLOCK]
        faded = ((1 - share) ** np.arange(1, BLOCK + 1))[: len(block), None]
        sums[start : start + BLOCK] = faded * (carried + (block / faded).cumsum(axis=0))
        carried = sums[start + len(block) - 1]
    return sums
