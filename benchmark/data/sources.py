"""The way to each recording's samples."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import BenchError
from ..signals.steady import Span
from .names import suggestion


@dataclass(frozen=True)
class Source:
    """A recording in a file. `reader(path, *arguments)` returns channels × samples, in a worker process.

    The reader is a module-level function, and the arguments have a stable `repr`: both are part of the cache key.
    """

    reader: Callable[..., Array]
    path: Path
    arguments: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Signals:
    """The samples of every recording, in the table's order: channels × samples, in memory or in a file.

    `speed`, and each of `orders`, is one number or one for each recording. Either way it is kept as an array.
    """

    channels: tuple[str, ...]
    rate: float  # Hz, for every recording: a reader resamples
    sources: Sequence[Source | Array]
    window: int = 1024
    stride: int | None = None  # by default, windows overlap by half
    steady: bool = True  # drop the idle running around each cut
    picked: tuple[int, ...] | None = None  # which of a source's channels are `channels`; by default all
    stored: tuple[str, ...] = ()  # the names of all of a source's channels, once some have been picked
    steady_from: tuple[str, ...] | None = None  # the channels that find the steady cut; by default `all_channels`
    speed: Any = None  # revolutions a minute
    orders: Mapping[str, Any] = field(default_factory=dict)  # events per revolution, such as teeth
    reading: Mapping[str, Any] | None = None  # how a card read each file, as plain values that a model can keep
    marked: Sequence[Span] | None = None  # each recording's steady cut, which is then not sought

    def __post_init__(self) -> None:
        if self.speed is not None:
            object.__setattr__(self, "speed", self._for_each_recording("speed", self.speed))
        orders = {name: self._for_each_recording(f'order "{name}"', order) for name, order in self.orders.items()}
        object.__setattr__(self, "orders", orders)
        if self.marked is not None and len(self.marked) != len(self.sources):
            raise BenchError(
                f"{len(self.marked)} steady cuts are marked, but there are {len(self.sources)} recordings."
            )

    @property
    def all_channels(self) -> tuple[str, ...]:
        """The channels of each source, picked or not."""
        return self.stored or self.channels

    def mark(self, row: int) -> Span | None:
        """The steady cut of the recording at this position, if it is marked."""
        return None if self.marked is None else self.marked[row]

    def only(self, names: Sequence[str]) -> Signals:
        """The same recordings with fewer channels."""
        positions = self.picked or range(len(self.channels))
        kept = pick_channels(names, self.channels)
        return replace(
            self,
            channels=tuple(self.channels[index] for index in kept),
            picked=tuple(positions[index] for index in kept),
            stored=self.all_channels,
        )

    def take(self, rows: Iterable[int]) -> Signals:
        """The recordings at these positions."""
        rows = list(rows)
        return replace(
            self,
            sources=[self.sources[row] for row in rows],
            speed=None if self.speed is None else self.speed[rows],
            orders={name: order[rows] for name, order in self.orders.items()},
            marked=None if self.marked is None else [self.marked[row] for row in rows],
        )

    def _for_each_recording(self, what: str, given: Any) -> Array:
        values = np.asarray(given, dtype=float)
        if values.ndim and values.shape != (len(self.sources),):
            raise BenchError(f"The {what} has {values.size} values, but there are {len(self.sources)} recordings.")
        return np.full(len(self.sources), values)


def read_signal(source: Source | Array, picked: tuple[int, ...] | None = None) -> Array:
    """Channels × samples of one recording, with its gaps as NaN."""
    signal = np.asarray(source.reader(source.path, *source.arguments) if isinstance(source, Source) else source)
    if signal.ndim != 2 or not signal.size:
        where = source.path if isinstance(source, Source) else "A recording"
        raise BenchError(f"{where}: expected channels × samples, and found an array of shape {signal.shape}.")
    return np.ascontiguousarray(signal if picked is None else signal[list(picked)], dtype=float)


def pick_channels(names: Sequence[str], channels: Sequence[str]) -> list[int]:
    """The positions of the named channels, in their stored order."""
    for name in names:
        if name not in channels:
            raise BenchError(f'No channel "{name}".{suggestion(name, channels)} There are: {", ".join(channels)}.')
    return [index for index, name in enumerate(channels) if name in names]


def channel_of(feature: str, known: Sequence[str] = ()) -> str:
    """A feature's sensor: the longest known one that its name starts with, or else what stands before `__`, if any."""
    starts = [channel for channel in known if f"{feature}_".startswith(f"{channel}_")]
    return max([*starts, str(feature).rpartition("__")[0]], key=len)
