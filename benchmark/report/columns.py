"""Tables as columns of text, which the terminal, the page, Markdown and LaTeX each lay out in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass

from . import words

ESSENTIAL, USEFUL, DETAIL = range(3)  # where room is short, columns go from the last level up


@dataclass(frozen=True)
class Column:
    title: str
    cells: Sequence[str]
    values: Sequence[float] | None = None  # what a column of figures sorts by
    level: int = ESSENTIAL


def figures(title: str, values: Sequence[float], decimals: int, level: int = ESSENTIAL) -> Column:
    return Column(title, [words.number(value, decimals) for value in values], values, level)


def fitting(columns: Sequence[Column], letters: int) -> list[Column]:
    """The essential columns, and as many useful ones as fit a line of this length."""

    def length(chosen: Sequence[Column]) -> int:
        return sum(2 + max(map(len, [column.title, *column.cells])) for column in chosen) - 2

    kept = [column for column in columns if column.level == ESSENTIAL]
    for column in columns:
        if column.level == USEFUL and length([*kept, column]) <= letters:
            kept.append(column)
    return kept
