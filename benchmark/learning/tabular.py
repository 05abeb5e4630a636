"""Turns rows into a finite, scaled matrix. Everything here is fitted on training rows alone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from .history import FORMS, history
from .parts import part
from .rows import Rows
from .scaling import Scaler, scaled_labels
from .task import Task


@part("tabular")
@dataclass(frozen=True)
class Tabular:
    """One matrix of a method's inputs: features and their history, reduced if asked, then settings and the clock."""

    inputs: tuple[str, ...]
    categories: Mapping[str, Array]  # of each setting that is text
    signal: Scaler
    context: Scaler
    forms: tuple[str, ...] = ("change",)  # of history; a model in format 1 has this one alone

    @classmethod
    def fit(cls, rows: Rows, task: Task, inputs: Sequence[str] | None = None) -> Tabular:
        """Fit on the labelled rows; by default, for all the task's inputs."""
        chosen = tuple(task.inputs if inputs is None else inputs)
        forms = tuple(form for form in FORMS if form != "smoothed" or "sensors" in task.inputs)

        def fitted() -> Tabular:
            used = rows.labelled
            texts = {name: values for name, values in rows.settings.items() if values.dtype.kind == "U"}
            categories = {name: np.unique(values[used]) for name, values in texts.items()}
            x, names = _signal(rows, chosen, forms, used)
            signal = Scaler.fit(x, names, scaled_labels(rows, task), task.reduce, task.lasso_alpha)
            return cls(chosen, categories, signal, Scaler.fit(*_context(rows, chosen, categories, used)), forms)

        return rows.once(("tabular", chosen, forms, task.reduce, task.lasso_alpha), fitted)

    @property
    def names(self) -> tuple[str, ...]:
        return self.signal.names + self.context.names

    def apply(self, rows: Rows, positions: Array | slice = slice(None)) -> Array:
        """The matrix of all the rows, or of those at `positions`."""
        signal, _ = _signal(rows, self.inputs, self.forms, positions)
        context, _ = _context(rows, self.inputs, self.categories, positions)
        return np.hstack([self.signal.apply(signal), self.context.apply(context)])


def _signal(
    rows: Rows, inputs: Sequence[str], forms: Sequence[str], positions: Array | slice
) -> tuple[Array, list[str]]:
    blocks = [np.empty((len(rows), 0))[positions]]
    names: list[str] = []
    if "sensors" in inputs:
        blocks.append(rows.features_at(positions))
        names += rows.pooled.names if rows.pooled else ()
    if "history" in inputs:
        columns, column_names = history(rows, forms, positions)
        blocks.append(columns)
        names += column_names
    return np.hstack(blocks), names


def _context(
    rows: Rows, inputs: Sequence[str], categories: Mapping[str, Array], positions: Array | slice
) -> tuple[Array, list[str]]:
    columns: dict[str, Array] = {}
    settings = rows.settings if "settings" in inputs else {}
    for name, values in settings.items():
        if name not in categories:
            columns[name] = values[positions]
            continue
        chosen = values[positions]
        # Of two categories, one column says all.
        shown = categories[name][1:] if len(categories[name]) == 2 else categories[name]
        columns |= {f"{name}={category}": chosen == category for category in shown}
    if "clock" in inputs and rows.clock is not None:
        columns["clock"] = rows.clock[positions]
    by_column = np.array(list(columns.values()), dtype=float).reshape(len(columns), len(rows.order[positions]))
    return by_column.T, list(columns)
