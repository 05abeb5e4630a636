"""Excel and OpenDocument workbooks."""

from pathlib import Path

from ....registry import register_format
from ..layout import HEAD_ROWS
from ..samples import Samples, Wanted
from ..text.headers import find_block
from ..text.settings import declared_count, stated_rate

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


@register_format("workbook", suffixes=WORKBOOKS)
def read_workbook(path: Path, wanted: Wanted) -> Samples:
    """A sheet with a row for each sample."""
    from ..text.columns import columns_of
    from ..text.grids import head_rows, workbook_grid

    layout = wanted.layout
    grid = workbook_grid(path, layout, wanted.names)
    head = head_rows(grid, HEAD_ROWS + (layout.first_row or 0))
    block = find_block(path, head, wanted)
    return Samples(columns_of(path, grid, block, layout.decimal), stated_rate(head, block), declared_count(head, block))
