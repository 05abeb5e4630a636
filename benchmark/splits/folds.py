"""What a split is given, and what it yields."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import numpy as np
from annotated_types import Ge

from .. import registry
from ..arrays import Array
from ..errors import NotApplicable, did_you_mean
from ..kinds import Count

if TYPE_CHECKING:
    import pandas as pd

    from ..tasks.kind import TaskKind


@dataclass(frozen=True)
class SplitOptions:
    """The options that every split has."""

    draw: bool = False  # one of the folds, in place of all
    repeats: Count = 1
    train: Count | None = None  # this many of each fold's training tools, at random
    inspect: Annotated[int, Ge(2)] | None = None  # every Nth measurement of a tool is revealed to its later rows


@dataclass(frozen=True)
class RecutOptions(SplitOptions):
    """The options of a split that makes each window a row."""

    window: Count | None = None
    stride: Count | None = None


@dataclass(frozen=True)
class Recordings:
    """The rows to be split, sorted by tool and order. After a recut, each window is a row."""

    table: pd.DataFrame  # the data set's columns
    task: str
    strata: Array  # each row's class, or its wear state under `wear`, or else 0; NaN where it has no label
    rng: np.random.Generator  # seeded by the repeat alone

    def __len__(self) -> int:
        return len(self.table)

    @property
    def kind(self) -> TaskKind:
        return registry.tasks[self.task].kind

    @property
    def labelled(self) -> Array:
        return ~np.isnan(self.strata)

    def column(self, name: str) -> pd.Series:
        """A column, by its name in any letter case."""
        from ..data.names import matches

        if not (found := matches(name, list(map(str, self.table)))):
            raise NotApplicable(f'The data set has no column "{name}".{did_you_mean(name, map(str, self.table))}')
        return self.table.iloc[:, found[0]]

    def groups(self, by: str) -> pd.Series:
        """A column as names. There must be two, so that one can be held out."""
        from ..data.names import as_text

        groups = as_text(self.column(by))
        if groups[self.labelled].nunique() < 2:
            raise NotApplicable(f"All labelled recordings have the same {by}, so none can be held out.")
        return groups


@dataclass(frozen=True)
class Fold:
    """Rows to train on and rows to test on, each as a mask or as positions. A position may stand twice."""

    name: str
    train: Array | pd.Series
    test: Array | pd.Series
    by: str | None = "tool"  # the column that groups the inner folds; None where each row stands alone
    forward: bool = False  # inner folds hold out later recordings instead
    target: Array | pd.Series | None = None  # the rows of the target domain
    withheld: Array | pd.Series | None = None  # training rows that are given without their labels
    scored: Array | pd.Series | None = None  # the test rows that a publisher scores; such a fold is not replayed


def positions(rows: Array | pd.Series | None) -> Array:
    """A mask or a list of positions as rising positions."""
    array = np.asarray([] if rows is None else rows)
    return np.flatnonzero(array) if array.dtype == bool else np.sort(array.astype(int))
