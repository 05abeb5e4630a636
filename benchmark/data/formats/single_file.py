"""Reads one more file just as a card read its signals, from plain values that a saved model can keep."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ...arrays import Array
from ...errors import BenchError
from ..names import matches
from .layout import Layout
from .parts import Excerpt
from .samples import Channels
from .signal_files import read_channels
from .templates import filled, template_columns
from .text.cells import looks_numeric

Description = Mapping[str, Any]


def describe(
    channels: Channels, layout: Layout, rate: float | None, rate_from: str, columns: Mapping[str, Sequence[str]]
) -> Description:
    """What `read_file` needs.

    layout: with the card's `variable` and `sheet`, braces and all.
    rate: if the card gave all files one.
    rate_from: for people, where the rate was found.
    columns: the table's columns that the card named under `rate`, `start`, `end` and `by`.
    """
    settings = {key: value for key, value in asdict(layout).items() if value != getattr(Layout(), key)}
    if layout.header is not None:
        settings["header"] = list(layout.header)
    named = {key: list(names) for key, names in columns.items() if names}
    return {"channels": list(channels), "layout": settings, "rate": rate, "rate_from": rate_from, "columns": named}


def cell_names(how: Description | None) -> list[str]:
    """The table's columns that helped to read each file."""
    if how is None:
        return []
    templates = (how["layout"].get(key, "") for key in ("variable", "sheet"))
    groups = [*how["columns"].values(), *map(template_columns, templates)]
    return list(dict.fromkeys(name for group in groups for name in group))


def read_file(
    path: Path, how: Description | None, *, channels: Sequence[str], rate: float, cells: Mapping[str, Any] | None = None
) -> Array:
    """These of the card's channels × samples at `rate`, with gaps as NaN.

    how: a data set's `signals.reading`. Without one, the file is taken to have these channels at this rate.
    cells: values for any of `cell_names`. Without those that choose a part of it, the whole file is the recording.
    """
    if how is None:
        return read_channels(path, channels, rate=rate, to_rate=rate)
    given = _given(cell_names(how), cells or {})
    layout = _layout(how["layout"], given)
    columns = how["columns"]
    stated = next((_number(name, given[name]) for name in columns.get("rate", ()) if name in given), how["rate"])
    part = _part(columns, given, layout)

    def read(listed: list[str | None]) -> Array:
        signal = read_channels(path, listed, layout, stated, rate, part)
        names = [name for name in listed if name is not None]
        return signal[[names.index(name) for name in channels]]

    needed = [name if name in channels else None for name in how["channels"]]
    try:
        return read(how["channels"])
    except BenchError:  # a file may lack the channels that are not needed
        if needed == how["channels"]:
            raise
    return read(needed)


def _given(names: list[str], cells: Mapping[str, Any]) -> dict[str, str]:
    keys = list(cells)
    return {name: str(cells[keys[place]]).strip() for name in names for place in matches(name, keys)}


def _layout(settings: Mapping[str, Any], given: Mapping[str, str]) -> Layout:
    def chosen(template: str | None) -> str | None:
        is_known = template and set(template_columns(template)) <= set(given)
        return filled(template, given) if template and is_known else None

    layout = Layout(**settings)
    header = None if layout.header is None else tuple(layout.header)
    return replace(layout, header=header, variable=chosen(layout.variable), sheet=chosen(layout.sheet))


def _part(columns: Mapping[str, list[str]], given: Mapping[str, str], layout: Layout) -> Excerpt | None:
    by = tuple((name, given[name]) for name in columns.get("by", ()) if name in given)
    times = {key: given[name] for key in ("start", "end") for name in columns.get(key, ()) if name in given}
    if not by and not times:
        return None
    seconds = {key: _seconds(key, text, layout) for key, text in times.items()}
    return Excerpt(by, seconds.get("start"), seconds.get("end"), any(":" in text for text in times.values()))


def _seconds(key: str, text: str, layout: Layout) -> float:
    if looks_numeric(text):
        return _number(key, text)
    from .dates import read_time

    return float(read_time(text, layout.dates).seconds.iloc[0])


def _number(name: str, text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise BenchError(f'{name} is "{text[:60]}". Give a plain number.') from None
