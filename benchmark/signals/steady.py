"""The steady part of a cut."""

import numpy as np

from ..arrays import Array


def steady_cut(signal: Array, rate: float) -> tuple[int, int]:
    """The samples `start:stop` between the tool's entry and its exit."""
    samples = signal.shape[1]
    size = max(samples // 64, 16)
    count = samples // size
    if count < 16:
        return 0, samples
    blocks = signal[:, : count * size].reshape(len(signal), count, size)
    levels = np.sqrt(np.vecdot(blocks, blocks))
    low, high = np.quantile(levels, [0.05, 0.7], axis=1, keepdims=True)
    telling = (high > 2 * low)[:, 0]
    if not telling.any():
        return 0, samples
    cutting = np.flatnonzero(np.median((levels - low)[telling] / (high - low)[telling], axis=0) > 0.8)
    if not len(cutting):
        return 0, samples
    return int(cutting[0]) * size, int(cutting[-1] + 1) * size
