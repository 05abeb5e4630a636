"""scikit-learn's decision trees, forests and boosted trees."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Array
from ...learning.parts import part
from .outputs import ProbabilityClassifier, Regressor

CHUNK_VALUES = 2**20  # rows × trees × outputs at a time, which bounds the memory


@part("trees")
@dataclass(frozen=True)
class Trees:
    """The nodes of all trees, end to end. A score is (start + the sum of the leaves that a row reaches) / divisor."""

    roots: Array
    left: Array  # a leaf is its own left and right
    right: Array
    feature: Array
    threshold: Array  # a row goes left where its feature, in single precision, is at most this
    value: Array  # nodes × outputs
    start: Array
    divisor: int

    @classmethod
    def of(cls, trees: Sequence[Any], values: Sequence[Array], start: Array, divisor: int) -> Trees:
        """From each estimator's `tree_`, with the values of its nodes."""
        sizes = [len(value) for value in values]
        roots = np.cumsum(sizes) - sizes
        left, right, feature, threshold = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("children_left", "children_right", "feature", "threshold")
        )
        is_leaf, own, offset = left < 0, np.arange(len(left)), np.repeat(roots, sizes)
        return cls(
            roots=roots,
            left=np.where(is_leaf, own, left + offset).astype(np.int32),
            right=np.where(is_leaf, own, right + offset).astype(np.int32),
            feature=np.where(is_leaf, 0, feature).astype(np.int32),
            threshold=threshold,
            value=np.where(is_leaf[:, None], np.concatenate(values), 0),
            start=start,
            divisor=divisor,
        )

    def scores(self, x: Array) -> Array:
        rows = max(1, CHUNK_VALUES // (len(self.roots) * self.value.shape[1]))
        chunks = np.split(np.asarray(x, dtype=np.float32), range(rows, len(x), rows))
        return np.asarray(np.vstack([self._total(chunk) for chunk in chunks]) / self.divisor)

    def _total(self, x: Array) -> Array:
        reached = self.value[self._leaves(x)]
        reached[0] += self.start
        # One tree after another, as scikit-learn adds them: in another order, rounding would break ties differently.
        return np.asarray(reached.cumsum(axis=0)[-1])

    def _leaves(self, x: Array) -> Array:
        """Trees × rows."""
        rows = np.arange(len(x))
        nodes = np.repeat(self.roots[:, None], len(x), axis=1)
        while True:
            goes_left = x[rows, self.feature[nodes]] <= self.threshold[nodes]
            below = np.where(goes_left, self.left[nodes], self.right[nodes])
            if (below <= nodes).all():  # a child comes after its parent
                return nodes
            nodes = np.maximum(below, nodes)


def forest_regressor(fitted: Any) -> Regressor:
    trees = _trees_of(fitted)
    return Regressor(Trees.of(trees, [tree.value[:, :, 0] for tree in trees], np.zeros(1), len(trees)))


def forest_classifier(fitted: Any) -> ProbabilityClassifier | None:
    if fitted.n_outputs_ != 1:
        return None
    trees = _trees_of(fitted)
    mean = Trees.of(trees, [tree.value[:, 0] for tree in trees], np.zeros(1), len(trees))
    return ProbabilityClassifier(mean, fitted.classes_, "probabilities")


def boosted_regressor(fitted: Any) -> Regressor | None:
    if fitted.init is not None:
        return None
    return Regressor(_boosted(fitted, np.ravel(fitted.init_.constant_)))


def boosted_classifier(fitted: Any) -> ProbabilityClassifier | None:
    if fitted.init is not None or fitted.loss != "log_loss":
        return None
    logs = np.log(np.maximum(fitted.init_.class_prior_, np.finfo(float).eps))
    start = logs[1:] - logs[0] if len(logs) == 2 else logs - logs.mean()
    return ProbabilityClassifier(_boosted(fitted, start), fitted.classes_, "logits")


def _trees_of(fitted: Any) -> list[Any]:
    return [each.tree_ for each in getattr(fitted, "estimators_", [fitted])]


def _boosted(fitted: Any, start: Array) -> Trees:
    """Each stage has a tree for each output."""
    trees, values = [], []
    for stage in fitted.estimators_:
        for estimator, output in zip(stage, np.eye(len(stage)), strict=True):
            trees.append(estimator.tree_)
            values.append(fitted.learning_rate * estimator.tree_.value[:, 0] * output)
    return Trees.of(trees, values, start, divisor=1)
