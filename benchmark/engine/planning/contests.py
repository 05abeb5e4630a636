"""A table of the leaderboard: one data set, task and split, with the folds that all its methods share."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ... import registry
from ...arrays import Array
from ...cache import digest, digest_of
from ...data.dataset import Dataset
from ...data.wording import some
from ...errors import BenchError, NotApplicable
from ...learning.rows import Rows
from ...learning.task import OfTarget
from ...learning.windowing import Windowing
from ...records import HeldOut
from ...signals.windows import count_windows
from ...splits.audit import Audit, Leak, Sides
from ...splits.folds import positions
from ...splits.variants import inspections
from ...tasks.kind import TaskKind
from ..caching.view_store import ViewStore
from .folds import PlannedFold, Runs, SplitChoice
from .replays import why_not_replayed
from .rows import labelled_rows, with_ends


@dataclass(frozen=True)
class Contest:
    """Rows with all their labels, which stay in this process, and the folds over them."""

    kind: TaskKind
    frame: pd.DataFrame
    source: Array  # each row's recording, as a position in the data set
    window: Array | None  # each row's window, after a recut
    rows: Rows
    folds: list[PlannedFold]
    leak: Leak | None = None
    holds_out: HeldOut = ""
    replayed: bool = False  # its tested tools' lives are run again, with each method deciding when they come out
    not_replayed: str = ""  # why, where life has an end

    @classmethod
    def build(cls, store: ViewStore, task: str, split: SplitChoice, contents: Array) -> Contest:
        """`contents` are equal for recordings that are copies of each other."""
        dataset, kind = store.dataset, registry.tasks[task].kind
        source, window = _rows_of(store, split.recut(dataset))
        frame = dataset.table.iloc[source].reset_index(drop=True)
        rows = rows_to_split(dataset, task, split).take(source)
        folds = [fold for fold in split.draw(dataset, task, frame, rows) if len(fold.kept)]

        audit = Audit(frame, contents[source], kind, rows.y)

        def sides() -> Iterator[Sides]:
            return ((fold.train, fold.kept) for fold in folds)

        leak, holds_out = audit.first_leak(sides()), audit.holds_out(sides)

        has_end = dataset.has_end and not kind.is_classification and (kind.from_wear or kind.from_end)
        obstacle = why_not_replayed(dataset, kind, rows, folds) if has_end else ""
        replayed = has_end and not obstacle
        # Elsewhere the end of a training tool's life could tell of its tested rows.
        if replayed or kind.from_end:
            rows = with_ends(rows, dataset)
        return cls(kind, frame, source, window, rows, folds, leak, holds_out, replayed, obstacle)

    @classmethod
    def whole(cls, dataset: Dataset, task: str, target: str | None) -> Contest:
        """One fold, which trains on every row and tests none. `target` is the condition to adapt to."""
        conditions = dataset.table["condition"]
        if target is not None and target not in (known := list(conditions.unique())):
            quoted = some((f'"{name}"' for name in known), 20)
            raise BenchError(f'{dataset.name} has no condition "{target}". It has: {quoted}.')
        rows, kind = labelled_rows(dataset, task), registry.tasks[task].kind
        if kind.from_wear or kind.from_end:
            rows = with_ends(rows, dataset)
        every, none = np.arange(len(rows)), np.arange(0)
        fold = PlannedFold(
            0, "all", Runs.of(every), none, none, none, rows.group, target=positions(conditions.isin([target]))
        )
        return cls(kind, dataset.table, every, None, rows, [fold])

    @property
    def inspected(self) -> Array:
        """Marks the rows whose wear is revealed to their tools' later rows."""
        return ~np.isnan(self.rows.inspected)

    @cached_property
    def of_target(self) -> OfTarget:
        """The most that any fold has of its target domain to train on."""
        most: OfTarget = "nothing"
        for fold in self.folds:
            adapted_on = np.intersect1d(fold.train, fold.target) if len(fold.target) else fold.target
            if self.rows.labelled[np.setdiff1d(adapted_on, fold.withheld)].any():
                return "labels"
            if len(adapted_on):
                most = "recordings"
        return most

    @cached_property
    def fold_keys(self) -> list[str]:
        """For each fold, a digest of all that it and its table's labels hold."""
        rows = self.rows
        labels = rows.y, rows.wear, rows.at_least, rows.inspected, rows.end, rows.ended, rows.states
        content = digest(rows.tool, rows.recording, rows.order, rows.clock, *labels, list(rows.settings))
        content = digest(content, *rows.settings.values())
        groups = {fold.by: fold.group for fold in self.folds}
        grouped = {by: digest(content, group) for by, group in groups.items()}
        return [
            digest(grouped[fold.by], *fold.train_runs, fold.test, fold.kept, fold.forward, fold.target, fold.withheld)
            for fold in self.folds
        ]

    @property
    def folds_digest(self) -> str:
        """Equal for tables whose folds hold the same rows."""
        parts = ((fold.repeat, fold.name, fold.train, fold.test, fold.withheld) for fold in self.folds)
        # A data set's checksum covers its wear and its faults. Other labels follow from its options, such as `cap`.
        labels = [self.rows.y] if self.kind.from_end else []
        return digest_of(itertools.chain([self.rows.recording], itertools.chain.from_iterable(parts), labels))


def rows_to_split(dataset: Dataset, task: str, split: SplitChoice) -> Rows:
    """A data set's labelled rows, with the split's inspections."""
    rows, kind = labelled_rows(dataset, task), registry.tasks[task].kind
    if split.common.inspect is None:
        return rows
    if not (kind.from_wear or kind.from_end):
        raise NotApplicable(f"An inspection reveals wear, which the {kind.name} task does not use.")
    if split.entry.recut:
        raise NotApplicable("Inspections are of whole recordings, and the split cuts them into windows.")
    return replace(rows, inspected=np.where(inspections(dataset.table, split.common.inspect), rows.wear, np.nan))


def _rows_of(store: ViewStore, recut: Windowing | None) -> tuple[Array, Array | None]:
    """Each row's recording and, after a recut, its window."""
    recordings = np.arange(len(store.dataset.table))
    if recut is None or store.surveys is None:
        return recordings, None
    counts = count_windows(np.array([survey.kept for survey in store.surveys]), recut.window, recut.stride)
    source = np.repeat(recordings, counts)
    first_rows = np.cumsum(counts) - counts
    return source, np.arange(len(source)) - first_rows[source]
