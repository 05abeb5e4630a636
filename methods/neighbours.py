"""scikit-learn's nearest neighbours, for folds that may have fewer rows than k."""

from typing import Any

from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from benchmark import Array


class _AtMostAllRows:
    n_neighbors: int

    def fit(self, x: Array, y: Array) -> Any:
        self.n_neighbors = min(self.n_neighbors, len(y))
        return super().fit(x, y)  # type: ignore[misc]


class NeighboursRegressor(_AtMostAllRows, KNeighborsRegressor):  # type: ignore[misc]
    """The mean of the nearest rows."""


class NeighboursClassifier(_AtMostAllRows, KNeighborsClassifier):  # type: ignore[misc]
    """The vote of the nearest rows."""
