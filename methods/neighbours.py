"""scikit-learn's nearest neighbours, for folds that may have fewer rows than k. A saved model keeps the rows."""

from __future__ import annotations

from functools import cached_property
from typing import Any, Self

import numpy as np

from benchmark import Array, part

SAVED = ("k", "weights", "x", "y")


class _Neighbours:
    def __init__(self, k: int, weights: str) -> None:
        self.k = k
        self.weights = weights

    def fit(self, x: Array, y: Array) -> Self:
        self.x = x
        self.y = y
        vars(self).pop("search", None)
        return self

    def predict(self, x: Array) -> Array:
        return np.asarray(self.search.predict(x))

    @cached_property
    def search(self) -> Any:
        from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

        kind = KNeighborsClassifier if isinstance(self, NeighboursClassifier) else KNeighborsRegressor
        return kind(min(self.k, len(self.y)), weights=self.weights).fit(self.x, self.y)


@part("knn-regressor", keeps=SAVED)
class NeighboursRegressor(_Neighbours):
    """The mean of the nearest rows."""


@part("knn-classifier", keeps=SAVED)
class NeighboursClassifier(_Neighbours):
    """The vote of the nearest rows."""

    def predict_proba(self, x: Array) -> Array:
        return np.asarray(self.search.predict_proba(x))
