"""Weights for the members, from their held-out predictions: bagged ensemble selection."""

from __future__ import annotations

import numpy as np

from benchmark import Array

STEPS = 4  # members that a bag picks, with replacement
OFFERED = 0.15  # the share of the members that a bag may pick from
MOST = 48  # members in the blend, which bounds the time of a prediction


def blend(errors: Array, fold: Array, rng: np.random.Generator, bags: int) -> Array:
    """Each member's weight. `errors` is members × rows × targets, and `fold` gives each row's.

    One search for the best blend would fit the few tools at hand. So each bag weights the folds at random, sees only
    some members, and greedily adds those that most lower its squared error. The last member, which is of another
    kind than the rest, is offered to every bag.
    """
    members = len(errors)
    picks = np.zeros(members)
    for _ in range(bags):
        emphasis = np.sqrt(rng.exponential(size=fold.max() + 1))[fold, None]
        offered = np.r_[rng.permutation(members - 1)[: max(2 * STEPS, round(OFFERED * members))], members - 1]
        weighted = (errors[offered] * emphasis).reshape(len(offered), -1)
        own, total = np.vecdot(weighted, weighted), np.zeros(weighted.shape[1])
        for _ in range(STEPS):
            best = np.argmin(own + weighted @ (2 * total))
            total += weighted[best]
            picks[offered[best]] += 1
    picks[np.argsort(-picks, kind="stable")[MOST:]] = 0
    return np.asarray(picks / picks.sum())


def blends_without_own_fold(errors: Array, fold: Array, rng: np.random.Generator, bags: int) -> Array:
    """Rows × members: weights that were chosen without that row's fold, where there is another."""
    folds, index = np.unique(fold, return_inverse=True)
    others = [(fold != each) | (len(folds) == 1) for each in folds]
    return np.array([blend(errors[:, rows], fold[rows], rng, -(-bags // len(folds))) for rows in others])[index]
