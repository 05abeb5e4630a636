"""Dates and times as people type them: 2024-01-29, 29.01.2024, 01/29/2024, 29-Jan-2024, and 0:01:30."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Array
from ...errors import BenchError
from .layout import DateOrder
from .rates import DAY
from .text.cells import LOOKS_LIKE_TIME, is_blank, looks_numeric

_DURATION = r"^(?:(?P<days>\d+) days?,? )?(?:(?P<hours>\d+):)?(?P<minutes>\d+):(?P<seconds>[0-5]\d(?:\.\d+)?)$"
_TIME_OF_DAY = r"(?i)\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?[ap]m"
_YEAR_FIRST = r"^(\d{4})[-/.年] ?(\d{1,2})[-/.月] ?(\d{1,2})日?"
_YEAR_LAST = r"^(?P<first>\d{1,2})(?P<mark>[-/.]) ?(?P<second>\d{1,2})[-/.] ?(?P<year>\d{4}|\d\d),?(?P<time>$|[ T].*)"
_GERMAN_MONTHS = {"jan": "j[aä]n(uar|ner)", "feb": "februar", "mar": "m(är|rz)z?", "may": "mai", "jun": "juni"}
_GERMAN_MONTHS |= {"jul": "juli", "oct": "okt(ober)?", "dec": "dez(ember)?"}

Where = Callable[[int], str]  # begins a message about the cell in a row


@dataclass(frozen=True)
class Times:
    """A column of dates or of durations."""

    seconds: pd.Series  # since 1970 for dates; NaN for a blank
    are_dates: bool
    assumed: str = ""  # a sentence on what had to be assumed


def holds_times(text: pd.Series) -> bool:
    return any(LOOKS_LIKE_TIME.match(cell) for cell in text.unique().tolist())


def read_times(text: pd.Series, order: DateOrder | None, where: Where) -> Times:
    """Every cell is a time, a blank or an error."""
    times = _read(text, order, where)
    unread = times.seconds.isna() & ~text.map(is_blank).astype(bool)
    if unread.any():
        row = unread.idxmax()
        example = "a date such as 2024-01-31 or 2024-01-31 14:30" if times.are_dates else "a time such as 0:01:30"
        raise BenchError(f'{where(row)} is "{text[row][:60]}". Write it as in the other rows, as {example}.')
    return times


def read_moment(text: str, order: DateOrder | None = None) -> float:
    """One order or clock, as a card's table would give it: a number, a date in days since 1970, or seconds."""
    if looks_numeric(text.strip()):
        return float(text.replace(",", "."))
    times = read_time(text, order)
    return float(times.seconds.iloc[0]) / (DAY if times.are_dates else 1)


def read_time(text: str, order: DateOrder | None) -> Times:
    return read_times(pd.Series([text.strip()]), order, lambda row: "The time")


def read_stamps(cells: Any, order: DateOrder | None) -> Array:
    """The seconds of a signal file's time stamps, with NaN for one that is unreadable."""
    text = pd.Series(np.asarray(cells, dtype=object)).fillna("").astype(str).str.strip()
    try:
        times = _read(text, order, str)
    except BenchError:  # within one recording, it hardly matters which is the day
        times = Times(_dates(text), are_dates=True)
    return np.asarray(times.seconds, dtype=float)


def _read(text: pd.Series, order: DateOrder | None, where: Where) -> Times:
    text = text.str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)
    first = next((cell for cell in text if LOOKS_LIKE_TIME.match(cell)), "")
    if re.fullmatch(_TIME_OF_DAY, first):
        return Times(_dates("1970-01-01 " + text[text != ""]).reindex(text.index), are_dates=False)
    if re.match(_DURATION, first):
        return _durations(text, where)
    written, assumed = _with_year_first(text, order, where)
    return Times(_dates(written), are_dates=True, assumed=assumed)


def _durations(text: pd.Series, where: Where) -> Times:
    parts = text.str.extract(_DURATION).replace("", np.nan).astype(float)
    seconds = parts["days"].fillna(0) * DAY + parts["hours"].fillna(0) * 3600 + parts["minutes"] * 60 + parts["seconds"]
    assumed = ""
    if parts["hours"].isna().all() and not (parts["seconds"] % 1).any():
        row = seconds.last_valid_index()
        assumed = f'{where(row)} is "{text[row]}", read as minutes and seconds. For hours, write {text[row]}:00.'
    return Times(seconds, are_dates=False, assumed=assumed)


def _with_year_first(text: pd.Series, order: DateOrder | None, where: Where) -> tuple[pd.Series, str]:
    """The cells with every date in numbers as 2024-1-29, and a sentence on what was assumed."""
    written = text.str.replace(_YEAR_FIRST, r"\1-\2-\3", regex=True)
    parts = written[~written.str.match(r"\d{4}")].str.extract(_YEAR_LAST).dropna(subset="first")
    if parts.empty:
        return written, ""
    is_short = parts["year"].str.len() == 2
    years = parts["year"][is_short].nunique()
    if years > 2 and years > parts["first"][is_short].nunique():  # the "years" vary as days would
        row = is_short.idxmax()
        raise BenchError(f'{where(row)} is "{text[row]}", and its year could be first. Write it as 2024-01-31.')
    assumed = ""
    if order is None:
        order, assumed = _date_order(text, parts, where)
    day, month = ("first", "second") if order == "day-first" else ("second", "first")
    year = parts["year"].mask(is_short, "20" + parts["year"])
    rewritten = year + "-" + parts[month] + "-" + parts[day] + parts["time"].fillna("")
    return rewritten.reindex(text.index).fillna(written), assumed


def _date_order(text: pd.Series, parts: pd.DataFrame, where: Where) -> tuple[DateOrder, str]:
    """A number above 12 shows which is the day. Dates with dots have it first wherever they are written."""
    first, second = parts["first"].astype(int), parts["second"].astype(int)
    if (first > 12).any() or (first == second).all():
        return "day-first", ""
    if (second > 12).any():
        return "month-first", ""
    row = (first != second).idxmax()
    doubt = f'{where(row)} is "{text[row]}", and no row shows which is the day and which the month.'
    if (parts["mark"] == ".").all():
        return "day-first", f"{doubt} The day is taken as first. If it is not, set dates: month-first in the card."
    raise BenchError(f"{doubt} In the card, set dates: day-first or dates: month-first.")


def _dates(text: pd.Series) -> pd.Series:
    """Seconds since 1970, with NaN for a cell that is no whole date."""
    text = text.where(text.map(LOOKS_LIKE_TIME.match).astype(bool))
    is_iso = text.str.match(r"\d{4}-", na=False)
    seconds = _seconds(text.where(is_iso), "ISO8601")
    # The lenient reader would swap a month above 12 with the day.
    no_such_month = text.str.match(r"\d{4}-(1[3-9]|[2-9]\d)", na=False)
    others = text[seconds.isna() & text.notna() & ~no_such_month]
    for english, german in _GERMAN_MONTHS.items():
        others = others.str.replace(rf"(?i)\b{german}\b", english, regex=True)
    return seconds.fillna(_seconds(others, "mixed"))


def _seconds(text: pd.Series, form: str) -> pd.Series:
    dates = pd.to_datetime(text, format=form, errors="coerce", utc=True)
    return (dates - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds()
