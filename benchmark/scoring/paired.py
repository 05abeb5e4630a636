"""The difference of two scores on the same tools. Every verdict on two methods is this interval."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import special

from ..arrays import Array
from .intervals import ALPHA, ROUNDING, Estimate, quantile, rmse_arms, standard_error

Verdict = Literal["better", "worse", "unclear"]
LARGEST_T = 100.0
HALVINGS = 24


@dataclass(frozen=True)
class Score:
    """A ranking metric's value, and how far each tool moves it."""

    value: float
    influence: Array
    is_error: bool  # an RMSE: lower is better, and its interval is lopsided. Else a share, where higher is better
    freedom: float = math.inf  # the most degrees of freedom, where a few tools carry most of the score

    def times(self, factor: float) -> Score:
        return replace(self, value=self.value * factor, influence=self.influence * factor)


@dataclass(frozen=True)
class Difference:
    """a − b. It depends on these two scores alone."""

    a: Score
    b: Score
    blocks: Array | None = None

    @cached_property
    def value(self) -> float:
        gap = self.a.value - self.b.value
        return gap if abs(gap) > ROUNDING * (self.a.value + self.b.value) else 0.0

    @cached_property
    def influence(self) -> Array:
        influence: Array = self.a.influence - self.b.influence
        return influence

    @property
    def favours_a(self) -> bool:
        return self.value < 0 if self.a.is_error else self.value > 0

    def interval(self, alpha: float = ALPHA) -> Estimate:
        down, up = self._arms(quantile(self._error_and_freedom[1], alpha))
        if self.a.is_error:
            return Estimate(self.value, self.value - down, self.value + up)
        return Estimate(self.value, max(self.value - down, -1.0), min(self.value + up, 1.0))

    @property
    def verdict(self) -> Verdict:
        """On a: whether the 95% interval leaves out 0, and on which side."""
        if not self._leaves_out_zero(quantile(self._error_and_freedom[1])):
            return "unclear"
        return "better" if self.favours_a else "worse"

    @cached_property
    def p(self) -> float:
        """Two-sided: the level at which the interval touches 0."""
        if self.value == 0:
            return 1.0
        return float(2 * special.stdtr(self._error_and_freedom[1], -self._touching_t()))

    def _touching_t(self) -> float:
        """The standard errors at which the interval reaches 0."""
        error, freedom = self._error_and_freedom
        if not self.a.is_error:
            return min(abs(self.value) / error, LARGEST_T) if error else LARGEST_T
        usual = quantile(freedom)
        short, long = (usual, LARGEST_T) if self._leaves_out_zero(usual) else (0.0, usual)
        for _ in range(HALVINGS):
            middle = (short + long) / 2
            if self._leaves_out_zero(middle):
                short = middle
            else:
                long = middle
        return (short + long) / 2

    def _leaves_out_zero(self, t: float) -> bool:
        down, up = self._arms(t)
        return self.value > down or -self.value > up

    @cached_property
    def _error_and_freedom(self) -> tuple[float, float]:
        error, freedom = standard_error(self.influence, self.blocks)
        return error, min(freedom, self.a.freedom, self.b.freedom)

    @cached_property
    def _own_errors(self) -> tuple[float, float]:
        return standard_error(self.a.influence, self.blocks)[0], standard_error(self.b.influence, self.blocks)[0]

    @cached_property
    def _correlation(self) -> float:
        of_a, of_b = self._own_errors
        if not (of_a and of_b):
            return 0.0
        return float(np.clip((of_a**2 + of_b**2 - self._error_and_freedom[0] ** 2) / (2 * of_a * of_b), -1, 1))

    def _arms(self, t: float) -> tuple[float, float]:
        """How far the interval reaches down and up, at t standard errors."""
        if not self.a.is_error:
            arm = t * self._error_and_freedom[0]
            return arm, arm
        of_a, of_b = self._own_errors
        a_down, a_up = rmse_arms(self.a.value, of_a, t)
        b_down, b_up = rmse_arms(self.b.value, of_b, t)
        # A hard tool that the sample missed would raise both errors, so for what they share, like arms are paired.
        both_down = a_down - b_down
        both_up = a_up - b_up
        if of_a > of_b:
            return self._joined(both_down, a_down, b_up), self._joined(both_up, a_up, b_down)
        return self._joined(both_up, a_down, b_up), self._joined(both_down, a_up, b_down)

    def _joined(self, shared: float, of_a: float, of_b: float) -> float:
        """One arm, from the two scores' own. With even arms this is the usual √(a² + b² − 2rab)."""
        r = self._correlation
        if r < 0:
            return math.sqrt(of_a**2 + of_b**2 - 2 * r * of_a * of_b)
        return math.sqrt(r * shared**2 + (1 - r) * (of_a**2 + of_b**2))
