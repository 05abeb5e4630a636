"""CSV files that are safe to open in a spreadsheet."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

FORMULA = re.compile(r"\s*[=@+-]|[\t\r]")  # how text starts that a spreadsheet would evaluate
NUMBER = re.compile(r"[+-]?[0-9.]*([eE][+-]?[0-9]+)?")  # a name such as tool -1 is harmless


def as_cell(text: str) -> str:
    """The text, with an apostrophe before it if it would be taken for a formula."""
    return f"'{text}" if FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Numbers keep full precision, flags are true or false, and would-be formulas stay text."""
    cells = frame.copy()
    for name in frame.select_dtypes(exclude="number"):
        cells[name] = frame[name].astype(object).map(_cell)
    header = [as_cell(str(name)) for name in frame.columns]
    cells.to_csv(path, index=False, header=header, lineterminator="\n", encoding="utf-8")


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    return as_cell(value) if isinstance(value, str) else value
