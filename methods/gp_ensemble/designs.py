"""Small Gaussian processes, drawn at random, whose held-out predictions have a closed form."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmark import Array, part

from ..gaussian.algebra import distances, inverse, matern, unexplained

SIZES = (1, 2, 3, 3, 5, 5, 8, 8, 16, 32)  # features in a design
FORMS = (
    ("level",),
    ("change",),
    ("smoothed",),
    ("level", "change"),
    ("level", "smoothed"),
    ("level", "smoothed", "change"),
    ("smoothed", "drift"),
)
POWERS = (1.0, 0.5, 0.0)  # Box-Cox: below 1, effects multiply and the curve bends upwards, as wear does late in life
OFFSET = 0.3  # of the mean label, added before the transform so that a new tool is no outlier
INDEPENDENT = 20  # the most rows that one tool counts as
CEILING = 2.0  # times the largest label in training


@dataclass(frozen=True)
class Layout:
    """Where each kind of input stands among the columns."""

    forms: Mapping[str, Array]  # the features in each form, the most promising first
    clock: Array  # the age, and its logarithm
    settings: Array


@dataclass(frozen=True)
class Sample:
    """Training rows, as a design takes them. Numbers are in units of their mean, and classes are indicator columns."""

    x: Array
    targets: Array
    same_tool: Array  # rows × rows: which share a departure from the common model
    doubt: Array  # scales a row's departure and noise: below 1 where it stands for censored tools too


@part("gp-design")
@dataclass(frozen=True)
class Design:
    """A process's columns and prior. Variances are shares of the target's."""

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
    def draw(cls, layout: Layout, rng: np.random.Generator, *, of_numbers: bool) -> Design:
        def pick(options: Sequence[Any]) -> Any:
            return options[int(rng.integers(len(options)))]

        def between(low: float, high: float) -> float:
            return float(low * (high / low) ** rng.random())

        forms = pick([each for each in FORMS if set(each) <= set(layout.forms)])
        count = len(layout.forms[forms[0]])
        # Sampling without replacement (Gumbel's trick), with odds that fall as a power of the rank.
        ranks = np.argsort(1.5 * np.log(np.arange(count) + 2) - rng.gumbel(size=count))[: pick(SIZES)]
        clock = layout.clock
        return cls(
            features=np.concatenate([layout.forms[form][ranks] for form in forms]),
            clock=pick([clock, clock[:1], clock[1:], clock[:0], clock[:0]]),
            settings=layout.settings,
            power=pick(POWERS) if of_numbers else None,
            length=between(1.5, 10),
            local=between(0.03, 3),
            curve=between(0.1, 1),
            quadratic=pick([0, 0.03, 0.1]),
            tool=between(0.002, 0.2),
            noise=between(0.007, 0.1),
        )

    @property
    def columns(self) -> Array:
        return np.concatenate([self.features, self.clock, self.settings])

    def inputs(self, x: Array) -> Array:
        """Its columns, scaled so that features, clock and settings count alike however many of each there are."""
        sizes = [len(self.features), len(self.clock), len(self.settings)]
        return np.asarray(x[:, self.columns] / np.sqrt(np.repeat(sizes, sizes)))

    def covariance(self, new: Array, known: Array, apart: Array) -> Array:
        """A trend whose slopes vary with the settings, and smooth departures from it. `apart` holds the distances."""
        begin = len(self.features)
        end = begin + len(self.clock)
        trend = new[:, :end] @ known[:, :end].T
        total = 1 + 0.5 * trend + self.local * matern(apart / self.length, 1.5)
        if len(self.settings):
            total += new[:, end:] @ known[:, end:].T * (0.6 + 0.15 * trend)
        if self.quadratic:  # a parabola is not to be trusted beyond the rows that it was fitted to
            inside = np.clip(new, known.min(axis=0), known.max(axis=0))
            total += self.quadratic * np.square(inside[:, :end] @ known[:, :end].T)
        if len(self.clock):
            total += self.curve * matern(distances(new[:, begin:end], known[:, begin:end]) / 1.5, 1.5)
        return np.asarray(total)

    def departures(self, apart: Array, sample: Sample) -> Array:
        """The covariance of what belongs to one tool, or to one row."""
        # Neighbouring cuts err together, so recording a tool more often adds little.
        total = np.diag(self.noise * np.maximum(sample.same_tool.sum(axis=1) / INDEPENDENT, 1))
        near = matern(apart[sample.same_tool] / 2, 1.5)
        total[sample.same_tool] += self.tool * (0.5 + near)
        return np.asarray(total * np.outer(sample.doubt, sample.doubt))


@part("gp-small")
@dataclass(frozen=True)
class SmallProcess:
    """A design after training."""

    design: Design
    known: Array
    weights: Array
    mean: Array
    largest: float  # label in training

    @classmethod
    def fit(cls, design: Design, sample: Sample, helds: Sequence[Array] = ()) -> tuple[SmallProcess, Array]:
        """Also predicts each of the `helds`, which are sets of rows, from the other rows."""
        known = design.inputs(sample.x)
        warped = sample.targets if design.power is None else _box_cox(sample.targets + OFFSET, design.power)
        mean = warped.mean(axis=0)
        apart = distances(known, known)
        precision, _ = inverse(design.covariance(known, known, apart) + design.departures(apart, sample))
        weights = precision @ (warped - mean)
        process = cls(design, known, weights, mean, float(sample.targets.max()))
        unseen = np.full_like(warped, np.nan)
        for held in helds:
            unseen[held] = warped[held] - unexplained(precision, weights, held)
        return process, process._unwarp(unseen)

    def predict(self, x: Array) -> Array:
        new = self.design.inputs(x)
        covariance = self.design.covariance(new, self.known, distances(new, self.known))
        return self._unwarp(covariance @ self.weights + self.mean)

    def _unwarp(self, warped: Array) -> Array:
        power = self.design.power
        if power is None:
            return np.clip(warped, 0, 1)
        low, high = _box_cox(np.array([OFFSET, self.largest + OFFSET]), power)
        inside = np.clip(warped, low, high)
        plain = np.exp(inside) if power == 0 else (1 + power * inside) ** (1 / power)
        # Above the largest label seen, the transform goes on as a straight line.
        beyond = np.maximum(warped - high, 0) * (self.largest + OFFSET) ** (1 - power)
        return np.asarray(np.clip(plain - OFFSET + beyond, 0, CEILING * self.largest))


def _box_cox(values: Array, power: float) -> Array:
    return np.asarray(np.log(values) if power == 0 else (values**power - 1) / power)
