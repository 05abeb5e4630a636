"""A table of the leaderboard: one data set, task and split, with the folds that all its methods share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ... import registry
from ...arrays import Array
from ...data.dataset import Dataset, as_text, wear_states
from ...data.wording import some
from ...errors import BenchError, NotApplicable
from ...learning.rows import Rows
from ...learning.views import Windowing
from ...options import bind, parse
from ...signals.windows import count_windows
from ...splits.audit import find_leak
from ...splits.folds import Fold, Recordings, RecutOptions, SplitOptions, positions
from ..caching.cache import digest
from ..caching.requests import cut_of
from ..caching.view_store import ViewStore


@dataclass(frozen=True)
class Split:
    """A split as it was asked for."""

    name: str  # as typed
    entry: registry.SplitEntry
    options: Mapping[str, Any]
    common: SplitOptions

    @classmethod
    def of(cls, text: str) -> Split:
        spec = parse(text)
        entry = registry.splits[spec.name]
        kind = RecutOptions if entry.recut else SplitOptions
        own, common = bind(text, spec.options, entry.function, kind)
        return cls(spec.text, entry, own, kind(**common))

    def recut(self, dataset: Dataset) -> Windowing | None:
        """The windows that become rows, if any do."""
        if not isinstance(self.common, RecutOptions):
            return None
        if dataset.signals is None:
            raise NotApplicable("The split cuts raw signals into windows, and the data set has none.")
        return replace(cut_of(dataset.signals, self.common.window, self.common.stride), recut=True)


@dataclass(frozen=True)
class PlannedFold:
    """A fold in positions, with a digest of all that it and its table's labels hold."""

    repeat: int
    name: str
    train: Array
    test: Array
    scored: Array  # the test rows that have a label
    group: Array
    forward: bool
    target: Array
    withheld: Array
    digest: str


@dataclass(frozen=True)
class Contest:
    """Rows with all their labels, which stay in this process, and the folds over them."""

    frame: pd.DataFrame
    source: Array  # each row's recording, as a position in the data set
    window: Array | None  # each row's window, after a recut
    rows: Rows
    folds: list[PlannedFold]
    leak: str

    @classmethod
    def build(cls, views: ViewStore, task: str, split: Split) -> Contest:
        dataset = views.dataset
        source, window = _rows_of(views, split.recut(dataset))
        frame = dataset.table.iloc[source].reset_index(drop=True)
        rows = labelled_rows(dataset, task).take(source)
        strata = wear_states(rows.y, dataset.states) if task == "wear" else rows.y
        content = digest(rows.tool, rows.recording, rows.order, rows.clock, rows.y, rows.wear, rows.states)
        content = digest(content, list(rows.settings), *rows.settings.values())
        folds = [
            fold
            for repeat in range(split.common.repeats)
            for fold in _draw(split, Recordings(frame, task, strata, np.random.default_rng(repeat)), repeat, content)
        ]
        leak = find_leak(frame, views.digests[source], ((fold.train, fold.scored) for fold in folds))
        return cls(frame, source, window, rows, folds, leak)

    @classmethod
    def whole(cls, dataset: Dataset, task: str, target: str | None) -> Contest:
        """One fold, which trains on every row and tests none. `target` is the condition to adapt to."""
        conditions = dataset.table["condition"]
        if target is not None and target not in (known := list(conditions.unique())):
            quoted = some((f'"{name}"' for name in known), 20)
            raise BenchError(f'{dataset.name} has no condition "{target}". It has: {quoted}.')
        rows, domain = labelled_rows(dataset, task), positions(conditions.isin([target]))
        every, none = np.arange(len(rows)), np.arange(0)
        fold = PlannedFold(0, "all", every, none, none, rows.group, False, domain, withheld=none, digest="")
        return cls(dataset.table, every, None, rows, [fold], leak="")

    @property
    def folds_digest(self) -> str:
        """Equal for tables whose folds hold the same rows."""
        parts = ((fold.repeat, fold.name, fold.train, fold.test, fold.withheld) for fold in self.folds)
        return digest(self.rows.recording, *(part for each in parts for part in each))


def labelled_rows(dataset: Dataset, task: str | None) -> Rows:
    """A data set's rows with the labels of a task, or with none, and as yet without sensors."""
    table = dataset.table
    numeric = {name: pd.api.types.is_numeric_dtype(table[name]) for name in dataset.settings}
    bare = Rows.new(table["tool"].to_numpy(str), table["recording"].to_numpy(str), table["order"].to_numpy(float))
    return replace(
        bare,
        y=bare.y if task is None else dataset.labels(task),
        wear=table["wear"].to_numpy(float) if task in ("wear", "state") else bare.wear,
        clock=table["clock"].to_numpy(float),
        settings={
            n: table[n].to_numpy(float) if is_n else as_text(table[n]).to_numpy(str) for n, is_n in numeric.items()
        },
        states=dataset.states if task == "state" else (),
        classified=task != "wear",
    )


def _rows_of(views: ViewStore, recut: Windowing | None) -> tuple[Array, Array | None]:
    recordings = np.arange(len(views.dataset.table))
    if recut is None or views.surveys is None:
        return recordings, None
    counts = count_windows(np.array([each.stop - each.start for each in views.surveys]), recut.window, recut.stride)
    source = np.repeat(recordings, counts)
    return source, np.arange(len(source)) - (np.cumsum(counts) - counts)[source]


def _draw(split: Split, recordings: Recordings, repeat: int, content: str) -> list[PlannedFold]:
    """One repeat's folds. A fold with nothing to score is left out."""
    try:
        folds = list(_planned(split.entry.function(recordings, **split.options), recordings, repeat, content))
    except (NotApplicable, BenchError):
        raise
    except Exception as error:
        raise BenchError(f'{split.entry.source}: the split "{split.name}" failed with {error!r}') from error
    if not folds:
        raise NotApplicable("The split leaves no labelled row to test on.")
    if len({fold.name for fold in folds}) < len(folds):
        raise BenchError(f'{split.entry.source}: the split "{split.name}" gives two folds the same name.')
    for fold in folds:
        if not recordings.labelled[np.setdiff1d(fold.train, fold.withheld)].any():
            raise NotApplicable(f'The fold "{fold.name}" leaves no labelled row to train on.')
    return [folds[recordings.rng.integers(len(folds))]] if split.common.draw else folds


def _planned(folds: Iterator[Fold], recordings: Recordings, repeat: int, content: str) -> Iterator[PlannedFold]:
    groups: dict[str | None, Array] = {None: np.arange(len(recordings))}
    labelled = recordings.labelled
    for fold in folds:
        train, test, target, withheld = map(positions, (fold.train, fold.test, fold.target, fold.withheld))
        if fold.by and fold.by not in groups:
            groups[fold.by] = recordings.column(fold.by).factorize(use_na_sentinel=False)[0]
        if labelled[test].any():
            parts = (groups[fold.by], fold.forward, target, withheld)
            key = digest(content, train, test, *parts)
            yield PlannedFold(repeat, str(fold.name), train, test, test[labelled[test]], *parts, key)
