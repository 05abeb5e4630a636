"""Small Gaussian processes, drawn at random, whose held-out predictions have a closed form."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, special
from scipy.spatial.distance import cdist

from benchmark import Array

from .variables import Variables

SIZES = (0, 1, 1, 2, 2, 3, 3, 5, 8, 16)  # features in a member
FORMS = (("level",), ("change",), ("level", "change"), ("level", "smoothed"), ("level", "average"))
POWERS = (1.0, 0.5, 0.0)  # Box-Cox: below 1, effects multiply and the curve bends upwards, as wear does late in life
OFFSET = 0.3  # of the mean wear, added before the transform so that a new tool is no outlier
INDEPENDENT = 20  # the most rows that one tool counts as
CEILING = 2.0  # times the largest wear in training


@dataclass(frozen=True)
class Design:
    """A member's columns and prior. Variances are shares of the target's."""

    features: Array
    clock: Array
    settings: Array
    power: float | None  # None for classes
    length: float
    local: float  # variance of a smooth function of all its columns
    curve: float  # of a wear curve over the clock alone
    quadratic: float
    tool: float  # of each tool's own departure, which says nothing about another tool
    noise: float

    @classmethod
    def draw(cls, variables: Variables, rng: np.random.Generator, *, of_wear: bool) -> Design:
        def pick(options: Sequence[Any]) -> Any:
            return options[int(rng.integers(len(options)))]

        def between(low: float, high: float) -> float:
            return float(low * (high / low) ** rng.random())

        count, clock = len(variables.kept), variables.clock_columns
        size = min(pick(SIZES if len(clock) else SIZES[1:]), count)
        # Sampling without replacement (Gumbel's trick), with odds that fall as a power of the rank.
        ranks = np.argsort(1.5 * np.log(np.arange(count) + 2) - rng.gumbel(size=count))[:size]
        forms = pick([each for each in FORMS if set(each) <= set(variables.forms)] or [()])
        return cls(
            features=variables.feature_columns(ranks, forms),
            clock=pick([clock, clock[:1], clock[1:], clock[:0]][: 4 if size else 3]),
            settings=variables.setting_columns,
            power=pick(POWERS) if of_wear else None,
            length=between(1.5, 10),
            local=between(0.03, 3),
            curve=between(0.1, 1),
            quadratic=pick([0, 0.03, 0.1]),
            tool=between(0.01, 0.2),
            noise=between(0.007, 0.07),
        )

    @property
    def columns(self) -> Array:
        return np.concatenate([self.features, self.clock, self.settings])

    def inputs(self, x: Array) -> Array:
        """Its columns, scaled so that features, clock and settings count alike however many of each there are."""
        sizes = [len(self.features), len(self.clock), len(self.settings)]
        return np.asarray(x[:, self.columns] / np.sqrt(np.repeat(sizes, sizes)))

    def covariance(self, new: Array, known: Array, same_tool: Array | None = None) -> Array:
        """Between two sets of inputs: a trend whose slopes vary with the settings, and smooth departures from it."""
        begin, end = len(self.features), len(self.features) + len(self.clock)
        trend, settings = new[:, :end] @ known[:, :end].T, new[:, end:] @ known[:, end:].T
        distance = cdist(new, known)
        total = 1 + 0.6 * settings + trend * (0.5 + 0.15 * settings)
        if self.quadratic:  # a parabola is not to be trusted beyond the rows that it was fitted to
            inside = np.clip(new, known.min(axis=0), known.max(axis=0))
            total += self.quadratic * np.square(inside[:, :end] @ known[:, :end].T)
        total += self.local * _matern(distance / self.length)
        if end > begin:
            total += self.curve * _matern(cdist(new[:, begin:end], known[:, begin:end]) / 1.5)
        if same_tool is not None:
            total[same_tool] += self.tool * (0.5 + _matern(distance[same_tool] / 2))
            # Neighbouring cuts err together, so recording a tool more often adds little.
            total[np.diag_indices_from(total)] += self.noise * np.maximum(same_tool.sum(axis=1) / INDEPENDENT, 1)
        return np.asarray(total)


@dataclass(frozen=True)
class Process:
    """A design after training. Wear is in units of its training mean; classes are indicator columns."""

    design: Design
    known: Array
    weights: Array
    mean: Array
    largest: float  # wear in training

    @classmethod
    def fit(
        cls, design: Design, x: Array, targets: Array, same_tool: Array, held: Sequence[Array] = ()
    ) -> tuple[Process, Array]:
        """Also predicts each `held` set of rows from the other rows (Rasmussen and Williams 2006, section 5.4.2)."""
        known = design.inputs(x)
        warped = targets if design.power is None else special.boxcox(targets + OFFSET, design.power)
        mean = warped.mean(axis=0)
        factor = linalg.cholesky(design.covariance(known, known, same_tool), lower=True, check_finite=False)
        weights = linalg.cho_solve((factor, True), warped - mean, check_finite=False)
        process = cls(design, known, weights, mean, float(targets.max()))
        unseen = np.full_like(warped, np.nan)
        if held:
            root = linalg.lapack.dtrtri(factor, lower=True)[0]
            for rows in held:
                part = root[:, rows]
                unseen[rows] = warped[rows] - np.linalg.solve(part.T @ part, weights[rows])
        return process, process._unwarp(unseen)

    def predict(self, x: Array) -> Array:
        return self._unwarp(self.design.covariance(self.design.inputs(x), self.known) @ self.weights + self.mean)

    def _unwarp(self, warped: Array) -> Array:
        power = self.design.power
        if power is None:
            return np.clip(warped, 0, 1)
        # Above the largest wear seen, the transform goes on as a straight line.
        low, high = special.boxcox([OFFSET, self.largest + OFFSET], power)
        beyond = np.maximum(warped - high, 0) * (self.largest + OFFSET) ** (1 - power)
        wear = special.inv_boxcox(np.clip(warped, low, high), power) - OFFSET + beyond
        return np.asarray(np.clip(wear, 0, CEILING * self.largest))


def _matern(distance: Array) -> Array:
    """Of smoothness 3/2."""
    scaled = np.sqrt(3) * distance
    return np.asarray((1 + scaled) * np.exp(-scaled))
