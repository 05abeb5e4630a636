"""Tables as columns of text, which the terminal, the page, Markdown and LaTeX each lay out in their own way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import words

ESSENTIAL, USEFUL, DETAIL = range(3)  # where room is short, columns go from the last level up
LONGEST_TITLE = 12  # letters: a longer title folds
LONGEST_NAME = 40  # and so does a longer name
GAP = 2


@dataclass(frozen=True, eq=False)
class TextColumn:
    title: str
    cells: Sequence[str]
    values: Sequence[float] | None = None  # what a column of figures sorts by
    level: int = ESSENTIAL
    meaning: str = ""  # for the glossary

    @cached_property
    def letters(self) -> int:
        """The width that it needs, where long titles and names are folded."""
        title = max([min(len(self.title), LONGEST_TITLE), *map(len, self.title.split())])
        longest = max([title, *map(len, self.cells)])
        return min(longest, LONGEST_NAME) if self.values is None else longest


@dataclass(frozen=True)
class Sheet:
    """A table of text."""

    title: str
    subject: str  # the data set, task and split, by their names
    caption: str  # what it shows, as a sentence that stands alone
    columns: Sequence[TextColumn]
    notes: Sequence[str] = ()
    starred: Sequence[bool] = ()
    leaky: bool = False

    @property
    def heading(self) -> str:
        return ": ".join(filter(None, [self.subject, self.title]))


def names(methods: Iterable[str]) -> TextColumn:
    return TextColumn("method", list(methods))


def figures(
    title: str, values: Sequence[float], decimals: int, level: int = ESSENTIAL, meaning: str = ""
) -> TextColumn:
    return TextColumn(title, [words.number(value, decimals) for value in values], values, level, meaning)


def shares(title: str, values: Sequence[float], level: int = ESSENTIAL, meaning: str = "") -> TextColumn:
    return TextColumn(
        title, [words.percent(value) if np.isfinite(value) else "" for value in values], values, level, meaning
    )


def filled(columns: Iterable[TextColumn]) -> list[TextColumn]:
    return [column for column in columns if any(column.cells)]


def letters(columns: Sequence[TextColumn]) -> int:
    return sum(column.letters + GAP for column in columns) - GAP


def fitting(columns: Sequence[TextColumn], most: int) -> list[TextColumn]:
    """The essential columns, and as many useful ones as fit a line of so many letters."""
    kept = [column for column in columns if column.level == ESSENTIAL]
    for column in columns:
        if column.level != USEFUL:
            continue
        if letters([*kept, column]) <= most:
            kept.append(column)
        elif column.values is not None:  # later figures may need this one, as a width needs its coverage
            break
    return [column for column in columns if column in kept]


def in_parts(columns: Sequence[TextColumn], most: int) -> list[list[TextColumn]]:
    """All the columns, as tables that each fit a line of so many letters and name their rows again."""
    naming = [column for column in columns if column.title in ("table", "method")]
    parts: list[list[TextColumn]] = [[]]
    for column in columns:
        if len(parts[-1]) > 1 and letters([*parts[-1], column]) > most:
            parts.append(list(naming))
        parts[-1].append(column)
    return parts if columns else []
