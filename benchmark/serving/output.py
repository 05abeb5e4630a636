"""The table of predictions, written without pandas so that one recording is answered quickly."""

from __future__ import annotations

import csv
import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import BenchError
from ..report.spreadsheet import as_cell
from .replacing import check_writable, replace_file

OPENING = b"recording,tool,order,y_pred"


def check_output(path: Path) -> None:
    """Refuse to replace anything but predictions."""
    if path.is_file():
        with path.open("rb") as file:
            opening = file.read(len(OPENING))
        if opening not in (b"", OPENING):
            raise BenchError(f"{path} exists, and does not hold predictions. Choose another --out.")
    check_writable(path)


def write_predictions(rows: Sequence[Mapping[str, Any]], path: Path) -> None:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(as_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    replace_file(path, text.getvalue().encode(errors="backslashreplace"))


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return as_cell(value)
    return "" if value is None or math.isnan(value) else value
