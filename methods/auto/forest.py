"""Extra trees: the member that sees every kept column, and many more rows than a Gaussian process can."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from benchmark import Array

LEAVES = 4000  # at most, in a tree: this bounds the size of a saved model


@dataclass(frozen=True)
class Forest:
    """Regression on wear, or on class indicators, where it splits as the Gini index does."""

    trees: ExtraTreesRegressor

    @classmethod
    def fit(cls, x: Array, targets: Array, count: int, seed: int) -> Forest:
        trees = ExtraTreesRegressor(count, max_features=0.25, min_samples_leaf=1 + len(x) // LEAVES, random_state=seed)
        return cls(trees.fit(x, targets.ravel() if targets.shape[1] == 1 else targets))

    def predict(self, x: Array) -> Array:
        # The forest's own predict spends ten times as long on checks and dispatch as on a few rows.
        single = np.ascontiguousarray(x, dtype=np.float32)
        total = sum(tree.tree_.predict(single) for tree in self.trees.estimators_)
        return np.asarray(total / len(self.trees.estimators_)).reshape(len(x), -1)
