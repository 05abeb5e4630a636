"""From a model's scores to what an estimator answers. A scorer has `scores(x)`, which gives rows × outputs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from ...arrays import Array
from ...learning.learner import softmax
from ...learning.parts import part


class Scorer(Protocol):
    def scores(self, x: Array) -> Array: ...


@part("regressor")
@dataclass(frozen=True)
class Regressor:
    """The scores are the numbers."""

    scorer: Scorer

    def predict(self, x: Array) -> Array:
        return _without_lone_column(self.scorer.scores(x))


@part("margin-classifier")
@dataclass(frozen=True)
class MarginClassifier:
    """The class with the highest score. With two classes there is one score, which is positive for the second."""

    scorer: Scorer
    classes: Array

    def decision_function(self, x: Array) -> Array:
        return _without_lone_column(self.scorer.scores(x))

    def predict(self, x: Array) -> Array:
        return np.asarray(self.classes[_for_each_class(self.scorer.scores(x)).argmax(axis=1)])


@part("probability-classifier")
@dataclass(frozen=True)
class ProbabilityClassifier:
    """The likeliest class. With two classes there may be one score, which is the second's."""

    scorer: Scorer
    classes: Array
    scores_are: Literal["logits", "probabilities"]

    def predict_proba(self, x: Array) -> Array:
        scores = self.scorer.scores(x)
        if self.scores_are == "probabilities":
            return np.c_[1 - scores, scores] if scores.shape[1] == 1 else scores
        return softmax(_for_each_class(scores))

    def predict(self, x: Array) -> Array:
        return np.asarray(self.classes[self.predict_proba(x).argmax(axis=1)])


def _without_lone_column(scores: Array) -> Array:
    return scores[:, 0] if scores.shape[1] == 1 else scores


def _for_each_class(scores: Array) -> Array:
    return np.c_[np.zeros_like(scores), scores] if scores.shape[1] == 1 else scores
