"""Reads cells that must be numbers. A cell is a number, a blank or an error: none is guessed at or dropped."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ...arrays import Array
from ...errors import BenchError

BLANKS = (
    *("", "nan", "-nan", "na", "n/a", "n.a.", "null", "none", "-", "--", "–", "—"),
    *("#n/a", "#div/0!", "#value!", "#num!", "1.#qnan", "-1.#ind"),  # a failed formula in Excel; NaN in Windows' C
)
_SPACERS = "[ '’\u00a0\u202f\u2009]"  # these only ever separate thousands
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_LOOKS_NUMERIC = re.compile(rf"[+−-]?(?:[.,]?\d(?:[\d.,]|{_SPACERS})*{_EXPONENT}|inf)", re.IGNORECASE)
_EITHER = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"  # 1,234 is a little over one, or over a thousand
_OTHER = {".": ",", ",": "."}


def looks_numeric(cell: str) -> bool:
    return bool(_LOOKS_NUMERIC.fullmatch(cell))


def as_numbers(cells: pd.DataFrame, decimal: str | None, where: Callable[[int, str], str], hint: str = "") -> Array:
    """Columns × rows, with NaN for blanks. `where(row, column)` begins a message about a cell.

    Where the card gives no decimal mark, the cells that can only be read one way show it.
    """
    values = np.empty(cells.shape[::-1])
    columns = dict(enumerate(column for _, column in cells.items()))
    if decimal != "," or all(map(pd.api.types.is_numeric_dtype, columns.values())):
        try:  # most files need nothing but a cast, which is ten times as fast
            for place, column in columns.items():
                values[place] = _cast(column)
            return values
        except pa.ArrowInvalid:
            pass
    texts = {}
    for place, column in columns.items():
        if pd.api.types.is_numeric_dtype(column):
            values[place] = _cast(column)
        else:
            texts[place] = _tidy(column)
    shown = {place: _Style.of(text) for place, text in texts.items()}
    in_file = _Style(frozenset().union(*(each.marks for each in shown.values())), any(s.groups for s in shown.values()))
    for place, text in texts.items():
        style = _Style(frozenset(decimal), True) if decimal else shown[place] if shown[place].marks else in_file
        values[place], unread = _read(text, style)
        if unread.any():
            row = text.index[unread][0]
            said = f'{where(row, cells.columns[place])} is "{str(cells.iloc[:, place][row])[:60]}"'
            if re.fullmatch(_EITHER, text[row]):
                raise BenchError(
                    f'{said}, which could be a decimal or thousands. In the card, set decimal: "," or decimal: ".".'
                )
            raise BenchError(f"{said}, not a number. {hint or 'Mend the cell, or empty it if it was not measured.'}")
    return values


def _cast(column: pd.Series) -> Array:
    if pd.api.types.is_numeric_dtype(column):
        return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))
    return np.asarray(pa.array(column.astype(str).replace("", None)).cast(pa.float64()).to_numpy(zero_copy_only=False))


def _tidy(column: pd.Series) -> pd.Series:
    text = column.astype(str).fillna("").str.strip().str.lower().str.replace("−", "-")
    spaced = text.str.fullmatch(rf"[+-]?\d{{1,3}}(?:{_SPACERS}\d{{3}})+(?:[.,]\d+)?")
    if spaced.any():
        text = text.mask(spaced, text.str.replace(_SPACERS, "", regex=True))
    return text.mask(text.isin(BLANKS), "nan")


def _ungrouped(mark: str) -> str:
    return rf"[+-]?(?:\d+[{mark}]\d*|[{mark}]\d+){_EXPONENT}"


def _grouped(mark: str) -> str:
    return rf"[+-]?[1-9]\d{{0,2}}(?:[{_OTHER[mark]}]\d{{3}})+(?:[{mark}]\d+)?"


@dataclass(frozen=True)
class _Style:
    """How numbers are written, as far as the cells with only one reading show it."""

    marks: frozenset[str]  # the decimal marks
    groups: bool  # whether thousands are grouped

    @classmethod
    def of(cls, text: pd.Series) -> _Style:
        clear = text[~text.str.fullmatch(_EITHER)]
        grouped = {mark for mark in _OTHER if clear.str.fullmatch(_grouped(mark)).any()}
        ungrouped = {mark for mark in _OTHER if clear.str.fullmatch(_ungrouped(mark)).any()}
        return cls(frozenset(grouped | ungrouped), bool(grouped))


def _read(text: pd.Series, style: _Style) -> tuple[Array, Array]:
    """The values of a column, and which of its cells could not be read."""
    either = text.str.fullmatch(_EITHER)
    read = text.str.fullmatch(rf"[+-]?(?:\d+{_EXPONENT}|inf|infinity|nan)|{_ungrouped('.,')}") & ~either
    plain = text
    for mark, other in _OTHER.items():
        is_mark = (style.marks or {"."}) == {mark}
        if is_mark:
            read |= either & text.str.contains(mark, regex=False)
        if style.groups:
            grouped = text.str.fullmatch(_grouped(mark)) & (~either | is_mark)
            plain, read = plain.mask(grouped, text.str.replace(other, "")), read | grouped
    return _cast(plain.where(read).str.replace(",", ".")), ~read.to_numpy(dtype=bool)
