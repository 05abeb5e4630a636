"""How loud tools were at each age. It shows a lowered gain where a tool has no earlier recording to compare with."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...grouping import evenly
from ...learning.parts import part
from .scale import Scale, factor
from .verdict import Verdict, doubtful

FEWEST_TOOLS = 5  # that must have reached an age, for it to be judged
AGES = 20
QUIETER = np.log(1.5)  # than any training tool of that age or older


@part("age-check")
@dataclass(frozen=True)
class Ageing:
    ages: Array  # rising
    quietest: Array  # of the training recordings at or after each

    @classmethod
    def fit(cls, scale: Scale, values: Array, tools: Array, ages: Array) -> Ageing | None:
        """None where too few tools were followed."""
        names, tool = np.unique(tools, return_inverse=True)
        if len(names) < FEWEST_TOOLS or not scale.power.any() or np.isnan(ages).any():
            return None
        lives = np.full(len(names), -np.inf)
        np.maximum.at(lives, tool, ages)
        reached = np.unique(ages[ages <= np.sort(lives)[-FEWEST_TOOLS]])
        reached = reached[evenly(len(reached), AGES)]
        loudness = _loudness(scale, values)
        return cls(reached, np.array([np.fmin.reduce(loudness[ages >= age]) for age in reached]))

    def judge(self, scale: Scale, values: Array, age: float) -> Verdict:
        if not age >= self.ages[0]:
            return Verdict()
        gain = float(_loudness(scale, values) - self.quietest[np.searchsorted(self.ages, age, side="right") - 1])
        if not gain < -QUIETER:
            return Verdict()
        return doubtful(
            f'"{scale.channels[0]}" and any other channels are at {factor(gain)} the size that the quietest training'
            " tool had at this age. Check the gain."
        )


def _loudness(scale: Scale, values: Array) -> Array:
    return np.asarray(scale.as_gains(scale.apply(values))[..., scale.power > 0].mean(axis=-1))
