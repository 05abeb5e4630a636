"""Finds the header and the samples in a text file or sheet of signals."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ...errors import BenchError
from ..names import matched
from .grids import (
    MAX_BYTES,
    TOP_BYTES,
    WORKBOOKS,
    head_rows,
    header_names,
    overlong,
    plain_numbers,
    read_grid,
    read_top,
)
from .layout import Layout
from .numbers import BLANKS, looks_numeric
from .tables import FileTable

Reader = Callable[[Path, Layout], pd.DataFrame]
Head = dict[int, list[str]]
NOT_A_SAMPLE = "Mend the cell; or, in the card's signals, set first_row:, last_row: or delimiter:."


def read_samples(path: Path, layout: Layout, wanted: Sequence[str], count: int) -> tuple[FileTable, bool]:
    """The columns of samples, and whether the file names them. Unnamed ones are called `column 1` and so on.

    `wanted` are the names of the card's channels, and `count` is how many columns it lists.
    """
    if path.suffix.lower() in WORKBOOKS:
        return _samples(path, layout, wanted, count, partial(read_grid, markers=wanted))
    return _long_and_plain(path, layout, wanted, count) or _samples(path, layout, wanted, count, read_grid)


def _long_and_plain(path: Path, layout: Layout, wanted: Sequence[str], count: int) -> tuple[FileTable, bool] | None:
    """Most long files are plain numbers below their header. Then only the top need be looked at as text."""
    if layout.last_row or not 10 * TOP_BYTES < path.stat().st_size <= MAX_BYTES:
        return None
    try:
        top, named = _samples(path, layout, wanted, count, read_top)
        expected = top.cells.to_numpy(dtype=float)
    except ValueError:
        return None
    body = plain_numbers(path, top.cells.index[0]) if len(expected) and top.decimal != "," else None
    if body is None or not np.array_equal(body.head(len(expected)), expected, equal_nan=True):
        return None
    return replace(top, cells=body.set_axis(top.names, axis=1)), named


def _samples(path: Path, layout: Layout, wanted: Sequence[str], count: int, read: Reader) -> tuple[FileTable, bool]:
    grid = read(path, layout)
    head = head_rows(grid)
    last = list(head.values())[-3:]
    places = [place for place in grid.columns if any(_is_sample(cells[place]) for cells in last)]
    header = _named_header(head, wanted) if layout.header is None else layout.header
    start = layout.first_row or _first_sample(path, grid, head, places, max(header, default=0))
    if layout.header is None and not header and not layout.first_row and _numbers_the_columns(head, start):
        body = grid.loc[start + 1 :, grid.loc[start].fillna("") != ""]  # a column without a number is pandas' index
        return _unnamed(path, body, layout), False
    if layout.header is None and not header:
        header = _header_above(head, places, start, wanted)
    body = grid.loc[start:]
    if not header:
        body = body.loc[:, : max(_last_column(body), count - 1)]
        if _may_be_one_column(path, body, layout) and count < 2:
            if not wanted:
                raise BenchError(
                    f"{path} could be two channels, or one with decimal commas. Name its channels: in the card."
                )
            return _samples(path, replace(layout, delimiter=";", decimal=","), wanted, count, read)
        return _unnamed(path, body, layout), False
    names = header_names(grid, header)
    names[0] = names[0].removeprefix("#").strip()
    beyond = overlong(grid, header, body)
    if beyond.any() and names.count("") == len(names) - 1 and layout.delimiter is None:
        return _samples(path, replace(layout, delimiter=";"), wanted, count, read)  # one name: the commas are decimal
    if beyond.any():
        raise BenchError(f"{path}, row {beyond.idxmax()} has more cells than the header. {NOT_A_SAMPLE}")
    if (repeated := body[places[-1]] == head.get(header[-1], names)[places[-1]]).any() and names[places[-1]]:
        body = body[~repeated]
    return FileTable(body.set_axis(names, axis=1), str(path), layout.decimal, NOT_A_SAMPLE), True


def _unnamed(path: Path, body: pd.DataFrame, layout: Layout) -> FileTable:
    names = [f"column {place + 1}" for place in body.columns]
    return FileTable(body.set_axis(names, axis=1), str(path), layout.decimal, NOT_A_SAMPLE)


def _numbers_the_columns(head: Head, row: int) -> bool:
    """Whether the row is 0, 1, 2... above samples with decimals, as pandas heads an array's columns."""
    pairs = [(cell, below) for cell, below in zip(head[row], head.get(row + 1, []), strict=False) if cell]
    counted = len(pairs) > 1 and [cell for cell, _ in pairs] == list(map(str, range(len(pairs))))
    return counted and all("." in below or "," in below for _, below in pairs)


def _is_sample(cell: str) -> bool:
    return looks_numeric(cell) or cell.lower() == "nan"


def _named_header(head: Head, wanted: Sequence[str]) -> tuple[int, ...]:
    """The last row with all the names, since an instrument's settings may list them too; or its first copy."""
    worded = (row for row in reversed(head) if not all(map(looks_numeric, head[row])))
    last = next((row for row in worded if wanted and matched(wanted, head[row]) == len(wanted)), None)
    return () if last is None else (next(row for row in head if head[row] == head[last]),)


def _first_sample(path: Path, grid: pd.DataFrame, head: Head, places: list[int], header: int) -> int:
    """The first row with numbers or blanks in all the places where the later rows have numbers."""
    above: list[str] = []
    for row in (row for row in head if row > header):
        cells = [head[row][place] for place in places]
        blank = [cell.lower() in BLANKS for cell in cells]
        whole = grid.loc[row, places].notna().all() or len(places) < 2 * sum(map(_is_sample, cells))
        if whole and any(map(_is_sample, cells)) and sum(map(looks_numeric, cells)) + sum(blank) == len(cells):
            numbers = sum(map(looks_numeric, above))
            if numbers > len(places) / 2 or (header and numbers):
                raise BenchError(
                    f"{path}: the row above row {row} mixes text and numbers ({', '.join(above)[:60]}). "
                    f"Mend it; or, if it holds no samples, set first_row: {row} in the card's signals."
                )
            return row
        above = cells
    raise BenchError(f"{path} has no row of numbers among its first {len(head)}. {NOT_A_SAMPLE}")


def _header_above(head: Head, places: list[int], start: int, wanted: Sequence[str]) -> tuple[int, ...]:
    """The row of words above the samples, if it has one for every column. It may have a row of units below it."""
    if len(places) == len(wanted) == 1:
        return ()  # there is nothing to choose, and a title would look like a header
    found: tuple[int, ...] = ()
    for row in [row for row in head if row < start][:-3:-1]:
        cells = [head[row][place] for place in places]
        if not all(cells[1:] or cells) or any(map(looks_numeric, cells)):
            break
        found = (row,)
        if len(set(cells)) == len(cells) and not any(cell.startswith(("(", "[")) for cell in cells):
            break
    return found


def _last_column(body: pd.DataFrame) -> int:
    """Empty columns beyond this one come from trailing separators."""
    return next((place for place in reversed(body.columns) if (body[place].fillna("") != "").any()), 0)


def _may_be_one_column(path: Path, body: pd.DataFrame, layout: Layout) -> bool:
    if body.shape[1] != 2 or layout.delimiter or layout.decimal == "." or path.suffix.lower() in WORKBOOKS:
        return False
    head = body.head(100).fillna("0")
    pairs = head[0].str.fullmatch(r"[+-]?\d+").all() and head[1].str.fullmatch(r"\d+").all()
    return bool(pairs and read_grid(path, replace(layout, delimiter=",")).shape[1] > 1)
