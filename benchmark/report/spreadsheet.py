"""CSV files that are safe to open in a spreadsheet."""

from pathlib import Path

import pandas as pd

FORMULA = r"\s*[=@+-]|[\t\r]"  # how text starts that a spreadsheet would evaluate
NUMBER = r"[+-]?[0-9.]*([eE][+-]?[0-9]+)?"  # a name such as tool -1 is harmless


def _as_text(column: pd.Series) -> pd.Series:
    return column.mask(column.str.match(FORMULA, na=False) & ~column.str.fullmatch(NUMBER, na=False), "'" + column)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Numbers keep full precision, flags are true or false, and an apostrophe keeps would-be formulas as text."""
    flags = {name: frame[name].map({True: "true", False: "false"}) for name in frame.select_dtypes(["bool", "boolean"])}
    texts = {name: _as_text(frame[name]) for name in frame.select_dtypes("str")}
    header = _as_text(pd.Series(frame.columns, dtype="str")).tolist()
    frame.assign(**flags, **texts).to_csv(path, index=False, header=header, lineterminator="\n")
