"""Weights for the members, from their held-out predictions: bagged ensemble selection."""

from __future__ import annotations

import numpy as np

from benchmark import Array

BAGS = 240
STEPS = 4  # members that a bag picks, with replacement
OFFERED = 0.15  # the share of the members that a bag may pick from
MOST = 48  # members in the blend, which bounds the time of a prediction


def blend(errors: Array, fold: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Each member's weight; and for each row, the weights that were chosen without its fold.

    `errors` is members × rows × targets. The last member, which is of another kind, is offered to every bag.
    One search for the best blend would fit the few tools at hand. So each bag leaves a fold out, weights the others
    at random, sees only some members, and adds greedily the one that most lowers its squared error.
    """
    members = len(errors)
    folds, fold = np.unique(fold, return_inverse=True)
    picks = np.zeros((len(folds), members))
    for bag in range(BAGS):
        left_out = bag % len(folds)
        emphasis = rng.exponential(size=len(folds))
        emphasis[left_out] *= len(folds) == 1
        offered = np.union1d(rng.permutation(members)[: max(2 * STEPS, round(OFFERED * members))], members - 1)
        weighted = (errors[offered] * np.sqrt(emphasis)[fold, None]).reshape(len(offered), -1)
        own, total = np.square(weighted).sum(axis=1), np.zeros(weighted.shape[1])
        for _ in range(STEPS):
            best = np.argmin(own + 2 * weighted @ total)
            total += weighted[best]
            picks[left_out, offered[best]] += 1
    weights = picks.sum(axis=0)
    weights[np.argsort(-weights, kind="stable")[MOST:]] = 0
    return weights / weights.sum(), (picks / picks.sum(axis=1, keepdims=True))[fold]
