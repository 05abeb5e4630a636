"""From a data set's table to the rows that a method is given."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ... import registry
from ...arrays import Array
from ...data.dataset import Dataset
from ...data.names import as_text
from ...learning.ragged import Ragged
from ...learning.rows import Rows


def labelled_rows(dataset: Dataset, task: str | None) -> Rows:
    """A data set's rows with the labels of a task, or with none, and as yet without sensors."""
    table = dataset.table
    bare = Rows.new(table["tool"].to_numpy(str), table["recording"].to_numpy(str), table["order"].to_numpy(float))
    settings = {name: _setting(table[name]) for name in dataset.settings}
    rows = replace(bare, clock=table["clock"].to_numpy(float), settings=settings)
    if task is None:
        return rows
    kind, labels = registry.tasks[task].kind, dataset.task_labels(task)
    y = np.asarray(labels.values, dtype=float)
    rows = replace(rows, y=y, classified=kind.is_classification, from_wear=kind.from_wear)
    if kind.from_wear or kind.from_end:
        rows = replace(rows, wear=table["wear"].to_numpy(float))
    if kind.from_wear and kind.is_classification:
        rows = replace(rows, states=dataset.states)
    if labels.at_least is not None:
        rows = replace(rows, at_least=labels.at_least)
    return rows


def with_ends(rows: Rows, dataset: Dataset) -> Rows:
    """Rows that say when their tools' lives end, where the data set does. Like labels, these stay out of a test."""
    if not (dataset.has_end and dataset.ordered):
        return rows
    ends = dataset.ends().loc[rows.tool]
    # No method can be asked to change a tool between its last recording and an end long after it.
    end = ends["end"].where(ends["recorded"], ends["last"])
    # Of a tool that was never measured, it is not known whether it ran past its end.
    end = end.where(ends["at_least"].notna())
    return replace(rows, age=rows.clock, end=end.to_numpy(float), ended=ends["recorded"].to_numpy(bool))


def with_inputs(rows: Rows, inputs: Sequence[str], sensors: Mapping[str, Ragged]) -> Rows:
    """Rows with these views, and without the settings or the clock unless they are among the inputs."""
    return replace(
        rows,
        clock=rows.clock if "clock" in inputs else None,
        settings=rows.settings if "settings" in inputs else {},
        sensors=sensors.get("sensors"),
        pooled=sensors.get("pooled"),
    )


def training_rows(rows: Rows, withheld: Array, *, interpolate: bool) -> Rows:
    """Rows without their withheld labels and, if asked, with missing wear interpolated from the labels that remain."""
    missing = ~rows.labelled & ~withheld

    def blanked(labels: Array) -> Array:
        return np.where(withheld, np.nan, labels)

    given = replace(
        rows,
        y=blanked(rows.y),
        wear=blanked(rows.wear),
        at_least=blanked(rows.at_least),
        inspected=blanked(rows.inspected),
    )
    if rows.end is not None and rows.ended is not None:
        unknown = np.isin(rows.first, rows.first[withheld])  # a tool's end follows from all of its labels
        given = replace(given, end=np.where(unknown, np.nan, rows.end), ended=rows.ended & ~unknown)
    return given.interpolate(missing) if interpolate else given


def _setting(column: pd.Series) -> Array:
    values: Array = column.to_numpy(float) if pd.api.types.is_numeric_dtype(column) else as_text(column).to_numpy(str)
    return values
