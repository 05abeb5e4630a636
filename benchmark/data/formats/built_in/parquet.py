"""Parquet."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ....registry import register_format
from ...archives import refuse_many_values
from ..samples import Column, Samples, Wanted

if TYPE_CHECKING:
    import pandas as pd


@register_format("parquet", suffixes=".parquet")
def read_parquet(path: Path, wanted: Wanted) -> Samples:
    """A Parquet table with a row for each sample."""
    frame = parquet_frame(path)
    if frame.index.dtype.kind in "mMf" or frame.index.name:  # pandas keeps a time there
        frame = frame.reset_index(names=frame.index.name or "time", allow_duplicates=True)
    return Samples([_column(str(name), cells, wanted) for name, cells in frame.items()])


def parquet_frame(path: Path) -> pd.DataFrame:
    import pandas as pd
    from pyarrow import parquet

    stored = parquet.read_metadata(path)
    refuse_many_values(path, stored.num_rows * stored.num_columns)
    return pd.read_parquet(path)


def _column(name: str, cells: pd.Series, wanted: Wanted) -> Column:
    from ..text.numbers import read_numbers

    if cells.dtype.kind in "mM":
        return Column.of(name, cells.dt.tz_localize(None) if cells.dtype.kind == "M" else cells)
    values, faults = read_numbers(cells.to_frame(), wanted.layout.decimal, lambda row, column: name, "")
    return Column(name, None, cells.array) if faults else Column(name, values[0])
