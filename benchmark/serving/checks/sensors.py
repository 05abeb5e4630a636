"""All the checks of a model's sensors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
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
        flaws = Flaws.fit(channels_of(names)[0], looks)
        sound = np.array([not flaws.judge(look).is_withheld for look in looks])
        if not sound.any():
            return cls(flaws)
        values = np.array([look.values for look in looks])
        scale = Scale.fit(values[sound], names)
        later = np.flatnonzero(follows & sound & np.roll(sound, 1))
        return cls(
            flaws=flaws,
            scale=scale,
            bounds=Bounds.fit(scale, values[sound], tools[sound]),
            steps=Steps.fit(scale, values[later - 1], values[later]),
            ageing=Ageing.fit(scale, values[sound], tools[sound], ages[sound]),
        )

    def judge_range(self, look: Look) -> Verdict:
        if self.scale is None or self.bounds is None:
            return Verdict()
        return self.bounds.judge(self.scale, look.values, look.clipped > SATURATES)

    def judge_age(self, values: Array, age: float) -> Verdict:
        if self.scale is None or self.ageing is None:
            return Verdict()
        return self.ageing.judge(self.scale, values, age)

    def judge_step(self, values: Array, before: Array, cuts: int = 1, *, lasting: bool = False) -> Verdict:
        """With `lasting`, only for the faults that stay until someone mends them."""
        if self.scale is None or self.steps is None:
            return Verdict()
        judge = self.steps.judge_lasting if lasting else self.steps.judge
        return judge(self.scale, values, before, cuts)
