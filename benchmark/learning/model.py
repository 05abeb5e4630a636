"""A fitted method with its preprocessing: the one way in which anything is trained or asked to predict."""

from __future__ import annotations

import random
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import NotApplicable
from .adapter import EstimatorLearner
from .learner import Learner, Prediction
from .rows import Rows
from .task import Task


@dataclass(frozen=True)
class Model:
    """A method after training."""

    task: Task
    learner: Learner
    diagnostics: Mapping[str, Any]

    @classmethod
    def fit(cls, method: Callable[..., Any], options: Mapping[str, Any], task: Task, rows: Rows) -> Model:
        learner = _unfitted(method, options, task, rows)
        return cls(task, learner, learner.fit_rows(rows) or {})

    @classmethod
    def fit_together(
        cls, method: Callable[..., Any], fits: Sequence[tuple[Mapping[str, Any], Task, Rows]]
    ) -> list[Model]:
        """Fit several models, each from its options, task and rows: side by side where their learners can."""
        learners = [_unfitted(method, *fit) for fit in fits]
        able = [index for index, learner in enumerate(learners) if hasattr(learner, "fit_together")]
        together = {}
        if able:
            found = learners[able[0]].fit_together([learners[i] for i in able], [fits[i][2] for i in able])
            together = {i: cls(fits[i][1], learners[i], each or {}) for i, each in zip(able, found, strict=True)}
        return [together.get(index) or cls.fit(method, *fit) for index, fit in enumerate(fits)]

    def predict(self, rows: Rows) -> Prediction:
        _reseed(self.task.seed)
        prediction = _checked(self.learner.predict_rows(rows), len(rows), len(self.task.classes))
        if not self.task.monotone:
            return prediction
        parts = {name: getattr(prediction, name) for name in ("value", "low", "high")}
        return replace(prediction, **{name: _never_falling(v, rows) for name, v in parts.items() if v is not None})


@dataclass(frozen=True)
class OnlyLabel:
    """Stands in for any method where all training rows have one label."""

    label: float
    classes: int

    def fit_rows(self, rows: Rows) -> None:
        return None

    def predict_rows(self, rows: Rows) -> Prediction:
        value = np.full(len(rows), self.label)
        return Prediction(value, np.eye(self.classes)[value.astype(int)] if self.classes else None)


def _unfitted(method: Callable[..., Any], options: Mapping[str, Any], task: Task, rows: Rows) -> Any:
    labels = np.unique(rows.y[rows.labelled])
    if not len(labels):
        raise NotApplicable("A fold has no labelled training row.")
    _reseed(task.seed)
    made = method(task, **options)
    if not (hasattr(made, "fit_rows") or hasattr(made, "fit")):
        raise TypeError(f"The method returned {made!r}. Return an object with fit(X, y) and predict(X).")
    if len(labels) == 1:
        return OnlyLabel(float(labels[0]), len(task.classes))
    return made if hasattr(made, "fit_rows") else EstimatorLearner(made, task)


def _reseed(seed: int) -> None:
    """Workers stay warm, so a method that draws from a global generator would depend on the job before it."""
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def _checked(prediction: Prediction, rows: int, classes: int) -> Prediction:
    if classes and not np.isin(prediction.value, np.arange(classes)).all():
        raise ValueError("The method returned NaN, or a value that is not a class index.")
    if classes and prediction.probabilities is None:
        prediction = replace(prediction, probabilities=np.eye(classes)[np.asarray(prediction.value, dtype=int)])
    shapes = {"value": (rows,), "low": (rows,), "high": (rows,), "probabilities": (rows, classes)}
    for name, shape in shapes.items():
        part = getattr(prediction, name)
        if part is not None and np.shape(part) != shape:
            raise ValueError(f"The method returned a {name} of shape {np.shape(part)}, and {shape} was expected.")
        if part is not None and not np.isfinite(part).all():
            raise ValueError("The method returned NaN or infinite predictions.")
    return prediction


def _never_falling(values: Array, rows: Rows) -> Array:
    return np.concatenate([np.maximum.accumulate(values[life]) for life in rows.lives()])
