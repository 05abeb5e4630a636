"""Lenses that keep some of the features."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchmark import Array, Rows, Scaler, Task, part, pool

from ..sampling import sample
from .through import LENS_ROWS, FitLens, feature_names, fit_settings, label_columns, with_features

KEPT = 64  # promising features
EXAMINED = 4 * KEPT  # the best ranked, among which near copies are looked for
NEAR_COPY = 0.995  # correlation


@part("lens-columns")
@dataclass(frozen=True)
class Columns:
    """Some of the features."""

    kept: Array

    @classmethod
    def given(cls, kept: Array) -> FitLens:
        return lambda rows, task: cls(kept)

    @classmethod
    def promising(cls, rows: Rows, task: Task) -> Columns:
        """The features that follow the label best, in that order, and without near copies."""
        used = sample(rows, LENS_ROWS)
        features = Scaler.fit(rows.features[used], ()).apply(rows.features[used])
        settings = fit_settings(rows, task).apply(rows, used)
        ranked = _ranked(features, label_columns(rows.y[used], task), rows.first[used], settings)[:EXAMINED]
        unit = _unit(features[:, ranked])
        alike = np.abs(unit.T @ unit) > NEAR_COPY
        kept: list[int] = []
        for place in range(len(ranked)):
            if not alike[place, kept].any():
                kept.append(place)
        return cls(ranked[kept[:KEPT]])

    def __call__(self, rows: Rows) -> Rows:
        names = feature_names(rows)
        if np.array_equal(self.kept, np.arange(len(names))):
            return rows
        return with_features(rows, rows.features[:, self.kept], [names[index] for index in self.kept])


def _ranked(features: Array, targets: Array, tool: Array, settings: Array) -> Array:
    """By how they follow the target within each tool and, once settings are allowed for, across tools."""
    count = features.shape[1]
    both = np.c_[features, targets]
    within = both - pool(both, tool)[np.unique(tool, return_inverse=True)[1]]
    design = np.c_[np.ones(len(both)), settings]
    across = both - design @ np.linalg.lstsq(design, both)[0]
    strength = sum(np.abs(_unit(each[:, :count]).T @ _unit(each[:, count:])) for each in (within, across))
    # Classes take turns, or the features of the easiest one would fill the list.
    in_turn = np.argsort(-np.round(strength, 9), axis=0, kind="stable").ravel()
    varying = np.count_nonzero(features, axis=0)
    ranked = [index for index in dict.fromkeys(in_turn.tolist()) if varying[index]]
    return np.array(ranked or [0], dtype=np.intp)


def _unit(columns: Array) -> Array:
    """Scaled to length one. A column that is only rounding error stays near zero."""
    return np.asarray(columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-3))
