"""A method behind some lenses, and what all lenses share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from benchmark import Array, Prediction, Ragged, Rows, Tabular, Task, fit_learner, part

from ..portfolio.learner import predict_at

LENS_ROWS = 5000  # a lens is fitted on no more

Lens = Callable[[Rows], Rows]
FitLens = Callable[[Rows, Task], Lens]


@part("through-lenses", keeps=("lenses", "learner", "task"))
class Through:
    """A method that sees the features through some lenses, in turn."""

    def __init__(self, task: Task, fits: Sequence[FitLens], make: Callable[[Task], Any]) -> None:
        self.task = task
        self.fits = fits
        self.make = make

    def fit_rows(self, rows: Rows) -> Mapping[str, Any]:
        self.lenses = []
        for fit in self.fits:
            self.lenses.append(fit(rows, self.task))
            rows = self.lenses[-1](rows)
        self.learner, diagnostics = fit_learner(self.make, rows, self.task)
        return diagnostics

    def predict_rows(self, rows: Rows) -> Prediction:
        return self.predict_at(rows, np.arange(len(rows)))

    def predict_at(self, rows: Rows, positions: Array) -> Prediction:
        for lens in self.lenses:
            rows = lens(rows)
        return predict_at(self.learner, rows, self.task, positions)


def feature_names(rows: Rows) -> tuple[str, ...]:
    return rows.pooled.names if rows.pooled else ()


def with_features(rows: Rows, features: Array, names: Sequence[str]) -> Rows:
    start = np.arange(len(rows))
    return replace(rows, pooled=Ragged(lambda: features, start, start + 1, tuple(names)))


def fit_settings(rows: Rows, task: Task) -> Tabular:
    """It gives no column where settings are not an input."""
    return Tabular.fit(rows, task, ["settings"] if "settings" in task.inputs else [])


def label_columns(y: Array, task: Task) -> Array:
    """The standardised number, or an indicator of each class."""
    if task.is_classification:
        return np.asarray(y[:, None] == np.unique(y), dtype=float)
    return np.asarray((y[:, None] - y.mean()) / (y.std() or 1))
