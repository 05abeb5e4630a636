"""A run's stored frames, sorted into the tables within which methods are compared."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..arrays import Array
from ..data.names import natural
from ..records import TABLE_KEY, UNINSPECTED, DatasetRecord, EntryRecord, RunRecord, TableRecord
from ..tasks.kind import TaskKind

LARGEST = 1e100  # a diverged prediction is scored as this, so that its square is finite and it ranks last
FAULT_KEY = ["fault", "snr_db", "channel", "amount"]  # tells the rows of `noisy` apart
Diagnostics = Mapping[str, Any]  # what one fit said of itself. A plugin may put anything there


def grouped(frame: pd.DataFrame, names: list[str]) -> dict[tuple[Any, ...], pd.DataFrame]:
    """A frame's rows by their key. An empty frame may lack the columns."""
    return dict(iter(frame.groupby(names, sort=False))) if len(frame) else {}


@dataclass(frozen=True)
class Tested:
    """Where each of one method's stored rows stands in a table. `tool` indexes the table's tools."""

    seed: Array
    repeat: Array
    fold: Array
    tool: Array

    @cached_property
    def run(self) -> Array:
        """Each row's run, numbered from 0. A run is one seed and one repeat."""
        return np.unique(self.seed * (self.repeat.max() + 1) + self.repeat, return_inverse=True)[1]

    @cached_property
    def runs(self) -> list[Array]:
        """The positions of each run's rows."""
        return np.split(np.argsort(self.run, kind="stable"), np.bincount(self.run).cumsum()[:-1])


@dataclass(frozen=True)
class Scored(Tested):
    """A method's test rows. Classes are whole numbers."""

    recording: Array
    order: Array
    y_true: Array
    y_pred: Array
    y_low: Array
    y_high: Array
    probabilities: Array
    y_uninspected: Array  # NaN without inspections


@dataclass(frozen=True)
class Summed(Tested):
    """A published method's totals, as `TOTAL_COLUMNS` describes them."""

    label: Array
    rows: Array
    loss: Array
    predicted: Array


Form = TypeVar("Form", bound=Tested)


@dataclass(frozen=True)
class Table:
    """One data set, task and split, with its own rows of each stored frame."""

    record: TableRecord
    data: DatasetRecord
    entries: Mapping[str, EntryRecord]  # every method, with a score or without
    predictions: pd.DataFrame
    fits: pd.DataFrame
    folds: pd.DataFrame
    noisy: pd.DataFrame
    replay: pd.DataFrame
    censored: pd.DataFrame
    importances: pd.DataFrame
    totals: pd.DataFrame

    @property
    def kind(self) -> TaskKind:
        return self.record.kind

    @property
    def classes(self) -> tuple[str, ...]:
        return self.data.classes.get(self.record.task, ())

    @cached_property
    def tools(self) -> tuple[str, ...]:
        """Those with scored rows."""
        rows = self.totals if len(self.totals) else self.predictions
        return tuple(sorted(rows["tool"].unique(), key=natural)) if len(rows) else ()

    @cached_property
    def scored(self) -> dict[str, Scored]:
        """The methods that have predictions, in the study's order."""
        return self._by_method(self.predictions, Scored, self._predicted()) if len(self.predictions) else {}

    @cached_property
    def tested(self) -> dict[str, Scored | Summed]:
        """The methods that have a score, in the study's order: those with predictions, and the published ones."""
        found: dict[str, Scored | Summed] = dict(self.scored)
        if len(self.totals):
            sums = {name: self.totals[name].to_numpy() for name in ("label", "rows", "loss", "predicted")}
            found |= self._by_method(self.totals, Summed, sums)
        return {name: found[name] for name in self.entries if name in found}

    @property
    def layout(self) -> Tested:
        """The first method's rows, for the folds and tools that all share."""
        return next(iter(self.tested.values()))

    @cached_property
    def is_joined(self) -> bool:
        """Whether it has published rows."""
        return any(entry.reference for entry in self.entries.values())

    @cached_property
    def blocks(self) -> Array | None:
        """See `blocks_of`."""
        rows = self.layout
        first = rows.runs[0]
        return blocks_of(rows.tool[first], rows.fold[first], len(self.tools))

    @cached_property
    def clock(self) -> str | None:
        """The baseline that knows a tool's age."""
        return next((name for name, entry in self._baselines() if "clock" in entry.inputs), None)

    @cached_property
    def constant(self) -> str | None:
        """The baseline that knows nothing."""
        return next((name for name, entry in self._baselines() if not entry.inputs), None)

    @property
    def baseline(self) -> str | None:
        """What each row is set against."""
        return self.clock or self.constant

    def is_fair(self, method: str) -> bool:
        """Whether a method has no leak beyond its table's, so that it may be set against the others."""
        return bool(self.record.leaky) or not self.entries[method].leaky

    def mark_of(self, method: str) -> str:
        """Why a row's score may be too good; empty where nothing is known against it."""
        if method not in self.entries:  # such as the replay's fixed interval
            return ""
        if not self.is_fair(method):
            return "LEAKY"
        entry = self.entries[method]
        marks = []
        if entry.warnings:
            marks.append("suspected leak")
        elif not entry.audited:
            marks.append("not audited")
        if entry.developed_here:
            marks.append("developed here")
        return ", ".join(marks)

    @cached_property
    def diagnostics(self) -> dict[str, list[Diagnostics]]:
        """What each method's fits said of themselves, in the first seed and repeat."""
        told: dict[str, list[Diagnostics]] = {}
        if len(self.fits):
            first = self.fits[(self.fits[["seed", "repeat"]] == self.fits[["seed", "repeat"]].min()).all(axis=1)]
            for method, text in zip(first["method"], first["diagnostics"], strict=True):
                told.setdefault(method, []).append(json.loads(text or "{}"))
        return told

    def _baselines(self) -> Iterator[tuple[str, EntryRecord]]:
        return ((name, self.entries[name]) for name in self.tested if self.entries[name].baseline)

    def _predicted(self) -> dict[str, Array]:
        rows = self.predictions
        label = int if self.kind.is_classification else float
        return {
            "recording": rows["recording"].to_numpy(),
            "y_true": rows["y_true"].to_numpy(label),
            "y_pred": rows["y_pred"].clip(-LARGEST, LARGEST).to_numpy(label),
            "y_uninspected": rows.reindex(columns=[UNINSPECTED]).to_numpy(float)[:, 0].clip(-LARGEST, LARGEST),
            "probabilities": rows.reindex(columns=[f"p_{index}" for index in range(len(self.classes))]).to_numpy(float),
            **{name: rows[name].to_numpy(float) for name in ("order", "y_low", "y_high")},
        }

    def _by_method(self, rows: pd.DataFrame, form: type[Form], further: dict[str, Array]) -> dict[str, Form]:
        tool, names = pd.factorize(rows["tool"])
        columns = further | {
            "tool": pd.Index(self.tools).get_indexer(names)[tool],
            "fold": pd.factorize(rows["fold"])[0],
            **{name: rows[name].to_numpy(int) for name in ("seed", "repeat")},
        }
        positions = rows.groupby("method", sort=False).indices
        return {
            method: form(**{name: column[positions[method]] for name, column in columns.items()})
            for method, entry in self.entries.items()
            if entry.status == "ok" and method in positions
        }


def tested_in(tool: Array, fold: Array) -> tuple[Array, Array]:
    """Each pair of a tool and a fold that tests it, once, from rows that number both from 0."""
    folds = fold.max() + 1
    return np.divmod(np.unique(tool * folds + fold), folds)


def blocks_of(tool: Array, fold: Array, tools: int) -> Array | None:
    """Each tool's fold, from one run's rows, where folds hold several whole tools: those share a trained model."""
    tool, fold = tested_in(tool, fold)
    if not np.array_equal(tool, np.arange(tools)) or len(set(fold)) == tools:
        return None
    return np.unique(fold, return_inverse=True)[1]


def tables_of(record: RunRecord, frames: Mapping[str, pd.DataFrame]) -> Iterator[Table]:
    """The tables of a run, in the study's order."""
    entries: dict[tuple[str, ...], dict[str, EntryRecord]] = {}
    for entry in record.entries:
        entries.setdefault(entry.table_key, {})[entry.method] = entry
    parts = {name: grouped(frame, TABLE_KEY) for name, frame in frames.items()}
    nothing = pd.DataFrame()
    for table in record.tables:
        own = {name: by_table.get(table.key, nothing) for name, by_table in parts.items()}
        yield Table(table, record.datasets[table.dataset], entries.get(table.key, {}), **own)
