"""Finds the files that a card and its table name, as they were written on any system."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from ...errors import BenchError
from ..formats.tables import FileTable
from ..formats.templates import FIELD, UnsuitedCell, filled, template_columns
from ..names import folded


def fill(template: str, table: FileTable) -> list[str]:
    """The template for each row."""
    columns = {name: table.text(name).tolist() for name in template_columns(template)}
    texts = []
    for place, row in enumerate(table.cells.index):
        try:
            texts.append(filled(template, {name: cells[place] for name, cells in columns.items()}))
        except UnsuitedCell as error:
            raise BenchError(f"{table.at(row, error.column)} {error.problem}") from None
    return texts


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
        if not windows.anchor:
            return self._walk(windows.parts) or written
        # A path on another machine's drive: its longest ending that exists beside the card.
        endings = (windows.parts[start:] for start in range(1, len(windows.parts)))
        return next(filter(None, map(self._walk, endings)), written)

    def short(self, path: Path) -> str:
        """A path as the card would write it."""
        return path.as_posix().removeprefix(self.root.as_posix() + "/")

    def files_like(self, template: str, used: set[Path]) -> set[Path]:
        """The files that fit a template, or that lie beside a used file that fits, and are of the same kinds."""
        pattern = re.sub(r"\*+", "*", FIELD.sub("*", template.replace("\\", "/").replace("[", "[[]")))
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
