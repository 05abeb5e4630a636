"""Other forms of a recording's features, through which any method can look. Each is fitted on training rows."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from benchmark import Array, Prediction, Ragged, Rows, Scaler, Tabular, Task, fit_learner, part, pool

from .portfolio.learner import predict_at
from .sampling import sample

KEPT = 64  # promising features
EXAMINED = 4 * KEPT  # the best ranked, among which near copies are looked for
NEAR_COPY = 0.995  # correlation
RANKING_ROWS = 5000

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
        used = sample(rows, RANKING_ROWS)
        features = Scaler.fit(rows.features[used], ()).apply(rows.features[used])
        y = rows.y[used][:, None]
        targets = y == np.unique(y) if task.is_classification else (y - y.mean()) / (y.std() or 1)
        settings = Tabular.fit(rows, task, ["settings"] if "settings" in task.inputs else []).apply(rows, used)
        ranked = _ranked(features, targets, rows.first[used], settings)[:EXAMINED]
        unit = _unit(features[:, ranked])
        alike = np.abs(unit.T @ unit) > NEAR_COPY
        kept: list[int] = []
        for place in range(len(ranked)):
            if not alike[place, kept].any():
                kept.append(place)
        return cls(ranked[kept[:KEPT]])

    def __call__(self, rows: Rows) -> Rows:
        names = feature_names(rows)
        return _with_features(rows, rows.features[:, self.kept], [names[index] for index in self.kept])


@part("lens-logarithms")
@dataclass(frozen=True)
class Logarithms:
    """A feature of one sign by its logarithm, since its ratios carry over between tools. Of others, outliers shrink."""

    knees: Array  # each feature is taken as linear below this size, and by its logarithm above
    bridged: bool  # a missing value is the tool's last known one

    @classmethod
    def fit(cls, rows: Rows, task: Task) -> Logarithms:
        features = rows.features[sample(rows, RANKING_ROWS)]
        known = np.isfinite(features)
        size = np.where(known, np.abs(features), 0)
        one_sign = ((features > 0) | ~known).all(axis=0) | ((features < 0) | ~known).all(axis=0)
        least = size.min(axis=0, where=known, initial=np.inf)
        knees = np.where(one_sign, least / 3, np.quantile(size, 0.9, axis=0))
        largest = np.where(size.any(axis=0), size.max(axis=0), 1)
        return cls(np.where((knees > 0) & np.isfinite(knees), knees, largest), "history" in task.inputs)

    def __call__(self, rows: Rows) -> Rows:
        logarithms = np.arcsinh(rows.features / self.knees)
        return _with_features(rows, bridged(logarithms, rows) if self.bridged else logarithms, feature_names(rows))


@part("lens-contrasts")
@dataclass(frozen=True)
class Contrasts:
    """Beside each feature, how far it stands out from the recording's others, and some differences of two.

    Of logarithms these are ratios, which a louder machine or a closer sensor does not change.
    """

    scaler: Scaler
    pairs: Array  # 2 × pairs

    @classmethod
    def fit(cls, rows: Rows, task: Task, pairs: int = 0) -> Contrasts:
        scaler = Scaler.fit(rows.features[rows.labelled], feature_names(rows))
        every_pair = np.array(np.triu_indices(len(scaler.names), 1))
        drawn = np.random.default_rng(task.seed).permutation(every_pair.shape[1])[:pairs]
        return cls(scaler, every_pair[:, drawn])

    def __call__(self, rows: Rows) -> Rows:
        own = self.scaler.apply(rows.features)
        standing_out = own - np.median(own, axis=1, keepdims=True)
        first, second = self.pairs
        names = self.scaler.names
        every_name = [*names, *(f"contrast__{name}" for name in names)]
        every_name += [f"{names[one]} / {names[other]}" for one, other in self.pairs.T]
        return _with_features(rows, np.hstack([own, standing_out, own[:, first] - own[:, second]]), every_name)


def feature_names(rows: Rows) -> tuple[str, ...]:
    return rows.pooled.names if rows.pooled else ()


def bridged(features: Array, rows: Rows) -> Array:
    """Each missing value is its tool's last known one. Before any, it stays missing."""
    known = np.isfinite(features)
    if known.all():
        return features
    positions = np.arange(len(rows))[:, None]
    latest = np.maximum.accumulate(np.where(known, positions, rows.first[:, None]))
    return np.take_along_axis(np.where(known, features, np.nan), latest, axis=0)


def _with_features(rows: Rows, features: Array, names: Sequence[str]) -> Rows:
    start = np.arange(len(rows))
    return replace(rows, pooled=Ragged(lambda: features, start, start + 1, tuple(names)))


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
