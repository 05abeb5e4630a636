"""Delimited text and workbooks as grids of text, before anything is known of headers or numbers.

A grid's index is the row number from 1. Cells are stripped, and empty rows are gone. A cell that a short row
does not reach is NaN.
"""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ....errors import BenchError, did_you_mean
from ...archives import refuse_oversized
from ...names import matched, matches
from ..layout import HEAD_ROWS, Layout
from .delimited import MAX_BYTES, MAX_COLUMNS, Head, decode, find_delimiter, refuse_wide, split_rows

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook


def text_grid(path: Path, layout: Layout, markers: Sequence[str] = (), text: str | None = None) -> pd.DataFrame:
    """The cells of a text file, or of its `text` where that is at hand. `markers` are names that its header holds."""
    data = (decode(path, layout.encoding) if text is None else text).encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    top = islice(io.BytesIO(data), min(HEAD_ROWS, layout.last_row or HEAD_ROWS))
    delimiter = layout.delimiter or find_delimiter(b"".join(top).decode(), markers)
    stream = io.BytesIO(data)
    rows = split_rows(map(bytes.decode, stream), delimiter)
    head = list(islice(rows, HEAD_ROWS))
    rest = _even_rows(data, stream.tell(), delimiter) if delimiter != " " else None
    grid = _frame(path, [*head, *rows]) if rest is None else pd.concat([_frame(path, head), rest], ignore_index=True)
    if b'"' in data:
        _refuse_open_quote(path, grid, delimiter)
    return _filled(path, _stripped(grid), layout)


def workbook_grid(path: Path, layout: Layout, markers: Sequence[str] = ()) -> pd.DataFrame:
    """The cells of the sheet that the card names, or else of the one with the most `markers` in a row."""
    with _open_workbook(path) as book:
        names = book.sheet_names
        listed = f"Its sheets are {', '.join(names)}."
        chosen = names if layout.sheet is None else [names[place] for place in matches(layout.sheet, names)]
        if not chosen:
            raise BenchError(f'{path}: no sheet "{layout.sheet}".{did_you_mean(layout.sheet or "", names)} {listed}')
        grids = [_sheet(path, book, name) for name in chosen]
    scores = [max((matched(markers, row) for row in head_rows(grid).values()), default=-1) for grid in grids]
    if max(scores) >= 0 and scores.count(max(scores)) > 1:
        raise BenchError(f"{path}: more than one sheet could be meant. {listed} Name one in the card with sheet:.")
    return _filled(path, grids[scores.index(max(scores))], layout)


def sheet_names(path: Path) -> list[str]:
    with _open_workbook(path) as book:
        return list(book.sheet_names)


def _open_workbook(path: Path) -> CalamineWorkbook:
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            refuse_oversized(path, archive.infolist(), MAX_BYTES)
    return CalamineWorkbook.from_path(path)


def head_rows(grid: pd.DataFrame, count: int = HEAD_ROWS) -> Head:
    """The first rows, with "" for a cell that a row does not reach."""
    head = grid.head(count)
    return dict(zip(head.index.tolist(), head.to_numpy(dtype=object, na_value="").tolist(), strict=True))


def first_slipped_row(grid: pd.DataFrame, header: Sequence[int], body: pd.DataFrame) -> int | None:
    """The first row whose cells have slipped: it is longer than the header, and filled past its last name."""
    above = grid.reindex(header)
    header_reaches = above.notna().any()
    has_name = above.fillna("").ne("").any()
    last_name = max(has_name.index[has_name], default=-1)
    is_longer = body.loc[:, ~header_reaches].notna().any(axis=1)
    is_filled_past_names = body.loc[:, body.columns > last_name].fillna("").ne("").any(axis=1)
    slipped = is_longer & is_filled_past_names
    return int(slipped.idxmax()) if slipped.any() else None


def without_repeats(body: pd.DataFrame, header_cells: Sequence[str]) -> pd.DataFrame:
    """The rows that do not repeat the header, as it is on each printed page."""
    repeats = body
    for place, name in zip(body.columns, header_cells, strict=False):
        repeats = repeats[repeats[place].fillna("") == name]
    return body.drop(index=repeats.index) if len(repeats) and any(header_cells) else body


def _even_rows(data: bytes, start: int, delimiter: str) -> pd.DataFrame | None:
    """The bulk of a long file by Arrow, which is ten times as fast; None unless its rows are all of one length."""
    width = data.count(delimiter.encode(), start, data.find(b"\n", start)) + 1
    if width > MAX_COLUMNS or data.find(b' "', start) >= 0:  # Arrow takes a quote after a space for text
        return None
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(memoryview(data)[start:]),
            arrow_csv.ReadOptions(use_threads=False, autogenerate_column_names=True),
            arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types={f"f{place}": pa.large_string() for place in range(width)}),
        )
    except pa.ArrowInvalid:
        return None
    return table.to_pandas(use_threads=False).set_axis(range(width), axis=1) if table.num_columns == width else None


def _refuse_open_quote(path: Path, grid: pd.DataFrame, delimiter: str) -> None:
    """A quote that is never closed swallows the rows below it, and so stands in the last row."""
    swallowed = re.escape(delimiter) + r"[^\n]*\d[^\n]*\n$"
    if any(re.search(swallowed, cell) for cell in grid.iloc[-1].dropna()):
        raise BenchError(f"{path}, row {len(grid)}: a quote is opened and never closed. Remove or close it.")


def _sheet(path: Path, book: CalamineWorkbook, name: str) -> pd.DataFrame:
    knows_merges = path.suffix.lower() != ".ods"
    sheet = book.get_sheet_by_name(name, load_merged_cells=knows_merges)
    rows = [list(map(_cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    merged = sheet.merged_cell_ranges if knows_merges else None
    for (top, left), (bottom, _) in merged or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return _stripped(_frame(path, rows))


def _cell_text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    return text + "0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else text  # so 1.234 cannot be taken for 1234


def _frame(path: Path, rows: list[list[str]]) -> pd.DataFrame:
    width = max(map(len, rows), default=0)
    refuse_wide(path, width)
    return pd.DataFrame([[*row, *[None] * (width - len(row))] for row in rows], dtype=str)


def _stripped(grid: pd.DataFrame) -> pd.DataFrame:
    grid = pd.DataFrame({place: column.str.strip() for place, column in grid.items()})
    grid.index += 1
    filled = (grid.notna() & (grid != "")).any(axis=1)
    return grid if filled.all() else grid[filled]


def _filled(path: Path, grid: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    grid = grid.loc[: layout.last_row]
    if grid.empty:
        raise BenchError(f"{path} is empty. Replace it with a whole copy.")
    return grid
