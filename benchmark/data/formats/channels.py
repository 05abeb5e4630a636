"""Which of a file's columns are channels."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...errors import BenchError
from ..names import matches, suggestion
from ..wording import counted, some
from .samples import Channels, Column, Samples
from .text.settings import ROWS_BESIDE
from .timing import clock_places, counts_up, is_named_as_time

NEARLY_AS_LONG = 0.99  # channels of one rate can end a few samples apart


def sensor_places(samples: Samples) -> list[int]:
    """The columns that may be signals: not text, a time, a counter, an instrument's settings or a short list."""
    columns = list(samples.columns)
    longest = max(map(len, columns), default=0)
    clock = clock_places(columns)
    numeric = {}
    for place, column in enumerate(columns):
        is_time = place in clock or column.is_date or is_named_as_time(column.name)
        if column.values is None or is_time or len(column) < NEARLY_AS_LONG * longest:
            continue
        is_beside_text = not column.name and place > 0 and columns[place - 1].values is None
        rows_of_settings = ROWS_BESIDE if is_beside_text and longest > 2 * ROWS_BESIDE else 0
        if np.isfinite(column.values[rows_of_settings:]).any():
            numeric[place] = column.values
    has_header = any(samples.names)
    places = [place for place in numeric if columns[place].name or not has_header]
    return [place for place in places if not counts_up(numeric[place])] or places


def chosen_columns(path: Path, samples: Samples, channels: Channels) -> list[Column]:
    """The card's channels: by name where the file names its columns, and otherwise by position."""
    if any(samples.names):
        places = [_place_of(path, name, samples, channels) for name in channels if name is not None]
    else:
        places = _by_position(path, samples, channels)
    for place in places:
        column = samples.columns[place]
        if column.fault:
            raise BenchError(column.fault)
        if column.values is None:
            example = next((str(cell) for cell in column.text[:100] if str(cell)), "")
            raise BenchError(
                f'{path}: {samples.label(place)} holds text, such as "{example[:60]}". Leave it out of channels:.'
            )
    columns = [samples.columns[place] for place in places]
    _refuse_other_rates(path, columns)
    return columns


def as_card_list(names: Sequence[str | None]) -> str:
    return json.dumps(list(names), ensure_ascii=False)


def _place_of(path: Path, wanted: str, samples: Samples, channels: Channels) -> int:
    places = matches(wanted, samples.names)
    if len(places) == 1:
        return places[0]
    if places:
        problem = f'{len(places)} channels fit "{wanted}".'
    else:
        has = some(filter(None, samples.names), 12)
        problem = f'no channel "{wanted}".{suggestion(wanted, samples.names)} It has {has}.'
    names = [name for name in channels if name is not None]
    if len(channels) == len(samples.columns) or len(names) == len(sensor_places(samples)):
        advice = "If every file has the same channels in the same order, set header: false in the card's signals."
    else:
        advice = "In the card's channels, list names that every file has once."
    raise BenchError(f"{path}: {problem} {advice}")


def _by_position(path: Path, samples: Samples, channels: Channels) -> list[int]:
    """A name or null for each column; or a name for each column that may be a signal."""
    width = len(samples.columns)
    while width > max(len(channels), 1) and samples.columns[width - 1].is_empty:  # from a trailing separator
        width -= 1
    if width == len(channels):
        return [place for place, name in enumerate(channels) if name is not None]
    sensors = sensor_places(samples)
    if len(sensors) == len(channels) and None not in channels:
        return sensors
    example = [f"ch{place + 1}" if place in sensors else None for place in range(width)]
    raise BenchError(
        f"{path} has {counted(width, 'column')} and no header, but there are "
        f"{counted(len(channels), 'channel')}: {some(channels, 8)}. If every file is like it, list one name for each "
        f"column in the card, with null for one to pass over: channels: {as_card_list(example[:40])}"
    )


def _refuse_other_rates(path: Path, columns: list[Column]) -> None:
    longest = max(columns, key=len)

    def is_alike(column: Column) -> bool:
        if column.rate and longest.rate and not column.rate.equals(longest.rate.hz):
            return False
        return len(column) >= NEARLY_AS_LONG * len(longest)

    if not all(map(is_alike, columns)):
        lengths = some(sorted({len(column) for column in columns}))
        alike = as_card_list([column.name for column in columns if is_alike(column)])
        raise BenchError(
            f"{path}: the channels differ in length or rate ({lengths} samples). Choose some of one rate, "
            f"as in channels: {alike}"
        )
