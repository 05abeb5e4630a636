"""A split as it was asked for, and the folds that it draws."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ... import registry
from ...arrays import Array
from ...data.dataset import Dataset
from ...data.wear import wear_states
from ...errors import BenchError, NotApplicable
from ...learning.rows import Rows
from ...learning.windowing import Windowing
from ...options import bind, parse, rewritten
from ...splits.folds import Fold, Recordings, RecutOptions, SplitOptions, positions
from ...splits.variants import fewer_tools
from ..caching.requests import windowing_of


def _no_rows() -> Array:
    return np.arange(0)


class Runs(NamedTuple):
    """Positions, kept as runs of consecutive ones: a thousand folds must not each hold a list of nearly every row."""

    starts: Array
    lengths: Array

    @classmethod
    def of(cls, rows: Array) -> Runs:
        begins = np.flatnonzero(np.diff(rows, prepend=-2) != 1)
        return cls(rows[begins], np.diff(begins, append=len(rows)))

    @property
    def size(self) -> int:
        return int(self.lengths.sum())

    def positions(self) -> Array:
        before = np.cumsum(self.lengths) - self.lengths
        return np.asarray(np.arange(self.size) + np.repeat(self.starts - before, self.lengths))


@dataclass(frozen=True)
class PlannedFold:
    """A fold in positions."""

    repeat: int
    name: str
    train_runs: Runs
    test: Array
    kept: Array  # the test rows whose predictions are stored: the scored ones, and those with a censored life
    scored: Array  # those of them that have a label
    group: Array  # of each row of the table, for the inner folds
    by: str | None = "tool"  # the column behind `group`
    forward: bool = False
    official: bool = False  # its publisher chose the rows to score
    target: Array = field(default_factory=_no_rows)
    withheld: Array = field(default_factory=_no_rows)

    @property
    def train(self) -> Array:
        return self.train_runs.positions()

    def labelled_train(self, rows: Rows) -> Array:
        """The training rows that come with their label."""
        given = rows.labelled.copy()
        given[self.withheld] = False
        train = self.train
        labelled: Array = train[given[train]]
        return labelled


@dataclass(frozen=True)
class SplitChoice:
    """One table's split."""

    name: str  # as typed
    entry: registry.SplitEntry
    options: Mapping[str, Any]  # those of the function's own that were set
    common: SplitOptions

    @classmethod
    def of(cls, text: str) -> SplitChoice:
        spec = parse(text)
        entry = registry.splits[spec.name]
        kind = RecutOptions if entry.recut else SplitOptions
        own, common = bind(text, spec.options, entry.function, kind)
        return cls(spec.text, entry, own, kind(**common))

    @property
    def variant_of(self) -> str:
        """Its name without `inspect` and `train`; empty where it has neither."""
        varied = [name for name in ("inspect", "train") if getattr(self.common, name)]
        return rewritten(self.name, dict.fromkeys(varied)) if varied else ""

    def recut(self, dataset: Dataset) -> Windowing | None:
        """The windows that become rows, if any do."""
        if not isinstance(self.common, RecutOptions):
            return None
        if dataset.signals is None:
            raise NotApplicable("The split cuts raw signals into windows, and the data set has none.")
        return replace(windowing_of(dataset.signals, self.common.window, self.common.stride), recut=True)

    def draw(self, dataset: Dataset, task: str, frame: pd.DataFrame, rows: Rows) -> list[PlannedFold]:
        """The folds of every repeat over the rows of `frame`, also those that have nothing to score."""
        strata = _strata(dataset, task, rows)
        return [
            fold
            for repeat in range(self.common.repeats)
            for fold in self._repeat(Recordings(frame, task, strata, np.random.default_rng(repeat)), rows, repeat)
        ]

    def _repeat(self, recordings: Recordings, rows: Rows, repeat: int) -> list[PlannedFold]:
        where = f'{self.entry.source}: the split "{self.name}"'
        try:
            folds = list(_planned(self.entry.function(recordings, **self.options), recordings, rows, repeat))
        except (NotApplicable, BenchError):
            raise
        except Exception as error:
            raise BenchError(f"{where} failed with {error!r}") from error
        scoring = [fold for fold in folds if len(fold.scored)]
        if not scoring:
            raise NotApplicable("The split leaves no labelled row to test on.")
        if len({fold.name for fold in folds}) < len(folds):
            raise BenchError(f"{where} gives two folds the same name.")
        if self.common.train:
            folds = list(_with_fewer_tools(folds, rows, self.common.train))
        for fold in folds:
            if len(fold.kept) and not len(fold.labelled_train(rows)):
                raise NotApplicable(f'The fold "{fold.name}" leaves no labelled row to train on.')
        if self.common.draw:
            drawn = scoring[recordings.rng.integers(len(scoring))]
            return [fold for fold in folds if fold.name == drawn.name]
        return folds


def _strata(dataset: Dataset, task: str, rows: Rows) -> Array:
    kind = registry.tasks[task].kind
    if kind.is_classification:
        return rows.y
    return wear_states(rows.y, dataset.states if kind.from_wear else ())


def _planned(folds: Iterator[Fold], recordings: Recordings, rows: Rows, repeat: int) -> Iterator[PlannedFold]:
    groups: dict[str | None, Array] = {None: np.arange(len(rows))}
    labelled = rows.labelled
    to_keep = (labelled | ~np.isnan(rows.at_least)) & np.isnan(rows.inspected)
    for fold in folds:
        if fold.by and fold.by not in groups:
            groups[fold.by] = recordings.column(fold.by).factorize(use_na_sentinel=False)[0]
        test = positions(fold.test)
        kept = test[to_keep[test]]
        if fold.scored is not None:
            kept = kept[np.isin(kept, positions(fold.scored))]
        yield PlannedFold(
            repeat=repeat,
            name=str(fold.name),
            train_runs=Runs.of(positions(fold.train)),
            test=test,
            kept=kept,
            scored=kept[labelled[kept]],
            group=groups[fold.by],
            by=fold.by,
            forward=fold.forward,
            official=fold.scored is not None,
            target=positions(fold.target),
            withheld=positions(fold.withheld),
        )


def _with_fewer_tools(folds: list[PlannedFold], rows: Rows, count: int) -> Iterator[PlannedFold]:
    for number, fold in enumerate(folds):
        # A generator of its own, so that the split's other draws are those that it makes without this option.
        rng = np.random.default_rng([fold.repeat, number, 1])
        fewer = fewer_tools(fold.train, fold.labelled_train(rows), rows.first, count, rng)
        yield replace(fold, train_runs=Runs.of(fewer))
