"""Scales of labels, columns and channels. Each is fitted on training rows alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..grouping import evenly
from .parts import part
from .rows import Rows
from .task import LASSO_ALPHA, Reduction, Task
from .views import Sequences

PCA_VARIANCE = 0.95  # as in the deep ensemble paper
REACH = 10.0  # standard deviations: a new value is clipped here, or at the training range where that is wider
CHANNEL_VALUES = 2**21  # channels are scaled by about this many values, spread evenly over the training rows
FEWEST_WINDOWS = 16


@part("target-scale")
@dataclass(frozen=True)
class TargetScale:
    """Standardises labels that are numbers, so that their unit changes no result."""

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


@part("scaler")
@dataclass(frozen=True)
class Scaler:
    """Imputes, standardises and, if asked, reduces columns. A constant or empty column becomes zeros."""

    names: tuple[str, ...]  # of its output
    mean: Array
    gain: Array
    reach: Array
    projection: Array | None = None

    @classmethod
    def fit(
        cls,
        x: Array,
        names: Sequence[str],
        y: Array | None = None,
        reduce: Reduction | None = None,
        alpha: float = LASSO_ALPHA,
    ) -> Scaler:
        """`y` and `alpha` are for the lasso alone. `y` holds class indices, or standardised numbers."""
        unknown = ~np.isfinite(x)
        centred = np.array(x, dtype=float)
        centred[unknown] = 0
        mean = centred.sum(axis=0) / np.maximum(len(x) - np.count_nonzero(unknown, axis=0), 1)
        centred -= mean
        centred[unknown] = 0
        spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(x))
        gain = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-12 * np.abs(mean))
        scaler = cls(tuple(names), mean, gain, reach=np.maximum(np.abs(centred).max(axis=0, initial=0) * gain, REACH))
        if reduce is None or not gain.any():
            return scaler
        scaled = centred * gain
        if reduce == "pca":
            axes = _principal_axes(scaled)
            return replace(scaler, names=tuple(f"component {i + 1}" for i in range(axes.shape[1])), projection=axes)
        assert y is not None
        kept = _lasso_columns(scaled, y, alpha)
        return replace(scaler, names=tuple(names[i] for i in kept), projection=np.eye(len(names))[:, kept])

    @classmethod
    def of_channels(cls, rows: Rows, task: Task) -> Scaler:
        """For the channels of the task's view, from its labelled rows. Features in sequence are reduced if asked."""
        view, sensors = task.view, rows.sensors
        assert view is not None
        assert sensors is not None
        sensors = sensors.take(rows.labelled)
        length = stride = 1
        if sensors.windowing is not None:
            starts, stops = view.span(np.arange(2), sensors.windowing)
            length, stride = int(stops[0] - starts[0]), int(starts[1] - starts[0])
        starts, owner = sensors.slide(length, stride)
        window_values = length * sensors.values[0].size
        some = evenly(len(starts), max(FEWEST_WINDOWS, CHANNEL_VALUES // window_values))
        windows = replace(sensors, start=starts[some], stop=starts[some] + length)
        if isinstance(view, Sequences):
            y = scaled_labels(rows, task)[owner[some]]
            return cls.fit(windows.items()[0], sensors.names, y, task.reduce, task.lasso_alpha)
        x = np.moveaxis(view.examples(windows)[0], view.channel_axis, -1)
        return cls.fit(x.reshape(-1, x.shape[-1]), sensors.names)

    def apply(self, x: Array) -> Array:
        """Works along the last axis."""
        scaled: Array = x - self.mean
        scaled[~np.isfinite(x)] = 0
        scaled *= self.gain
        np.clip(scaled, -self.reach, self.reach, out=scaled)
        return scaled if self.projection is None else scaled @ self.projection


def scaled_labels(rows: Rows, task: Task) -> Array:
    """Of the labelled rows: class indices, or standardised numbers."""
    y = rows.y[rows.labelled]
    return y if task.is_classification else TargetScale.fit(rows.y).apply(y)


def _principal_axes(scaled: Array) -> Array:
    from sklearn.decomposition import PCA

    axes: Array = PCA(PCA_VARIANCE, svd_solver="full").fit(scaled).components_.T
    return axes


def _lasso_columns(scaled: Array, y: Array, alpha: float) -> Array:
    """The columns that the lasso keeps; all of them where it keeps none."""
    from sklearn.linear_model import Lasso

    lasso = Lasso(alpha, precompute=len(scaled) > scaled.shape[1]).fit(scaled, y)
    kept = np.flatnonzero(lasso.coef_)
    return kept if len(kept) else np.arange(scaled.shape[1])
