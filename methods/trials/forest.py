"""A few of scikit-learn's trees, averaged. Its forests take longer to set a small tree up than to grow it."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import sklearn

from benchmark import Array, Task

from .stand_in import StandIn


class TrialForest(StandIn):
    """Each tree learns from a `share` of the rows, drawn without replacement.

    Classes are learnt as indicators, whose squared error is the Gini impurity.
    """

    def __init__(self, task: Task, tree: Any, count: int, share: float, **options: Any) -> None:
        super().__init__(task)
        self.random = np.random.RandomState(task.seed)
        self.trees = [tree(random_state=self.random, **options) for _ in range(count)]
        self.share = share

    def fit(self, x: Array, y: Array, sample_weight: Array | None = None) -> Self:
        x = x.astype(np.float32)
        targets = np.eye(y.max() + 1)[y] if self.classified else y
        size = max(round(self.share * len(x)), 1)
        with sklearn.config_context(skip_parameter_validation=True):
            for tree in self.trees:
                drawn = self.random.permutation(len(x))[:size]
                weights = None if sample_weight is None else sample_weight[drawn]
                tree.fit(x[drawn], targets[drawn], weights, check_input=False)
        return self

    def outputs(self, x: Array) -> Array:
        x = x.astype(np.float32)
        return np.asarray(sum(tree.predict(x, check_input=False) for tree in self.trees) / len(self.trees))
