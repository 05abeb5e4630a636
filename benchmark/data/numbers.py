"""Reads cells that must be numbers. A cell is a number, a blank or an error: none is guessed at or dropped."""

from __future__ import annotations

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa

from ..arrays import Array
from ..errors import BenchError

BLANKS = ("", "nan", "-nan", "na", "n/a", "#n/a", "n.a.", "null", "none", "-", "--", "–", "—")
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
    texts = {}
    for place, (_, column) in enumerate(cells.items()):
        if (plain := _plain(column, decimal)) is None:
            texts[place] = _tidy(column)
        else:
            values[place] = plain
    shown = {place: _marks_shown(text) for place, text in texts.items()}
    in_file = set().union(*shown.values())
    if np.delete(values % 1 > 0, list(texts), axis=0).any() if texts else False:
        in_file.add(".")
    for place, text in texts.items():
        values[place], unread = _read(text, {decimal} if decimal else shown[place] or in_file, told=bool(decimal))
        if unread.any():
            row = text.index[unread][0]
            said = f'{where(row, cells.columns[place])} is "{str(cells.iloc[:, place][row])[:60]}"'
            if re.fullmatch(_EITHER, text[row]):
                raise BenchError(
                    f'{said}, which could be a decimal or thousands. In the card, set decimal: "," or decimal: ".".'
                )
            raise BenchError(f"{said}, not a number. {hint or 'Mend the cell, or empty it if it was not measured.'}")
    return values


def _plain(column: pd.Series, decimal: str | None) -> Array | None:
    """The column, if it needs nothing but a cast. Most do, and this is ten times as fast."""
    if pd.api.types.is_numeric_dtype(column):
        return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))
    try:
        return None if decimal == "," else _cast(column.astype(str))
    except pa.ArrowInvalid:
        return None


def _cast(text: pd.Series) -> Array:
    return np.asarray(pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False))


def _tidy(column: pd.Series) -> pd.Series:
    text = column.astype(str).fillna("").str.strip().str.lower().str.replace("−", "-")
    spaced = text.str.fullmatch(rf"[+-]?\d{{1,3}}(?:{_SPACERS}\d{{3}})+(?:[.,]\d+)?")
    if spaced.any():  # the exponent keeps "1 234,567" from looking ambiguous
        text = text.mask(spaced, text.str.replace(_SPACERS, "", regex=True) + "e0")
    return text.mask(text.isin(BLANKS), "nan")


def _decimal(mark: str) -> str:
    return rf"[+-]?(?:\d+[{mark}]\d*|[{mark}]\d+){_EXPONENT}"


def _grouped(mark: str) -> str:
    return rf"[+-]?[1-9]\d{{0,2}}(?:[{_OTHER[mark]}]\d{{3}})+(?:[{mark}]\d+)?"


def _marks_shown(text: pd.Series) -> set[str]:
    clear = text[~text.str.fullmatch(_EITHER)]
    return {mark for mark in _OTHER if clear.str.fullmatch(f"{_decimal(mark)}|{_grouped(mark)}").any()}


def _read(text: pd.Series, marks: set[str], *, told: bool) -> tuple[Array, Array]:
    """The values of a column whose decimal mark is one of these, and which cells could not be read."""
    marks = marks or {"."}
    either = text.str.fullmatch(_EITHER)
    read = text.str.fullmatch(rf"[+-]?(?:\d+{_EXPONENT}|inf|infinity|nan)")
    for mark in sorted(marks):
        decimal = text.str.fullmatch(_decimal(mark)) & ~read
        grouped = text.str.fullmatch(_grouped(mark)) & ~read
        if len(marks) > 1:
            decimal &= ~either
        if len(marks) > 1 or not (told or (grouped & ~either).any()):  # nothing shows that thousands are grouped
            grouped &= ~either
        if grouped.any():
            text = text.mask(grouped, text.str.replace(_OTHER[mark], ""))
        read |= decimal | grouped
    return _cast(text.where(read).str.replace(",", ".")), ~read.to_numpy(dtype=bool)
