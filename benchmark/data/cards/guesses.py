"""What a table's columns and a folder's files appear to be. Only `bench init` guesses, and it marks each guess."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath

from ...errors import BenchError
from ..dataset import natural
from ..formats.grids import WORKBOOKS
from ..formats.signal_arrays import ARRAY_FILES
from ..formats.tables import FileTable
from .paths import Folder, fill

TABLE_FILES = (".csv", ".tsv", ".txt", ".parquet", *WORKBOOKS)
DATA_FILES = (*TABLE_FILES, *ARRAY_FILES, ".dat", ".lvm", ".asc")
MAX_FILES = 200_000

# Matched against a column's words, without its unit. An earlier role takes a column first.
_NUMBER = r"( ?(id|no|nr|num|number|index|name))?"
ROLE_NAMES = {
    "wear": r"(.* )?(vb ?(max|b|c)?|wear|flute ?\d+|verschlei(ss|ß))( ?\d+| (max|mean|um|µm|mm))*",
    "label": r"label|fault( type)?|class|state|health|status|tool condition",
    "tool": rf"(tool|cutter|insert|bearing|specimen|werkzeug){_NUMBER}|case{_NUMBER}|(experiment|unit){_NUMBER}",
    "order": rf"(cut|run|pass|cycle|order|hole|part|step|schnitt){_NUMBER}",
    "clock": r"((cutting|machining|elapsed) )?time( s| min)?|minutes",
    "rate": r"((sample|sampling) )?rate( hz)?|fs( hz)?|sampling frequency",
    "settings": r"feed ?(rate)?|depth( of cut)?|[ar]?doc|ap|ae|vc|fz|((cutting|spindle) )?speed|rpm|material|load",
}


def guess_roles(table: FileTable) -> dict[str, list[str]]:
    """For each role, the columns whose names suggest it."""
    free = {name: _words(name) for name in table.unique_names}
    roles = {}
    for role, pattern in ROLE_NAMES.items():
        roles[role] = [name for name, words in free.items() if re.fullmatch(pattern, words)]
        free = {name: words for name, words in free.items() if name not in roles[role]}
    roles["tool"].sort(key=lambda name: _words(name).startswith(("case", "experiment", "unit")))
    return roles


def _words(name: str) -> str:
    bare = re.sub(r"[\[(].*?[\])]", "", name)
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare).lower()))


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
    names = (path.relative_to(folder).as_posix() for path in found if path.suffix.lower() in DATA_FILES)
    return sorted(names, key=natural)


def guess_template(table: FileTable, roles: dict[str, list[str]], folder: Folder, files: list[str]) -> str | None:
    """The template that names the most files, if it finds one for at least half of the rows."""
    known = {str(folder.root / name).casefold() for name in files}
    sample = FileTable(table.cells.iloc[:: len(table.cells) // 50 + 1], table.source)
    proposed = Counter([*_by_file_column(sample, files), *_by_number(sample, roles, files)])
    hits = {}
    for template, _ in proposed.most_common(200):
        try:
            hits[template] = len(known & {str(folder.locate(name)).casefold() for name in fill(template, sample)})
        except BenchError:
            continue
    best = max(hits, key=lambda template: (hits[template], -template.count("{")), default=None)
    return best if best and 2 * hits[best] >= len(sample.cells) else None


def _by_file_column(table: FileTable, files: list[str]) -> Iterator[str]:
    """A column holds the end of a file's path, with or without its suffix."""
    ends: dict[str, tuple[str, str]] = {}
    for path in map(PurePosixPath, files):
        for start in range(len(path.parts)):
            before, end = "".join(f"{part}/" for part in path.parts[:start]), "/".join(path.parts[start:]).casefold()
            ends[end], ends[end.removesuffix(path.suffix.casefold())] = (before, ""), (before, path.suffix)
    for name in table.unique_names:
        for cell in table.text(name):
            if found := ends.get(cell.replace("\\", "/").casefold()):
                yield f"{found[0]}{{{name}}}{found[1]}"
            elif PureWindowsPath(cell).name.casefold() in ends:  # a whole path, perhaps on another machine
                yield f"{{{name}}}"


def _by_number(table: FileTable, roles: dict[str, list[str]], files: list[str]) -> Iterator[str]:
    """A file's name ends in the number of the cut or the row, and the tool's name may come before that."""
    numbering = roles["order"] + [name for name in table.unique_names if re.fullmatch(_NUMBER, _words(name))]
    for column in numbering[:2]:
        for row in table.cells.index[-10:]:
            number = table.text(column)[row]
            for path in files:
                if found := re.fullmatch(rf"(.*\D|)(0*{re.escape(number)})(\D*\.\w+)", path):
                    ending = f"{{{column}{f':0{len(found[2])}d' if found[2] != number else ''}}}{found[3]}"
                    yield found[1] + ending
                    for tool in roles["tool"][:1]:
                        around = re.split(rf"(?<!\d){re.escape(table.text(tool)[row])}(?!\d)", found[1])
                        yield f"{{{tool}}}".join(around) + ending
