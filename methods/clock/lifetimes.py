"""The life that a tool of a given age can expect, from the training tools' lives."""

from __future__ import annotations

import numpy as np

from benchmark import Array, Prediction, Rows, Tabular, Task, part, pool

from ..gaussian.algebra import chunks

QUANTILES = 64  # of the life left, whose mean is the prediction
USUAL_SHAPE = 3.0  # of Weibull's distribution, where few lives have ended
SHAPE_SPREAD = 1.5  # of the shape's logarithm around that
EFFECT_SPREAD = 0.3  # of the logarithm of life, for a setting that is one standard deviation higher
LARGEST_SHAPE = 50.0


@part("clock-lifetimes", keeps=("settings", "unit", "shape", "coefficients", "cap"))
class Lifetimes:
    """Weibull's distribution of lives, whose scale may follow the settings (an accelerated failure time model).

    A censored tool counts as having lived at least as long as it was seen to.
    """

    def __init__(self, task: Task, *, by_settings: bool = False) -> None:
        self.task = task
        self.by_settings = by_settings
        self.cap = task.cap

    def fit_rows(self, rows: Rows) -> None:
        from scipy import optimize

        assert rows.end is not None
        assert rows.ended is not None
        self.settings = Tabular.fit(rows, self.task, ["settings"] if self.by_settings else [])
        firsts = np.unique(rows.first)
        known = rows.end[firsts] > 0
        terms = pool(self._terms(rows), rows.first)[known]
        ends = rows.end[firsts][known]
        self.unit = float(ends.mean()) if len(ends) else 1.0
        start = np.r_[np.log(USUAL_SHAPE), np.zeros(terms.shape[1])]
        bounds = [(-1, np.log(LARGEST_SHAPE)), *[(-5, 5)] * terms.shape[1]]
        lives = (terms, np.log(ends / self.unit), rows.ended[firsts][known].astype(float))
        found = optimize.minimize(_surprise, start, lives, jac=True, bounds=bounds).x
        self.shape = float(np.exp(found[0]))
        self.coefficients = found[1:]

    def predict_rows(self, rows: Rows) -> Prediction:
        assert rows.clock is not None
        scale = self.unit * np.exp(self._terms(rows) @ self.coefficients)[:, None]
        age = rows.clock[:, None]
        # The hazard that a tool has yet to meet is exponential, whatever it has already survived.
        log_ahead = np.log(-np.log((np.arange(QUANTILES) + 0.5) / QUANTILES))
        log_survived = self.shape * np.log(np.maximum(age / scale, 1e-12))
        left = np.empty(len(rows))
        for some in chunks(len(rows)):
            ends = scale[some] * np.exp(np.logaddexp(log_survived[some], log_ahead) / self.shape)
            left[some] = np.clip(ends - age[some], 0, self.cap).mean(axis=1)
        return Prediction(left)

    def _terms(self, rows: Rows) -> Array:
        return np.column_stack([np.ones(len(rows)), self.settings.apply(rows)])


def _surprise(parameters: Array, terms: Array, log_ends: Array, ended: Array) -> tuple[float, Array]:
    """Minus the logarithm of the posterior, and its gradient. The first parameter is the shape's logarithm."""
    log_shape, coefficients = parameters[0], parameters[1:]
    shape = np.exp(log_shape)
    standard = shape * (log_ends - terms @ coefficients)
    hazard = np.exp(np.minimum(standard, 50))
    spreads = np.r_[SHAPE_SPREAD, np.inf, np.full(len(coefficients) - 1, EFFECT_SPREAD)]
    away = np.r_[log_shape - np.log(USUAL_SHAPE), coefficients] / spreads
    value = hazard.sum() - ended @ (log_shape + standard) + away @ away / 2
    gradient = np.r_[(hazard - ended) @ standard - ended.sum(), shape * (ended - hazard) @ terms]
    return float(value), gradient + away / spreads
