"""Finds a folder's table, and how that names the recordings."""

from __future__ import annotations

import contextlib
import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath

from ....errors import BenchError
from ...formats.built_in.workbook import WORKBOOKS
from ...formats.catalogue import known_suffixes
from ...formats.layout import Layout
from ...formats.reading import reading
from ...formats.tables import FileTable, read_table
from ...formats.text.grids import sheet_names
from ...formats.timing import is_named_as_time
from ...names import natural, words
from ...wording import some
from ..paths import Folder, fill
from ..role_names import NUMBER
from .guesses import FEWEST_SAMPLES, Roles, guess_by, guess_roles, guess_tool_columns

TABLE_FILES = (".csv", ".tsv", ".txt", ".parquet", *WORKBOOKS)
MAX_FILES = 200_000
TABLES_TRIED = 12
ROWS_TRIED = 1000


def data_files(folder: Path) -> list[str]:
    """The files that could be recordings or tables, relative to the folder."""

    def walk() -> Iterator[Path]:
        for parent, folders, names in os.walk(folder):
            folders[:] = [name for name in folders if not name.startswith(".")]
            yield from (Path(parent, name) for name in names if not re.match(r"(?i)[.~]|readme|licen[cs]e", name))

    found = list(islice(walk(), MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise BenchError(
            f"{folder} has over {MAX_FILES:,} files. Put the table and its recordings in their own folder."
        )
    suffixes = known_suffixes()
    kept = [path for path in found if path.suffix.lower() in suffixes or _is_numbered_without_suffix(path)]
    return sorted((path.relative_to(folder).as_posix() for path in kept), key=natural)


def name_kind(file: str) -> str:
    """The same for files whose names differ only in their numbers."""
    return re.sub(r"\d+", "", file)


def find_table(folder: Path, files: list[str], sheet: str | None, *, rate_is_told: bool) -> Path | None:
    """The file with the most columns that suggest roles. One whose name is unlike the others' is tried first."""
    if not files:
        raise BenchError(f"{folder} has no tables and no recordings.")
    kinds = Counter(map(name_kind, files))
    tables = [name for name in files if PurePosixPath(name).suffix.lower() in TABLE_FILES]
    tables.sort(key=lambda name: (kinds[name_kind(name)], name.count("/"), (folder / name).stat().st_size))
    scores = {}
    for name in tables[:TABLES_TRIED]:
        is_unique = kinds[name_kind(name)] == 1
        try:
            layout = Layout(sheet=sheet or guess_sheet(folder / name), last_row=ROWS_TRIED)
            table = read_table(folder / name, layout=layout)
        except BenchError:
            if len(files) == 1 or (is_unique and not name.endswith((".csv", ".txt"))):
                raise
            continue
        roles = guess_roles(table)
        if len(files) == 1 or _describes_recordings(table, roles, Folder(folder), files):
            is_log = bool(guess_by(table, roles, rate_is_told=rate_is_told))
            scores[folder / name] = (not is_log, sum(map(bool, roles.values())))
    return max(scores, key=scores.__getitem__, default=None)


def guess_sheet(path: Path) -> str | None:
    """The one sheet with labels, in a workbook that also has notes or the like. None where there is no choice."""
    if path.suffix.lower() not in WORKBOOKS:
        return None
    with reading(path):
        names = sheet_names(path)
    if len(names) == 1:
        return None
    roles = {}
    for name in names:
        with contextlib.suppress(BenchError):  # it holds no table
            roles[name] = guess_roles(read_table(path, layout=Layout(sheet=name, last_row=ROWS_TRIED)))
    candidates = [name for name in roles if _has_labels(roles[name])] or list(roles)
    if len(candidates) > 1:
        raise BenchError(f"{path}: the table could be on any of the sheets {some(candidates)}. Name one with --sheet.")
    return candidates[0] if candidates else None


def guess_template(table: FileTable, roles: Roles, folder: Folder, files: list[str]) -> str | None:
    """The template that names the most files, if it finds one for at least half of the rows."""
    known = {str(folder.root / name).casefold() for name in files} - {table.source.casefold()}
    sample = FileTable(table.cells.iloc[:: len(table.cells) // 50 + 1], table.source)
    proposed = Counter([*_by_file_column(sample, files), *_by_number(sample, roles, files)])
    scores = {}
    for template, _ in proposed.most_common(200):
        try:
            paths = [str(folder.locate(name)).casefold() for name in fill(template, sample)]
        except BenchError:
            continue
        found = [path for path in paths if path in known]
        if 2 * len(found) >= len(paths):
            scores[template] = (len(set(found)), -template.count("{"))
    return max(scores, key=scores.__getitem__, default=None)


def _is_numbered_without_suffix(path: Path) -> bool:
    """Such as 2003.10.22.12.06.24, or cut_007."""
    return not re.search(r"[^\d.]", path.suffix) and bool(re.search(r"\d", path.name))


def _describes_recordings(table: FileTable, roles: Roles, folder: Folder, files: list[str]) -> bool:
    if guess_tool_columns(table, roles, files):
        return True
    if _has_labels(roles):
        return not _is_recording(table, roles)
    # With no labels, it may be an index of something else.
    has_tools = bool(roles["tool"] or roles["unit"]) and not _is_recording(table, roles)
    return has_tools and (len(files) <= 2 or guess_template(table, roles, folder, files) is not None)


def _has_labels(roles: Roles) -> bool:
    return bool(roles["wear"] or roles["label"] or roles["rul"])


def _is_recording(table: FileTable, roles: Roles) -> bool:
    """Whether it has the samples of one cut, with that cut's labels repeated beside them."""
    labels = [name for role in ("wear", "label", "tool", "unit") for name in roles[role]]
    if len(table.cells) < FEWEST_SAMPLES or (table.cells[labels].nunique() > 1).any():
        return False
    return any(map(is_named_as_time, table.names)) or not any(roles[role] for role in ("order", "date", "rul"))


def _by_file_column(table: FileTable, files: list[str]) -> Iterator[str]:
    """A column holds the end of a file's path, with or without its suffix."""
    ends: dict[str, tuple[str, str]] = {}
    for path in map(PurePosixPath, files):
        for start in range(len(path.parts)):
            before = "".join(f"{part}/" for part in path.parts[:start])
            end = "/".join(path.parts[start:]).casefold()
            ends[end.removesuffix(path.suffix.casefold())] = (before, path.suffix)
            ends[end] = (before, "")
    for name in table.unique_names:
        for cell in table.text(name):
            if found := ends.get(cell.replace("\\", "/").casefold()):
                before, suffix = found
                yield f"{before}{{{name}}}{suffix}"
            elif PureWindowsPath(cell).name.casefold() in ends:  # a whole path, perhaps on another machine
                yield f"{{{name}}}"


def _by_number(table: FileTable, roles: Roles, files: list[str]) -> Iterator[str]:
    """A file's name ends in the number of the cut or the row, and the tool's name may come before that."""
    plain_numbers = [name for name in table.unique_names if re.fullmatch(NUMBER, words(name))]
    tools = [*roles["tool"], *roles["unit"]][:2]
    for column in [*roles["order"], *plain_numbers, *roles["unit"]][:3]:
        for row, cell in table.text(column).tail(10).items():
            pattern = re.compile(rf"(.*\D|)(0*{re.escape(_without_decimals(cell))})(\D*\.\w+)")
            for found in filter(None, map(pattern.fullmatch, files)):
                start, digits, end = found.groups()
                field = f"{{{column}}}" if digits == cell else f"{{{column}:0{len(digits)}d}}"
                yield start + field + end
                for tool in tools:
                    yield _with_tool_field(start, tool, table.text(tool)[row]) + field + end


def _with_tool_field(path: str, column: str, cell: str) -> str:
    """The start of a path, with the column in braces wherever it has this tool's name."""
    name = _without_decimals(cell)
    field = f"{{{column}}}" if name == cell else f"{{{column}:d}}"
    return field.join(re.split(rf"(?<!\d){re.escape(name)}(?!\d)", path))


def _without_decimals(cell: str) -> str:
    """An export may write the cut 12 as 12.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)
