"""The channels of a card: those that it lists, or else the first file's. A label is never one."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from ...errors import BenchError
from ..formats.channels import sensor_places
from ..formats.layout import Layout
from ..formats.samples import Column, Wanted
from ..formats.signal_files import open_samples
from ..names import matches, named_like
from .role_names import has_role, without_unit

UNIT_FACTORS = (1, 1000, 0.001)  # wear is written in mm or in µm


def list_channels(
    path: Path, layout: Layout, labels: Sequence[str] = (), others: Collection[str] = (), values: Collection[float] = ()
) -> tuple[tuple[str | None, ...], list[str]]:
    """A file's channels, with None for each other column; and what those other columns are called.

    labels: the names of the table's labels. others: its further columns that are no sensors.
    values: the labels of this file's recording.
    """
    samples = open_samples(path, Wanted((), layout))
    columns = list(samples.columns)
    while len(columns) > 1 and not columns[-1].name and columns[-1].is_empty:  # from a trailing separator
        columns.pop()
    time = [layout.time] if isinstance(layout.time, str) else []
    described = set(named_like([*others, *time], samples.names))
    places = [
        place
        for place in sensor_places(samples)
        if columns[place].name not in described and not _is_label(columns[place], labels, values)
    ]
    if not places:
        raise BenchError(f"{path} has no column of signals. Check the card's signals: files:.")
    channels = tuple(
        (column.name or f"ch{place + 1}") if place in places else None for place, column in enumerate(columns)
    )
    passed = [
        samples.label(place)
        for place, column in enumerate(columns)
        if place not in places and (column.name or not column.is_empty)
    ]
    return channels, list(dict.fromkeys(passed))


def check_channels(names: Sequence[str], labels: Sequence[str]) -> None:
    for name in names:
        if _is_spelling_of(name, labels):
            raise BenchError(f'"{name}" is the label, so it cannot also be a channel. Remove it from channels:.')
    if not names or len(set(names)) < len(names):
        raise BenchError(
            "channels: must list at least one name, and each name once. If the files repeat a name, set header: false "
            "and list a name for each column."
        )


def _is_spelling_of(name: str, labels: Sequence[str]) -> bool:
    bare = without_unit(name)
    return bool(bare) and any(matches(label, [name, bare]) or without_unit(label) == bare for label in labels)


def _is_label(column: Column, labels: Sequence[str], values: Collection[float]) -> bool:
    """By its name; or, if it stands still as no sensor does, by a name for wear or faults, or by the label's value."""
    if _is_spelling_of(column.name, labels):
        return True
    assert column.values is not None
    known = column.values[np.isfinite(column.values)]
    if np.count_nonzero(np.diff(known)) > len(known) / 10:
        return False
    if any(has_role(column.name, role) for role in ("wear", "rul", "label")):
        return True
    spellings = [value * factor for value in values if value for factor in UNIT_FACTORS]
    return bool(np.ptp(known) == 0 and np.isclose(known[0], spellings, rtol=1e-3).any())
