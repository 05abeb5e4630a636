"""What a tool's earlier recordings add to each feature. No row's value depends on a later row."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from .rows import Rows

FAST, SLOW = 0.2, 0.05  # the newest recording's share of a smoothed feature
START = 10  # recordings whose mean is a tool's starting level

# Each form, with what its columns are called.
FORMS = {
    "change": "history",  # since the tool's first recording
    "smoothed": "smoothed",  # the level itself, which only a method with the input `sensors` may see
    "drift": "drift",  # of the smoothed level from the starting level
    "trend": "trend",  # how far the fast smoothing has run ahead of the slow one
}


def history(rows: Rows, forms: Sequence[str]) -> tuple[Array, list[str]]:
    """Rows × (each feature in each form), and the columns' names."""
    assert rows.pooled is not None
    columns = {"change": rows.features - rows.features[rows.first]}
    if set(forms) - set(columns):
        fast, slow, start = rows.once("smoothed", lambda: _smoothed(rows))
        columns |= {"smoothed": fast, "drift": fast - start, "trend": fast - slow}
    names = [f"{FORMS[form]}__{name}" for form in forms for name in rows.pooled.names]
    return np.hstack([columns[form] for form in forms]), names


def _smoothed(rows: Rows) -> Array:
    """The fast, the slow and the starting mean, × rows × features. A missing value changes none of them.

    A plain loop, since importing scipy.signal for its filter would take half the time of `bench predict`.
    """
    known = np.isfinite(rows.features)
    terms = np.stack([np.where(known, rows.features, 0), known], axis=1)  # rows × (value, weight) × features
    keeps = np.array([1 - FAST, 1 - SLOW, 1])[:, None, None]
    means = np.empty((3, *rows.features.shape))
    with np.errstate(invalid="ignore"):  # before a feature's first value there is no mean
        for life in rows.lives():
            sums = np.zeros((3, *terms.shape[1:]))
            for count, row in enumerate(life):
                sums *= keeps
                sums[: 3 if count < START else 2] += terms[row]
                np.divide(sums[:, 0], sums[:, 1], out=means[:, row])
    return means
