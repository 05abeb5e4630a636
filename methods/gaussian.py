"""A Gaussian process whose time grows linearly with the rows, and states from a predicted spread of wear."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import linalg, special
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from benchmark import Array, EstimatorLearner, Learner, Prediction, Rows, Task, wear_states

TUNING_ROWS = 200  # the marginal likelihood is taken over at most this many
INDUCING_ROWS = 600  # up to this many distinct rows, the posterior is exact
Z_90 = float(special.ndtri(0.95))


def gaussian_learner(task: Task, *, smoothness: float, each_input: bool) -> Learner:
    if task.name == "fault":
        return EstimatorLearner(IndicatorProcess(smoothness, each_input, task.seed), task)
    of_wear = EstimatorLearner(Process(smoothness, each_input, task.seed), replace(task, name="wear", classes=()))
    return ThroughWear(of_wear, task.states) if task.is_classification else of_wear


class Process:
    """Regression on standardised targets, by the projected process (Rasmussen and Williams 2006, section 8.3.4)."""

    def __init__(self, smoothness: float, each_input: bool, seed: int) -> None:
        self.smoothness, self.each_input, self.seed = smoothness, each_input, seed

    def fit(self, x: Array, y: Array) -> Process:
        rng = np.random.default_rng(self.seed)
        # Windows of one recording repeat its clock and its wear, and would pass for measurements without noise.
        distinct = np.unique(np.c_[x, y], axis=0, return_index=True)[1]
        sample = rng.permutation(distinct)[:TUNING_ROWS]
        tuned = GaussianProcessRegressor(self._prior(x.shape[1])).fit(x[sample], y[sample]).kernel_
        self.kernel, self.noise = tuned.k1, tuned.k2.noise_level
        self.inducing = rng.permutation(np.unique(x, axis=0))[:INDUCING_ROWS]
        values, vectors = linalg.eigh(self.kernel(self.inducing))
        kept = values > 1e-10 * values[-1]
        self.whitening = vectors[:, kept] / np.sqrt(values[kept])
        basis = self._basis(x[distinct])
        self.factor = linalg.cholesky(basis.T @ basis / self.noise + np.eye(basis.shape[1]), lower=True)
        self.weights = linalg.cho_solve((self.factor, True), basis.T @ y[distinct] / self.noise)
        return self

    def predict(self, x: Array) -> Array:
        mean: Array = self._basis(x) @ self.weights
        return mean

    def predict_interval(self, x: Array) -> tuple[Array, Array]:
        basis = self._basis(x)
        unexplained = np.maximum(self.kernel.diag(x) - (basis**2).sum(axis=1), 0)
        uncertain = (linalg.solve_triangular(self.factor, basis.T, lower=True) ** 2).sum(axis=0)
        mean, half = basis @ self.weights, Z_90 * np.sqrt(unexplained + uncertain + self.noise)
        return mean - half, mean + half

    def _prior(self, inputs: int) -> Any:
        scale = np.sqrt(inputs)  # the usual distance between two standardised rows grows so
        lengths = np.full(inputs, scale) if self.each_input else scale
        local = kernels.Matern(lengths, (0.1 * scale, 100 * scale), nu=self.smoothness)
        trend = kernels.ConstantKernel(0.3 / inputs, (1e-3 / inputs, 10)) * kernels.DotProduct(1, "fixed")
        return kernels.ConstantKernel(1, (1e-2, 100)) * local + trend + kernels.WhiteKernel(0.1, (1e-3, 2))

    def _basis(self, x: Array) -> Array:
        basis: Array = self.kernel(x, self.inducing) @ self.whitening
        return basis


class IndicatorProcess:
    """Classes, by one process on all their indicators (least-squares classification)."""

    def __init__(self, smoothness: float, each_input: bool, seed: int) -> None:
        self.process = Process(smoothness, each_input, seed)

    def fit(self, x: Array, y: Array) -> IndicatorProcess:
        indicators = np.eye(y.max() + 1)[y]
        self.shares, self.spread = indicators.mean(axis=0), indicators.std()
        self.process.fit(x, (indicators - self.shares) / self.spread)
        return self

    def predict_proba(self, x: Array) -> Array:
        scores = np.maximum(self.process.predict(x) * self.spread + self.shares, 1e-6)
        probabilities: Array = scores / scores.sum(axis=1, keepdims=True)
        return probabilities

    def predict(self, x: Array) -> Array:
        return np.asarray(self.predict_proba(x).argmax(axis=1))


class ThroughWear:
    """Wear states from a learner of wear that gives intervals, read as a normal spread."""

    def __init__(self, learner: Learner, states: tuple[float, ...]) -> None:
        self.learner, self.states = learner, states

    def fit_rows(self, rows: Rows) -> Mapping[str, Any] | None:
        return self.learner.fit_rows(replace(rows, y=rows.wear, states=(), classified=False))

    def predict_rows(self, rows: Rows) -> Prediction:
        wear = self.learner.predict_rows(rows)
        assert wear.high is not None
        assert wear.low is not None
        spread = np.maximum((wear.high - wear.low) / (2 * Z_90), 1e-12)
        below = special.ndtr((np.array([-np.inf, *self.states, np.inf]) - wear.value[:, None]) / spread[:, None])
        return Prediction(wear_states(wear.value, self.states), np.diff(below, axis=1))
