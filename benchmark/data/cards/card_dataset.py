"""Makes a data set of what a card names."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from ...errors import BenchError
from ..dataset import Dataset
from ..formats.reading import forget_files
from ..formats.tables import FileTable, read_table
from . import reshape
from .card import Card, Columns, read_card
from .paths import Folder
from .progress import ROW_ORDER
from .recordings import columns_used, find_files, signals_of
from .role_names import has_role
from .roles import cast


def read_card_dataset(path: Path, *, labels: bool = True) -> Dataset:
    """Read a card and its table. Signal files are opened only as far as their channels and rate need."""
    card = read_card(path)
    folder = Folder(path.resolve().parent)
    try:
        return _dataset(path, card, card.columns if labels else card.columns.without_targets(), folder)
    except BenchError as error:
        in_folder = str(folder.root).rstrip(os.sep) + os.sep
        said = str(error) if folder.root == folder.root.parent else str(error).replace(in_folder, "")
        raise BenchError(f"{path}: {said}") from error
    finally:
        forget_files()


def _dataset(path: Path, card: Card, columns: Columns, folder: Folder) -> Dataset:
    table_path = folder.locate(card.table)
    table, notes = _table(table_path, card, columns, folder)
    files = card.signals and find_files(card, table, folder)
    if files:
        table = files.table
        notes += files.notes
    elif card.tool_columns:
        table = reshape.without_rows_after_life(table)
    roles = cast(table, columns, card, reserved=card.columns.targets)
    rows, signals = roles.table, None
    if files:
        signals, signal_notes = signals_of(card, files, rows)
        notes += signal_notes
        if "recording" not in rows and len(set(files.names)) == len(rows):
            rows = rows.assign(recording=files.names)
    facts = {"licence": card.licence, "citation": card.citation}
    return Dataset.build(
        rows,
        **roles.fields,
        notes=(*roles.notes, *notes, *_omissions(card)),
        name=card.name or path.stem,
        signals=signals,
        simulated=card.simulated,
        files=(path.resolve(), table_path),
        facts={key: value for key, value in facts.items() if value},
    )


def _table(path: Path, card: Card, columns: Columns, folder: Folder) -> tuple[FileTable, list[str]]:
    """With one row for each recording; and any notes."""
    signals = card.signals
    names = [*columns.named, *(columns_used(signals) if signals else ()), *reshape.tool_patterns(card.tool_columns)]
    not_in_the_file = [ROW_ORDER, reshape.TOOL, reshape.WEAR] if card.tool_columns else [ROW_ORDER]
    table = read_table(path, [name for name in dict.fromkeys(names) if name not in not_in_the_file], card.layout)
    if card.tool_columns:
        return reshape.one_column_of_wear(table, card.tool_columns, card.columns), []
    if signals and signals.by and folder.locate(signals.files) == path:
        return reshape.one_row_each(table, signals.by, columns)
    return table, []


def _omissions(card: Card) -> Iterator[str]:
    if card.columns.wear and not card.unit:
        yield "The card gives no unit of wear: add unit: mm, or the like."
    if not card.signals and not card.columns.features:
        yield "The card names no signals and no features, so there are no sensors."
    for name in card.columns.wear:
        if has_role(name, "rul"):
            yield f'"{name}" looks like remaining life. To predict that, name it under columns as rul:, not as wear:.'
    if card.limit and not card.columns.wear:
        yield "The card has a limit, and no column of wear to reach it: add wear: under columns."
    if card.cap and not (card.limit or card.failed or card.columns.failed or card.columns.rul):
        yield "The card has a cap on remaining life, and no end of life: add limit: or failed: true."
