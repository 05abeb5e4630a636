"""The feature filter and the Laplacian eigenmap of `gs-xgboost`."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import euclidean_distances
from xgboost import XGBClassifier, XGBRegressor

from benchmark import Array

GRAPH_ROWS = 1500  # of more training rows, the others are placed as new rows are


@dataclass
class FilteredEigenmap:
    """Keeps the features that a forest and XGBoost agree on, and embeds rows by their training neighbours."""

    classes: bool
    keep: int
    components: int
    neighbours: int
    seed: int

    def fit(self, x: Array, y: Array) -> FilteredEigenmap:
        sample = np.sort(np.random.default_rng(self.seed).permutation(len(x))[:GRAPH_ROWS])
        self.columns = np.argsort(-self._importance(x, y), kind="stable")[: self.keep]
        self.anchors = x[sample][:, self.columns]
        # Heat-kernel weights, as wide as the usual distance to the farthest neighbour that counts.
        distances = euclidean_distances(self.anchors, squared=True)
        reach = np.sort(distances, axis=1)[:, min(self.neighbours, len(sample) - 1)]
        self.width = float(np.median(reach)) or 1.0
        weights = np.exp(-distances / self.width)
        count = min(self.components, len(sample) - 1)
        top = [len(sample) - count - 1, len(sample) - 1]
        _, vectors = linalg.eigh(weights, np.diag(weights.sum(axis=1)), subset_by_index=top)
        self.embedding = vectors[:, -2::-1]  # the last eigenvector is constant
        return self

    def transform(self, x: Array) -> Array:
        """Nyström's extension (Bengio et al. 2004), up to each component's scale. No row depends on another."""
        distances = euclidean_distances(x[:, self.columns], self.anchors, squared=True)
        weights = np.exp((distances.min(axis=1, keepdims=True) - distances) / self.width)
        placed: Array = weights @ self.embedding / weights.sum(axis=1, keepdims=True)
        return placed

    def _importance(self, x: Array, y: Array) -> Array:
        forest = (RandomForestClassifier if self.classes else RandomForestRegressor)(50, max_features="sqrt")
        boosted = (XGBClassifier if self.classes else XGBRegressor)(n_estimators=30, max_depth=3, max_bin=32, n_jobs=1)
        fitted = (model.set_params(random_state=self.seed).fit(x, y) for model in (forest, boosted))
        return np.asarray(sum(np.nan_to_num(model.feature_importances_) for model in fitted))
