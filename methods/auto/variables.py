"""The columns that members choose from: promising features in several forms, the clock and the settings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from benchmark import Array, Rows, Scaler, Tabular, Task, pool

KEPT = 64  # features
EXAMINED = 4 * KEPT  # the best ranked, among which near copies are looked for
NEAR_COPY = 0.995  # correlation
SMOOTHING = 0.3  # the newest recording's share of a smoothed feature
RUN_IN = 0.1  # of the mean clock: where its logarithm starts to bend


@dataclass(frozen=True)
class Variables:
    """Makes one standardised matrix: the kept features in each form, then the clock twice, then the settings."""

    kept: Array  # features, the most promising first
    knee: Array  # of each: it is taken as linear below this size, and by its logarithm above
    forms: tuple[str, ...]
    run_in: float | None  # None without a clock
    scaler: Scaler
    settings: Tabular

    @classmethod
    def fit(cls, rows: Rows, task: Task, targets: Array) -> Variables:
        """`targets` has a row for each labelled row."""
        used, forms = rows.labelled, _forms(task.inputs)
        settings = Tabular.fit(rows, task, [name for name in task.inputs if name == "settings"])
        features = rows.features[used] if forms else np.empty((len(targets), 0))
        knee = _knees(features)
        logs = np.arcsinh(features / knee)
        kept = _promising(Scaler.fit(logs, ()).apply(logs), targets, rows.first[used], settings.apply(rows)[used])
        run_in = None if rows.clock is None else RUN_IN * float(np.abs(rows.clock[used]).mean()) or 1.0
        names = [rows.pooled.names[index] for index in kept] if rows.pooled else []
        columns = _columns(rows, kept, knee[kept], forms, run_in)[used]
        scaler = Scaler.fit(columns, names * len(forms) + ([] if run_in is None else ["clock"] * 2))
        return cls(kept, knee[kept], forms, run_in, scaler, settings)

    @property
    def names(self) -> tuple[str, ...]:
        """The feature, the clock or the setting behind each column."""
        return self.scaler.names + self.settings.names

    @property
    def clock_columns(self) -> Array:
        return np.arange(len(self.kept) * len(self.forms), len(self.scaler.names))

    @property
    def setting_columns(self) -> Array:
        return np.arange(len(self.scaler.names), len(self.names))

    def feature_columns(self, ranks: Array, forms: Sequence[str]) -> Array:
        return np.array([self.forms.index(form) * len(self.kept) + ranks for form in forms], dtype=int).ravel()

    def apply(self, rows: Rows) -> Array:
        own = self.scaler.apply(_columns(rows, self.kept, self.knee, self.forms, self.run_in))
        # A last column of zeros, so that a forest has one to read where no input varies.
        return np.hstack([own, self.settings.apply(rows), np.zeros((len(rows), 1))])


def _forms(inputs: Sequence[str]) -> tuple[str, ...]:
    needs = {
        "level": {"sensors"},
        "change": {"history"},
        "smoothed": {"sensors", "history"},
        "average": {"sensors", "history", "clock"},  # it settles as cuts add up, and so betrays their count
    }
    return tuple(form for form, needed in needs.items() if needed <= set(inputs))


def _knees(features: Array) -> Array:
    """Low for a feature of one sign, whose ratios carry over between tools. Otherwise only outliers are drawn in."""
    known = np.isfinite(features)
    size = np.where(known, np.abs(features), 0)
    one_sign = ((features > 0) | ~known).all(axis=0) | ((features < 0) | ~known).all(axis=0)
    knee = np.where(one_sign, size.min(axis=0, where=known, initial=np.inf) / 3, np.quantile(size, 0.9, axis=0))
    return np.where((knee > 0) & np.isfinite(knee), knee, size.max(axis=0) + ~size.any(axis=0))


def _promising(features: Array, targets: Array, tool: Array, settings: Array) -> Array:
    """Features that follow the target both within each tool and, once settings are allowed for, across tools."""
    both, count = np.c_[features, targets], features.shape[1]
    within = both - pool(both, tool)[np.unique(tool, return_inverse=True)[1]]
    design = np.c_[np.ones(len(both)), settings]
    across = both - design @ np.linalg.lstsq(design, both)[0]
    strength = sum(np.abs(_unit(part[:, :count]).T @ _unit(part[:, count:])) for part in (within, across))
    # Classes take turns, or the features of the easiest one would fill the list.
    in_turn = np.argsort(-np.round(strength, 9), axis=0, kind="stable").ravel()
    varying = np.count_nonzero(features, axis=0)
    ranked = np.array([index for index in dict.fromkeys(in_turn) if varying[index]][:EXAMINED], dtype=np.intp)
    unit = _unit(features[:, ranked])
    alike = np.abs(unit.T @ unit) > NEAR_COPY
    kept: list[int] = []
    for place in range(len(ranked)):
        if not alike[place, kept].any():
            kept.append(place)
    return ranked[kept[:KEPT]]


def _unit(columns: Array) -> Array:
    """Scaled to length one. A column that is only rounding error stays near zero."""
    return np.asarray(columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-3))


def _columns(rows: Rows, kept: Array, knee: Array, forms: tuple[str, ...], run_in: float | None) -> Array:
    blocks = [np.empty((len(rows), 0))]
    if len(kept):
        level = np.arcsinh(rows.features[:, kept] / knee)
        lives = [_over_life(level[life]) for life in rows.lives()] if "change" in forms else [{"level": level}]
        blocks += [np.vstack([life[form] for life in lives]) for form in forms]
    if run_in is not None and rows.clock is not None:
        blocks.append(np.c_[rows.clock, np.log1p(np.maximum(rows.clock, 0) / run_in)])
    return np.hstack(blocks)


def _over_life(level: Array) -> Mapping[str, Array]:
    """One tool's features in every form. A missing value is the last known one, and before any it stays missing."""
    known, steps, columns = np.isfinite(level), np.arange(len(level))[:, None], np.arange(level.shape[1])
    level = np.where(known, level, np.nan)[np.maximum.accumulate(known * steps), columns]
    begun = ~np.isnan(level)
    start = np.where(begun, level[known.argmax(axis=0), columns], np.nan)
    change = np.where(begun, level - start, 0)
    return {
        "level": level,
        "change": level - start,
        "smoothed": start + lfilter([SMOOTHING], [1, SMOOTHING - 1], change, axis=0),
        "average": start + change.cumsum(axis=0) / np.maximum(begun.cumsum(axis=0), 1),
    }
