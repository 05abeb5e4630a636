"""Stored predictions, sorted into the tables within which methods are compared."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..data.dataset import natural

TABLE_KEY = ["dataset", "task", "split"]
ROW_KEY = [*TABLE_KEY, "method"]
BASELINES = ("dummy", "clock")
LARGEST = 1e100  # a diverged prediction is scored as this, so that its square is finite and it ranks last
Record = Mapping[str, Any]


def key_of(record: Record, names: list[str]) -> tuple[str, ...]:
    return tuple(record[name] for name in names)


def grouped(frame: pd.DataFrame, names: list[str]) -> dict[tuple[str, ...], pd.DataFrame]:
    """A frame's rows by their key. An empty frame may lack the columns."""
    return dict(iter(frame.groupby(names, sort=False))) if len(frame) else {}


@dataclass(frozen=True)
class Scored:
    """One method's test rows in one table. `tool` indexes the table's tools, and classes are whole numbers."""

    seed: Array
    repeat: Array
    fold: Array
    tool: Array
    order: Array
    y_true: Array
    y_pred: Array
    y_low: Array
    y_high: Array
    probabilities: Array

    @cached_property
    def run(self) -> Array:
        """Each row's run, numbered from 0. A run is one seed and one repeat."""
        return np.unique(self.seed * (self.repeat.max() + 1) + self.repeat, return_inverse=True)[1]

    @cached_property
    def runs(self) -> list[Array]:
        """The positions of each run's rows."""
        return np.split(np.argsort(self.run, kind="stable"), np.bincount(self.run).cumsum()[:-1])


@dataclass(frozen=True)
class Table:
    """One data set, task and split. `entries` has every method, and `scored` those that have predictions."""

    dataset: str
    task: str
    split: str
    leaky: bool | None
    leak: str
    unseen: bool  # no fold trains on a tool that it tests
    data: Record
    entries: Mapping[str, Record]
    tools: tuple[str, ...]
    scored: Mapping[str, Scored]

    @property
    def key(self) -> tuple[str, str, str]:
        return self.dataset, self.task, self.split

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.data["classes"].get(self.task, ()))

    @property
    def metric(self) -> str:
        """The metric that ranks it."""
        return "rmse" if self.task == "wear" else "macro_f1"

    @property
    def sign(self) -> int:
        """What turns the ranking metric into a loss."""
        return 1 if self.task == "wear" else -1

    @cached_property
    def blocks(self) -> Array | None:
        """Each tool's fold in the first repeat, where folds hold several whole tools: those share a trained model."""
        rows = next(iter(self.scored.values()))
        first = rows.runs[0]
        tool, fold = np.unique([rows.tool[first], rows.fold[first]], axis=1)
        whole = np.array_equal(tool, np.arange(len(self.tools)))
        return fold if whole and len(set(fold)) < len(tool) else None


def tables_of(record: Record, predictions: pd.DataFrame, folds: pd.DataFrame) -> Iterator[Table]:
    """The tables of a run, in the study's order."""
    entries: dict[tuple[str, ...], dict[str, Record]] = {}
    for entry in record["entries"]:
        entries.setdefault(key_of(entry, TABLE_KEY), {})[entry["method"]] = entry
    positions = predictions.groupby(TABLE_KEY, sort=False).indices if len(predictions) else {}
    seen = folds[(folds["train"] > 0) & (folds["test"] > 0)].groupby(TABLE_KEY).indices if len(folds) else {}
    for table in record["tables"]:
        dataset, task, split = key = key_of(table, TABLE_KEY)
        data, listed = record["datasets"][dataset], entries.get(key, {})
        tools: tuple[str, ...] = ()
        scored: dict[str, Scored] = {}
        if key in positions:
            tools, scored = _by_method(predictions.iloc[positions[key]], len(data["classes"].get(task, ())))
        ok = {method: scored[method] for method in listed if listed[method]["status"] == "ok" and method in scored}
        yield Table(dataset, task, split, table["leaky"], table["leak"], key not in seen, data, listed, tools, ok)


def _by_method(rows: pd.DataFrame, classes: int) -> tuple[tuple[str, ...], dict[str, Scored]]:
    tools = tuple(sorted(rows["tool"].unique(), key=natural))
    columns = {
        "tool": pd.Index(tools).get_indexer(rows["tool"]),
        "fold": pd.factorize(rows["fold"])[0],
        "probabilities": rows.reindex(columns=[f"p_{index}" for index in range(classes)]).to_numpy(float),
        **{name: rows[name].to_numpy(int) for name in ("seed", "repeat")},
        **{name: rows[name].to_numpy(float) for name in ("order", "y_low", "y_high")},
        **{name: rows[name].to_numpy(int if classes else float) for name in ("y_true", "y_pred")},
    }
    if not classes:
        columns["y_pred"] = columns["y_pred"].clip(-LARGEST, LARGEST)
    return tools, {
        method: Scored(**{name: column[positions] for name, column in columns.items()})
        for method, positions in rows.groupby("method", sort=False).indices.items()
    }
