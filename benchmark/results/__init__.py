"""What a run produced. Every score and figure is derived from this, so a report never trains."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..records import RunRecord
from ..scoring import frames
from ..scoring.across import Across
from ..scoring.standings import Standings
from ..scoring.table import tables_of
from ..scoring.tables import Tables
from . import stored

if TYPE_CHECKING:
    from ..report.figures.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """A run's record (run.json), its predictions, and what its fits and folds were. See docs/outputs.md."""

    record: RunRecord
    predictions: pd.DataFrame
    fits: pd.DataFrame
    folds: pd.DataFrame
    noisy: pd.DataFrame = field(default_factory=pd.DataFrame)
    replay: pd.DataFrame = field(default_factory=pd.DataFrame)
    censored: pd.DataFrame = field(default_factory=pd.DataFrame)
    importances: pd.DataFrame = field(default_factory=pd.DataFrame)
    totals: pd.DataFrame = field(default_factory=pd.DataFrame)  # of the published rows

    def __repr__(self) -> str:
        return f"<Results: {len(self.record.entries)} leaderboard rows, {len(self.predictions)} predictions>"

    def _repr_html_(self) -> str:
        from ..report.page import notebook_html

        return notebook_html(self)

    @property
    def frames(self) -> dict[str, pd.DataFrame]:
        """The frames that are stored, by name."""
        return {name: getattr(self, name) for name in stored.FRAMES}

    @cached_property
    def standings(self) -> list[Standings]:
        """The scores and verdicts of each data set, task and split."""
        return [Standings.of(table) for table in tables_of(self.record, self.frames)]

    @cached_property
    def tables(self) -> Tables:
        """What follows from several tables together."""
        return Tables(self.standings)

    @property
    def across(self) -> list[Across]:
        """The mean ranks of each task and split that was run on several data sets."""
        return self.tables.across

    @cached_property
    def overall(self) -> pd.DataFrame:
        """Each method's skill and win rate over the data sets of each task; empty for a run on one."""
        return frames.overall(self.tables.rankings)

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """One row for each data set, task, split and method."""
        return frames.leaderboard(self.standings)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """Each method against the best and against the clock."""
        return frames.comparisons(self.standings)

    @cached_property
    def duels(self) -> pd.DataFrame:
        """Every pair of methods in a table, with the interval of their difference and its verdict."""
        return frames.duels(self.standings)

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """The cost of changing tools as each method said; empty where life has no end."""
        return frames.decisions(self.standings)

    @cached_property
    def inspections(self) -> pd.DataFrame:
        """What inspections gained each method; empty for a run without `inspect=`."""
        return frames.inspections(self.standings)

    @cached_property
    def per_tool(self) -> pd.DataFrame:
        """Each method's error on each tool."""
        return frames.per_tool(self.standings)

    @cached_property
    def per_class(self) -> pd.DataFrame:
        """Each method's precision and recall of each class."""
        return frames.per_class(self.standings)

    @cached_property
    def robustness(self) -> pd.DataFrame:
        """Scores on test recordings with noise, a lost sensor or a drifted gain; empty for a run without those."""
        return frames.robustness(self.standings)

    def plot(
        self,
        figure: str = "scores",
        *,
        dataset: str | None = None,
        task: str | None = None,
        split: str | None = None,
        method: str | None = None,
    ) -> Figure:
        """One kind of figure from the report, for the tables that match. docs/outputs.md lists the kinds.

        A figure of one method is of each table's leader, unless `method` is given.
        """
        from ..report.figures.catalogue import plot

        return plot(self, figure, {"dataset": dataset, "task": task, "split": split}, method)

    def save(self, folder: str | Path, also: Callable[[Path], None] | None = None) -> list[Path]:
        """Store the results in place of the folder's last run, all or nothing, with any files that `also` writes."""
        measured = {each.entry.key: each.entry for standings in self.standings for each in standings.methods.values()}
        record = replace(self.record, entries=tuple(measured.get(entry.key, entry) for entry in self.record.entries))
        return stored.save(Path(folder), record, self.frames, also)

    @classmethod
    def load(cls, folder: str | Path) -> Results:
        """Open the output folder of a run."""
        record, found = stored.load(Path(folder))
        return cls(record, **found)
