"""The numbers inside a figure, kept small."""

import csv
import functools
import io
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ... import grouping
from ...arrays import Array
from ..text.words import printable

DIGITS = 5


def inline(columns: Mapping[str, Any] | pd.DataFrame, digits: int = DIGITS) -> dict[str, Any]:
    """Columns of one length as a chart's "data". They go as CSV, a third of the size of JSON.

    Give the columns names of your own, since Vega-Lite reads a dot or a bracket in a field's name as a path.
    """
    types = {}
    cells = []
    for name, column in columns.items():
        types[name], texts = _typed(np.asarray(column), digits)
        cells.append(texts)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([list(types), *zip(*cells, strict=True)])
    return {"values": text.getvalue(), "format": {"type": "csv", "parse": types}}


def _typed(column: Array, digits: int) -> tuple[str, list[str]]:
    if column.dtype == bool:
        return "boolean", ["1" if flag else "0" for flag in column]
    if not np.issubdtype(column.dtype, np.number):
        return "string", list(map(functools.cache(_name), column.tolist()))
    values = column.astype(float)
    finite = values[np.isfinite(values)]
    if len(finite) and np.ptp(finite):  # so many digits of the range, so that dates keep theirs
        digits += max(int(np.log10(np.abs(finite).max() / np.ptp(finite))), 0)
    # One call formats them all, which is three times as fast as one for each.
    texts = f"%.{digits}g," * len(values) % tuple(np.where(np.isfinite(values), values, np.nan).tolist())
    return "number", texts.replace("nan", "").split(",")[:-1]


def _name(name: object) -> str:
    return printable(str(name))


def thinned(count: int, most: int) -> Array:
    """The positions of at most so many items, from the first to the last."""
    return grouping.evenly(count, most, ends=True)


def part_shown(shown: int, count: int, noun: str) -> str:
    """A sentence for a caption, where some were left out."""
    return f" {shown} of the {count:,} {noun} are shown." if shown < count else ""
