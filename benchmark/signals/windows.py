"""Overlapping windows of a recording."""

from typing import overload

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array


def cut_windows(signal: Array, window: int, stride: int) -> Array:
    """A read-only view, windows × channels × samples. A shorter recording is one window of its own length."""
    return sliding_window_view(signal, min(window, signal.shape[1]), axis=1)[:, ::stride].swapaxes(0, 1)


def window_starts(samples: int, window: int, stride: int, *, to_end: bool = False) -> Array:
    """Where the windows of `cut_windows` start. With `to_end`, one more takes in any samples that are left over."""
    last = max(samples - window, 0)
    starts = np.arange(0, last + 1, stride)
    return np.append(starts, last) if to_end and starts[-1] < last else starts


@overload
def count_windows(samples: int, window: int, stride: int) -> int: ...
@overload
def count_windows(samples: Array, window: int, stride: int) -> Array: ...
def count_windows(samples: int | Array, window: int, stride: int) -> int | Array:
    """How many windows `cut_windows` makes of a recording of this length."""
    count: Array = np.maximum(np.asarray(samples, dtype=np.int64) - window, 0) // stride + 1
    return count if count.ndim else int(count)
