"""A linear SVM, a linear model and a small perceptron, and their vote."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from benchmark import Array, EstimatorLearner, HeldOut, Prediction, Rows, Task, part

HIDDEN = 64
MLP_EPOCHS = {"quick": 20, "standard": 40, "paper": 200}


@part("vote")
@dataclass(frozen=True)
class Vote:
    """Fitted learners, and the share that each has in the result."""

    learners: dict[str, EstimatorLearner]
    weights: Array
    majority: bool

    @classmethod
    def fit(cls, task: Task, names: Sequence[str], majority: bool, rows: Rows) -> Vote:
        """With equal shares."""
        learners = {name: _fitted(name, task, rows) for name in names}
        return cls(learners, np.full(len(names), 1 / len(names)), majority)

    def answers(self, rows: Rows) -> list[Prediction]:
        return [learner.predict_rows(rows) for learner in self.learners.values()]

    def predict(self, rows: Rows) -> Prediction:
        return combine(self.answers(rows), self.weights, self.majority)


def weigh(held: Sequence[HeldOut], rows: Rows, task: Task) -> Array:
    """Each learner's share, in proportion to its merit on the held-out rows."""
    scored = held[0].scored(rows)
    merits = np.array([merit(rows.y[scored], each.prediction.value[scored], task.is_classification) for each in held])
    shares: Array = merits / merits.sum() if merits.any() else np.full(len(held), 1 / len(held))
    return shares


def merit(y: Array, predicted: Array, classified: bool) -> float:
    """Accuracy; for a number, the inverse of the mean squared error."""
    if classified:
        return float(np.mean(y == predicted))
    return float(1 / (np.mean((y - predicted) ** 2) + 1e-300))


def combine(predictions: Sequence[Prediction], weights: Array, majority: bool) -> Prediction:
    """The weighted mean of the predictions. A majority counts each learner's class, and the mean breaks ties."""
    mean = mean_of(predictions, weights)
    if not majority or mean.probabilities is None:
        return mean
    votes = sum(np.eye(mean.probabilities.shape[1])[each.value.astype(int)] for each in predictions)
    return replace(Prediction.of_classes((votes + mean.probabilities) / (len(predictions) + 1)), peaks=mean.peaks)


def mean_of(predictions: Sequence[Prediction], weights: Array | None = None) -> Prediction:
    """Of their numbers, or of their probabilities."""

    def averaged(name: str) -> Any:
        parts = [getattr(each, name) for each in predictions]
        return None if any(each is None for each in parts) else np.average(parts, axis=0, weights=weights)

    probabilities = averaged("probabilities")
    if probabilities is None:
        return Prediction(averaged("value"))
    return replace(Prediction.of_classes(probabilities), peaks=averaged("peaks"))


def _fitted(name: str, task: Task, rows: Rows) -> EstimatorLearner:
    from sklearn.exceptions import ConvergenceWarning

    learner = EstimatorLearner(_estimator(name, task), task)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the budget caps the epochs
        learner.fit_rows(rows)
    return learner


def _estimator(name: str, task: Task) -> Any:
    from sklearn.linear_model import LogisticRegression, Ridge
    from sklearn.neural_network import MLPClassifier, MLPRegressor
    from sklearn.svm import LinearSVC, LinearSVR

    if name == "svm":
        return LinearSVC() if task.is_classification else LinearSVR(loss="squared_epsilon_insensitive", dual=False)
    if name == "linear":
        return LogisticRegression() if task.is_classification else Ridge()
    kind = MLPClassifier if task.is_classification else MLPRegressor
    return kind(hidden_layer_sizes=(HIDDEN,), max_iter=MLP_EPOCHS[task.budget])
