"""The kernel and the noise that make the training targets most likely (Rasmussen and Williams 2006, section 5.4.1)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from benchmark import Array

from .algebra import distances, inverse, matern

STEP = 1e-6  # in the logarithm of a length: the slope is taken over it, which serves every smoothness
TOUCHING = 1e-6  # a distance that is only rounding error


class Hyperparameters(NamedTuple):
    """Three variances, and a length scale for all the inputs or one for each."""

    local: float
    trend: float
    noise: float
    lengths: Array

    @classmethod
    def from_logs(cls, logs: Array) -> Hyperparameters:
        local, trend, noise = np.exp(logs[:3]).tolist()
        return cls(local, trend, noise, np.exp(logs[3:]))


def most_likely(x: Array, y: Array, smoothness: float, *, each_input: bool) -> Hyperparameters:
    """For standardised inputs and targets. `y` may have several columns, which share the kernel."""
    from scipy import optimize

    inputs = x.shape[1]
    scale = np.sqrt(inputs)  # the usual distance between two standardised rows grows so
    # Each is the least, the first guess and the most.
    variances = [(1e-2, 1, 100), (1e-3 / inputs, 0.3 / inputs, 10), (1e-3, 0.1, 2)]
    lengths = [(0.1 * scale, scale, 100 * scale)] * (inputs if each_input else 1)
    least, start, most = np.log(variances + lengths).T
    given = (x, 1 + x @ x.T, y.reshape(len(x), -1), smoothness)
    found = optimize.minimize(_surprise, start, given, "L-BFGS-B", jac=True, bounds=optimize.Bounds(least, most))
    return Hyperparameters.from_logs(found.x)


def _surprise(logs: Array, x: Array, products: Array, targets: Array, smoothness: float) -> tuple[float, Array]:
    """Minus the logarithm of the marginal likelihood, up to a constant, and its gradient."""
    local, trend, noise, lengths = Hyperparameters.from_logs(logs)
    scaled = x / lengths
    apart = distances(scaled, scaled)
    near = matern(apart, smoothness)
    precision, log_determinant = inverse(local * near + trend * products + noise * np.eye(len(x)))
    weights, outputs = precision @ targets, targets.shape[1]
    value = (np.vdot(targets, weights) + outputs * log_determinant) / 2

    by_covariance = (outputs * precision - weights @ weights.T) / 2
    by_stretch = by_covariance * (matern(apart * (1 - STEP), smoothness) - near) * (local / STEP)
    by_variances = [np.vdot(by_covariance, near), np.vdot(by_covariance, products), np.trace(by_covariance)]
    by_lengths = by_stretch.sum() if len(lengths) == 1 else _of_each_input(by_stretch, scaled, apart)
    return float(value), np.r_[np.multiply(by_variances, [local, trend, noise]), by_lengths]


def _of_each_input(of_pairs: Array, scaled: Array, apart: Array) -> Array:
    """Divides each pair's value among the inputs, by their shares of its squared distance, and sums over the pairs."""
    per_square = np.divide(of_pairs, apart**2, out=np.zeros_like(of_pairs), where=apart > TOUCHING)
    return np.asarray(2 * (per_square.sum(axis=1) @ scaled**2 - (scaled * (per_square @ scaled)).sum(axis=0)))
