"""Writes a first card for a table or a folder."""

from __future__ import annotations

import os
from pathlib import Path

from ....errors import BenchError
from ...formats.layout import Layout
from ...formats.reading import forget_files
from ...formats.tables import FileTable, read_table
from ...wording import counted, some
from .. import reshape
from ..card import Columns
from ..paths import Folder
from .columns_section import draft_columns
from .folders import data_files, find_table, guess_sheet
from .guesses import guess_by, guess_roles, guess_tool_columns
from .lines import Draft, Told
from .listing import list_recordings
from .signals_section import FoundFiles, draft_signals, find_recordings

NEW_TABLE = "recordings.csv"


def write_card(source: Path, out: Path | None, told: Told) -> tuple[Path, list[str]]:
    """The new card, and what the user must still fill in. Nothing is overwritten."""
    if not source.exists():
        raise BenchError(f"{source}: there is no such table or folder.")
    folder = source if source.is_dir() else source.parent
    card = out or folder / "card.yaml"
    if card.exists():
        raise BenchError(f"{card} exists already. Remove it, or name another with --out.")
    if card.suffix not in (".yaml", ".yml"):
        raise BenchError(f"--out {card}: a card's name ends in .yaml.")

    draft = Draft(['# A wearbench card. Paths are relative to it. Check each line marked "guess".'])
    files = [] if told.features and source.is_file() else data_files(folder)
    path = find_table(folder, files, told.sheet, rate_is_told=bool(told.rate)) if source.is_dir() else source
    if path is None:
        path = card.with_name(NEW_TABLE)
        _write_listing(draft, path, folder, files)
    draft.add("name", source.resolve().stem)
    draft.add("table", _relative(path, card), "guess" if source.is_dir() else "")
    sheet = told.sheet or guess_sheet(path)
    if sheet:
        draft.add("sheet", sheet, "" if told.sheet else "guess")
    table = read_table(path, layout=Layout(sheet=sheet))
    if table.header_hint:
        draft.ask("# header", None, table.header_hint)
    table = _with_one_column_of_wear(draft, table, files, told)

    table, recordings = (table, None) if told.features else _recordings(table, folder, files, told)
    roles = guess_roles(table, told.features)
    if recordings:
        prefix = f"{_relative(folder, card)}/".removeprefix("./")
        draft_signals(draft, prefix, recordings, table, roles, told)
    elif source.is_dir() and len(files) > 2 and not told.features:
        example = files[len(files) // 2]
        draft.ask("# signals", None, f'no column names files like {example}. To use them, add files: "raw/{{column}}"')
    draft_columns(draft, table, roles, told, has_signals=recordings is not None)
    forget_files()
    _create(card, "\n".join(draft.lines) + "\n")
    return card, draft.tasks


def _write_listing(draft: Draft, path: Path, folder: Path, files: list[str]) -> None:
    listing = list_recordings(folder, files)
    _create(path, listing.text)
    tool = "Check each one's tool" if all(listing.columns["tool"]) else "Fill in each one's tool if no column gives it"
    label = "check its label" if "label" in listing.columns else "fill in its wear"
    draft.tasks.append(f"{path} lists {counted(len(listing.columns['file']), 'recording')}. {tool}, and {label}.")
    if listing.set_apart:
        apart = f"{counted(len(listing.set_apart), 'file')} ({some(listing.set_apart, 3)})"
        draft.tasks.append(f"Set apart, being of another shape than the recordings: {apart}.")


def _with_one_column_of_wear(draft: Draft, table: FileTable, files: list[str], told: Told) -> FileTable:
    tool_columns = [] if told.features else guess_tool_columns(table, guess_roles(table), files)
    if not tool_columns:
        return table
    draft.add("tool_columns", tool_columns, "guess: each has one tool's wear. They become the columns tool and wear")
    return reshape.one_column_of_wear(table, tool_columns, Columns(tool=()))


def _recordings(table: FileTable, folder: Path, files: list[str], told: Told) -> tuple[FileTable, FoundFiles | None]:
    """The table with one row for each recording, and where those are."""
    roles = guess_roles(table)
    if found := find_recordings(table, roles, Folder(folder), files):
        return table, found
    by = guess_by(table, roles, rate_is_told=bool(told.rate))
    if not by:
        return table, None
    log = Path(table.source)
    table, _ = reshape.one_row_each(table, by, Columns(tool=(), wear=tuple(roles["wear"])))
    template = log.relative_to(folder).as_posix()
    return table, FoundFiles(template, [log] * len(table.cells), by, is_own_table=True)


def _relative(path: Path, card: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), card.resolve().parent)).as_posix()
    except ValueError:  # on another Windows drive
        return path.resolve().as_posix()


def _create(path: Path, text: str) -> None:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise BenchError(f"Cannot write {path}: {error.strerror}. Name another place with --out.") from error
