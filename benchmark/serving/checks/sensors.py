"""All the checks of a model's sensors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...grouping import tool_starts
from ...learning.parts import part
from .ageing import Ageing
from .bounds import Bounds
from .flaws import SATURATES, Flaws, Look
from .scale import Scale, channels_of
from .steps import Steps
from .verdict import Verdict


@part("sensor-checks")
@dataclass(frozen=True)
class SensorChecks:
    """Each check is None where training could not show what is usual. A model of format 1 has `flaws` alone."""

    flaws: Flaws
    scale: Scale | None = None
    bounds: Bounds | None = None
    steps: Steps | None = None
    ageing: Ageing | None = None

    @classmethod
    def fit(
        cls, names: Sequence[str], looks: Sequence[Look], tools: Array, ages: Array, follows: Array
    ) -> SensorChecks:
        """`follows` marks each recording that is the next cut of the one before it, under the same settings."""
        flaws = Flaws.fit(channels_of(names)[0], looks, tools)
        sound = np.array([not flaws.judge(look).is_withheld for look in looks])
        if not sound.any():
            return cls(flaws)
        values = np.array([look.values for look in looks])
        scale = Scale.fit(values[sound], names)
        later = np.flatnonzero(follows & sound & np.roll(sound, 1))
        places = np.arange(len(tools)) - tool_starts(tools)
        return cls(
            flaws=flaws,
            scale=scale,
            bounds=Bounds.fit(scale, values[sound], tools[sound]),
            steps=Steps.fit(scale, values[later - 1], values[later], places[later - 1]),
            ageing=Ageing.fit(scale, values[sound], tools[sound], ages[sound]),
        )

    def judge_range(self, look: Look) -> Verdict:
        if self.scale is None or self.bounds is None:
            return Verdict()
        return self.bounds.judge(self.scale, look.values, look.clipped > SATURATES)

    def judge_first(self, values: Array, age: float) -> Verdict:
        """With no sound recording of its tool to compare with, there are still the training tools."""
        if self.scale is None or self.bounds is None:
            return Verdict()
        swapped = self.bounds.judge_swaps(self.scale, values)
        if not swapped.is_ok or self.ageing is None:
            return swapped
        return self.ageing.judge(self.scale, values, age)

    def judge_step(self, values: Array, before: Array, cuts: int, place: float) -> Verdict:
        if self.scale is None or self.steps is None:
            return Verdict()
        return self.steps.judge(self.scale, values, before, cuts, place)
