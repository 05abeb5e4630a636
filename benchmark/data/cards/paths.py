"""Finds the files that a card and its table name, as they were written on any system."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from ...errors import BenchError
from ..formats.numbers import looks_numeric
from ..formats.tables import FileTable
from ..names import folded

_FIELD = re.compile(r"\{([^{}:]+)(?::([^{}]*))?\}")
_FORMAT = re.compile(r"0?\d{0,2}(d|\.\d{1,2}f|g)?")


def template_columns(template: str) -> list[str]:
    return [found[1] for found in _FIELD.finditer(template)]


def fill(template: str, table: FileTable) -> list[str]:
    """The template for each row. `{cut}` gives the cell as written, and `{cut:03d}` pads a number."""
    filled = [""] * len(table.cells)
    parts = _FIELD.split(template)
    for literal, name, spec in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
        cells = table.text(name).tolist()
        if spec:
            cells = [
                _formatted(table, row, name, cell, spec) for row, cell in zip(table.cells.index, cells, strict=True)
            ]
        filled = [start + literal + cell for start, cell in zip(filled, cells, strict=True)]
    return [start + parts[-1] for start in filled]


def _formatted(table: FileTable, row: int, name: str, cell: str, spec: str) -> str:
    if not _FORMAT.fullmatch(spec):
        raise BenchError(f'"{{{name}:{spec}}}" has no format that a card knows. Write it like {{{name}:03d}}.')
    try:
        number = float(cell.replace(",", ".")) if looks_numeric(cell) else cell
        return format(int(number) if isinstance(number, float) and number.is_integer() else number, spec)
    except ValueError:
        raise BenchError(f'{table.at(row, name)} is "{cell}", which does not suit {{{name}:{spec}}}.') from None


@dataclass(frozen=True)
class Folder:
    """The folder of a card. It remembers each listing, so that many misses take no longer than many hits."""

    root: Path
    _listings: dict[Path, dict[str, str]] = field(default_factory=dict)

    def locate(self, text: str) -> Path:
        """The file, with either kind of slash and in any letter case; where there is none, the path as written."""
        written = self.root / Path(os.path.expanduser(text.replace("\\", "/")))  # noqa: PTH111 (a lone ~ is a name)
        if os.path.isfile(written):  # noqa: PTH113 (Path raises on a name that is too long)
            return written
        windows = PureWindowsPath(text)
        parts = windows.parts[bool(windows.anchor) :]
        # A path on another machine's drive: its longest ending that exists beside the card.
        starts = range(len(parts)) if windows.anchor else [0]
        return next(filter(None, (self._walk(parts[start:]) for start in starts)), written)

    def files_like(self, template: str, used: set[Path]) -> set[Path]:
        """The files that fit a template, or that lie beside a used file that fits, and are of the same kinds."""
        pattern = re.sub(r"\*+", "*", _FIELD.sub("*", template.replace("\\", "/").replace("[", "[[]")))
        found = set() if PureWindowsPath(pattern).anchor else set(self.root.glob(pattern))
        name = pattern.rpartition("/")[2]
        found.update(path for parent in {path.parent for path in used} for path in parent.glob(name))
        kinds = {path.suffix.lower() for path in used}
        return {path for path in found if path.suffix.lower() in kinds and path.name[0] not in ".~" and path.is_file()}

    def _walk(self, parts: tuple[str, ...]) -> Path | None:
        path = self.root
        for part in parts:
            if path not in self._listings:
                inside = sorted(path.iterdir()) if path.is_dir() else []
                self._listings[path] = {"..": ".."} | {_key(item.name): item.name for item in inside}
            if (name := self._listings[path].get(_key(part))) is None:
                return None
            path /= name
        return path if path.is_file() else None


def _key(name: str) -> str:
    return " ".join(map(folded, name.split()))
