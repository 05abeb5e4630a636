"""Weights for the members of a blend, from their held-out errors: bagged ensemble selection (Caruana et al. 2004)."""

from __future__ import annotations

import numpy as np

from benchmark import Array

BAGS = 200
STEPS = 4  # members that a bag picks, with replacement


def error_products(errors: Array, block: Array) -> Array:
    """Blocks × members × members: the sums of the products of two members' errors. `errors` is members × rows × any."""
    parts = (errors[:, block == each].reshape(len(errors), -1) for each in np.unique(block))
    return np.array([part @ part.T for part in parts])


def bagged_weights(products: Array, seed: int, offered: int | None = None) -> Array:
    """Each member's share of all the picks.

    One search for the best blend would fit the few tools at hand. So each bag weights the blocks of tools at random,
    sees only `offered` members, and greedily adds those that most lower its squared error.
    """
    rng = np.random.default_rng(seed)
    blocks, members, _ = products.shape
    emphasis = rng.exponential(size=(BAGS, blocks))
    cost = emphasis @ np.diagonal(products, axis1=1, axis2=2)
    if offered is not None:
        cost[rng.random((BAGS, members)).argsort(axis=1) >= offered] = np.inf
    picks = np.zeros(members)
    for _ in range(STEPS):
        best = cost.argmin(axis=1)
        picks += np.bincount(best, minlength=members)
        cost += 2 * np.einsum("ab,bam->am", emphasis, products[:, best])
    return np.asarray(picks / picks.sum())


def cautious_weights(products: Array, even: Array, caution: float, seed: int) -> Array:
    """The bagged weights, moved as far towards the `even` blend as the held-out errors allow.

    With n blocks, the squared error may rise by caution / n² of itself. A few tools can't support a fine choice, but
    they can still show that a member is far better than the rest.
    """
    if not len(products):
        return even
    chosen = bagged_weights(products, seed)
    candidates = chosen + np.linspace(0, 1, 21)[:, None] * (even - chosen)
    losses = np.vecdot(candidates @ products.sum(axis=0), candidates)
    allowed = losses <= losses[0] + abs(losses[0]) * caution / len(products) ** 2
    return np.asarray(candidates[np.flatnonzero(allowed)[-1]])
