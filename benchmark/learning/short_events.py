"""Keeps a fault that shows in a few of a recording's windows, where their mean would lose it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..grouping import deal
from .learner import Prediction, softmax
from .parts import part

SUREST = 1e-12  # a probability is taken as at least this far from 0 and 1
PENALTY = 0.1  # on the squared weights, in rows
CHECKS = 5  # folds of held-out tools on which the verdict must beat the mean
SURPRISE = 2.0  # standard deviations by which the rows that it mends must outnumber those that it spoils


@part("verdict")
@dataclass(frozen=True)
class EventVote:
    """Scores each class by its mean over a recording's windows and by its peaks. None may count against it."""

    weights: Array  # (the mean, then each peak) × classes
    offsets: Array  # of each class; minus infinity for one that was never held out

    @classmethod
    def fit(cls, truth: Array, held: Prediction, groups: Array, trained: Array) -> EventVote | None:
        """From held-out rows. None unless it does clearly better than the mean, as it does not on lasting faults."""
        truth = truth.astype(int)
        wrong = held.value != truth
        evidence = _evidence(held)
        one_window_each = not np.ptp(evidence, axis=1).any()
        if one_window_each or wrong.sum() < SURPRISE**2:
            return None
        if np.setdiff1d(np.flatnonzero(trained), truth).size:
            return None  # it could never name a class that it has not seen held out
        fold = deal(groups, truth.astype(float), CHECKS, np.random.default_rng(0))
        if not fold.any():
            fold = np.arange(len(truth)) % CHECKS
        with_peaks = _errors(evidence, truth, fold)
        without = _errors(evidence[:, :1], truth, fold)
        if _clearly_fewer(with_peaks, wrong) and _clearly_fewer(with_peaks, without):
            return _fitted(evidence, truth)
        return None

    def apply(self, prediction: Prediction) -> Prediction:
        probabilities = self.probabilities(_evidence(prediction))
        return replace(prediction, value=probabilities.argmax(axis=1).astype(float), probabilities=probabilities)

    def probabilities(self, evidence: Array) -> Array:
        return softmax((evidence * self.weights).sum(axis=1) + self.offsets)


def _evidence(prediction: Prediction) -> Array:
    """Log odds: rows × (the mean, then each peak) × classes."""
    assert prediction.probabilities is not None
    mean = prediction.probabilities[:, None]
    peaks = mean.repeat(2, axis=1) if prediction.peaks is None else prediction.peaks
    shares = np.clip(np.concatenate([mean, peaks], axis=1), SUREST, 1 - SUREST)
    # The outer arcsinh keeps a few certain windows from outweighing all the others.
    return np.asarray(np.arcsinh(np.log(shares / (1 - shares))))


def _fitted(evidence: Array, truth: Array) -> EventVote:
    """A logistic regression whose weights cannot be negative."""
    from scipy.optimize import minimize

    _, kinds, classes = evidence.shape
    wanted = np.eye(classes)[truth]
    absent = np.where(wanted.any(axis=0), 0, -np.inf)
    centre = evidence.mean(axis=0)
    spread = np.maximum(evidence.std(axis=0), 1e-6)
    scaled = (evidence - centre) / spread

    def loss(flat: Array) -> tuple[float, Array]:
        weights, offsets = flat[:-classes].reshape(kinds, classes), flat[-classes:]
        probabilities = EventVote(weights, offsets + absent).probabilities(scaled)
        right = np.maximum((probabilities * wanted).sum(axis=1), 1e-300)
        excess = probabilities - wanted
        slopes = (excess[:, None] * scaled).sum(axis=0) + 2 * PENALTY * weights
        return -np.log(right).sum() + PENALTY * np.square(weights).sum(), np.r_[slopes.ravel(), excess.sum(axis=0)]

    bounds = [(0, None)] * (kinds * classes) + [(None, None)] * classes
    best = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, method="L-BFGS-B").x
    weights = best[:-classes].reshape(kinds, classes) / spread
    return EventVote(weights, best[-classes:] - (weights * centre).sum(axis=0) + absent)


def _errors(evidence: Array, truth: Array, fold: Array) -> Array:
    """Marks the rows that a verdict fitted on the other folds gets wrong."""
    wrong = np.zeros(len(truth), bool)
    for number in np.unique(fold):
        held = fold == number
        verdict = _fitted(evidence[~held], truth[~held])
        wrong[held] = verdict.probabilities(evidence[held]).argmax(axis=1) != truth[held]
    return wrong


def _clearly_fewer(errors: Array, others: Array) -> bool:
    """By McNemar's test, and by a third of them at least."""
    mended = np.count_nonzero(others & ~errors)
    spoilt = np.count_nonzero(errors & ~others)
    gain = mended - spoilt
    return bool(gain > 0 and gain >= SURPRISE * np.sqrt(mended + spoilt) and gain >= others.sum() / 3)
