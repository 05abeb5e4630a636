"""The interface of a file format: its function takes a path and what is `Wanted`, and gives `Samples`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array
from ...errors import BenchError
from .layout import Layout
from .oddities import Oddity
from .rates import Rate

FEWER_SAMPLES = "Fewer samples than the header declares"

Channels = Sequence[str | None]  # None stands for a column to pass over, in a file with no header


class NoSamples(BenchError):
    """The file is empty, or has a header and nothing below it."""


@dataclass(frozen=True)
class Wanted:
    """What the card asks of a file. A format may ignore all of it."""

    channels: tuple[str | None, ...] = ()  # empty where the card names none
    layout: Layout = field(default_factory=Layout)
    peek: bool = False  # only the rate is sought, so the first few hundred samples will do

    @property
    def names(self) -> list[str]:
        return [name for name in self.channels if name is not None]


@dataclass(frozen=True, eq=False)
class Column:
    """One value for each sample: a channel, a time, or anything else that lies beside them."""

    name: str  # empty where the file gives none
    values: Array | None  # floats, with NaN for a gap; None for a column of text
    text: Any = None  # the cells as written, where some are no numbers: anything that NumPy can make an array of
    fault: str = ""  # the message for a card that takes it as a channel
    unit: str = ""
    rate: Rate | None = None
    is_date: bool = False  # the values are seconds since 1970

    @classmethod
    def of(cls, name: str, values: Any, rate: Rate | None = None) -> Column:
        """From a vector of numbers, dates, durations or text."""
        vector = np.asarray(values).ravel()
        if vector.dtype.kind in "fiub":
            return cls(name, vector.astype(float, copy=False), rate=rate)
        if vector.dtype.kind not in "mM":
            return cls(name, None, vector)
        is_date = vector.dtype.kind == "M"
        elapsed = vector - np.datetime64("1970-01-01") if is_date else vector
        return cls(name, elapsed / np.timedelta64(1, "s"), unit="s", is_date=is_date)

    @property
    def is_empty(self) -> bool:
        return self.values is not None and bool(np.isnan(self.values).all())

    def __len__(self) -> int:
        return len(self.text if self.values is None else self.values)


@dataclass(frozen=True, eq=False)
class Samples:
    """The columns of one file. Make them with `Samples.of`."""

    columns: Sequence[Column]
    rate: Rate | None = None  # as the file states it for all its channels
    declared: int | None = None  # how many samples its header says that it has
    time: Column | None = None  # a time that is stored apart from the columns
    oddities: tuple[Oddity, ...] = ()

    @classmethod
    def of(cls, channels: Any, rate: float | None = None, declared: int | None = None) -> Samples:
        """From {name: vector}, a DataFrame, or channels × samples where the file has no names. `rate` is in Hz."""
        if isinstance(channels, Mapping) or hasattr(channels, "columns"):
            columns = [Column.of(str(name), values) for name, values in channels.items()]
        else:
            columns = [Column.of("", values) for values in np.atleast_2d(channels)]
        return cls(columns, Rate.stated(rate, "its header"), declared)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def label(self, place: int) -> str:
        """What messages call a column."""
        return self.columns[place].name or f"column {place + 1}"


Format = Callable[[Path, Wanted], Samples]
