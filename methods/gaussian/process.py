"""A Gaussian process whose time grows linearly with the rows, as an estimator of numbers or of classes."""

from __future__ import annotations

import copy
from dataclasses import dataclass

import numpy as np

from benchmark import Array, part

from .algebra import chunks, distances, matern
from .likelihood import most_likely

TUNING_ROWS = 200  # the marginal likelihood is taken over at most this many
INDUCING_ROWS = 600  # up to this many distinct rows, the posterior is exact


@part("gp-kernel")
@dataclass(frozen=True)
class Kernel:
    """A smooth function plus a linear trend."""

    smoothness: float
    lengths: Array  # one for all inputs, or one for each
    local: float  # the variance of the smooth function
    trend: float  # of the intercept, and of each slope

    def __call__(self, new: Array, known: Array) -> Array:
        near = matern(distances(new / self.lengths, known / self.lengths), self.smoothness)
        return np.asarray(self.local * near + self.trend * (1 + new @ known.T))


@part("gp-regressor", keeps=("kernel", "inducing", "coefficients"))
class ProjectedProcess:
    """Regression on standardised targets, by the projected process (Rasmussen and Williams 2006, section 8.3.4)."""

    def __init__(
        self,
        smoothness: float,
        each_input: bool,
        seed: int,
        merge_repeats: bool = True,
        most_inducing: int = INDUCING_ROWS,
    ) -> None:
        self.smoothness = smoothness
        self.each_input = each_input
        self.seed = seed
        # Windows of one recording repeat its clock and its wear, and would pass for measurements without noise.
        self.merge_repeats = merge_repeats
        self.most_inducing = most_inducing

    def fit(self, x: Array, y: Array, sample_weight: Array | None = None) -> ProjectedProcess:
        from scipy import linalg

        rng = np.random.default_rng(self.seed)
        self.x = x
        self.y = y
        self.row_weights = np.ones(len(x)) if sample_weight is None else sample_weight
        self.used = np.unique(np.c_[x, y], axis=0, return_index=True)[1] if self.merge_repeats else np.arange(len(x))
        few = rng.permutation(self.used)[:TUNING_ROWS]
        local, trend, self.noise, lengths = most_likely(x[few], y[few], self.smoothness, each_input=self.each_input)
        self.kernel = Kernel(self.smoothness, lengths, local, trend)
        self.inducing = rng.permutation(np.unique(x, axis=0))[: self.most_inducing]
        values, vectors = linalg.eigh(self.kernel(self.inducing, self.inducing))
        kept = values > 1e-10 * values[-1]
        self.whitening = vectors[:, kept] / np.sqrt(values[kept])
        self.gram, self.moment = self._evidence(self.used)
        self.coefficients = self._posterior(self.gram, self.moment)
        return self

    def predict(self, x: Array) -> Array:
        return np.concatenate([self.kernel(x[some], self.inducing) @ self.coefficients for some in chunks(len(x))])

    def without(self, left_out: Array) -> ProjectedProcess:
        """With the same kernel, and without the training rows that are marked."""
        gram, moment = self._evidence(self.used[left_out[self.used]])
        smaller = copy.copy(self)
        smaller.coefficients = self._posterior(self.gram - gram, self.moment - moment)
        return smaller

    def _evidence(self, rows: Array) -> tuple[Array, Array]:
        """What these training rows add to the posterior's precision, and to its weighted mean."""
        size = self.whitening.shape[1]
        gram = np.zeros((size, size))
        moment = np.zeros((size, *self.y.shape[1:]))
        for some in (rows[chunk] for chunk in chunks(len(rows))):
            basis = self.kernel(self.x[some], self.inducing) @ self.whitening
            weighted = basis.T * (self.row_weights[some] / self.noise)
            gram += weighted @ basis
            moment += weighted @ self.y[some]
        return gram, moment

    def _posterior(self, gram: Array, moment: Array) -> Array:
        return np.asarray(self.whitening @ np.linalg.solve(gram + np.eye(len(gram)), moment))


@part("gp-classifier", keeps=("process", "shares", "spread"))
class IndicatorProcess:
    """Classes, by one process on all their indicators (least-squares classification)."""

    def __init__(self, process: ProjectedProcess) -> None:
        self.process = process

    def fit(self, x: Array, y: Array) -> IndicatorProcess:
        indicators = np.eye(y.max() + 1)[y]
        self.shares = indicators.mean(axis=0)
        self.spread = indicators.std()
        self.process.fit(x, (indicators - self.shares) / self.spread)
        return self

    def predict_proba(self, x: Array) -> Array:
        scores = np.maximum(self.process.predict(x) * self.spread + self.shares, 1e-6)
        return np.asarray(scores / scores.sum(axis=1, keepdims=True))

    def predict(self, x: Array) -> Array:
        return np.asarray(self.predict_proba(x).argmax(axis=1))

    def without(self, left_out: Array) -> IndicatorProcess:
        smaller = copy.copy(self)
        smaller.process = self.process.without(left_out)
        return smaller
