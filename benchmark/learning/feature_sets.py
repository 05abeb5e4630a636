"""Chooses registered feature sets, and computes them on the windows of one recording."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import registry
from ..arrays import Array
from ..errors import BenchError
from ..registry import FeaturesEntry
from ..signals.features import Statistics
from ..signals.windows import cut_windows, window_starts
from .windowing import Windowing

CHUNK = 2**17  # samples at a time, so that windows and their intermediate results stay in the CPU's cache
DEFAULT = "default"
ALL_CHANNELS = "all"  # stands for the channel in the name of a statistic that has one value for them all
POOLS: dict[str, Callable[..., Array]] = {"mean": np.mean, "highest": np.max, "lowest": np.min}


@dataclass(frozen=True)
class Statistic:
    """One statistic of a recording's windows."""

    name: str
    values: Array  # windows × channels, or one a window
    pools: tuple[str, ...]
    middles: Array  # of its windows, in samples

    def pooled(self) -> Iterator[Statistic]:
        """Over all the windows, in each of its ways. The first keeps its name."""
        for column, pool in zip(self.unpooled(), self.pools, strict=True):
            yield replace(column, values=POOLS[pool](self.values, axis=0, keepdims=True))

    def unpooled(self) -> list[Statistic]:
        """The same columns where each window is a row, and so its own mean, highest and lowest."""
        return [self, *(replace(self, name=f"{self.name}_{pool}") for pool in self.pools[1:])]

    def at(self, middles: Array) -> Statistic:
        """For other windows: each takes the values of the nearest of its own."""
        if np.array_equal(middles, self.middles):
            return self
        nearest = np.searchsorted((self.middles[1:] + self.middles[:-1]) / 2, middles)
        return replace(self, values=self.values[nearest], middles=middles)


def feature_sets(names: Iterable[str]) -> tuple[str, ...]:
    """These sets once each, in one order however they were typed: the built-in ones, then the others by name.

    The word "default" stands for the default sets. It stays in front, until a data set says which of them apply.
    """
    names = set(names)
    chosen = {name: registry.features[name] for name in names - {DEFAULT}}
    built_in = [name for name in registry.features.entries if name in chosen and chosen[name].is_built_in]
    return (*(names & {DEFAULT}), *built_in, *sorted(chosen.keys() - built_in))


def needs(entry: FeaturesEntry) -> set[str]:
    """Which of `speed` and `orders` a set cannot do without."""
    return {each.name for each in entry.parameters if each.default is each.empty} & {"speed", "orders"}


def compute_sets(
    entries: Sequence[FeaturesEntry], signal: Array, windowing: Windowing, *, to_end: bool
) -> list[Statistic]:
    """The statistics of these sets. The built-in sets overlap, and what they share is given once."""
    by_windows: dict[tuple[int, int], list[FeaturesEntry]] = {}
    for entry in entries:
        by_windows.setdefault(windows_of(entry, windowing), []).append(entry)
    computed: dict[str, list[Statistic]] = {}
    for (window, stride), together in by_windows.items():
        computed |= _compute(together, signal, replace(windowing, window=window, stride=stride), to_end)
    named: dict[str, Statistic] = {}
    for entry in entries:
        for statistic in computed[entry.name]:
            if statistic.name in named and not entry.is_built_in:
                statistic = replace(statistic, name=f"{entry.name}_{statistic.name}")
            named.setdefault(statistic.name, statistic)
    return list(named.values())


def as_columns(statistics: Sequence[Statistic]) -> Array:
    """Windows × columns: each channel's statistics in turn, then those of all channels."""
    by_channel = [each.values for each in statistics if each.values.ndim == 2]
    blocks = [each.values[:, None] for each in statistics if each.values.ndim == 1]
    if by_channel:
        blocks.insert(0, np.stack(by_channel, axis=-1).reshape(len(by_channel[0]), -1))
    return np.hstack(blocks)


def column_names(statistics: Sequence[Statistic], channels: Sequence[str]) -> tuple[str, ...]:
    """Of `as_columns`."""
    own = [f"{channel}__{each.name}" for channel in channels for each in statistics if each.values.ndim == 2]
    return (*own, *(f"{ALL_CHANNELS}__{each.name}" for each in statistics if each.values.ndim == 1))


def windows_of(entry: FeaturesEntry, windowing: Windowing) -> tuple[int, int]:
    """A set's window and stride."""
    if entry.window is None:
        return windowing.window, windowing.stride
    window = entry.window(**_asked(entry.window, _facts(windowing))) if callable(entry.window) else entry.window
    return max(2, int(window)), max(1, int(window) // 2)


def _facts(windowing: Windowing) -> dict[str, Any]:
    if windowing.rotation is None:
        return {"rate": windowing.rate}
    orders = {"orders": dict(windowing.rotation.orders)} if windowing.rotation.orders else {}
    return {"rate": windowing.rate, "speed": windowing.rotation.speed, **orders}


def _asked(function: Callable[..., Any], offered: Mapping[str, Any]) -> dict[str, Any]:
    named = inspect.signature(function).parameters
    return {name: value for name, value in offered.items() if name in named}


def _compute(
    entries: list[FeaturesEntry], signal: Array, windowing: Windowing, to_end: bool
) -> dict[str, list[Statistic]]:
    """Sets that share their windows, a few windows at a time."""
    windows = cut_windows(signal, windowing.window, 1)
    starts = window_starts(signal.shape[1], windowing.window, windowing.stride, to_end=to_end)
    step = max(1, CHUNK // windows[0].size)
    asked = {entry.name: _asked(entry.function, _facts(windowing) | {"statistics": None}) for entry in entries}
    found: dict[str, list[dict[str, Array]]] = {entry.name: [] for entry in entries}
    for first in range(0, len(starts), step):
        chunk = np.ascontiguousarray(windows[starts[first : first + step]], dtype=float)
        shared = Statistics(chunk, windowing.rate)
        for entry in entries:
            arguments = {name: shared if name == "statistics" else value for name, value in asked[entry.name].items()}
            own = chunk if entry.is_built_in else chunk.copy()  # a plugin may change it in place
            found[entry.name].append(_checked(entry, entry.function(own, **arguments), chunk.shape[:2]))
    middles = starts + windows.shape[2] / 2
    return {
        entry.name: [
            Statistic(name, np.concatenate([each[name] for each in found[entry.name]]), entry.pools(name), middles)
            for name in found[entry.name][0]
        ]
        for entry in entries
    }


def _checked(entry: FeaturesEntry, returned: Any, shape: tuple[int, ...]) -> dict[str, Array]:
    if not isinstance(returned, Mapping) or not returned:
        raise BenchError(f'The feature set "{entry.name}" must return a dictionary: {{statistic: windows × channels}}.')
    arrays = {str(name): np.asarray(values, dtype=float) for name, values in returned.items()}
    for name, values in arrays.items():
        if values.shape not in (shape, shape[:1]):
            raise BenchError(
                f'The feature set "{entry.name}" gave "{name}" the shape {values.shape}, for {shape[0]} windows of'
                f" {shape[1]} channels. Return windows × channels, or one value a window."
            )
    return arrays
