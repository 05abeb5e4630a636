"""The features of MiniRocket (Dempster, Schmidt and Webb 2021): how often a fixed convolution exceeds a bias."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass

import numpy as np

from benchmark import Array, part

TAPS = 9
KERNELS = np.array(  # three taps of 2 and six of -1, in each of the 84 ways
    [[2 if tap in raised else -1 for tap in range(TAPS)] for raised in itertools.combinations(range(TAPS), 3)],
    np.float32,
)
MOST_DILATIONS = 32
MOST_CHANNELS = 9  # that one kernel sums
SMALL_BUFFER = 256  # values. With room for several outputs, NumPy would copy each bias once for every sample
GOLDEN = (1 + 5**0.5) / 2  # its multiples spread the biases' quantiles evenly


def taps(window: Array, dilation: int) -> Array:
    """What each tap reads of channels × samples, as channels × taps × samples. Beyond the ends it is zero."""
    reach, samples = TAPS // 2 * dilation, window.shape[-1]
    padded = np.zeros((*window.shape[:-1], samples + 2 * reach), np.float32)
    padded[..., reach:-reach] = window
    return np.lib.stride_tricks.sliding_window_view(padded, samples, axis=-1)[..., ::dilation, :]


@part("rocket-dilation")
@dataclass(frozen=True)
class Dilation:
    """All the kernels at one dilation."""

    step: int
    weights: Array  # kernels × (channels × taps)
    biases: Array  # kernels × features
    padded: Array  # the kernels whose output counts up to the window's ends

    @classmethod
    def fit(cls, windows: Array, step: int, shares: Array, padded: Array, rng: np.random.Generator) -> Dilation:
        """Each kernel sums some channels, and its biases are these quantiles of its output on one training window."""
        channels = windows.shape[1]
        weights = np.zeros((len(KERNELS), channels, TAPS), np.float32)
        biases = np.empty(shares.shape, np.float32)
        for number, kernel in enumerate(KERNELS):
            count = int(2 ** rng.uniform(0, np.log2(min(channels, MOST_CHANNELS) + 1)))
            chosen = rng.choice(channels, count, replace=False)
            weights[number, chosen] = kernel
            output = np.sort(kernel @ taps(windows[rng.integers(len(windows)), chosen].sum(axis=0), step))
            biases[number] = np.interp(shares[number], np.linspace(0, 1, len(output)), output)
        return cls(step, weights.reshape(len(KERNELS), -1), biases, padded)

    def apply(self, window: Array) -> Array:
        samples = window.shape[-1]
        width = 8 * math.ceil(samples / 8)  # so that eight comparisons can be counted as one word
        output = np.empty((len(KERNELS), width), np.float32)
        np.matmul(self.weights, taps(window, self.step).reshape(-1, samples), out=output[:, :samples])
        output[:, samples:] = -np.inf
        reach = TAPS // 2 * self.step if samples > (TAPS - 1) * self.step else 0
        output[~self.padded, :reach] = output[~self.padded, samples - reach :] = -np.inf
        with np.errstate():  # which also restores the buffer's size
            np.setbufsize(SMALL_BUFFER)
            above = output[:, None, :] > self.biases[:, :, None]
        counts = np.bitwise_count(above.view(np.uint64)).sum(axis=-1, dtype=np.uint32)
        shares: Array = counts / np.where(self.padded, samples, samples - 2 * reach)[:, None]
        return shares.ravel()


def fit_dilations(windows: Array, features: int, rng: np.random.Generator) -> list[Dilation]:
    """Dilations from 1 to the longest that a window holds, evenly on a logarithmic scale."""
    each = max(1, features // len(KERNELS))
    longest = max(1, (windows.shape[-1] - 1) / (TAPS - 1))
    steps, repeats = np.unique(np.geomspace(1, longest, min(each, MOST_DILATIONS)).astype(int), return_counts=True)
    counts = repeats * each // repeats.sum()
    counts[: each - counts.sum()] += 1
    shares = np.split(np.arange(1, len(KERNELS) * each + 1) * GOLDEN % 1, len(KERNELS) * counts.cumsum()[:-1])
    alternate = np.arange(len(KERNELS)) % 2
    return [
        Dilation.fit(windows, int(step), own.reshape(len(KERNELS), -1), alternate == number % 2, rng)
        for number, (step, own) in enumerate(zip(steps, shares, strict=True))
    ]


def transform(dilations: list[Dilation], windows: Array) -> Array:
    """Windows × features."""
    features = np.empty((len(windows), sum(each.biases.size for each in dilations)), np.float32)
    for row, window in zip(features, windows, strict=True):
        row[:] = np.concatenate([each.apply(window) for each in dilations])
    return features
