"""Makes a data set of what a card names."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...errors import BenchError
from ..dataset import Dataset, Signals, Source, natural
from ..formats.numbers import looks_numeric
from ..formats.signal_files import list_channels, own_rate, read_channels
from ..formats.tables import FileTable, read_table
from ..names import named_like
from ..wording import counted, some
from .card import Card, SignalFiles, read_card
from .paths import Folder, fill, template_columns
from .roles import ROW_ORDER, Cast, cast

MAX_RATE_RATIO = 1000


def read_card_dataset(path: Path, *, labels: bool = True) -> Dataset:
    """Read a card and its table. Of the signal files, only the first is opened."""
    card = read_card(path)
    if card.signals and card.columns.features:
        raise BenchError(f"{path} has both signals and features. Keep one, or write a card for each.")
    columns = card.columns if labels else card.columns.model_copy(update={"wear": (), "label": None})
    folder = Folder(path.resolve().parent)
    table_path = folder.locate(card.table)
    for_files = _columns_used(card.signals) if card.signals else []
    markers = [name for name in dict.fromkeys([*columns.named, *for_files]) if name != ROW_ORDER]
    targets = [*card.columns.wear, *filter(None, [card.columns.label])]
    try:
        table = read_table(table_path, markers, card.layout)
        roles = cast(table, columns, reserved=targets)
        signals = None
        if card.signals:
            roles, signals = _with_signals(roles, card.signals, table, folder, targets)
    except BenchError as error:
        raise BenchError(f"{path}: {str(error).replace(str(folder.root / '_')[:-1], '')}") from error
    roles = replace(roles, notes=(*roles.notes, *_omissions(card)))
    facts = {"licence": card.licence, "citation": card.citation}
    return roles.build(
        card,
        str(path),
        name=card.name or path.stem,
        signals=signals,
        simulated=card.simulated,
        files=(path.resolve(), table_path),
        facts={key: value for key, value in facts.items() if value},
    )


def _omissions(card: Card) -> list[str]:
    notes = {
        "The card gives no unit of wear: add unit: mm, or the like.": card.columns.wear and not card.unit,
        "The card names no signals and no features, so there are no sensors.": not (
            card.signals or card.columns.features
        ),
    }
    return [note for note, applies in notes.items() if applies]


def _rate_column(card: SignalFiles) -> str | None:
    return None if card.rate is None or re.match(r"[+-]?[.\d]", card.rate) else card.rate.strip("{}")


def _columns_used(card: SignalFiles) -> list[str]:
    templates = f"{card.files} {card.variable or ''} {card.sheet or ''}"
    return [*template_columns(templates), *filter(None, [_rate_column(card)])]


def _with_signals(
    roles: Cast, card: SignalFiles, table: FileTable, folder: Folder, targets: list[str]
) -> tuple[Cast, Signals]:
    """The rows whose files exist, and the way to read each."""
    if not template_columns(f"{card.files} {card.variable or ''} {card.sheet or ''}") and len(table.cells) > 1:
        raise BenchError(
            f'files: "{card.files}" is one file for every row. Name a column in braces, like "raw/{{file}}".'
        )
    written = fill(card.files, table)
    paths = [folder.locate(text) for text in written]
    present = np.array([path.is_file() for path in paths])
    if not present.any():
        raise BenchError(
            f"none of the {len(paths):,} signal files exists. The first would be {written[0]}. Mend files:."
        )
    notes = _mismatches(folder, card.files, paths, present, Path(table.source))
    table = replace(table, cells=table.cells[present])
    paths = [path for path, found in zip(paths, present, strict=True) if found]
    layouts = [
        replace(card.layout, variable=variable or None, sheet=sheet or None)
        for variable, sheet in zip(fill(card.variable or "", table), fill(card.sheet or "", table), strict=True)
    ]
    channels = card.channels
    if not channels:
        channels, passed = list_channels(paths[0], layouts[0], targets)
        if passed:
            notes.append(f"Not taken as channels, being text, a time, a count or the label: {some(passed)}.")
    names = tuple(name for name in channels if name is not None)
    if labels := named_like(targets, names):
        raise BenchError(f'"{labels[0]}" is the label, so it cannot also be a channel. Remove it from channels:.')
    if not names or len(set(names)) < len(names):
        raise BenchError("channels: must list at least one name, and each name once.")
    rates = _rates(card, table)
    rate = card.resample or min(filter(None, rates), default=None) or own_rate(paths[0])
    if rate is None:
        raise BenchError('"rate" under signals is missing. Give the samples per second, or the column that has them.')
    if others := sorted({own for own in rates if own} - {rate}):
        if max(others[-1] / rate, rate / others[0]) > MAX_RATE_RATIO:
            raise BenchError(f"the rates differ more than {MAX_RATE_RATIO}-fold. Give them all in Hz.")
        notes.append(f"Recordings at {some(f'{own:g}' for own in others)} Hz are resampled to {rate:g} Hz.")
    sources = [
        Source(read_channels, path, (channels, layout, own, rate))
        for path, layout, own in zip(paths, layouts, rates, strict=True)
    ]
    rows = roles.table[present]
    files = pd.Series([_short(folder, path) for path in paths], index=rows.index)
    if "recording" not in rows and files.is_unique:
        rows = rows.assign(recording=files)
    signals = Signals(names, rate, sources, card.window, card.stride, card.steady)
    return replace(roles, table=rows, notes=(*roles.notes, *notes)), signals


def _rates(card: SignalFiles, table: FileTable) -> list[float | None]:
    if (column := _rate_column(card)) is not None:
        rates = table.numbers([column]).iloc[:, 0]
        if not (valid := (rates > 0) & (rates < np.inf)).all():
            raise BenchError(f"{table.at(valid.idxmin(), column)} must be a rate in Hz, above 0.")
        return list(rates.tolist())
    if card.rate is None:
        return [None] * len(table.cells)
    text = card.rate.replace("_", "")
    if not (looks_numeric(text) and re.fullmatch(r"\d*\.?\d*([eE]\+?\d)?", text) and float(text) > 0):
        raise BenchError(f'"rate" under signals is {card.rate}. Give a plain number of Hz above 0, like 25600.')
    return [float(text)] * len(table.cells)


def _mismatches(folder: Folder, template: str, paths: list[Path], present: np.ndarray, table: Path) -> list[str]:
    missing = [_short(folder, path) for path, found in zip(paths, present, strict=True) if not found]
    used = {path for path, found in zip(paths, present, strict=True) if found}
    unlisted = sorted(
        (_short(folder, path) for path in folder.files_like(template, used) - used - {table}), key=natural
    )
    notes = []
    if missing:
        notes.append(f"Labels without files, left out: {counted(len(missing), 'row')} ({some(missing)}).")
    if unlisted:
        notes.append(f"Files without labels, not in the table: {counted(len(unlisted), 'file')} ({some(unlisted)}).")
    return notes


def _short(folder: Folder, path: Path) -> str:
    return path.as_posix().removeprefix(folder.root.as_posix() + "/")
