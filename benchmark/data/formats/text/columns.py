"""Makes columns of the samples in a grid of cells, whichever way their numbers are written."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from ....errors import BenchError
from ..samples import Column
from .grids import first_slipped_row, head_rows, without_repeats
from .headers import FOOTER_ROWS, SampleBlock, footer_length
from .numbers import read_numbers

NOT_A_SAMPLE = "Mend the cell, or empty it to mark a gap. If the column is no channel, leave it out of channels:."


def columns_of(path: Path, grid: pd.DataFrame, block: SampleBlock, decimal: str | None) -> list[Column]:
    body = grid.loc[block.first_row :]
    body = body.iloc[: len(body) - footer_length(list(head_rows(body.tail(FOOTER_ROWS + 1)).values()))]
    if block.header:
        body = without_repeats(body, grid.reindex(block.header).iloc[-1].fillna("").tolist())
        if slipped := first_slipped_row(grid, block.header, body):
            raise BenchError(
                f"{path}, row {slipped} has more cells than the header. Mend the row or, if the cells are parted "
                "otherwise, set delimiter: in the card's signals."
            )
    reached = body.notna().any()
    places = [place for place in body.columns if reached[place] or block.name(place)]
    numeric = [place for place in places if place not in block.text_places]
    cells = body[numeric].set_axis([block.name(place) or f"column {place + 1}" for place in numeric], axis=1)
    numbers, faults = read_numbers(cells, decimal, lambda row, name: f"{path}, row {row}: {name}", NOT_A_SAMPLE)

    columns = {place: Column(block.name(place), None, body[place].array) for place in places}
    for index, place in enumerate(numeric):
        fault = faults.get(index, "")
        text = body[place].array if fault else None
        values = None if fault and np.isnan(numbers[index]).all() else numbers[index]
        columns[place] = Column(block.name(place), values, text, fault, block.unit(place))
    return [column for place, column in columns.items() if place not in block.index_places]
