"""A table from a file, with its columns found by the names that a card uses."""

from __future__ import annotations

from collections.abc import KeysView, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
from pyarrow import parquet

from ...errors import BenchError, did_you_mean
from ..archives import refuse_many_values
from ..dataset import as_text
from ..names import is_pattern, matched, matches
from ..wording import some
from .grids import head_rows, header_names, overlong, read_grid
from .layout import Layout
from .numbers import as_numbers, looks_numeric
from .reading import reading


@dataclass(frozen=True)
class FileTable:
    """Cells under their names in the file. The index is each row's number there."""

    cells: pd.DataFrame
    source: str  # the file, for messages
    decimal: str | None = None
    hint: str = ""  # what to try if a cell is not what it must be
    header_hint: str = ""  # what to try if a column is not found

    @classmethod
    def of(cls, frame: pd.DataFrame, source: str) -> FileTable:
        frame = frame.reset_index(drop=not all(frame.index.names) or bool({*frame.index.names} & {*frame}))
        return cls(frame.set_axis(range(1, len(frame) + 1)).rename(columns=str), source)

    @cached_property
    def names(self) -> list[str]:
        return list(self.cells.columns.tolist())

    @cached_property
    def unique_names(self) -> KeysView[str]:
        """Those that name exactly one column, in order."""
        return dict.fromkeys(filter(None, self.cells.columns.drop_duplicates(keep=False).tolist())).keys()

    def find(self, wanted: str) -> list[str]:
        """The file's own spelling of a name, or of all that fit a pattern."""
        if wanted in self.unique_names:
            return [wanted]
        names = self.names
        found = [names[place] for place in matches(wanted, names)]
        if not found:
            near = did_you_mean(wanted, names) or f" It has {some(filter(None, names), 12)}."
            raise BenchError(f'{self.source}: no column "{wanted}".{near} {self.header_hint}'.strip())
        if len(set(found)) < len(found) or (len(found) > 1 and not is_pattern(wanted)):
            raise BenchError(
                f'{self.source}: {len(found)} columns fit "{wanted}". {self.header_hint or "Rename all but one."}'
            )
        return found

    def text(self, wanted: str) -> pd.Series:
        found = self.find(wanted)
        if len(found) > 1:
            raise BenchError(f'{self.source}: "{wanted}" must be one column, and fits {some(found)}.')
        return as_text(self.cells[found[0]]).str.strip()

    def numbers(self, wanted: Sequence[str]) -> pd.DataFrame:
        """These columns as numbers. Ask for all at once, as one column can show another's decimal mark."""
        cells = self.cells[list(dict.fromkeys(name for each in wanted for name in self.find(each)))]
        values = as_numbers(cells, self.decimal, self.at, self.hint)
        return pd.DataFrame(values.T, index=cells.index, columns=cells.columns, copy=False)

    def at(self, row: int, column: str) -> str:
        return f"{self.source}, row {row}: {column}"


def read_table(path: Path, markers: Sequence[str] = (), layout: Layout | None = None) -> FileTable:
    """Read delimited text, a workbook or Parquet. The header is the first row with the most of the `markers`."""
    layout = layout or Layout()
    with reading(path):
        if path.suffix.lower() == ".parquet":
            stored = parquet.read_metadata(path)
            refuse_many_values(path, stored.num_rows * stored.num_columns)
            return FileTable.of(pd.read_parquet(path), str(path))
        grid = read_grid(path, layout, markers)
    head = head_rows(grid)
    header = layout.header or (_header_row(head, markers),)
    names = header_names(grid, header)
    body = grid.loc[max(max(header) + 1, layout.first_row or 0) :]
    body = body[~(body.fillna("") == grid.reindex(header[-1:]).fillna("").iloc[0]).all(axis=1)]  # repeated on each page
    if body.empty:
        raise BenchError(f"{path} has no rows below its header, row {max(header)}. If it has no header, add one.")
    beyond = overlong(grid, header, body)
    if beyond.any() and matched(markers, names) == len(markers):
        raise BenchError(
            f"{path}, row {beyond.idxmax()} has more cells than the header in row {max(header)}. "
            "Put quotes around cells that hold the delimiter, or set delimiter: or header: in the card."
        )
    hint = "" if layout.header or layout.first_row else _tall_header_hint(head, header[0])
    words_below = _all_words(head.get(header[0] + 1, []))
    return FileTable(body.set_axis(names, axis=1), str(path), layout.decimal, hint * words_below, hint)


def _header_row(head: dict[int, list[str]], markers: Sequence[str]) -> int:
    """Where the card's names do not tell, it is the first of the fullest rows that hold words alone."""
    scores = {}
    for row, cells in head.items():
        scores[row] = matched(markers, cells)
        if markers and scores[row] == len(markers):
            break
    if max(scores.values()):
        return max(scores, key=scores.__getitem__)
    filled = {row: sum(map(bool, cells)) for row, cells in head.items()}
    return max(head, key=lambda row: (_all_words(head[row]) * filled[row], -row))


def _all_words(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1 and not any(map(looks_numeric, cells))


def _tall_header_hint(head: dict[int, list[str]], header: int) -> str:
    first = last = header
    while _all_words(head.get(first - 1, [])):
        first -= 1
    while _all_words(head.get(last + 1, [])):
        last += 1
    if first == last or last - first > 4:
        return ""
    return (
        f"The header seems to span rows {first} to {last}. In the card, set header: {list(range(first, last + 1))} "
        f"to join their names, or first_row: {last + 1} to say where the data begins."
    )
