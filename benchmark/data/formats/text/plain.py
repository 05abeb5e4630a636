"""Most long files are plain numbers below their header. Arrow reads those straight from the bytes."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ....arrays import Array
from ..samples import Column, Wanted
from .cells import EITHER
from .delimited import Top, split_rows
from .headers import SampleBlock, footer_length

_TAIL = 2**13  # bytes in which a footer is looked for
_NUMBERS_ALONE = re.compile(rb"[ +-]*\d[\d\s+.,;|eE-]*")


def plain_columns(path: Path, top: Top, block: SampleBlock, wanted: Wanted) -> list[Column] | None:
    """The columns; or None unless the rows are all of one length, and each cell a number or where text belongs."""
    if wanted.layout.last_row or block.first_row not in top.starts or block.first_row not in top.rows:
        return None
    width = len(top.rows[block.first_row])
    if block.header and any(top.rows[block.first_row][len(block.names) :]):
        return None
    kinds = {str(place): _kind(place, block) for place in range(width)}
    with pa.memory_map(str(path)) as file:
        start = top.starts[block.first_row]
        body = file.read_buffer(top.size if wanted.peek else None).slice(start)
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(body.slice(0, body.size - _footer_bytes(body, top.delimiter))),
                arrow_csv.ReadOptions(use_threads=False, column_names=list(kinds)),
                arrow_csv.ParseOptions(delimiter=top.delimiter),
                arrow_csv.ConvertOptions(
                    column_types=kinds, null_values=[""], decimal_point=wanted.layout.decimal or _decimal(top, block)
                ),
            )
        except pa.ArrowInvalid:
            return None
    if all(cells.null_count for cells in table.columns if cells.type == pa.float64()):
        return None  # a row of bare separators is no sample
    places = [place for place in range(width) if place not in block.index_places]
    columns = [_column(table[place], place, block) for place in places]
    unreached = block.names[width:]
    return [*columns, *(Column(name, np.full(len(table), np.nan)) for name in unreached if name)]


def _kind(place: int, block: SampleBlock) -> Any:
    if block.header and place >= len(block.names):
        return pa.null()  # only a trailing separator may stand past the header
    return pa.string() if place in block.text_places else pa.float64()


def _decimal(top: Top, block: SampleBlock) -> str:
    """A comma only where a cell shows it beyond doubt."""
    cells = (cell for row in range(block.first_row, block.first_row + 5) for cell in top.rows.get(row, ()))
    shown = any(re.fullmatch(r"[+-]?\d+,\d+([eE][+-]?\d+)?", cell) and not re.fullmatch(EITHER, cell) for cell in cells)
    return "," if shown else "."


def _footer_bytes(body: Any, delimiter: str) -> int:
    lines = body.slice(max(0, body.size - _TAIL)).to_pybytes().splitlines(keepends=True)[1:]
    if lines and _NUMBERS_ALONE.fullmatch(lines[-1]):
        return 0
    rows = [[cell.strip() for cell in next(split_rows([line.decode("latin-1")], delimiter), [])] for line in lines]
    filled = [place for place, cells in enumerate(rows) if any(cells)]
    length = footer_length([rows[place] for place in filled])
    return sum(map(len, lines[filled[-length] :])) if length else 0


def _column(cells: Any, place: int, block: SampleBlock) -> Column:
    if cells.type == pa.string():
        return Column(block.name(place), None, cells)
    return Column(block.name(place), _numbers(cells), unit=block.unit(place))


def _numbers(cells: Any) -> Array:
    if cells.null_count == len(cells):
        return np.full(len(cells), np.nan)
    if cells.null_count:
        return np.asarray(cells.to_numpy())
    return np.concatenate([np.from_dlpack(chunk) for chunk in cells.chunks])  # to_numpy would import pandas
