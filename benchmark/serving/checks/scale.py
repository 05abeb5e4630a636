"""Puts a recording's measures, or its ready-made features, on a scale where a change of gain is a shift."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Array
from ...learning.parts import part

ONE_SIGN = 0.95  # the share of its values that a measure must have on one side of 0, to be taken by its logarithm
KNEE = 1e-4  # of its small values: below this the logarithm turns into a straight line, so that 0 has a place

# How a statistic follows a gain is guessed from its name. A wrong guess only makes the checks less keen.
UNCHANGED = r"kurt|skew|\bsk\b|crest|\bcf\b|factor|freq|centroid|entropy|ratio\b|rate\b|share|count|offset|roughness"
SQUARED = r"\bvar\b|variance|energy|power"


@part("measure-scale")
@dataclass(frozen=True)
class Scale:
    """Each array has one entry a measure. A *size* is a measure that follows the gain."""

    channels: tuple[str, ...]
    statistics: tuple[str, ...]
    channel: Array  # its position in `channels`
    knee: Array  # NaN for a measure that never varied in training, which no model can have learnt from
    logged: Array
    power: Array  # a gain g multiplies it by g to this power

    @classmethod
    def fit(cls, values: Array, names: Sequence[str]) -> Scale:
        """`values` is recordings × measures."""
        channels, members = channels_of(names)
        statistics = tuple(_split(name)[1] for name in names)
        known = np.isfinite(values).sum(axis=0)
        logged = np.maximum((values > 0).sum(axis=0), (values < 0).sum(axis=0)) >= ONE_SIGN * known
        small, large = quantile(np.where(values == 0, np.nan, np.abs(values)), [0.05, 0.9])
        varies = np.fmax.reduce(values) > np.fmin.reduce(values)
        knee = np.where(varies, np.where(logged, KNEE * small, large), np.nan)
        power = np.array([_power(statistic) for statistic in statistics]) * (logged & varies)
        return cls(channels, statistics, members.argmax(axis=1), knee, logged, power)

    def apply(self, values: Array) -> Array:
        return np.asarray(np.arcsinh(np.where(self.logged, np.abs(values), values) / self.knee))

    @cached_property
    def members(self) -> Array:
        """Measures × channels: which belongs to which."""
        return np.asarray(self.channel[:, None] == np.arange(len(self.channels)))

    @cached_property
    def measures_of_channels(self) -> Array:
        """Channels × positions of their measures. One with fewer than the most is filled up with -1."""
        counts = self.members.sum(axis=0)
        table = np.full((len(counts), counts.max()), -1)
        table[np.arange(counts.max()) < counts[:, None]] = np.argsort(self.channel, kind="stable")
        return table

    @cached_property
    def sizes(self) -> Array:
        """Measures × channels: each channel's sizes."""
        return np.asarray(self.members & (self.power > 0)[:, None])

    @cached_property
    def are_alike(self) -> bool:
        """Whether there are several channels, each with the same statistics in the same order."""
        count = len(self.channels)
        each = len(self.statistics) // count
        in_blocks = np.array_equal(self.channel, np.repeat(np.arange(count), each))
        return count > 1 and in_blocks and self.statistics == self.statistics[:each] * count

    def as_gains(self, shifts: Array) -> Array:
        """The logarithm of the gain that would shift each size so far."""
        return np.asarray(shifts / np.maximum(self.power, 1))

    def name(self, measure: int) -> str:
        channel, statistic = self.channels[self.channel[measure]], self.statistics[measure]
        return f'The {statistic} of "{channel}"' if statistic else f'"{channel}"'


def channels_of(names: Sequence[str]) -> tuple[tuple[str, ...], Array]:
    """The channels that these measures come from; and measures × channels, which marks each channel's own."""
    owners = [_split(name)[0] for name in names]
    channels = tuple(dict.fromkeys(owners))
    return channels, np.array(owners)[:, None] == np.array(channels)


def _split(name: str) -> tuple[str, str]:
    """The channel and the statistic of `force__rms` or `force_rms`. A name in one piece is a channel of its own."""
    for separator in ("__", "_"):
        channel, _, statistic = name.rpartition(separator)
        if channel:
            return channel, statistic
    return name, ""


def quantile(values: Array, shares: float | Sequence[float]) -> Array:
    """Down each column, of its finite values; NaN where it has none."""
    finite = np.isfinite(values)
    empty = ~finite.any(axis=0)
    found = np.nanquantile(np.where(finite, values, np.where(empty, 0, np.nan)), shares, axis=0)
    return np.where(empty, np.nan, found)


def mean_of_highest(scores: Array, share: float) -> Array:
    """Along the last axis. A missing score counts as 0."""
    count = max(1, round(share * scores.shape[-1]))
    return np.asarray(np.sort(np.nan_to_num(scores))[..., -count:].mean(axis=-1))


def factor(log_gain: float) -> str:
    """Such as "2.1 times" or "1/1,000 of"."""
    ratio = float(f"{np.exp(min(abs(log_gain), 700)):.2g}")
    if log_gain >= 0:
        return f"{ratio:,g} times"
    return f"1/{ratio:,g} of" if ratio >= 10 else f"{np.exp(log_gain):.0%} of"


def _power(statistic: str) -> int:
    words = statistic.lower().replace("_", " ")
    if re.search(UNCHANGED, words):
        return 0
    return 2 if re.search(SQUARED, words) else 1
