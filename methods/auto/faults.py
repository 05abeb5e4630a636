"""Faults: the blend, averaged with a model that chooses nothing."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from benchmark import EstimatorLearner, Learner, Prediction, Rows, Task

from ..linear import linear


class BesideLinear:
    """Gives half the vote to a logistic regression on all the inputs.

    A specimen often has one fault for life, so a dozen held-out specimens say too little to choose features by.
    """

    def __init__(self, blend: Learner, task: Task) -> None:
        self.blend, self.linear = blend, EstimatorLearner(linear(task), task)

    def fit_rows(self, rows: Rows) -> Mapping[str, Any] | None:
        self.linear.fit_rows(rows)
        return self.blend.fit_rows(rows)

    def predict_rows(self, rows: Rows) -> Prediction:
        votes = [learner.predict_rows(rows).probabilities for learner in (self.blend, self.linear)]
        return Prediction.of_classes(np.array(votes).mean(axis=0))
