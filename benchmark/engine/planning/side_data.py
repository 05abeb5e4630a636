"""Another data set for a method to learn from, such as a teacher's, cleared of each fold's test tools."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...arrays import Array
from ...cache import digest
from ...learning.rows import Rows
from ...learning.task import SideData
from ...tasks.kind import TaskKind
from ..caching.requests import Request
from ..caching.view_store import ViewStore
from .contests import Contest
from .folds import PlannedFold
from .rows import labelled_rows

FEWEST_SHARED_MEASUREMENTS = 5  # distinct values of wear that two tools must have in common to be one specimen
SHARED_MEASUREMENTS = 0.9  # and the share of the shorter record that those must make up


@dataclass(frozen=True)
class Side:
    """The other data set, in the method's view."""

    store: ViewStore
    request: Request
    rows: Rows
    copies: tuple[Array, Array]  # pairs of positions, in the study's data set and in this one, of the same recording
    twins: tuple[tuple[str, str], ...]  # pairs of tools, there and here, that are the same specimen

    @classmethod
    def of(
        cls, store: ViewStore, request: Request, kind: TaskKind, own: ViewStore, copies: tuple[Array, Array]
    ) -> Side:
        # Wear states are given as the wear, since the two data sets need not share their thresholds.
        rows = labelled_rows(store.dataset, "wear" if kind.from_wear else kind.name)
        return cls(store, request, rows, copies, _twins(own, store, copies))

    @cached_property
    def digest(self) -> str:
        dataset, rows = self.store.dataset, self.rows
        labels = rows.y, rows.at_least, dataset.states, dataset.classes
        return digest(self.store.key(self.request), rows.tool, rows.order, *labels, *self.copies, self.twins)

    def for_fold(self, contest: Contest, fold: PlannedFold) -> SideData:
        """Of a tested tool's twin, only those recordings stay that the fold itself trains on, with their labels."""
        hidden = np.union1d(fold.test, fold.withheld)
        own, other = self.copies
        trained_on = np.isin(own, contest.source[np.setdiff1d(fold.train, hidden)])
        tested = np.isin(own, contest.source[hidden])
        # A tool that the fold leaves out altogether, as `train=4` does, is kept from the teacher too.
        open_tools = set(contest.rows.tool[fold.train]) - set(contest.rows.tool[hidden])
        twins = [twin for tool, twin in self.twins if tool not in open_tools]

        kept = ~np.isin(self.rows.tool, twins)
        kept[other[trained_on]] = True
        kept[other[tested]] = False

        dataset = self.store.dataset
        rows = replace(self.rows, sensors=self.store.view(self.request), clock=None, settings={}).take(kept)
        return SideData(dataset.name, rows, dataset.states, dataset.classes, digest(self.digest, kept), self.twins)


def _twins(own: ViewStore, other: ViewStore, copies: tuple[Array, Array]) -> tuple[tuple[str, str], ...]:
    """Tools that share a recording, a record of wear, or a name where that is likely to mean the same specimen."""
    own_table, other_table = own.dataset.table, other.dataset.table
    pairs = set(zip(own_table["tool"].to_numpy()[copies[0]], other_table["tool"].to_numpy()[copies[1]], strict=True))
    pairs.update(_same_wear(own_table, other_table))
    one_source = bool(own.dataset.source) and own.dataset.source == other.dataset.source
    sizes = other_table["tool"].value_counts()
    for tool, size in own_table["tool"].value_counts().items():
        # Two exports of one experiment give a tool the same name and the same number of recordings.
        if tool in sizes and (one_source or sizes[tool] == size):
            pairs.add((tool, tool))
    return tuple(sorted((str(tool), str(twin)) for tool, twin in pairs))


def _same_wear(own: pd.DataFrame, other: pd.DataFrame) -> list[tuple[str, str]]:
    """Tools with the same measurements, as a table of features has with the raw signals that it was made from."""
    ours, theirs = _measurements(own), _measurements(other)
    shared = ours.merge(theirs, on=["order", "digits"], suffixes=("_own", "_other"))
    counts = shared.groupby(["tool_own", "tool_other"])["digits"].nunique()
    our_counts, their_counts = (each.groupby("tool")["digits"].nunique() for each in (ours, theirs))
    return [
        (one, another)
        for (one, another), count in counts.items()
        if count >= max(FEWEST_SHARED_MEASUREMENTS, SHARED_MEASUREMENTS * min(our_counts[one], their_counts[another]))
    ]


def _measurements(table: pd.DataFrame) -> pd.DataFrame:
    """Each measured wear by its first three digits, which are the same in mm and in µm."""
    measured = table[table["wear"] > 0]
    digits = [f"{wear * (1 + 1e-9):.2e}".partition("e")[0] for wear in measured["wear"]]
    return measured[["tool", "order"]].assign(digits=digits).astype({"digits": str}).drop_duplicates()
