"""The one way in which a bare learner is made, fitted and asked to predict."""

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
from .parts import part
from .rows import Rows
from .task import Task

Make = Callable[[Task], Any]  # a method with its options: it returns an unfitted estimator or learner
Fitted = tuple[Learner, Mapping[str, Any]]  # with its diagnostics


@part("only-label")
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


def make_learner(make: Make, rows: Rows, task: Task) -> Learner:
    """An unfitted learner for these rows. An estimator gets its preprocessing."""
    labels = rows.y[rows.labelled]
    if not len(labels):
        raise NotApplicable("A fold has no labelled training row.")
    _reseed(task.seed)
    made = make(task)
    if not (hasattr(made, "fit_rows") or hasattr(made, "fit")):
        raise TypeError(f"The method returned {made!r}. Return an object with fit(X, y) and predict(X).")
    if labels.min() == labels.max():
        return OnlyLabel(float(labels[0]), len(task.classes))
    learner: Learner = made if hasattr(made, "fit_rows") else EstimatorLearner(made, task)
    return learner


def fit_learner(make: Make, rows: Rows, task: Task) -> Fitted:
    """A fitted learner and its diagnostics, with no interval, calibration or correction on top."""
    learner = make_learner(make, rows, task)
    return learner, learner.fit_rows(rows) or {}


def fit_learners(fits: Sequence[tuple[Make, Rows, Task]]) -> list[Fitted]:
    """Several of one method: side by side where they have `fit_together`, and otherwise in turn."""
    if len(fits) == 1:
        return [fit_learner(*fits[0])]
    learners: list[Any] = [make_learner(*fit) for fit in fits]
    able = [index for index, learner in enumerate(learners) if hasattr(learner, "fit_together")]
    together: dict[int, Fitted] = {}
    if able:
        found = learners[able[0]].fit_together([learners[index] for index in able], [fits[index][1] for index in able])
        for index, diagnostics in zip(able, found, strict=True):
            together[index] = (learners[index], diagnostics or {})
    return [together.get(index) or fit_learner(*fit) for index, fit in enumerate(fits)]


def predict_with(learner: Any, rows: Rows, task: Task, positions: Array | None = None) -> Prediction:
    """A learner's checked prediction, without inspections. `positions` is for a learner that has `predict_at`."""
    _reseed(task.seed)
    if not np.isnan(rows.inspected).all():
        rows = replace(rows, inspected=np.full(len(rows), np.nan))
    if positions is not None:
        return checked(learner.predict_at(rows, positions), len(positions), task)
    return checked(learner.predict_rows(rows), len(rows), task)


def checked(prediction: Prediction, count: int, task: Task) -> Prediction:
    """Refuses a prediction of the wrong shape, or one that is not finite. Classes always come with probabilities."""
    classes = len(task.classes)
    if classes and not np.isin(prediction.value, np.arange(classes)).all():
        raise ValueError("The method returned NaN, or a value that is not a class index.")
    if classes and prediction.probabilities is None:
        prediction = replace(prediction, probabilities=np.eye(classes)[np.asarray(prediction.value, dtype=int)])
    shapes = {"value": (count,), "low": (count,), "high": (count,), "probabilities": (count, classes)}
    for name, shape in shapes.items():
        values = getattr(prediction, name)
        if values is not None and np.shape(values) != shape:
            raise ValueError(f"The method returned a {name} of shape {np.shape(values)}, and {shape} was expected.")
        if values is not None and not np.isfinite(values).all():
            raise ValueError("The method returned NaN or infinite predictions.")
    return prediction


def bounded(prediction: Prediction, rows: Rows, task: Task) -> Prediction:
    """Life left stays between 0 and the cap. Under `monotone`, a prediction keeps to its task's trend."""
    changes = {}
    for name in ("value", "low", "high"):
        values = getattr(prediction, name)
        if values is None:
            continue
        if task.kind.from_end and not task.is_classification:
            values = np.clip(values, 0, task.cap)
        if task.monotone:
            extreme = np.fmin if task.kind.trend == "falls" else np.fmax
            values = np.concatenate([extreme.accumulate(values[life]) for life in rows.lives()])
        changes[name] = values
    return replace(prediction, **changes)


def _reseed(seed: int) -> None:
    """Workers stay warm, so a method that draws from a global generator would depend on the job before it."""
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)
