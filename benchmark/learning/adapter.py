"""Lets anything with scikit-learn's `fit(X, y)` and `predict(X)` learn from rows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..arrays import Array
from .learner import Prediction, pool
from .rows import Ragged, Rows
from .tabular import Scaler, Tabular, TargetScale
from .task import Task
from .views import Features, View

SCALER_VALUES = 10_000_000  # of more, evenly spaced examples set the channels' scale


class EstimatorLearner:
    """An estimator with its preprocessing.

    It gets finite, scaled X. It gets wear standardised, or the classes that training has as 0, 1, 2...
    Its `predict_proba`, `decision_function` or `predict_interval` is used where it has one.
    A `transformer` goes before it, and is fitted once for all the trials of a search.
    """

    def __init__(self, estimator: Any, task: Task, transformer: Any = None) -> None:
        self.estimator, self.task, self.transformer = estimator, task, transformer
        self.view = None if isinstance(task.view, Features) or "sensors" not in task.inputs else task.view

    def fit_rows(self, rows: Rows) -> Mapping[str, Any]:
        beside = [name for name in self.task.inputs if not (self.view and name == "sensors")]
        self.tabular = Tabular.fit(rows, self.task, beside)
        terms = self.task.inputs, self.task.reduce, self.view  # a method may fit several learners on the same rows
        if (view := self.view) and (sensors := rows.sensors):
            self.channels = rows.once(("channels", view), lambda: _channel_scaler(view, sensors.take(rows.labelled)))
        x, owner = rows.once(("examples", terms), lambda: self._examples(rows))
        used = rows.labelled[owner]
        x, y = x[used], rows.y[owner][used]
        if self.task.is_classification:
            self.present, y = np.unique(y.astype(int), return_inverse=True)
        else:
            self.scale = TargetScale.fit(y)
            y = self.scale.apply(y)
        if self.transformer is not None:
            self.transformer = rows.once((repr(self.transformer), terms), lambda: self.transformer.fit(x, y))
            x = self.transformer.transform(x)
        if hasattr(self.estimator, "get_params"):
            unseeded = [key for key, value in self.estimator.get_params().items() if _is_unset_seed(key, value)]
            self.estimator.set_params(**dict.fromkeys(unseeded, self.task.seed))
        self.estimator.fit(x, y)
        return {} if self.task.tuning else self._importances()

    def predict_rows(self, rows: Rows) -> Prediction:
        x, owner = self._examples(rows)
        if self.transformer is not None:
            x = self.transformer.transform(x)
        predicted = np.asarray(self.estimator.predict(x), dtype=float)
        if predicted.shape not in ((len(x),), (len(x), 1)):
            raise ValueError(f"predict returned shape {predicted.shape} for {len(x)} rows. Return one value a row.")
        if self.task.is_classification:
            return self._classes(x, owner, predicted.ravel())
        bounds = self.estimator.predict_interval(x) if hasattr(self.estimator, "predict_interval") else ()
        value, *interval = (self.scale.undo(pool(np.ravel(part), owner)) for part in (predicted, *bounds))
        return Prediction(value, None, *interval)

    def _classes(self, x: Array, owner: Array, predicted: Array) -> Prediction:
        if not np.isin(predicted, np.arange(len(self.present))).all():
            raise ValueError("predict returned NaN, or a value that is not one of the classes given to fit.")
        one_each = len(owner) == owner[-1] + 1
        value = self.present[predicted.astype(int)].astype(float)
        if one_each and self.task.tuning:
            return Prediction(value, np.eye(len(self.task.classes))[value.astype(int)])
        probabilities = np.zeros((len(x), len(self.task.classes)))
        probabilities[:, self.present] = self._probabilities(x, predicted.astype(int))
        return Prediction(value, probabilities) if one_each else Prediction.of_classes(pool(probabilities, owner))

    def _probabilities(self, x: Array, predicted: Array) -> Array:
        if hasattr(self.estimator, "predict_proba"):
            return np.asarray(self.estimator.predict_proba(x))
        if hasattr(self.estimator, "decision_function"):
            from scipy.special import softmax

            margins = np.asarray(self.estimator.decision_function(x))
            return np.asarray(softmax(np.c_[np.zeros(len(x)), margins] if margins.ndim == 1 else margins, axis=1))
        return np.eye(len(self.present))[predicted]

    def _examples(self, rows: Rows) -> tuple[Array, Array]:
        """X and the row of each example. Beside another view than features, each other input is a constant channel."""
        table = self.tabular.apply(rows)
        if not (self.view and rows.sensors):
            return table, np.arange(len(rows))
        x, owner = self.view.examples(rows.sensors)
        axis, own = self.view.channel_axis, x.shape[self.view.channel_axis]
        scaled = np.empty((*x.shape[:axis], own + table.shape[1], *x.shape[axis + 1 :]), np.float32)
        for example, source, row in zip(np.moveaxis(scaled, axis, -1), np.moveaxis(x, axis, -1), owner, strict=True):
            example[..., :own], example[..., own:] = self.channels.apply(source), table[row]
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


def _channel_scaler(view: View, sensors: Ragged) -> Scaler:
    x = np.moveaxis(view.examples(sensors)[0], view.channel_axis, -1)
    x = x[:: 1 + x.size // SCALER_VALUES]
    return Scaler.fit(x.reshape(-1, x.shape[-1]), sensors.names)


def _is_unset_seed(key: str, value: Any) -> bool:
    return value is None and key.rpartition("__")[2] == "random_state"
