"""Text with a table's columns in braces, such as `raw/{tool}/cut_{cut:03d}.csv`."""

import re
from collections.abc import Mapping

from ...errors import BenchError
from .text.cells import looks_numeric

FIELD = re.compile(r"\{([^{}:]+)(?::([^{}]*))?\}")
_FORMAT = re.compile(r"0?\d{0,2}(d|\.\d{1,2}f|g)?")


class UnsuitedCell(BenchError):
    def __init__(self, column: str, problem: str) -> None:
        super().__init__(f"{column} {problem}")
        self.column, self.problem = column, problem


def template_columns(template: str) -> list[str]:
    return [found[1] for found in FIELD.finditer(template)]


def filled(template: str, cells: Mapping[str, str]) -> str:
    """`{cut}` gives the cell as written, and `{cut:03d}` pads a number."""
    return FIELD.sub(lambda field: _formatted(field[1], field[2], cells[field[1]]), template)


def _formatted(column: str, spec: str | None, cell: str) -> str:
    if not spec:
        return cell
    if not _FORMAT.fullmatch(spec):
        raise BenchError(f'"{{{column}:{spec}}}" has no format that a card knows. Write it like {{{column}:03d}}.')
    try:
        number = float(cell.replace(",", ".")) if looks_numeric(cell) else cell
        return format(int(number) if isinstance(number, float) and number.is_integer() else number, spec)
    except ValueError:
        raise UnsuitedCell(column, f'is "{cell}", which does not suit {{{column}:{spec}}}.') from None
