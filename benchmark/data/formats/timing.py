"""Finds the time among a file's columns, and the sampling rate that it shows."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...arrays import Array
from ...errors import BenchError
from ..names import folded, matches, suggestion
from .layout import Layout
from .oddities import notice
from .rates import SECONDS, Certainty, Rate, name_and_unit
from .samples import Column, Samples
from .text.cells import LOOKS_LIKE_TIME

FEWEST_STEPS = 7  # fewer can rise by chance
GLITCHES = 0.02  # the share of a time's steps that may go backwards
JUMP = 3  # a step this many times the usual one is a pause or a bad stamp, and says nothing of the rate
JITTER_ERROR = 0.05  # a logger that software times runs this far off its nominal rate
UNIX_TIME = (1e9, 4e9)  # seconds: the years 2001 to 2096

_TIME_NAME = re.compile(
    r"((elapsed|relative|rel|absolute|abs|unix|system|sample) )?"
    r"(times?|time ?(stamps?|axis)|date ?time|x value|zeit(stempel)?|temps|tiempo|tempo|czas|时间|時間|時刻)( \d+)?"
)
_CLOCK_PART = re.compile(r"date|year|month|day|hours?|minutes?|(milli|micro)? ?seconds?")


@dataclass(frozen=True, eq=False)
class SampleTimes:
    """When each sample was taken."""

    seconds: Array  # unless `trust` says that the unit is in doubt
    source: str
    trust: Certainty
    by_the_clock: bool = False  # dates or times of day, which say nothing of where the recording starts

    def of_rows(self, rows: slice | Array) -> SampleTimes:
        return replace(self, seconds=self.seconds[rows])


def is_named_as_time(name: str) -> bool:
    worded, _ = name_and_unit(name)
    return bool(_TIME_NAME.fullmatch(worded) or _CLOCK_PART.fullmatch(worded))


def counts_up(values: Array) -> bool:
    """Whether it rises as a time or a counter does. Rounded times repeat, and a few stamps may be blank or wrong."""
    if np.count_nonzero(np.diff(values[:200]) < 0) > 20:  # most columns are signals, and need no longer look
        return False
    steps = np.diff(values[np.isfinite(values)])
    rising = steps[steps > 0]
    falls = np.count_nonzero(steps < 0)
    if len(rising) < FEWEST_STEPS or falls > max(2, GLITCHES * len(rising)):
        return False
    usual = np.median(rising)
    return falls == 0 or bool(np.mean(np.abs(rising - usual) <= usual / 2) > 0.7)


def clock_places(columns: list[Column]) -> range:
    """The places of adjacent columns of hour, minute, second and a fraction of it; empty where there are none."""
    for first in range(len(columns) - 2):
        following = [column.values for column in columns[first : first + 4]]
        if not all(map(_is_clock_part, following, (23, 59, 60))):
            continue
        seconds = _seconds_of_day(following)
        fraction = following[3] if len(following) == 4 else None
        if fraction is not None and len(fraction) == len(seconds) and _is_fraction(fraction, seconds):
            return range(first, first + 4)
        if counts_up(seconds):
            return range(first, first + 3)
    return range(0)


def find_timeline(path: Path, samples: Samples, layout: Layout, rows: int | None = None) -> SampleTimes | None:
    """The file's time, if it has one. Of dates and times in text, only so many `rows` are read."""
    if layout.time is False:
        return None
    if isinstance(layout.time, str):
        places = matches(layout.time, [samples.label(place) for place in range(len(samples.columns))])
        if not places:
            near = suggestion(layout.time, samples.names)
            raise BenchError(f'{path}: no column "{layout.time}".{near} Mend or remove time: in the signals.')
        return _of_column(samples.columns[places[0]], layout.time, layout, rows)
    columns = list(samples.columns)
    if from_clock := _of_clock_columns([columns[place].values for place in clock_places(columns)]):
        return from_clock
    named = [column for column in [samples.time, *columns] if column is not None and _may_be_time(column)]
    timelines = (_of_column(column, column.name, layout, rows) for column in named)
    return next((line for line in timelines if line and counts_up(line.seconds)), None) or _guessed(samples)


def measured_rate(line: SampleTimes) -> Rate | None:
    """The mean rate between the pauses."""
    steps = np.diff(line.seconds)
    steps = steps[np.isfinite(steps)]
    rises = np.flatnonzero(steps > 0)
    if len(rises) < 3:
        return None
    usual = float(np.median(steps[rises[:: len(rises) // 1000 + 1]]))
    is_coarse = len(rises) < len(steps) / 2  # each stamp stands for several samples
    if is_coarse:
        steps = steps[rises[0] + 1 : rises[-1] + 1]
    regular = steps[np.abs(steps) <= JUMP * usual]
    if len(regular) < len(steps) and line.trust is not Certainty.GUESSED:
        notice("Time stamps that pause or jump, read as evenly spaced", f"{len(steps) - len(regular):,} of them")
    span = float(regular.sum())
    if span <= 0 or len(regular) < 0.9 * len(steps):
        return None
    if line.trust is Certainty.UNIT_UNKNOWN and usual == 1 and not is_coarse:
        return None  # it only numbers the samples
    error = 2 / len(regular) if is_coarse else float(np.ptp(regular)) / span
    if not is_coarse and _jitters(regular / usual):
        error = max(error, JITTER_ERROR)
    return Rate.stated(len(regular) / span, line.source, error, line.trust)


def _jitters(steps: Array) -> bool:
    """Rounded stamps have steps of two or three sizes. Those that software takes have all sizes."""
    some = steps[:1000]
    return bool(some.std() > 0.1 and len(np.unique(some.round(2))) > 5)


def _is_clock_part(values: Array | None, highest: int) -> bool:
    if values is None or not len(values) or not 0 <= values[0] <= highest or values[0] % 1:
        return False
    known = values[np.isfinite(values)]
    return bool(((known >= 0) & (known <= highest) & (known % 1 == 0)).all())


def _seconds_of_day(parts: list[Array | None]) -> Array:
    hour, minute, second = np.array(parts[:3])
    return np.asarray(3600 * hour + 60 * minute + second)


def _is_fraction(values: Array, seconds: Array) -> bool:
    """Whether it counts up within each second, in whole numbers."""
    if not np.nanmin(values, initial=0) >= 0 or (values[np.isfinite(values)] % 1).any():
        return False
    steps = np.diff(values)[np.diff(seconds) == 0]
    rises = np.count_nonzero(steps > 0)
    return bool(rises >= 2 and np.count_nonzero(steps < 0) <= GLITCHES * rises)


def _of_clock_columns(parts: list[Array | None]) -> SampleTimes | None:
    if not parts:
        return None
    seconds = _seconds_of_day(parts)
    fraction = parts[3] if len(parts) == 4 else None
    if fraction is not None and np.nanmax(fraction) >= 1000:  # microseconds; smaller counts could be of any unit
        seconds = seconds + fraction / 1e6
    return SampleTimes(seconds, "its columns of hour, minute and second", Certainty.GUESSED, by_the_clock=True)


def _may_be_time(column: Column) -> bool:
    if column.values is None:
        return len(column) > 0 and bool(LOOKS_LIKE_TIME.match(str(column.text[0]).strip()))
    worded, unit = name_and_unit(column.name)
    in_seconds = (unit or _bare_unit(column.unit) or worded) in SECONDS
    return in_seconds or worded == "t" or bool(_TIME_NAME.fullmatch(worded))


def _bare_unit(unit: str) -> str:
    return folded(unit).strip("[]()")


def _of_column(column: Column, name: str, layout: Layout, rows: int | None) -> SampleTimes | None:
    source = f'its column "{name}"' if name else "its time stamps"
    if column.values is None:
        from .dates import read_stamps

        seconds = read_stamps(column.text[:rows], layout.dates)
        return SampleTimes(seconds, source, Certainty.STATED, by_the_clock=True)
    worded, unit_in_name = name_and_unit(column.name)
    known = column.values[np.isfinite(column.values)]
    if not len(known):
        return None
    since_1970 = [unit for unit in (1, 1e-3, 1e-6, 1e-9) if UNIX_TIME[0] < known[0] * unit < UNIX_TIME[1]]
    unit = SECONDS.get(unit_in_name or _bare_unit(column.unit) or worded) or next(iter(since_1970), None)
    if unit:
        return SampleTimes(column.values * unit, source, Certainty.STATED, column.is_date or unit in since_1970)
    return SampleTimes(
        column.values, source, Certainty.UNIT_ASSUMED if (known[:1000] % 1).any() else Certainty.UNIT_UNKNOWN
    )


def _guessed(samples: Samples) -> SampleTimes | None:
    """A column with no name that rises in fractions is likely a time in seconds."""
    for place, column in enumerate(samples.columns):
        if column.name or column.values is None or len(samples.columns) == 1:
            continue
        if counts_up(column.values) and np.nansum(column.values[:1000] % 1):
            return SampleTimes(column.values, f"its {samples.label(place)}", Certainty.GUESSED)
    return None
