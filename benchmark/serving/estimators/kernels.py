"""Support vector machines with a radial kernel, and Nyström's approximation of that kernel."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Array
from ...learning.parts import part
from .outputs import MarginClassifier, Regressor

CHUNK = 1024  # rows at a time, which bounds the memory


@part("radial-sum")
@dataclass(frozen=True)
class RadialSum:
    """Weighted sums of a radial kernel around each centre."""

    centres: Array
    gamma: float
    weights: Array  # centres × outputs
    bias: Array

    def scores(self, x: Array) -> Array:
        chunks = np.split(np.asarray(x, dtype=float), range(CHUNK, len(x), CHUNK))
        return np.vstack([self._kernel(chunk) @ self.weights + self.bias for chunk in chunks])

    def transform(self, x: Array) -> Array:
        return self.scores(x)

    def _kernel(self, x: Array) -> Array:
        squared = np.square(x).sum(axis=1)[:, None] - 2 * x @ self.centres.T + np.square(self.centres).sum(axis=1)
        return np.asarray(np.exp(-self.gamma * np.maximum(squared, 0)))


@part("one-against-one")
@dataclass(frozen=True)
class OneAgainstOne:
    """A machine for each pair of classes, whose score is positive for the first of the pair."""

    pairs: RadialSum
    classes: Array

    def predict(self, x: Array) -> Array:
        votes, _ = self._count(x)
        return np.asarray(self.classes[votes.argmax(axis=1)])

    def decision_function(self, x: Array) -> Array:
        """The votes, moved by less than a third by the margins, so that these only break ties."""
        votes, margins = self._count(x)
        return np.asarray(votes + margins / (3 * (np.abs(margins) + 1)))

    def _count(self, x: Array) -> tuple[Array, Array]:
        scores = self.pairs.scores(x)
        first, second = np.eye(len(self.classes))[np.array(_pairs(len(self.classes))).T]
        return (scores > 0) @ first + (scores <= 0) @ second, scores @ (first - second)


def nystroem(fitted: Any) -> RadialSum | None:
    if fitted.kernel != "rbf" or fitted.kernel_params:
        return None
    gamma = 1 / fitted.n_features_in_ if fitted.gamma is None else fitted.gamma
    return RadialSum(fitted.components_, gamma, fitted.normalization_.T, np.zeros(1))


def svm_regressor(fitted: Any) -> Regressor | None:
    machine = _machine(fitted, fitted.dual_coef_.T)
    return Regressor(machine) if machine else None


def svm_classifier(fitted: Any) -> MarginClassifier | OneAgainstOne | None:
    if fitted.probability is True or fitted.break_ties or fitted.decision_function_shape != "ovr":
        return None
    if len(fitted.classes_) == 2:
        machine = _machine(fitted, fitted.dual_coef_.T)
        return MarginClassifier(machine, fitted.classes_) if machine else None
    machine = _machine(fitted, _weights_of_pairs(fitted))
    return OneAgainstOne(machine, fitted.classes_) if machine else None


def _machine(fitted: Any, weights: Array) -> RadialSum | None:
    if fitted.kernel != "rbf" or fitted.gamma == "scale":  # no public attribute says what "scale" came to
        return None
    gamma = 1 / fitted.n_features_in_ if fitted.gamma == "auto" else fitted.gamma
    return RadialSum(fitted.support_vectors_, gamma, weights, fitted.intercept_)


def _weights_of_pairs(fitted: Any) -> Array:
    """Support vectors × pairs. In `dual_coef_`, each vector has a row for each class other than its own."""
    count = len(fitted.classes_)
    owner = np.repeat(np.arange(count), fitted.n_support_)
    columns = [
        (owner == first) * fitted.dual_coef_[second - 1] + (owner == second) * fitted.dual_coef_[first]
        for first, second in _pairs(count)
    ]
    return np.column_stack(columns)


def _pairs(classes: int) -> list[tuple[int, int]]:
    return list(itertools.combinations(range(classes), 2))
