"""The numbers inside a figure, kept small."""

from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Array


def inline(frame: pd.DataFrame) -> dict[str, Any]:
    """A frame as a chart's "data". It goes as CSV with five digits, a third of the size of JSON.

    Give the columns names of your own, since Vega-Lite reads a dot or a bracket in a field's name as a path.
    """
    numbers = frame.select_dtypes("number").columns
    flags = frame.select_dtypes("bool").columns
    texts = frame.columns.difference([*numbers, *flags])
    tidy = frame.assign(
        **{name: _short(frame[name]) for name in numbers},
        **{name: frame[name].astype(int) for name in flags},
        **{name: frame[name].astype(str).str.replace(r"[\x00-\x1f\x7f]", " ", regex=True) for name in texts},
    )
    types = dict.fromkeys(numbers, "number") | dict.fromkeys(flags, "boolean") | dict.fromkeys(texts, "string")
    return {"values": tidy.to_csv(index=False, lineterminator="\n"), "format": {"type": "csv", "parse": types}}


def _short(column: pd.Series) -> list[str]:
    """Five digits of the column's range, so that dates keep theirs. What is not finite is left empty."""
    values = column.to_numpy(float, na_value=np.nan)
    finite = values[np.isfinite(values)]
    digits = 5
    if len(finite) and np.ptp(finite):
        digits += max(int(np.log10(np.abs(finite).max() / np.ptp(finite))), 0)
    return [f"{value:.{digits}g}" if finite else "" for value, finite in zip(values, np.isfinite(values), strict=True)]


def evenly(count: int, most: int) -> Array:
    """The positions of at most so many items, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def part_shown(shown: int, count: int, noun: str) -> str:
    """A sentence for a caption, where some were left out."""
    return f" {shown} of the {count:,} {noun} are shown." if shown < count else ""
