"""Writes a first card for a table or a folder."""

from __future__ import annotations

import csv
import io
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from ...errors import BenchError
from ..formats.layout import Layout
from ..formats.signal_files import list_channels, own_rate
from ..formats.tables import FileTable, read_table
from ..wording import some
from .guesses import TABLE_FILES, data_files, guess_roles, guess_template
from .paths import Folder, fill

NEW_TABLE = "recordings.csv"
TABLES_TRIED = 12
PLACEHOLDER = "FILL_IN"


@dataclass(frozen=True)
class Told:
    """What the user said on the command line, most of which is never guessed."""

    unit: str | None = None
    rate: float | None = None
    features: tuple[str, ...] = ()
    sheet: str | None = None


@dataclass(frozen=True)
class Draft:
    """The lines of a card, and what is left for the user to do."""

    lines: list[str] = field(default_factory=list)
    tasks: list[str] = field(default_factory=list)

    def add(self, key: str, value: Any, comment: str = "") -> None:
        shown = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=10**9).strip()[1:-1]
        line = f"{key}: {'' if value is None else shown}"
        self.lines.append(f"{line:<34} # {_one_line(comment)}" if comment else line)

    def ask(self, key: str, value: Any, task: str) -> None:
        self.add(key, value, f"to do: {task}")
        self.tasks.append(f"{key.strip(' #')}: {task}")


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
    path = _find_table(folder, files, told) if source.is_dir() else source
    if path is None:
        path = card.with_name(NEW_TABLE)
        _create(path, _list_of(files))
        draft.tasks.append(f"{path} lists the recordings. Check each one's tool, and fill in its wear.")
    table = read_table(path, layout=Layout(sheet=told.sheet))
    roles = guess_roles(table)
    template = None if told.features else guess_template(table, roles, Folder(folder), files)
    draft.add("name", source.resolve().stem)
    draft.add("table", _relative(path, card), "guess: one row for each recording" if source.is_dir() else "")
    if told.sheet:
        draft.add("sheet", told.sheet)
    if table.header_hint:
        draft.ask("# header", None, table.header_hint)
    if template is not None:
        prefix = f"{_relative(folder, card)}/".removeprefix("./")
        found = (Folder(folder).locate(name) for name in fill(template, table))
        _signals(draft, prefix + template, next(filter(Path.is_file, found)), roles, told)
    elif source.is_dir() and len(files) > 2 and not told.features:
        draft.ask(
            "# signals",
            None,
            f'no column names files like {files[len(files) // 2]}. To use them, add files: "raw/{{column}}"',
        )
    _columns(draft, table, roles, told, template)
    _create(card, "\n".join(draft.lines) + "\n")
    return card, draft.tasks


def _find_table(folder: Path, files: list[str], told: Told) -> Path | None:
    """The file with the most columns that suggest roles. One whose name is unlike the others' is tried first."""
    if not files:
        raise BenchError(f"{folder} has no tables and no recordings.")
    kinds = Counter(re.sub(r"\d+", "", name) for name in files)
    tables = [name for name in files if PurePosixPath(name).suffix.lower() in TABLE_FILES]
    tables.sort(key=lambda name: (kinds[re.sub(r"\d+", "", name)], name.count("/"), (folder / name).stat().st_size))
    scores = {}
    for name in tables[:TABLES_TRIED]:
        try:
            roles = guess_roles(read_table(folder / name, layout=Layout(sheet=told.sheet, last_row=1000)))
        except BenchError:
            if len(files) == 1 or (kinds[re.sub(r"\d+", "", name)] == 1 and not name.endswith((".csv", ".txt"))):
                raise
            continue
        if roles["wear"] or roles["label"] or roles["tool"] or len(files) == 1:
            scores[folder / name] = sum(map(bool, roles.values()))
    return max(scores, key=scores.__getitem__, default=None)


def _list_of(files: list[str]) -> str:
    """A table for a folder that has none. The tool is guessed as a file's folder, or else its name's first word."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["file", "tool", "wear"])
    paths = list(map(PurePosixPath, files))
    by_folder = len({path.parent for path in paths}) > 1
    for path in paths:
        tool = path.parent.as_posix() if by_folder else re.split(r"[_ -]", path.stem)[0]
        # A spreadsheet would take a cell that starts with one of these for a formula.
        writer.writerow([f"./{path}" if str(path)[0] in "=+-@" else path, tool.lstrip("=+-@"), ""])
    return text.getvalue()


def _signals(draft: Draft, template: str, first: Path, roles: dict[str, list[str]], told: Told) -> None:
    draft.lines.append("signals:")
    draft.add("  files", template, "guess: a name in braces is a column of the table")
    if told.rate:
        draft.add("  rate", int(told.rate) if told.rate % 1 == 0 else told.rate, "samples per second")
    elif roles["rate"]:
        draft.add("  rate", roles["rate"][0], "guess: this column has the samples per second")
    elif not own_rate(first):
        draft.ask("  rate", None, "give the samples per second")
    try:
        channels, passed = list_channels(first, Layout(), roles["wear"] or roles["label"][:1])
    except BenchError as error:
        draft.ask("  # channels", None, str(error))
    else:
        draft.add(
            "  channels", list(channels), f"guess, from {first.name}{'; null passes over a column' * bool(passed)}"
        )
    draft.add("  # window", 1024, "samples")


def _columns(draft: Draft, table: FileTable, roles: dict[str, list[str]], told: Told, template: str | None) -> None:
    draft.lines.append(f"columns:{'':<26} # the table has: {_one_line(some(filter(None, table.names), 40))}")
    if roles["tool"]:
        draft.add("  tool", roles["tool"][0], "guess: the physical tool or bearing, which splits hold out")
    else:
        draft.ask(
            "  tool", PLACEHOLDER, "name the column that tells the physical tools apart; null if there is one tool"
        )
    if roles["order"]:
        draft.add("  order", roles["order"][0], "guess: a recording's place in its tool's life")
    else:
        draft.add("  # order", "row", "if each tool's rows are in the order of its life; or name a column")
    if roles["clock"]:
        draft.add("  # clock", roles["clock"][0], "guess: use it if it is the tool's cutting time so far")
    if roles["settings"]:
        draft.add("  settings", roles["settings"], "guess")
    if wear := roles["wear"]:
        draft.add("  wear", wear if wear[1:] else wear[0], "guess: the largest counts" if wear[1:] else "guess")
    elif roles["label"]:
        draft.add("  label", roles["label"][0], "guess: the name of the fault")
    else:
        draft.ask(
            "  # wear",
            PLACEHOLDER,
            "name the column of wear; or, with label:, that of faults. A card for `bench predict` needs neither",
        )
    if told.features:
        draft.add("  features", list(told.features))
    elif template is None:
        draft.ask("  # features", [PLACEHOLDER], "name the columns that sensors gave, or patterns like '*_RMS'")
    if wear or not roles["label"]:
        if told.unit:
            draft.add("unit", told.unit)
        else:
            draft.ask("unit", None, f"give the unit of {'wear' if wear else 'any wear'}, such as mm or µm")
        draft.add("# states", [PLACEHOLDER], "wear thresholds, for the task `state`")


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))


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
