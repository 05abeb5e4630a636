"""The two baselines that every table has."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from benchmark import Prediction, register_method

if TYPE_CHECKING:
    from benchmark import Learner, Rows, Task


@register_method("dummy", inputs=(), defaults={"interpolate": False}, baseline=True)
def dummy(task: Task) -> Learner:
    """The training mean, or the most frequent training class."""
    return Average(len(task.classes))


@register_method("clock", inputs="clock", optional_inputs="settings", baseline=True, developed_on=("nasa",))
def clock(task: Task) -> Learner:
    """Cutting time and settings alone: what a sensor method has to beat. Its scores on nasa are development scores.

    A Gaussian process with a trend and one length scale for each input, tuned by marginal likelihood on the
    training rows. It predicts a wear state through the wear.
    """
    from .gaussian import gaussian_learner

    return gaussian_learner(task, smoothness=2.5, each_input=True)


class Average:
    """Predicts the same for every row."""

    def __init__(self, classes: int) -> None:
        self.classes = classes

    def fit_rows(self, rows: Rows) -> None:
        y = rows.y[rows.labelled]
        self.mean = (
            np.bincount(y.astype(int), minlength=self.classes) / len(y) if self.classes else y.mean(keepdims=True)
        )

    def predict_rows(self, rows: Rows) -> Prediction:
        repeated = np.tile(self.mean, (len(rows), 1))
        return Prediction.of_classes(repeated) if self.classes else Prediction(repeated.ravel())
