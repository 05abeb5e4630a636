"""Scalograms: the continuous wavelet transform of a window, as an image."""

from __future__ import annotations

import functools
import math
from typing import Any, Literal

import numpy as np

from ..arrays import Array
from ..errors import NotApplicable, import_extra

Spacing = Literal["log", "linear"]

BANDWIDTH = 1.5  # of the complex Morlet wavelet that PyWavelets calls cmor1.5-1.0. A scale is its period in samples
REACH = 4.5 / (math.pi * math.sqrt(2 * BANDWIDTH))  # 4.5 standard deviations of its spectrum, at scale 1
CYCLES = 4  # of the longest wavelet's period in a window; a longer one would mostly see the window's ends
COLUMN_GAP = 10  # samples. Columns further apart would miss short impacts, so more are computed and averaged
BANDS = 8  # channels that are stacked in one column of a picture
EDGE_SIGMA = 2.0  # pixels


def wavelet_scales(samples: int, count: int, spacing: Spacing = "log") -> tuple[float, ...]:
    """Periods in samples, from the shortest that can be sampled."""
    spread = np.geomspace if spacing == "log" else np.linspace
    return tuple(spread(2, max(samples / CYCLES, 2), count).tolist())


def wavelet_transform(signal: Array, scales: tuple[float, ...], columns: int) -> Array:
    """Complex coefficients of one channel, scales × columns, at evenly spaced times. It is zero beyond its ends."""
    from scipy import fft

    spectrum = fft.fft(signal.astype(np.float32), 2 * len(signal))
    folded = (_filter_bank(len(signal), scales, columns) @ spectrum).reshape(len(scales), 2 * columns)
    coefficients: Array = fft.ifft(folded, norm="forward", overwrite_x=True)[:, :columns]
    return coefficients


def standardise(window: Array) -> tuple[Array, Array]:
    """Each channel without its mean and over its standard deviation, and that deviation. A flat channel's is 1."""
    shifted = window - window[:, :1].astype(float)  # so that a flat channel leaves no rounding error to magnify
    spread = shifted.std(axis=1, keepdims=True)
    spread[spread == 0] = 1
    return (shifted - shifted.mean(axis=1, keepdims=True)) / spread, spread[:, 0]


def scalograms(window: Array, height: int, width: int, spacing: Spacing = "log") -> Array:
    """Wavelet magnitudes, channels × height × width, with the highest frequency at the top."""
    samples = window.shape[1]
    scales, averaged = wavelet_scales(samples, height, spacing), math.ceil(samples / (width * COLUMN_GAP))
    magnitudes = (np.abs(wavelet_transform(channel, scales, width * averaged)) for channel in window)
    weights = np.full(averaged, 1 / averaged, np.float32)
    return np.stack([each if averaged == 1 else each.reshape(height, width, -1) @ weights for each in magnitudes])


def picture(window: Array, size: int, spacing: Spacing = "log", edges: bool = False) -> Array:
    """All channels of a window as one colour image, 3 × size × size bytes.

    Each channel is a tile, coloured from zero to its own peak. Canny's edges are drawn over it in white.
    """
    across = math.ceil(math.sqrt(len(window) / BANDS))
    height, width = size // math.ceil(len(window) / across), size // across
    if not height:
        raise NotApplicable(f"{len(window)} channels do not fit a picture of {size} pixels. Raise the option size.")
    levels = np.zeros((size, size), np.float32)
    for number, tile in enumerate(scalograms(standardise(window)[0], height, width, spacing)):
        top, left = number // across * height, number % across * width
        levels[top : top + height, left : left + width] = tile / (tile.max() or 1)
    image: Array = _jet().take((levels * 255 + 0.5).astype(np.uint8), axis=1)
    if edges:
        found = import_extra("skimage.feature", "images").canny(levels, EDGE_SIGMA, mode="nearest")
        image |= found * np.uint8(255)
    return image


@functools.lru_cache(maxsize=8)
def _filter_bank(samples: int, scales: tuple[float, ...], columns: int) -> Any:
    """A sparse matrix from a spectrum to the short spectra whose inverse FFTs are the wanted columns.

    Sampling in time folds a spectrum onto itself, so each filtered bin is added where it would alias to.
    """
    from scipy import sparse

    length, short = 2 * samples, 2 * columns
    # The middle of the first column. PyWavelets' coefficient for a sample stands half a sample before it.
    first = samples / columns / 2 - 1
    rows = []
    for scale in scales:
        bins = np.arange(math.ceil((1 - REACH) / scale * length), math.floor((1 + REACH) / scale * length) + 1)
        frequency = bins / length
        # PyWavelets integrates the wavelet over each sample, which gives the sinc.
        gain = math.sqrt(scale) * np.exp(-BANDWIDTH * (math.pi * (scale * frequency - 1)) ** 2) * np.sinc(frequency)
        weights = (gain * np.exp(2j * math.pi * frequency * first) / length).astype(np.complex64)
        rows.append(sparse.coo_array((weights, (bins % short, bins % length)), shape=(short, length)))
    return sparse.vstack(rows, format="csr")


@functools.cache
def _jet() -> Array:
    """256 colours from blue through green to red, 3 × 256."""
    return (255 * np.clip(1.5 - np.abs(np.linspace(0, 4, 256) - [[3], [2], [1]]), 0, 1)).round().astype(np.uint8)
