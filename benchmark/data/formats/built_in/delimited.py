"""CSV and other text with a row for each sample."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from ....errors import BenchError
from ....registry import register_format
from ..oddities import Oddity
from ..samples import Column, Samples, Wanted
from ..text.delimited import Top, decode, read_top
from ..text.headers import SampleBlock, find_block
from ..text.settings import declared_count, stated_rate

MANY_EMPTY_ROWS = 10  # a spreadsheet leaves a few; more are samples that dropped out


@register_format("text", suffixes=[".csv", ".tsv", ".txt", ".dat", ".asc"])
def read_text(path: Path, wanted: Wanted) -> Samples:
    """Text with a row for each sample. It also takes any file whose ending no other format has."""
    from ..text.plain import plain_columns

    top = read_top(path, wanted.layout)
    block = find_block(path, top.rows, wanted)
    if _commas_are_decimal(path, top, block, wanted):
        return read_text(path, replace(wanted, layout=replace(wanted.layout, delimiter=";", decimal=",")))
    columns = plain_columns(path, top, block, wanted)
    oddities: tuple[Oddity, ...] = ()
    if columns is None:
        columns, oddities = _columns_by_cell(path, top, block, wanted)
    return Samples(columns, stated_rate(top.rows, block), declared_count(top.rows, block), oddities=oddities)


def _columns_by_cell(
    path: Path, top: Top, block: SampleBlock, wanted: Wanted
) -> tuple[list[Column], tuple[Oddity, ...]]:
    from ..text.columns import columns_of
    from ..text.grids import text_grid

    layout = wanted.layout
    text = top.text if wanted.peek else decode(path, layout.encoding)
    grid = text_grid(path, replace(layout, delimiter=top.delimiter), text=text)
    columns = columns_of(path, grid, block, layout.decimal)
    empty = len(re.findall(rf'(?m)^[{re.escape(top.delimiter)}"]+\r?$', text))
    if empty < MANY_EMPTY_ROWS or top.delimiter == " ":
        return columns, ()
    return columns, (("Rows with no value in any channel, left out", f"{empty:,} rows"),)


def _commas_are_decimal(path: Path, top: Top, block: SampleBlock, wanted: Wanted) -> bool:
    """Whether rows such as `1,5` are one number each, and not two."""
    if top.delimiter != "," or wanted.layout.delimiter or wanted.layout.decimal == "." or len(wanted.channels) > 1:
        return False
    rows = [",".join(cells).rstrip(",") for row, cells in top.rows.items() if row >= block.first_row][:100]
    if block.header:
        return sum(map(bool, block.names)) == len(block.names) == 1 and any("," in row for row in rows)
    if not all(re.fullmatch(r"[+-]?\d+(,\d+)?", row) for row in rows) or not any("," in row for row in rows):
        return False
    if not wanted.channels and not wanted.layout.decimal:
        raise BenchError(f"{path} could be two channels, or one with decimal commas. Name its channels: in the card.")
    return True
