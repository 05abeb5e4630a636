"""Finds one recording inside a longer file: by the value of a column, by its start and end, or both."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from ...arrays import Array
from ...errors import BenchError
from ..names import folded, matches, suggestion
from ..wording import some
from .oddities import notice
from .rates import DAY
from .reading import kept
from .samples import Column, Samples
from .timing import UNIX_TIME, SampleTimes

Key = tuple[float | str, ...]


@dataclass(frozen=True)
class Excerpt:
    by: tuple[tuple[str, str], ...] = ()  # the names of columns, each with its value in this recording
    start: float | None = None  # seconds; since 1970 where the table gave a date
    end: float | None = None
    is_clock_time: bool = False  # they were written like 10:15:00

    @property
    def is_timed(self) -> bool:
        return self.start is not None or self.end is not None


def rows_by_value(path: Path, samples: Samples, part: Excerpt) -> slice | Array:
    if not part.by:
        return slice(None)
    runs = kept(_runs, path, samples, tuple(name for name, _ in part.by))
    found = runs.get(tuple(_key(value) for _, value in part.by))
    said = " and ".join(f"{name} {value}" for name, value in part.by)
    if not found:
        raise BenchError(f"{path} has no rows with {said}. Remove that row from the table, or mend by: in the card.")
    if len(found) == 1:
        return slice(*found[0])
    notice("A recording that is joined from separate stretches of its file", f"{len(found):,} with {said}")
    return np.concatenate([np.arange(*run) for run in found])


def rows_by_count(path: Path, part: Excerpt, length: int, rate: float) -> slice:
    """The part of a file that has no time, whose first sample is at 0 s."""
    start = 0 if part.start is None else round(part.start * rate)
    stop = length if part.end is None else round(part.end * rate)
    if not 0 <= start < min(stop, length):
        raise BenchError(f"{path} is {length / rate:g} s long, {_lacks(part)} Mend the table's start and end.")
    if stop > length + 1:
        notice("An end that lies past the end of the file", f"{part.end:g} s, of {length / rate:g} s")
    return slice(start, stop)


def rows_by_time(path: Path, part: Excerpt, line: SampleTimes, unit: float) -> slice:
    """The part by the file's own time, whose `unit` is in seconds."""
    times, step = kept(_rising, path, line, unit)
    first, last = times[0], times[-1]
    origin = _origin(part, first, last) if line.by_the_clock else 0
    start = first if part.start is None else origin + part.start
    end = last + step if part.end is None else origin + part.end
    begin, stop = np.searchsorted(times, [start - step / 2, end - step / 2]).tolist()
    if begin >= stop or (start < first - step and not line.by_the_clock):
        raise BenchError(
            f"{path} runs from {first - origin:.10g} to {last - origin:.10g} s by {line.source}, {_lacks(part)} "
            "Mend the table's start and end. If they count from the first sample, set time: false and rate: in the "
            "card's signals."
        )
    if end > last + 2 * step:
        notice("An end that lies past the end of the file", f"by {end - last:g} s")
    return slice(begin, stop)


def _lacks(part: Excerpt) -> str:
    start = "its start" if part.start is None else f"{part.start:.10g} s"
    end = "its end" if part.end is None else f"{part.end:.10g} s"
    return f"so it has no part from {start} to {end}."


def _origin(part: Excerpt, first: float, last: float) -> float:
    """What the table's times count from, in a file that is stamped with dates or times of day."""
    given = next(edge for edge in (part.start, part.end, 0) if edge is not None)
    if given > UNIX_TIME[0]:
        return 0
    midnight = first - first % DAY
    if part.is_clock_time and given > last - first:
        return midnight if midnight + given >= first - 1 else midnight + DAY
    if part.is_clock_time and first <= midnight + given <= last:
        return midnight
    return first


def _rising(path: Path, line: SampleTimes, unit: float) -> tuple[Array, float]:
    """The times, fit to be searched, and their usual step. A single bad stamp takes a neighbour's place."""
    from scipy.ndimage import median_filter

    known = np.isfinite(line.seconds)
    places = np.arange(len(known))
    times = median_filter(np.interp(places, places[known], line.seconds[known]) * unit, size=3, mode="nearest")
    steps = np.diff(times)
    step = float(np.median(steps))
    if (steps < -10 * max(step, float(np.median(steps[steps > 0])))).any():
        raise BenchError(
            f"{path}: {line.source} starts anew, so a time does not name one place in it. In the card's signals, "
            "set by: to tell its recordings apart, or time: false and rate: to count from the first sample."
        )
    return np.maximum.accumulate(times), step


def _key(value: object) -> float | str:
    """So that 7, 07 and 7.0 are one value."""
    try:
        return float(str(value).replace(",", "."))
    except ValueError:
        return folded(str(value))


def _runs(path: Path, samples: Samples, names: tuple[str, ...]) -> dict[Key, list[tuple[int, int]]]:
    """For each combination of these columns' values, the start and stop of each stretch of rows that has it."""
    columns = [_comparable(_named(path, samples, name)) for name in names]
    changes = np.any([values[1:] != values[:-1] for values in columns], axis=0)
    runs = defaultdict(list)
    for start, stop in pairwise([0, *(np.flatnonzero(changes) + 1).tolist(), len(columns[0])]):
        runs[tuple(_key(values[start]) for values in columns)].append((start, stop))
    return runs


def _named(path: Path, samples: Samples, name: str) -> Column:
    places = matches(name, samples.names)
    if not places:
        has = some(filter(None, samples.names), 12) or "no header"
        raise BenchError(
            f'{path}: no column "{name}" to tell its recordings apart.{suggestion(name, samples.names)} It has {has}. '
            "by: names a column that both the table and the file have."
        )
    return samples.columns[places[0]]


def _comparable(column: Column) -> Array:
    if column.values is None or column.fault:
        return np.asarray(column.text, dtype=object).astype(str)
    return np.nan_to_num(column.values, nan=-np.inf)  # NaN differs from itself
