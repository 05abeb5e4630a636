"""Covariances, the closed form for held-out rows, and variances by marginal likelihood."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from benchmark import Array

CHUNK = 512  # rows at a time, so that their covariances stay in the processor's cache
PRIOR_SPREAD = 2.0  # of a variance's logarithm around its guess


def chunks(count: int) -> list[slice]:
    return [slice(start, start + CHUNK) for start in range(0, count, CHUNK)]


def distances(new: Array, known: Array) -> Array:
    """Euclidean, between each pair of rows."""
    squares = squared_distances(new, known)
    return np.asarray(np.sqrt(squares, out=squares))


def squared_distances(new: Array, known: Array) -> Array:
    squares = new @ (-2 * known.T)
    squares += np.vecdot(new, new)[:, None]
    squares += np.vecdot(known, known)
    return np.asarray(np.maximum(squares, 0, out=squares))


def matern(distance: Array, smoothness: float) -> Array:
    """Matérn's correlation (Rasmussen and Williams 2006, equations 4.14 to 4.17)."""
    scaled = np.sqrt(2 * smoothness) * distance
    if smoothness == 0.5:
        return np.asarray(np.exp(-scaled))
    if smoothness == 1.5:
        return np.asarray((1 + scaled) * np.exp(-scaled))
    if smoothness == 2.5:
        return np.asarray((1 + scaled + scaled**2 / 3) * np.exp(-scaled))
    from scipy import special

    scaled = np.maximum(scaled, np.finfo(float).eps)
    factor = 2 ** (1 - smoothness) / special.gamma(smoothness)
    return np.asarray(factor * scaled**smoothness * special.kv(smoothness, scaled))


def inverse(covariance: Array) -> tuple[Array, float]:
    """With the logarithm of the determinant."""
    from scipy import linalg

    factor = linalg.cholesky(covariance, lower=True, check_finite=False)
    root = linalg.lapack.dtrtri(factor, lower=True)[0]
    return root.T @ root, float(2 * np.log(np.diag(factor)).sum())


def unexplained(precision: Array, weights: Array, held: Array) -> Array:
    """The targets of the `held` rows, less what the other rows predict for them (the same book, section 5.4.2).

    `precision` is the inverse covariance of all the rows, and `weights` is that times their targets.
    """
    return np.asarray(np.linalg.solve(precision[np.ix_(held, held)], weights[held]))


def fit_variances(components: Sequence[Array], guesses: Sequence[float], targets: Array) -> Array:
    """The most probable variance of each component of a covariance. Where rows say little, it stays near its guess."""
    from scipy import optimize

    stacked = np.array(components, dtype=float)
    flat = stacked.reshape(len(stacked), -1)
    start = np.log(guesses)

    def surprise(logs: Array) -> tuple[float, Array]:
        variances = np.exp(logs)
        precision, log_determinant = inverse(np.tensordot(variances, stacked, 1))
        weights = precision @ targets
        away = (logs - start) / PRIOR_SPREAD
        slopes = variances * (flat @ (precision - np.outer(weights, weights)).ravel())
        return float(targets @ weights + log_determinant + away @ away), slopes + 2 * away / PRIOR_SPREAD

    limits = {"maxiter": 25, "ftol": 1e-4}
    found = optimize.minimize(surprise, start, jac=True, bounds=[(-9, 4)] * len(start), options=limits)
    return np.asarray(np.exp(found.x))
