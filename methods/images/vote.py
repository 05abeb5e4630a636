"""A linear SVM, a linear model and a small perceptron, and their vote."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.svm import LinearSVC, LinearSVR

from benchmark import Array, EstimatorLearner, Prediction, Rows, Task

HIDDEN = 64
MLP_EPOCHS = {"quick": 20, "standard": 40, "paper": 200}


@dataclass(frozen=True)
class Vote:
    """Fitted learners, and the share that each has in the result."""

    learners: dict[str, EstimatorLearner]
    weights: Array
    majority: bool

    @classmethod
    def fit(
        cls, task: Task, names: Sequence[str], majority: bool, rows: Rows, fold: tuple[Array, Array] | None
    ) -> Vote:
        """Weigh learners by their score on an inner fold, then fit them on all rows. Without a fold they are equal."""
        merits = np.ones(len(names))
        if fold is not None and not majority and len(names) > 1:
            train, held = rows.take(fold[0]), rows.take(fold[1])
            predicted = (_fitted(name, task, train).predict_rows(held.unlabelled()).value for name in names)
            merits = np.array([merit(held.y, each, task.is_classification) for each in predicted])
        weights = merits / merits.sum() if merits.any() else np.full(len(names), 1 / len(names))
        return cls({name: _fitted(name, task, rows) for name in names}, weights, majority)

    def predict(self, rows: Rows) -> Array:
        """Each row's class probabilities, or its wear."""
        return combine([learner.predict_rows(rows) for learner in self.learners.values()], self.weights, self.majority)


def merit(y: Array, predicted: Array, classified: bool) -> float:
    """Accuracy; for wear, the inverse of the mean squared error."""
    return float(np.mean(y == predicted) if classified else 1 / (np.mean((y - predicted) ** 2) + 1e-300))


def combine(predictions: Sequence[Prediction], weights: Array, majority: bool) -> Array:
    """The weighted mean of probabilities or of wear. A majority counts each learner's class; the mean breaks ties."""
    answers = np.array([each.value if each.probabilities is None else each.probabilities for each in predictions])
    mean: Array = np.average(answers, axis=0, weights=weights)
    if not majority or mean.ndim == 1:
        return mean
    votes = sum(np.eye(mean.shape[1])[each.value.astype(int)] for each in predictions)
    shares: Array = (votes + mean) / (len(predictions) + 1)
    return shares


def _fitted(name: str, task: Task, rows: Rows) -> EstimatorLearner:
    learner = EstimatorLearner(_estimator(name, task), task)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the budget caps the epochs
        learner.fit_rows(rows)
    return learner


def _estimator(name: str, task: Task) -> Any:
    if name == "svm":
        return LinearSVC() if task.is_classification else LinearSVR(loss="squared_epsilon_insensitive", dual=False)
    if name == "linear":
        return LogisticRegression() if task.is_classification else Ridge()
    kind = MLPClassifier if task.is_classification else MLPRegressor
    return kind(hidden_layer_sizes=(HIDDEN,), max_iter=MLP_EPOCHS[task.budget])
