"""Reads cells that must be numbers. A cell is a number, a blank or an error: none is guessed at or dropped."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ....arrays import Array
from ....errors import BenchError
from .cells import BLANKS, EITHER, EXPONENT, SPACERS

_OTHER = {".": ",", ",": "."}

Where = Callable[[int, str], str]  # begins a message about the cell in a row and a column


def as_numbers(cells: pd.DataFrame, decimal: str | None, where: Where, hint: str = "") -> Array:
    """Columns × rows, with NaN for blanks."""
    values, faults = read_numbers(cells, decimal, where, hint or "Mend the cell, or empty it if it was not measured.")
    if faults:
        raise BenchError(faults[min(faults)])
    return values


def read_numbers(cells: pd.DataFrame, decimal: str | None, where: Where, hint: str) -> tuple[Array, dict[int, str]]:
    """Columns × rows, and by its place a message for each column with a cell that is no number.

    Where the card gives no decimal mark, the cells that can only be read one way show it.
    """
    values = np.empty((cells.shape[1], len(cells)))
    columns = dict(enumerate(column for _, column in cells.items()))
    if decimal != ",":
        with contextlib.suppress(pa.ArrowInvalid):  # most files need nothing but a cast, which is ten times as fast
            for place, column in columns.items():
                values[place] = _cast(column)
            return values, {}
    texts = {}
    for place, column in columns.items():
        if pd.api.types.is_numeric_dtype(column):
            values[place] = _cast(column)
        else:
            texts[place] = _tidy(column)
    faults = {}
    for place, style in _styles(texts, decimal).items():
        text = texts[place]
        values[place], unread = _read(text, style)
        if unread.any():
            row = text.index[unread][0]
            said = f'{where(row, cells.columns[place])} is "{str(columns[place][row])[:60]}"'
            if re.fullmatch(EITHER, text[row]):
                advice = 'In the card, set decimal: "," or decimal: ".".'
                faults[place] = f"{said}, which could be a decimal or thousands. {advice}"
            else:
                faults[place] = f"{said}, not a number. {hint}"
    return values, faults


def _styles(texts: dict[int, pd.Series], decimal: str | None) -> dict[int, _Style]:
    """How each column is written. One that shows no decimal mark goes by the others."""
    if decimal:
        return dict.fromkeys(texts, _Style(frozenset(decimal), groups=True))
    shown = {place: _Style.of(text) for place, text in texts.items()}
    marks = frozenset(mark for style in shown.values() for mark in style.marks)
    of_file = _Style(marks, any(style.groups for style in shown.values()))
    return {place: style if style.marks else of_file for place, style in shown.items()}


def _cast(column: pd.Series) -> Array:
    if pd.api.types.is_numeric_dtype(column):
        return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))
    text = column.astype(str)
    filled = pa.array(text.where(column.notna() & (text != "")), pa.large_string(), from_pandas=True)
    return np.asarray(filled.cast(pa.float64()).to_numpy(zero_copy_only=False))


def _tidy(column: pd.Series) -> pd.Series:
    text = column.astype(str).fillna("").str.strip().str.lower().str.replace("−", "-")
    spaced = text.str.fullmatch(rf"[+-]?\d{{1,3}}(?:{SPACERS}\d{{3}})+(?:[.,]\d+)?")
    if spaced.any():
        text = text.mask(spaced, text.str.replace(SPACERS, "", regex=True))
    return text.mask(text.isin(BLANKS), "nan")


def _ungrouped(mark: str) -> str:
    return rf"[+-]?(?:\d+[{mark}]\d*|[{mark}]\d+){EXPONENT}"


def _grouped(mark: str) -> str:
    return rf"[+-]?[1-9]\d{{0,2}}(?:[{_OTHER[mark]}]\d{{3}})+(?:[{mark}]\d+)?"


@dataclass(frozen=True)
class _Style:
    """How numbers are written, as far as the cells with only one reading show it."""

    marks: frozenset[str]  # the decimal marks
    groups: bool  # whether thousands are grouped

    @classmethod
    def of(cls, text: pd.Series) -> _Style:
        clear = text[~text.str.fullmatch(EITHER)]
        grouped = {mark for mark in _OTHER if clear.str.fullmatch(_grouped(mark)).any()}
        ungrouped = {mark for mark in _OTHER if clear.str.fullmatch(_ungrouped(mark)).any()}
        return cls(frozenset(grouped | ungrouped), bool(grouped))


def _read(text: pd.Series, style: _Style) -> tuple[Array, Array]:
    """The values of a column, and which of its cells could not be read."""
    either = text.str.fullmatch(EITHER)
    read = text.str.fullmatch(rf"(?:[+-]?(?:\d+{EXPONENT}|inf|infinity|nan)|{_ungrouped('.,')})") & ~either
    plain = text
    for mark, other in _OTHER.items():
        is_mark = (style.marks or {"."}) == {mark}
        if is_mark:
            read |= either & text.str.contains(mark, regex=False)
        if style.groups:
            grouped = text.str.fullmatch(_grouped(mark)) & (~either | is_mark)
            plain = plain.mask(grouped, text.str.replace(other, ""))
            read |= grouped
    return _cast(plain.where(read).str.replace(",", ".")), ~read.to_numpy(dtype=bool)
