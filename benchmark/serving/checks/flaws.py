"""Flaws that show in one recording by itself: it is dead, empty, short, clipped, or it stops partway."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...data.survey import Survey
from ...data.wording import some
from ...learning.parts import part
from .verdict import Verdict, doubtful, withheld

ORDINARY = 0.95  # the share of the training recordings that count as sound, whatever their flaws
MOSTLY = 0.5
SATURATES = 0.05  # the share of an ordinary recording at a channel's extreme
FAR_SHORTER = 4  # times, than the shortest ordinary recording
FEWEST_FEATURES = 2  # of a channel, for their absence to mean a lost sensor and not an empty cell

# How far a share of a channel may exceed what was ordinary.
SPARE_GAPS = 0.05
SPARE_CLIPPED = 0.01
SPARE_STILL = 0.15


@dataclass(frozen=True)
class Look:
    """What the checks read of one recording. The other arrays have one entry a channel."""

    values: Array  # its measures, or its ready-made features
    dead: Array
    gaps: Array  # the share that is missing
    clipped: Array  # the share at its largest or smallest value
    still: Array  # the share in its longest stretch without change
    samples: int | None = None

    @classmethod
    def of_signal(cls, measures: Array, survey: Survey, channels: Sequence[int]) -> Look:
        """`channels` are positions among the surveyed ones."""
        used = list(channels)
        return cls(
            values=measures,
            dead=np.array(survey.dead)[used],
            gaps=np.array(survey.gaps)[used] / survey.samples,
            clipped=np.array(survey.clipped)[used],
            still=np.diff(survey.still).ravel()[used] / survey.samples,
            samples=survey.samples,
        )

    @classmethod
    def of_features(cls, features: Array, members: Array) -> Look:
        """`members` is features × channels, and marks each channel's own."""
        known = np.isfinite(features)
        counts = members.sum(axis=0)
        silent = ~((known & (features != 0)) @ members)
        missing = (~known).astype(float) @ members / counts
        # Among many, a lone feature is no sensor: it may well be 0, and it is filled in where it is missing.
        is_sensor = (counts >= FEWEST_FEATURES) | silent.all()
        gaps = np.where(is_sensor, missing, MOSTLY * missing)
        return cls(features, silent & is_sensor, gaps, clipped=np.zeros(len(counts)), still=np.zeros(len(counts)))


@part("flaw-check")
@dataclass(frozen=True)
class Flaws:
    """How flawed ordinary training recordings were. Each array has one entry a channel."""

    channels: tuple[str, ...]
    dead: Array
    gaps: Array
    clipped: Array
    still: Array
    fewest_samples: float  # with fewer, a recording is far too short

    @classmethod
    def fit(cls, channels: Sequence[str], looks: Sequence[Look], tools: Array) -> Flaws:
        def ordinary(flaw: str) -> Array:
            shares = np.array([getattr(look, flaw) for look in looks], dtype=float)
            return np.asarray(np.quantile(shares, ORDINARY, axis=0, method="higher"))

        shortest = np.quantile([look.samples or 0 for look in looks], 1 - ORDINARY, method="lower")
        may_be_dead = ordinary("dead") > 0
        if looks[0].samples is None:  # a table may hold a controller's values, which are 0 while an axis rests
            dead = np.array([look.dead for look in looks])
            may_be_dead |= np.array([len(set(tools[marks])) > 1 for marks in dead.T])
        flaws = may_be_dead, ordinary("gaps"), ordinary("clipped"), ordinary("still")
        return cls(tuple(channels), *flaws, float(shortest / FAR_SHORTER))

    def judge(self, look: Look) -> Verdict:
        if look.samples is not None and look.samples < self.fewest_samples:
            return withheld(
                f"The recording is far too short: it has {look.samples:,} samples,"
                f" and the model needs at least {self.fewest_samples:,.0f}."
            )
        gappy = look.gaps > self.gaps + SPARE_GAPS
        empty = gappy & (look.gaps > MOSTLY)
        dead = look.dead & (~self.dead | look.dead.all())
        # A channel that often saturates is often clipped and still, by any amount.
        never_saturates = self.clipped < SATURATES
        stopped = never_saturates & (look.still > self.still + SPARE_STILL)
        by_chance = 3 / (look.samples or 1)  # even a sound channel has a sample at its extreme
        clipped = never_saturates & (look.clipped > 2 * self.clipped + SPARE_CLIPPED + by_chance)
        findings = [
            (withheld, empty, "Empty, or nearly so: {}. Check the sensor and the file."),
            (withheld, dead, "Dead, with no change at all: {}. Check the sensor and its cable."),
            (doubtful, gappy, "More values are missing than in training, and were filled in: {}."),
            (doubtful, stopped, "Dead for part of the recording: {}. Check the sensor and its cable."),
            (doubtful, clipped, "Clipped at the end of its range: {}. Check the gain."),
        ]
        verdict, named = Verdict(), np.zeros(len(self.channels), bool)
        for judged, marked, reason in findings:
            if (marked & ~named).any():
                verdict += judged(reason.format(self._names(marked & ~named)))
                named = named | marked
        return verdict

    def _names(self, marked: Array) -> str:
        return some([f'"{self.channels[index]}"' for index in np.flatnonzero(marked)], 4)
