"""Delimited text and workbooks as grids of text, before anything is known of headers or numbers.

A grid's index is the row number from 1. Cells are stripped, and empty rows are gone. A cell that a short row
does not reach is NaN.
"""

from __future__ import annotations

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ...errors import BenchError, did_you_mean
from ..archives import refuse_oversized
from ..names import folded, matched, matches
from .layout import HEAD_ROWS, Layout

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_BYTES = 10**9  # of one text file, and of what a workbook unpacks to
TOP_BYTES = 8000
MAX_COLUMNS = 20_000
DELIMITERS = ["\t", ";", "|", ",", " "]  # in order of preference: commas and spaces also occur inside cells
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]


def read_grid(path: Path, layout: Layout, markers: Sequence[str] = ()) -> pd.DataFrame:
    """The cells of a file. `markers` are names that its header is known to hold."""
    grid = _workbook(path, layout, markers) if path.suffix.lower() in WORKBOOKS else _delimited(path, layout, markers)
    grid = grid.loc[: layout.last_row]
    if grid.empty:
        raise BenchError(f"{path} is empty. Replace it with a whole copy.")
    return grid


def read_top(path: Path, layout: Layout) -> pd.DataFrame:
    """The cells of a long text file's first rows."""
    return _delimited(path, layout, (), TOP_BYTES)


def plain_numbers(path: Path, first_row: int) -> pd.DataFrame | None:
    """A text file from this row on, if it holds nothing but rows of one length with numbers that Arrow reads."""
    with path.open("rb") as file:
        line = next(islice(file, first_row - 1, None), b"")
    delimiter = next((each for each in DELIMITERS if each.encode() in line.strip()), "\t")
    columns = {f"f{place}": pa.float64() for place in range(line.count(delimiter.encode()) + 1)}
    try:
        table = arrow_csv.read_csv(
            pa.memory_map(str(path)),
            arrow_csv.ReadOptions(use_threads=False, skip_rows=first_row - 1, column_names=list(columns)),
            arrow_csv.ParseOptions(delimiter=delimiter, quote_char=False),
            arrow_csv.ConvertOptions(column_types=columns, null_values=[]),
        )
    except pa.ArrowInvalid:
        return None
    return table.to_pandas(use_threads=False, split_blocks=True)


def head_rows(grid: pd.DataFrame) -> dict[int, list[str]]:
    """The rows in which a header can be, by their number."""
    head = grid.head(HEAD_ROWS)
    return dict(zip(head.index.tolist(), head.to_numpy(dtype=object, na_value="").tolist(), strict=True))


def header_names(grid: pd.DataFrame, rows: Sequence[int]) -> list[str]:
    """The names in these rows, joined from the top down. An upper name spans the empty cells to its right."""
    levels = grid.reindex(rows).to_numpy(dtype=object, na_value="")
    names, above = [], [""] * len(rows)
    for cells in levels.T.tolist():
        own = next((level for level, cell in enumerate(cells) if cell), 0)
        above = above[:own] + cells[own:]
        names.append(" ".join(" ".join(dict.fromkeys(above)).split()))  # a merged cell repeats down its rows
    return names


def overlong(grid: pd.DataFrame, header: Sequence[int], body: pd.DataFrame) -> pd.Series:
    """Marks the rows whose cells have slipped: they are longer than the header, and filled past its last name."""
    above = grid.reindex(header)
    past_names = ~above.fillna("").ne("").any()[::-1].cummax()[::-1]
    longer = body.loc[:, above.isna().all()].notna().any(axis=1)
    return longer & body.loc[:, past_names].fillna("").ne("").any(axis=1)


def decode(path: Path, encoding: str | None = None, top: int | None = None) -> str:
    """The file as text; or its `top` bytes, to the end of their last whole line."""
    from charset_normalizer import from_bytes

    with path.open("rb") as file:
        raw = file.read() if top is None else file.read(top).rpartition(b"\n")[0]
    if encoding is not None:
        return raw.decode(encoding).removeprefix("\ufeff")
    found = from_bytes(raw, cp_isolation=ENCODINGS, threshold=1.0).best()
    if found is None or "\0" in (text := str(found)):
        raise BenchError(f"{path} is not text in a usual encoding. Save it as UTF-8, or set encoding: in the card.")
    return text.removeprefix("\ufeff")


def _delimited(path: Path, layout: Layout, markers: Sequence[str], top_bytes: int | None = None) -> pd.DataFrame:
    if path.stat().st_size > MAX_BYTES:
        raise BenchError(f"{path} is over the limit of {MAX_BYTES / 1e9:g} GB of text. Split it, or use Parquet.")
    data = decode(path, layout.encoding, top_bytes).encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    top = islice(io.BytesIO(data), min(HEAD_ROWS, layout.last_row or HEAD_ROWS))
    delimiter = layout.delimiter or _delimiter(b"".join(top).decode(), markers)
    if delimiter == " ":
        data = re.sub(rb"(?m)^[ \t]*(?:# *(?=[A-Za-z]))?", b"", data)
    stream = io.BytesIO(data)
    rows = csv.reader(map(bytes.decode, stream), delimiter=delimiter, skipinitialspace=True)
    head = list(islice(rows, HEAD_ROWS))
    rest = _even_rows(data, stream.tell(), delimiter) if delimiter != " " else None
    grid = _frame(path, [*head, *rows]) if rest is None else pd.concat([_frame(path, head), rest], ignore_index=True)
    if b'"' in data:
        _refuse_open_quote(path, grid, delimiter)
    return _stripped(grid)


def _delimiter(head: str, markers: Sequence[str]) -> str:
    """Ask the library about one telling line: the one with the card's names, or else one of numbers."""
    unquoted = re.sub(r'(?<![^\s,;|])"(?:[^"]|"")*"', lambda cell: re.sub(r"[\s,;|]", "", cell[0]), head)
    lines = [line for line in re.sub("[\"']", "", unquoted).split("\n") if line.strip("".join(DELIMITERS))] or [""]
    keys = [re.sub("[,;|_]", "", folded(marker)) for marker in markers]
    plain = [folded(line).replace("_", "") for line in lines] if keys else []
    named = [sum(key in line for key in keys) for line in plain]
    if any(named):
        line = max(zip(named, range(len(lines)), lines, strict=True))[2]
    else:
        line = max(lines[-2:], key=lambda line: len(re.findall(r"\d+", line)))  # the last may be cut short
    sniffer = csv.Sniffer()
    sniffer.preferred = DELIMITERS
    try:  # tabs stay: in a row that ends in a gap, they are all that shows its commas to be decimal
        return sniffer.sniff(line.strip(" ")[:2000], "".join(DELIMITERS)).delimiter
    except csv.Error:
        return "\t"  # one column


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
    """A quote that is never closed swallows the rows below it."""
    swallowed = re.escape(delimiter) + r"[^\n]*\d[^\n]*\n$"
    for _, column in grid.items():
        if (found := column.str.contains(swallowed)).any() and found.idxmax() == len(grid) - 1:
            raise BenchError(f"{path}, row {len(grid)}: a quote is opened and never closed. Remove or close it.")


def _workbook(path: Path, layout: Layout, markers: Sequence[str]) -> pd.DataFrame:
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            refuse_oversized(path, archive.infolist(), MAX_BYTES)
    with CalamineWorkbook.from_path(path) as book:
        names = book.sheet_names
        listed = f"Its sheets are {', '.join(names)}."
        if layout.sheet is not None and not (names := [names[place] for place in matches(layout.sheet, names)]):
            raise BenchError(
                f'{path}: no sheet "{layout.sheet}".{did_you_mean(layout.sheet, book.sheet_names)} {listed}'
            )
        grids = [_sheet(path, book, name) for name in names]
    scores = [max((matched(markers, row) for row in head_rows(grid).values()), default=-1) for grid in grids]
    if max(scores) >= 0 and scores.count(max(scores)) > 1:
        raise BenchError(f"{path}: more than one sheet could be meant. {listed} Name one in the card with sheet:.")
    return grids[scores.index(max(scores))]


def _sheet(path: Path, book: CalamineWorkbook, name: str) -> pd.DataFrame:
    merges = path.suffix.lower() != ".ods"  # the reader knows of none there
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    rows = [list(map(_cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return _stripped(_frame(path, rows))


def _cell_text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    return text + "0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else text  # so 1.234 cannot be taken for 1234


def _frame(path: Path, rows: Iterable[list[str]]) -> pd.DataFrame:
    listed = list(rows)
    if (width := max(map(len, listed), default=0)) > MAX_COLUMNS:
        raise BenchError(f"{path} is over the limit of {MAX_COLUMNS:,} columns. Samples go in rows, not in columns.")
    return pd.DataFrame([[*row, *[None] * (width - len(row))] for row in listed], dtype=str)


def _stripped(grid: pd.DataFrame) -> pd.DataFrame:
    grid = pd.DataFrame({place: column.str.strip() for place, column in grid.items()})
    grid.index += 1
    filled = (grid.notna() & (grid != "")).any(axis=1)
    return grid if filled.all() else grid[filled]
