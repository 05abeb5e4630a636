"""The features of QUANT (Dempster, Schmidt and Webb 2024)."""

import functools
import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchmark import Array

SMOOTHING = 5  # samples in the moving mean of the first difference


def interval_quantiles(series: Array, depth: int, divisor: int) -> Array:
    """Along the last axis: quantiles of the intervals of a series, its two differences and its spectrum."""
    found = [
        _quantiles(form[..., start:stop], divisor)
        for form in _forms(series)
        for start, stop in _intervals(form.shape[-1], depth)
    ]
    return np.concatenate(found, axis=-1)


def _forms(series: Array) -> Iterator[Array]:
    yield series
    if series.shape[-1] > 2:
        edges = [(0, 0)] * (series.ndim - 1) + [(SMOOTHING // 2, SMOOTHING // 2)]
        yield sliding_window_view(np.pad(np.diff(series), edges, mode="edge"), SMOOTHING, axis=-1).mean(axis=-1)
        yield np.diff(series, n=2)
    yield np.abs(np.fft.rfft(series))


def _intervals(length: int, depth: int) -> Iterator[tuple[int, int]]:
    """The whole, its halves, its quarters and so on. Each level comes again, shifted by half an interval."""
    for level in range(min(depth, length.bit_length())):
        count = 2**level
        edges = np.linspace(0, length, count + 1).astype(int)
        yield from itertools.pairwise(edges)
        if count > 1 and np.median(np.diff(edges)) > 1:
            shifted = edges[:-1] + math.ceil(length / (2 * count))
            yield from itertools.pairwise(shifted)


def _quantiles(interval: Array, divisor: int) -> Array:
    """Evenly spaced ones. Every second has the mean taken off, so that the trees see shape apart from level."""
    below, above, share = _places(interval.shape[-1], divisor)
    ordered = np.sort(interval)
    quantiles: Array = ordered[..., below] + (ordered[..., above] - ordered[..., below]) * share
    quantiles[..., 1::2] -= interval.mean(axis=-1, keepdims=True)
    return quantiles


@functools.cache
def _places(length: int, divisor: int) -> tuple[Array, Array, Array]:
    """The two sorted samples that each quantile lies between, and how far along."""
    count = 1 + (length - 1) // divisor
    positions = np.linspace(0, length - 1, count) if count > 1 else np.array([(length - 1) / 2])
    below = np.floor(positions).astype(int)
    return below, np.ceil(positions).astype(int), positions - below
