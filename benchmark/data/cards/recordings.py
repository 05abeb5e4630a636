"""What a card's `signals` say: each row's file, the part of it, and the way to read it."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...arrays import Array
from ...errors import BenchError
from ...registry import FormatEntry
from ..formats.catalogue import entry_for
from ..formats.channels import as_card_list
from ..formats.layout import Layout
from ..formats.parts import Excerpt
from ..formats.samples import NoSamples
from ..formats.signal_files import PluginReader, read_channels
from ..formats.single_file import describe
from ..formats.tables import FileTable
from ..formats.templates import template_columns
from ..names import named_like, natural
from ..sources import Signals, Source
from ..wording import counted, some
from .card import Card, SignalFiles
from .channel_list import check_channels, list_channels
from .paths import Folder, fill
from .reshape import WEAR
from .sampling import Place, settle_rate


@dataclass(frozen=True)
class Files:
    """The rows of a table whose files exist."""

    table: FileTable
    places: list[Place]
    names: list[str]  # of the recordings, after their files
    notes: list[str]


def columns_used(card: SignalFiles) -> list[str]:
    """The table's columns that the signals name."""
    numbers = [card.rate, card.speed, *card.orders.values()]
    return [*_file_columns(card), *card.by, *filter(None, [card.start, card.end, *map(_column_in, numbers)])]


def find_files(card: Card, table: FileTable, folder: Folder) -> Files:
    signals = card.signals
    assert signals is not None
    if not (_file_columns(signals) or signals.by or signals.start or signals.end) and len(table.cells) > 1:
        raise BenchError(
            f'files: "{signals.files}" is one file for every row. Name a column in braces, like "raw/{{file}}"; '
            "or, if it holds every recording, tell them apart with by:, or with start: and end:."
        )
    written = fill(signals.files, table)
    located = {text: folder.locate(text) for text in written}
    exists = {text: path.is_file() for text, path in located.items()}
    present = np.array([exists[text] for text in written])
    if not present.any():
        raise BenchError(
            f"none of the {len(located):,} signal files exists. The first would be {written[0]}. Mend files:."
        )
    # In a column for each tool, the empty cells below a short life stand for no recording.
    expected = table.cells[WEAR].notna().to_numpy() if card.tool_columns else np.ones(len(written), dtype=bool)
    missing = [folder.short(located[written[row]]) for row in np.flatnonzero(expected & ~present)]
    paths = [located[text] for text in written if exists[text]]
    notes = _mismatches(folder, signals.files, set(paths), missing, Path(table.source))

    table = replace(table, cells=table.cells[present])
    parts, part_notes = _parts(signals, table)
    places = list(map(Place, paths, _layouts(card, signals, table), parts))
    if signals.by:
        _refuse_shared_rows(card, signals, table, places)
    names = [" ".join([folder.short(place.path), *_part_names(place.part)]) for place in places]
    return Files(table, places, names, [*notes, *part_notes])


def signals_of(card: Card, files: Files, rows: pd.DataFrame) -> tuple[Signals, list[str]]:
    """The signals, and any notes. `rows` is the table in its standard columns."""
    signals, table = card.signals, files.table
    assert signals is not None
    channels, notes = (signals.channels, []) if signals.channels else _first_files_channels(card, files, rows)
    names = tuple(name for name in channels if name is not None)
    check_channels(names, card.columns.targets)

    stated = _positive(table, "rate", signals.rate, "samples a second, like 25600")
    rate, rate_from, rate_notes = settle_rate(files.places, channels, stated, signals.resample)
    rates = [None] * len(rows) if stated is None else stated.tolist()
    plugins = _plugin_formats(signals, files.places)
    sources = []
    for place, own in zip(files.places, rates, strict=True):
        plugin = plugins.get(place.path.suffix)
        reader = PluginReader(plugin.function) if plugin else read_channels
        sources.append(Source(reader, place.path, (channels, place.layout, own, rate, place.part)))

    first_plugin = plugins.get(files.places[0].path.suffix)
    layout = replace(_layout(card, signals), format=first_plugin.name if first_plugin else signals.format)
    one_rate = rates[0] if len(set(rates)) == 1 else None
    has_marked_cuts = bool(signals.start or signals.end)
    per_revolution = "events per revolution, like 4"
    found = Signals(
        names,
        rate,
        sources,
        signals.window,
        signals.stride,
        steady=not has_marked_cuts if signals.steady is None else signals.steady,
        speed=_positive(table, "speed", signals.speed, "revolutions a minute, like 1800"),
        orders={name: _positive(table, name, order, per_revolution) for name, order in signals.orders.items()},
        reading=describe(channels, layout, one_rate, rate_from, _columns_for_reading(signals)),
    )
    return found, [*notes, *rate_notes]


def _plugin_formats(card: SignalFiles, places: list[Place]) -> dict[str, FormatEntry]:
    """By the files' endings."""
    one_of_each = {place.path.suffix: place.path for place in places}
    entries = {suffix: entry_for(path, card.format) for suffix, path in one_of_each.items()}
    return {suffix: entry for suffix, entry in entries.items() if not entry.is_built_in}


def _columns_for_reading(card: SignalFiles) -> dict[str, list[str]]:
    single = {"rate": _column_in(card.rate), "start": card.start, "end": card.end}
    return {key: [name] for key, name in single.items() if name} | {"by": list(card.by)}


def _file_columns(card: SignalFiles) -> list[str]:
    return template_columns(f"{card.files} {card.variable or ''} {card.sheet or ''}")


def _column_in(value: str | None) -> str | None:
    """The column, where a key takes a number or a column."""
    return None if value is None or re.match(r"[+-]?[.\d]", value) else value.strip("{}")


def _positive(table: FileTable, key: str, value: str | None, meaning: str) -> Array | None:
    """For each row, the number or the column that the card gives."""
    if value is None:
        return None
    if column := _column_in(value):
        numbers = table.numbers([table.find_one(column)]).iloc[:, 0]
        is_valid = (numbers > 0) & (numbers < np.inf)
        if not is_valid.all():
            raise BenchError(f"{table.at(is_valid.idxmin(), column)} must be above 0, in {meaning}.")
        return np.asarray(numbers)
    text = value.replace("_", "")
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE]\+?\d)?", text) or float(text) == 0:
        raise BenchError(f'"{key}" under signals is {value}. Give a plain number above 0, in {meaning}.')
    return np.full(len(table.cells), float(text))


def _layout(card: Card, signals: SignalFiles) -> Layout:
    return replace(signals.layout, dates=signals.dates or card.dates)


def _layouts(card: Card, signals: SignalFiles, table: FileTable) -> list[Layout]:
    layout = _layout(card, signals)
    if not template_columns(f"{signals.variable} {signals.sheet}"):
        return [layout] * len(table.cells)
    pairs = zip(fill(signals.variable or "", table), fill(signals.sheet or "", table), strict=True)
    return [replace(layout, variable=variable or None, sheet=sheet or None) for variable, sheet in pairs]


def _parts(card: SignalFiles, table: FileTable) -> tuple[list[Excerpt | None], list[str]]:
    """Each row's part of its file, and any notes."""
    if not (card.by or card.start or card.end):
        return [None] * len(table.cells), []
    edges = pd.DataFrame({"start": np.nan, "end": np.nan}, index=table.cells.index)
    notes, is_clock_time = [], False
    for key, column in {"start": card.start, "end": card.end}.items():
        if column and (times := table.times(column)):
            edges[key], is_clock_time = times.seconds, True
            notes += [times.assumed] if times.assumed else []
        elif column:
            edges[key] = table.numbers([table.find_one(column)]).iloc[:, 0]
    is_wrong = (edges["end"] <= edges["start"]) | np.isinf(edges).any(axis=1)
    if is_wrong.any():
        raise BenchError(f"{table.at(is_wrong.idxmax(), card.end or '')} must be later than {card.start}. Mend one.")

    values = {name: table.text(name).tolist() for name in card.by}
    parts: list[Excerpt | None] = []
    for row, seconds in enumerate(edges.to_numpy().tolist()):
        start, end = (None if np.isnan(each) else each for each in seconds)
        parts.append(Excerpt(tuple((name, cells[row]) for name, cells in values.items()), start, end, is_clock_time))
    return parts, notes


def _part_names(part: Excerpt | None) -> list[str]:
    if part is None:
        return []
    values = [f"{name}={value}" for name, value in part.by]
    return values if part.start is None else [*values, f"from {part.start:.15g} s"]


def _refuse_shared_rows(card: Card, signals: SignalFiles, table: FileTable, places: list[Place]) -> None:
    place, count = Counter(places).most_common(1)[0]
    if count > 1:
        row = table.cells.index[places.index(place)]
        with_tool = as_card_list(list(dict.fromkeys([*card.columns.tool, *signals.by])))
        raise BenchError(
            f"{table.at(row, signals.by[0])} is the same in {count} rows, which would all get the same samples. "
            f"If its values repeat for each tool, set by: {with_tool} in the card's signals."
        )


def _first_files_channels(card: Card, files: Files, rows: pd.DataFrame) -> tuple[tuple[str | None, ...], list[str]]:
    assert card.signals is not None
    columns = card.columns
    others = [*columns.tool, *filter(None, [columns.order, columns.clock]), *card.signals.by]
    if files.places[0].path == Path(files.table.source):  # a log is its own table, which keeps what describes cuts
        others = files.table.names
    targets = [*columns.targets, *named_like(columns.targets, files.table.names)]
    labels = rows.filter(["wear", "rul"]).to_numpy(dtype=float)
    for row, place in enumerate(files.places):
        try:
            channels, passed = list_channels(place.path, place.layout, targets, others, labels[row].tolist())
            break
        except NoSamples:
            if row == len(files.places) - 1:
                raise
    note = f"Not taken as channels, being text, a time, a count or the label: {some(passed)}."
    return channels, [note] if passed else []


def _mismatches(folder: Folder, template: str, used: set[Path], missing: list[str], table: Path) -> list[str]:
    unlisted = sorted(map(folder.short, folder.files_like(template, used) - used - {table}), key=natural)
    notes = []
    if missing:
        notes.append(f"Labels without files, left out: {counted(len(missing), 'row')} ({some(missing)}).")
    if unlisted:
        notes.append(f"Files without labels, not in the table: {counted(len(unlisted), 'file')} ({some(unlisted)}).")
    return notes
