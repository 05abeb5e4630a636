"""The card settings that say how a file is laid out."""

from dataclasses import dataclass
from typing import Literal

HEAD_ROWS = 500  # a header is looked for in this many rows

DateOrder = Literal["day-first", "month-first"]


@dataclass(frozen=True)
class Layout:
    """Each is needed only where a file is ambiguous. Rows are numbered from 1, as a spreadsheet shows them."""

    format: str | None = None  # by default, the file's ending and first bytes tell
    sheet: str | None = None
    variable: str | None = None
    header: tuple[int, ...] | None = None  # the rows that hold the names; () says that there is none
    first_row: int | None = None  # of the data
    last_row: int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    dates: DateOrder | None = None
    time: str | bool = True  # the column of time; True to look for one; False to ignore the file's times and rate
