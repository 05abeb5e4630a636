"""Turns rows into a finite, scaled matrix. Everything here is fitted on training rows alone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from .rows import Rows
from .task import Reduction, Task

PCA_VARIANCE = 0.95  # as in the deep ensemble paper
LASSO_ALPHA = 0.025  # as in the LSTM paper
REACH = 10.0  # standard deviations: a new value is clipped here, or at the training range where that is wider


@dataclass(frozen=True)
class TargetScale:
    """Standardises wear, so that its unit changes no result."""

    mean: float
    spread: float

    @classmethod
    def fit(cls, y: Array) -> TargetScale:
        return cls(float(np.nanmean(y)), float(np.nanstd(y)) or 1.0)

    def apply(self, y: Array) -> Array:
        # Rounded, or the last bits of µm and mm would break ties between a tree's splits differently.
        return np.round((y - self.mean) / self.spread, 8)

    def undo(self, scaled: Array) -> Array:
        return scaled * self.spread + self.mean


@dataclass(frozen=True)
class Scaler:
    """Imputes, standardises and, if asked, reduces columns. A constant or empty column becomes zeros."""

    names: tuple[str, ...]  # of its output
    mean: Array
    gain: Array
    reach: Array
    projection: Array | None = None

    @classmethod
    def fit(cls, x: Array, names: Sequence[str], y: Array | None = None, reduce: Reduction | None = None) -> Scaler:
        """`y` is needed by the lasso alone: class indices, or standardised wear."""
        known = np.isfinite(x)
        mean = np.where(known, x, 0).sum(axis=0, dtype=float) / np.maximum(known.sum(axis=0), 1)
        centred = np.where(known, x - mean, 0)
        spread = np.sqrt((centred**2).mean(axis=0))
        gain = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-12 * np.abs(mean))
        scaled = centred * gain
        scaler = cls(tuple(names), mean, gain, np.abs(scaled).max(axis=0, initial=REACH))
        if reduce is None or not gain.any():
            return scaler
        if reduce == "pca":
            axes = _principal_axes(scaled)
            return replace(scaler, names=tuple(f"component {i + 1}" for i in range(axes.shape[1])), projection=axes)
        assert y is not None
        kept = _lasso_columns(scaled, y)
        return replace(scaler, names=tuple(names[i] for i in kept), projection=np.eye(len(names))[:, kept])

    def apply(self, x: Array) -> Array:
        """Works along the last axis."""
        scaled: Array = np.clip(np.where(np.isfinite(x), x - self.mean, 0) * self.gain, -self.reach, self.reach)
        return scaled if self.projection is None else scaled @ self.projection


@dataclass(frozen=True)
class Tabular:
    """One matrix of a method's inputs: features and their history, reduced if asked, then settings and the clock."""

    inputs: tuple[str, ...]
    categories: Mapping[str, Array]  # of each setting that is text
    signal: Scaler
    context: Scaler

    @classmethod
    def fit(cls, rows: Rows, task: Task, inputs: Sequence[str] | None = None) -> Tabular:
        """Fit on the labelled rows; by default, for all the task's inputs."""
        chosen = tuple(task.inputs if inputs is None else inputs)

        def fitted() -> Tabular:
            used = rows.labelled
            y = rows.y[used] if task.is_classification else TargetScale.fit(rows.y).apply(rows.y[used])
            categories = {name: np.unique(v[used]) for name, v in rows.settings.items() if v.dtype.kind == "U"}
            (signal, signal_names), (context, context_names) = _signal(rows, chosen), _context(rows, chosen, categories)
            scalers = Scaler.fit(signal[used], signal_names, y, task.reduce), Scaler.fit(context[used], context_names)
            return cls(chosen, categories, *scalers)

        return rows.once(("tabular", chosen, task.reduce), fitted)

    @property
    def names(self) -> tuple[str, ...]:
        return self.signal.names + self.context.names

    def apply(self, rows: Rows) -> Array:
        signal, context = _signal(rows, self.inputs)[0], _context(rows, self.inputs, self.categories)[0]
        return np.hstack([self.signal.apply(signal), self.context.apply(context)])


def _signal(rows: Rows, inputs: Sequence[str]) -> tuple[Array, list[str]]:
    blocks, names = [np.empty((len(rows), 0))], list[str]()
    own = rows.pooled.names if rows.pooled else ()
    if "sensors" in inputs:
        blocks.append(rows.features)
        names += own
    if "history" in inputs:
        blocks.append(rows.features - rows.features[rows.first])
        names += [f"history__{name}" for name in own]
    return np.hstack(blocks), names


def _context(rows: Rows, inputs: Sequence[str], categories: Mapping[str, Array]) -> tuple[Array, list[str]]:
    columns: dict[str, Array] = {}
    for name, values in rows.settings.items() if "settings" in inputs else ():
        if name not in categories:
            columns[name] = values
            continue
        # Of two categories, one column says all.
        shown = categories[name][1:] if len(categories[name]) == 2 else categories[name]
        columns |= {f"{name}={category}": values == category for category in shown}
    if "clock" in inputs and rows.clock is not None:
        columns["clock"] = rows.clock
    return np.array(list(columns.values()), dtype=float).reshape(len(columns), len(rows)).T, list(columns)


def _principal_axes(scaled: Array) -> Array:
    from sklearn.decomposition import PCA

    axes: Array = PCA(PCA_VARIANCE, svd_solver="full").fit(scaled).components_.T
    return axes


def _lasso_columns(scaled: Array, y: Array) -> Array:
    """The columns that the lasso keeps; all of them where it keeps none."""
    from sklearn.linear_model import Lasso

    kept = np.flatnonzero(Lasso(LASSO_ALPHA, precompute=len(scaled) > scaled.shape[1]).fit(scaled, y).coef_)
    return kept if len(kept) else np.arange(scaled.shape[1])
