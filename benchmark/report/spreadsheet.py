"""CSV files that are safe to open in a spreadsheet."""

from pathlib import Path

import pandas as pd

# Text that a spreadsheet would evaluate. A name that is only a signed number, such as tool -1, is harmless.
FORMULA = r"(?s)^(\s*[=@].*|[\t\r].*|\s*[+-].*[^0-9.].*)$"


def _as_text(column: pd.Series) -> pd.Series:
    return column.mask(column.str.match(FORMULA, na=False), "'" + column)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Numbers keep full precision, flags are true or false, and an apostrophe keeps would-be formulas as text."""
    flags = {name: frame[name].map({True: "true", False: "false"}) for name in frame.select_dtypes("boolean")}
    texts = {name: _as_text(frame[name]) for name in frame.select_dtypes("str")}
    header = _as_text(pd.Series(frame.columns, dtype="str")).tolist()
    frame.assign(**flags, **texts).to_csv(path, index=False, header=header, lineterminator="\n")
