"""The feature filter and the Laplacian eigenmap of `gs-xgboost`."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchmark import Array, part

GRAPH_ROWS = 1500  # of more training rows, the others are placed as new rows are


@part("eigenmap", keeps=("columns", "anchors", "width", "embedding"))
@dataclass
class FilteredEigenmap:
    """Keeps the features that a forest and XGBoost agree on, and embeds rows by their training neighbours."""

    classes: bool
    keep: int
    components: int
    neighbours: int
    seed: int

    def fit(self, x: Array, y: Array) -> FilteredEigenmap:
        from scipy import linalg
        from sklearn.metrics import euclidean_distances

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
        kept = x[:, self.columns]
        # Squared distances, without scikit-learn, which a saved model would wait a second for.
        distances = np.maximum(-2 * (kept @ self.anchors.T) + _squares(kept)[:, None] + _squares(self.anchors), 0)
        weights = np.exp((distances.min(axis=1, keepdims=True) - distances) / self.width)
        placed: Array = weights @ self.embedding / weights.sum(axis=1, keepdims=True)
        return placed

    def _importance(self, x: Array, y: Array) -> Array:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
        from xgboost import XGBClassifier, XGBRegressor

        forest_kind = RandomForestClassifier if self.classes else RandomForestRegressor
        boosted_kind = XGBClassifier if self.classes else XGBRegressor
        forest = forest_kind(50, max_features="sqrt", random_state=self.seed).fit(x, y)
        boosted = boosted_kind(n_estimators=30, max_depth=3, max_bin=32, n_jobs=1, random_state=self.seed).fit(x, y)
        return np.asarray(np.nan_to_num(forest.feature_importances_) + np.nan_to_num(boosted.feature_importances_))


def _squares(x: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", x, x))
