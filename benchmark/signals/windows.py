"""Overlapping windows of a recording."""

from typing import overload

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array


def cut_windows(signal: Array, window: int, stride: int) -> Array:
    """A read-only view, windows × channels × samples. A shorter recording is one window of its own length."""
    return sliding_window_view(signal, min(window, signal.shape[1]), axis=1)[:, ::stride].swapaxes(0, 1)


@overload
def count_windows(samples: int, window: int, stride: int) -> int: ...
@overload
def count_windows(samples: Array, window: int, stride: int) -> Array: ...
def count_windows(samples: int | Array, window: int, stride: int) -> int | Array:
    """How many windows `cut_windows` makes of a recording of this length."""
    count: Array = np.maximum(np.asarray(samples, dtype=np.int64) - window, 0) // stride + 1
    return count if count.ndim else int(count)
