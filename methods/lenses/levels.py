"""Lenses that make each feature's level comparable between tools."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchmark import Array, Rows, Tabular, Task, part

from ..sampling import sample
from .through import LENS_ROWS, feature_names, fit_settings, label_columns, with_features

DOUBT = 0.5  # the prior that a setting has no effect weighs as much as so many tools
REACH = 1.0  # standard deviations beyond the training settings, after which their effect grows no more


@part("lens-logarithms")
@dataclass(frozen=True)
class Logarithms:
    """A feature of one sign by its logarithm, since its ratios carry over between tools. Of others, outliers shrink."""

    knees: Array  # each feature is taken as linear below this size, and by its logarithm above
    bridged: bool  # a missing value is the tool's last known one

    @classmethod
    def fit(cls, rows: Rows, task: Task) -> Logarithms:
        features = rows.features[sample(rows, LENS_ROWS)]
        known = np.isfinite(features)
        size = np.where(known, np.abs(features), 0)
        one_sign = ((features > 0) | ~known).all(axis=0) | ((features < 0) | ~known).all(axis=0)
        least = size.min(axis=0, where=known, initial=np.inf)
        knees = np.where(one_sign, least / 3, np.quantile(size, 0.9, axis=0))
        largest = np.where(size.any(axis=0), size.max(axis=0), 1)
        return cls(np.where((knees > 0) & np.isfinite(knees), knees, largest), "history" in task.inputs)

    def __call__(self, rows: Rows) -> Rows:
        logarithms = np.arcsinh(rows.features / self.knees)
        return with_features(rows, bridged(logarithms, rows) if self.bridged else logarithms, feature_names(rows))


@part("lens-adjusted")
@dataclass(frozen=True)
class Adjusted:
    """Each feature without what the settings add to it.

    A deeper cut raises a force as wear does. Trees would need several tools under each condition to tell the two
    apart, and a line needs a few tools in all.
    """

    settings: Tabular
    low: Array
    high: Array
    effects: Array  # settings × features

    @classmethod
    def fit(cls, rows: Rows, task: Task) -> Adjusted:
        """The label is in the regression too, or a setting that speeds wear would take the wear away with it."""
        used = sample(rows, LENS_ROWS)
        settings = fit_settings(rows, task)
        columns = settings.apply(rows, used)
        count = columns.shape[1]
        design = _centred(np.c_[columns, label_columns(rows.y[used], task)])
        rows_per_tool = len(used) / len(np.unique(rows.first[used]))
        penalty = np.where(np.arange(design.shape[1]) < count, DOUBT * rows_per_tool, 1e-3)
        effects = np.linalg.solve(design.T @ design + np.diag(penalty), design.T @ _centred(rows.features[used]))
        return cls(settings, columns.min(axis=0) - REACH, columns.max(axis=0) + REACH, effects[:count])

    def __call__(self, rows: Rows) -> Rows:
        if not len(self.effects):
            return rows
        added = np.clip(self.settings.apply(rows), self.low, self.high) @ self.effects
        return with_features(rows, rows.features - added, feature_names(rows))


def bridged(features: Array, rows: Rows) -> Array:
    """Each missing value is its tool's last known one. Before any, it stays missing."""
    known = np.isfinite(features)
    if known.all():
        return features
    positions = np.arange(len(rows))[:, None]
    latest = np.maximum.accumulate(np.where(known, positions, rows.first[:, None]))
    return np.take_along_axis(np.where(known, features, np.nan), latest, axis=0)


def _centred(columns: Array) -> Array:
    """A missing value counts as its column's mean."""
    known = np.isfinite(columns)
    mean = columns.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
    return np.where(known, columns - mean, 0)
