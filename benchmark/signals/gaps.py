"""Missing samples."""

import numpy as np

from ..arrays import Array


def fill_gaps(signal: Array) -> Array:
    """Interpolate each channel's non-finite samples linearly. The ends repeat, and an empty channel becomes 0."""
    known = np.isfinite(signal)
    if known.all():
        return signal
    filled = signal.copy()
    for channel, good in zip(filled, known, strict=True):
        channel[~good] = np.interp(np.flatnonzero(~good), np.flatnonzero(good), channel[good]) if good.any() else 0
    return filled
