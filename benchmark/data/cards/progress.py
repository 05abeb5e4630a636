"""Reads an order or a clock that is not written as plain numbers: row numbers, dates and times."""

from __future__ import annotations

import re
from dataclasses import dataclass

import pandas as pd

from ..formats.rates import DAY
from ..formats.tables import FileTable
from ..names import matches

ROW_ORDER = "row"
_DIGIT_DATES = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}  # by the number of digits


@dataclass(frozen=True)
class Progress:
    """How far each row is into its tool's life."""

    values: pd.Series
    is_date: bool = False
    unit: str = ""
    assumed: str = ""


def counts_rows(table: FileTable, order: str | None) -> bool:
    return order == ROW_ORDER and not matches(ROW_ORDER, table.names)


def read_progress(table: FileTable, role: str, name: str, tool: pd.Series) -> Progress | None:
    """Rows counted within each tool, dates in days since 1970, or 0:01:30 in seconds; None for plain numbers."""
    if role == "order" and counts_rows(table, name):
        return Progress(tool.groupby(tool).cumcount() + 1.0)
    times = table.times(name)
    if times is None:
        return _digit_dates(table.text(name)) if role == "clock" else None
    if times.are_dates:
        return Progress(times.seconds / DAY, is_date=True, unit="days", assumed=times.assumed)
    return Progress(times.seconds, unit="s", assumed=times.assumed if role == "clock" else "")


def _digit_dates(text: pd.Series) -> Progress | None:
    """Dates such as 20240129. As numbers, they would leap at the end of each month."""
    first = text.iloc[0]
    if not re.fullmatch(r"(19|20)\d+", first) or len(first) not in _DIGIT_DATES:
        return None
    dates = pd.to_datetime(text, format=_DIGIT_DATES[len(first)], errors="coerce")
    if dates.isna().any():
        return None
    return Progress((dates - pd.Timestamp(0)).dt.total_seconds() / DAY, is_date=True, unit="days")
