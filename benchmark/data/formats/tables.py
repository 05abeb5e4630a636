"""A table from a file, with its columns found by the names that a card uses."""

from __future__ import annotations

from collections.abc import KeysView, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from ...errors import BenchError
from ..names import as_text, is_pattern, matched, matches, suggestion
from ..wording import some
from .built_in.parquet import parquet_frame
from .built_in.workbook import WORKBOOKS
from .dates import Times, holds_times, read_times
from .layout import DateOrder, Layout
from .reading import reading
from .text.cells import BLANKS, is_word, looks_numeric
from .text.delimited import Head
from .text.grids import first_slipped_row, head_rows, text_grid, without_repeats, workbook_grid
from .text.headers import joined_names
from .text.numbers import as_numbers

TALLEST_HEADER = 5  # rows


@dataclass(frozen=True)
class FileTable:
    """Cells under their names in the file. The index is each row's number there, unless `file_rows` has that."""

    cells: pd.DataFrame
    source: str  # the file, for messages
    decimal: str | None = None
    hint: str = ""  # what to try if a cell is not what it must be
    header_hint: str = ""  # what to try if a column is not found
    dates: DateOrder | None = None
    file_rows: Sequence[int] = ()  # by the index, where one row of the file became several

    @classmethod
    def of(cls, frame: pd.DataFrame, source: str) -> FileTable:
        index_names = frame.index.names
        index_is_data = all(index_names) and not set(index_names) & set(frame.columns)
        frame = frame.reset_index(drop=not index_is_data)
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
            near = suggestion(wanted, names) or f" It has {some(filter(None, names), 12)}."
            raise BenchError(f'{self.source}: no column "{wanted}".{near} {self.header_hint}'.strip())
        if len(set(found)) < len(found) or (len(found) > 1 and not is_pattern(wanted)):
            advice = self.header_hint or "Rename all but one."
            raise BenchError(f'{self.source}: {len(found)} columns fit "{wanted}". {advice}')
        return found

    def find_one(self, wanted: str) -> str:
        found = self.find(wanted)
        if len(found) > 1:
            raise BenchError(f'{self.source}: "{wanted}" must be one column, and fits {some(found)}.')
        return found[0]

    def text(self, wanted: str) -> pd.Series:
        return as_text(self.cells[self.find_one(wanted)]).str.strip()

    def filled(self, wanted: str) -> pd.Series:
        """A column's text, without its blank cells."""
        text = self.text(wanted)
        return text[~text.str.lower().isin(BLANKS)]

    def numbers(self, wanted: Sequence[str]) -> pd.DataFrame:
        """These columns as numbers. Ask for all at once, as one column can show another's decimal mark."""
        cells = self.cells[list(dict.fromkeys(name for each in wanted for name in self.find(each)))]
        values = as_numbers(cells, self.decimal, self.at, self.hint)
        return pd.DataFrame(values.T, index=cells.index, columns=cells.columns, copy=False)

    def times(self, wanted: str) -> Times | None:
        """A column of dates, or of times like 0:01:30; None for any other."""
        if pd.api.types.is_numeric_dtype(self.cells[self.find_one(wanted)]):
            return None
        text = self.text(wanted)
        return read_times(text, self.dates, lambda row: self.at(row, wanted)) if holds_times(text) else None

    def at(self, row: int, column: str) -> str:
        return f"{self.source}, row {self.file_rows[row] if self.file_rows else row}: {column}"


def read_table(path: Path, markers: Sequence[str] = (), layout: Layout | None = None) -> FileTable:
    """Read delimited text, a workbook or Parquet. The header is the first row with the most of the `markers`."""
    layout = layout or Layout()
    with reading(path):
        if path.suffix.lower() == ".parquet":
            return replace(FileTable.of(parquet_frame(path), str(path)), dates=layout.dates)
        read_grid = workbook_grid if path.suffix.lower() in WORKBOOKS else text_grid
        grid = read_grid(path, layout, markers)
    head = head_rows(grid)
    header = layout.header or (_header_row(head, markers),)
    header_cells = list(head_rows(grid.reindex(header)).values())
    names = joined_names(header_cells)
    body = without_repeats(grid.loc[max(max(header) + 1, layout.first_row or 0) :], header_cells[-1])
    if body.empty:
        raise BenchError(f"{path} has no rows below its header, row {max(header)}. If it has no header, add one.")
    slipped = first_slipped_row(grid, header, body)
    if slipped and matched(markers, names) == len(markers):
        raise BenchError(
            f"{path}, row {slipped} has more cells than the header in row {max(header)}. "
            "Put quotes around cells that hold the delimiter, or set delimiter: or header: in the card."
        )
    header_hint = "" if layout.header or layout.first_row else _tall_header_hint(head, header[0])
    cell_hint = "" if any(map(looks_numeric, head.get(header[0] + 1, []))) else header_hint
    return FileTable(body.set_axis(names, axis=1), str(path), layout.decimal, cell_hint, header_hint, layout.dates)


def _header_row(head: Head, markers: Sequence[str]) -> int:
    """Where the card's names do not tell, it is the first of the fullest rows that hold words alone."""
    scores = {}
    for row, cells in head.items():
        scores[row] = matched(markers, cells)
        if markers and scores[row] == len(markers):
            break
    if max(scores.values()):
        return max(scores, key=scores.__getitem__)
    names_in = {row: sum(map(bool, cells)) if _all_words(cells) else 0 for row, cells in head.items()}
    return max(names_in, key=names_in.__getitem__)


def _all_words(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1 and not any(map(looks_numeric, cells))


def _tall_header_hint(head: Head, header: int) -> str:
    """Rows of words next to the header belong to it, if they have words where the data has numbers."""
    first = last = header
    while _all_words(head.get(first - 1, [])):
        first -= 1
    while last + 1 in head and not any(map(looks_numeric, head[last + 1])):
        last += 1
    data = next((cells for row, cells in head.items() if row > last), [])
    places = [place for place, cell in enumerate(data) if looks_numeric(cell)]
    while last > header and not any(is_word(head[last][place]) for place in places):
        last -= 1
    if first == last or not places or last - first >= TALLEST_HEADER:
        return ""
    return (
        f"The header seems to span rows {first} to {last}. In the card, set header: {list(range(first, last + 1))} "
        f"to join their names, or first_row: {last + 1} to say where the data begins."
    )
