"""Weights for the members of a blend, from their held-out errors: bagged ensemble selection (Caruana et al. 2004)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmark import Array

BAGS = 200
STEPS = 4  # members that a bag picks, with replacement
LUCKY_GAIN = 5.0  # blocks × the logarithm of the fall in squared error: what useless inputs often gain by chance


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


def steady_gain(before: Array, after: Array) -> float:
    """In standard errors, that each block's squared error has fallen: from block to block, or by very much in all."""
    gains = np.log(before / after)
    steady = gains.mean() * np.sqrt(len(gains)) / max(gains.std(ddof=1), 1e-9) if len(gains) > 1 else 0.0
    large = len(gains) * np.log(before.sum() / after.sum()) / LUCKY_GAIN - 1
    return float(max(steady, large))


def total_gain(before: Array, after: Array) -> float:
    """The fall in the blocks' whole squared error, for their number.

    It suits sensors, whose worth lies in the few tools that depart from the usual curve, and not in a gain on each.
    """
    return float(np.sqrt(len(before)) * np.log(before.sum() / after.sum()))


@dataclass(frozen=True)
class Caution:
    """How far held-out errors are believed. A few tools can't support a fine choice, but can show a large gap."""

    # With n blocks, weights move towards the even blend until its squared error has risen by tolerance / n² of itself.
    tolerance: float
    # The other members join the plain ones gradually between these two strengths of evidence.
    convincing: tuple[float, float]
    evidence: Callable[[Array, Array], float] = steady_gain
    fewest_blocks: int = 0  # of fewer, no evidence is asked for

    def weights(self, products: Array, shares: Array, plain: Array, seed: int) -> Array:
        """`shares` make up the even blend, and `plain` marks the members to fall back on, if there are any."""
        full = self._shrunk(products, shares, seed)
        if plain.all() or not plain.any() or len(products) < max(self.fewest_blocks, 1):
            return full
        simple = np.zeros(len(shares))
        simple[plain] = self._shrunk(products[:, plain][:, :, plain], shares[plain], seed)
        losses = np.array([products @ simple @ simple, products @ full @ full])
        before, after = np.maximum(losses, 1e-12 * losses.max() or 1.0)
        trust = np.interp(self.evidence(before, after), self.convincing, [0, 1])
        return np.asarray(trust * full + (1 - trust) * simple)

    def _shrunk(self, products: Array, shares: Array, seed: int) -> Array:
        even = shares / shares.sum() if shares.any() else np.full(len(shares), 1 / len(shares))
        if not len(products):
            return even
        chosen = bagged_weights(products, seed)
        candidates = chosen + np.linspace(0, 1, 21)[:, None] * (even - chosen)
        losses = np.vecdot(candidates @ products.sum(axis=0), candidates)
        allowed = losses - losses[0] <= abs(losses[0]) * self.tolerance / len(products) ** 2
        return np.asarray(candidates[np.flatnonzero(allowed)[-1]])
