"""Lets anything with scikit-learn's `fit(X, y)` and `predict(X)` learn from rows."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array
from .censoring import repeated
from .learner import Prediction, pool, softmax
from .parts import part
from .rows import Rows
from .scaling import Scaler, TargetScale
from .tabular import Tabular
from .task import Task
from .views import Features, Sequences, View

SAVED = ("estimator", "task", "transformer", "view", "tabular", "channels", "present", "scale")


@part("estimator-learner", keeps=SAVED)
class EstimatorLearner:
    """An estimator with its preprocessing.

    It gets finite, scaled X. It gets numbers standardised, or the classes that training has as 0, 1, 2...
    Its `predict_proba`, `decision_function` or `predict_interval` is used where it has one.
    Where lives are censored it gets `sample_weight`, or rows repeated by their weight if it takes none.
    A `transformer` goes before it, and is fitted once for all the trials of a search.
    A `fit` with the parameter `once` gets `once(key, compute)`, which keeps what it makes of X and y for those trials.
    """

    def __init__(self, estimator: Any, task: Task, transformer: Any = None) -> None:
        self.estimator = estimator
        self.task = task
        self.transformer = transformer
        in_table = isinstance(task.view, Features) or "sensors" not in task.inputs
        self.view = None if in_table else task.view

    def fit_rows(self, rows: Rows) -> Mapping[str, Any]:
        task = self.task
        beside = [name for name in task.inputs if not (self.view and name == "sensors")]
        self.tabular = Tabular.fit(rows, task, beside)
        # A method may fit several estimators on the same rows.
        terms: tuple[Hashable, ...] = (task.inputs, task.reduce, task.lasso_alpha, self.view)
        if self.view:
            self.channels = rows.once(("channels", terms), lambda: Scaler.of_channels(rows, task))
        x, owner = rows.once(("examples", terms), lambda: self._examples(rows, np.flatnonzero(rows.labelled)))
        x, owner = x.copy(), np.flatnonzero(rows.labelled)[owner]  # an estimator may write to its X
        y = self._targets(rows.y[owner])
        if self.transformer is not None:
            terms += (repr(self.transformer),)
            self.transformer = rows.once(("transformer", terms), lambda: self.transformer.fit(x, y))
            x = self.transformer.transform(x)
        self._seed()
        weights = None if rows.weights is None else rows.weights[owner]
        _fit(self.estimator, x, y, weights, lambda key, compute: rows.once(("estimator", key, terms), compute))
        return {} if task.tuning else self._importances() | self._kept()

    def predict_rows(self, rows: Rows) -> Prediction:
        return self.predict_at(rows, np.arange(len(rows)))

    def predict_at(self, rows: Rows, positions: Array) -> Prediction:
        x, owner = self._examples(rows, positions)
        loudness = _loudness(x, self.view) if self.view and self.task.is_classification else None
        if self.transformer is not None:
            x = self.transformer.transform(x)
        predicted = np.asarray(self.estimator.predict(x), dtype=float)
        if predicted.shape not in ((len(x),), (len(x), 1)):
            raise ValueError(f"predict returned shape {predicted.shape} for {len(x)} rows. Return one value a row.")
        if self.task.is_classification:
            return self._classes(x, owner, predicted.ravel(), loudness)

        def of_rows(values: Array) -> Array:
            return self.scale.undo(pool(np.ravel(values), owner))

        prediction = Prediction(of_rows(predicted))
        if not hasattr(self.estimator, "predict_interval"):
            return prediction
        low, high = self.estimator.predict_interval(x)
        return replace(prediction, low=of_rows(low), high=of_rows(high))

    def _targets(self, y: Array) -> Array:
        if self.task.is_classification:
            self.present, indices = np.unique(y.astype(int), return_inverse=True)
            return indices
        self.scale = TargetScale.fit(y)
        return self.scale.apply(y)

    def _seed(self) -> None:
        if hasattr(self.estimator, "get_params"):
            unset = [key for key, value in self.estimator.get_params().items() if value is None]
            seeds = [key for key in unset if key.rpartition("__")[2] == "random_state"]
            self.estimator.set_params(**dict.fromkeys(seeds, self.task.seed))

    def _classes(self, x: Array, owner: Array, predicted: Array, loudness: Array | None) -> Prediction:
        if not np.isin(predicted, np.arange(len(self.present))).all():
            raise ValueError("predict returned NaN, or a value that is not one of the classes given to fit.")
        indices = predicted.astype(int)
        probabilities = np.zeros((len(x), len(self.task.classes)))
        probabilities[:, self.present] = self._probabilities(x, indices)
        if len(owner) == owner[-1] + 1:
            return Prediction(self.present[indices].astype(float), probabilities)
        return Prediction.of_windows(probabilities, owner, loudness)

    def _probabilities(self, x: Array, predicted: Array) -> Array:
        if hasattr(self.estimator, "predict_proba"):
            return np.asarray(self.estimator.predict_proba(x))
        if not hasattr(self.estimator, "decision_function"):
            return np.eye(len(self.present))[predicted]
        margins = np.asarray(self.estimator.decision_function(x))
        if margins.ndim == 1:
            margins = np.c_[np.zeros(len(x)), margins]
        return softmax(margins)

    def _examples(self, rows: Rows, positions: Array) -> tuple[Array, Array]:
        """X, and which of the `positions` each example belongs to.

        Beside another view than features, each other input is a constant channel.
        """
        table = self.tabular.apply(rows, positions)
        if not (self.view and rows.sensors):
            return table, np.arange(len(positions))
        x, owner = self.view.examples(rows.sensors.take(positions))
        axis, projection = self.view.channel_axis, self.channels.projection
        own = x.shape[axis] if projection is None else projection.shape[1]
        shape = list(x.shape)
        shape[axis] = own + table.shape[1]
        scaled = np.empty(shape, np.float32)
        for example, source, row in zip(np.moveaxis(scaled, axis, -1), np.moveaxis(x, axis, -1), owner, strict=True):
            example[..., :own] = self.channels.apply(source)
            example[..., own:] = table[row]
        return scaled, owner

    def _importances(self) -> dict[str, Any]:
        weights = getattr(self.estimator, "feature_importances_", None)
        if weights is None and hasattr(self.estimator, "coef_"):
            weights = np.abs(np.atleast_2d(self.estimator.coef_)).mean(axis=0)
        if weights is None or self.view or self.transformer or len(weights) != len(self.tabular.names):
            return {}
        shares = np.nan_to_num(np.asarray(weights, dtype=float))
        shares = (shares / (shares.sum() or 1)).round(5).tolist()
        return {"importances": {name: share for name, share in zip(self.tabular.names, shares, strict=True) if share}}

    def _kept(self) -> dict[str, Any]:
        """The features that the lasso keeps."""
        if self.task.reduce != "lasso":
            return {}
        in_sequence = self.channels.names if isinstance(self.view, Sequences) else ()
        return {"kept": [*in_sequence, *self.tabular.signal.names]}


def _loudness(x: Array, view: View) -> Array:
    """Examples × channels: the largest scaled value."""
    others = tuple(axis for axis in range(1, x.ndim) if axis != view.channel_axis)
    return np.asarray(np.maximum(x.max(axis=others), -x.min(axis=others)))


def _parameters(function: Callable[..., Any]) -> set[str]:
    try:
        return set(inspect.signature(function).parameters)
    except ValueError:  # compiled code need not tell
        return set()


def _fit(estimator: Any, x: Array, y: Array, weights: Array | None, once: Callable[..., Any]) -> None:
    takes = _parameters(estimator.fit)
    sharing = {"once": once} if "once" in takes else {}
    if weights is None:
        estimator.fit(x, y, **sharing)
    elif "sample_weight" in takes:
        estimator.fit(x, y, sample_weight=weights, **sharing)
    else:
        positions = repeated(weights)
        estimator.fit(x[positions], y[positions], **sharing)
