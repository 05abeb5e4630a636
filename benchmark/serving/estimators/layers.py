"""Linear models and perceptrons."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Array
from ...learning.parts import part
from .outputs import MarginClassifier, ProbabilityClassifier, Regressor


@part("layers")
@dataclass(frozen=True)
class Layers:
    """Dense layers with a ReLU between them. A linear model has one."""

    weights: list[Array]  # each is inputs × outputs
    biases: list[Array]

    def scores(self, x: Array) -> Array:
        for weights, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            x = np.maximum(x @ weights + bias, 0)
        return np.asarray(x @ self.weights[-1] + self.biases[-1])


def linear_regressor(fitted: Any) -> Regressor:
    return Regressor(_one_layer(fitted))


def linear_classifier(fitted: Any) -> MarginClassifier:
    return MarginClassifier(_one_layer(fitted), fitted.classes_)


def logistic_regression(fitted: Any) -> ProbabilityClassifier | None:
    if fitted.solver == "liblinear" or getattr(fitted, "multi_class", None) in ("ovr", "multinomial"):
        return None  # these may turn scores into probabilities in another way
    return ProbabilityClassifier(_one_layer(fitted), fitted.classes_, "logits")


def perceptron_regressor(fitted: Any) -> Regressor | None:
    if fitted.activation != "relu" or fitted.out_activation_ != "identity":
        return None
    return Regressor(Layers(fitted.coefs_, fitted.intercepts_))


def perceptron_classifier(fitted: Any) -> ProbabilityClassifier | None:
    if fitted.activation != "relu":
        return None
    return ProbabilityClassifier(Layers(fitted.coefs_, fitted.intercepts_), fitted.classes_, "logits")


def _one_layer(fitted: Any) -> Layers:
    return Layers([np.atleast_2d(fitted.coef_).T], [np.atleast_1d(fitted.intercept_)])
