"""What training showed of the clock: where a life begins, how it steps, and how long it lasts."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...learning.parts import part
from ..recordings import Recording

NEW_STEPS = 1.5  # a tool is new within this many steps of where lives usually begin
NEW_SHARE = 0.02  # or within this share of a life
GAP = 2.5  # times the longest ordinary step


@part("timeline")
@dataclass(frozen=True, kw_only=True)
class Timeline:
    """A value is NaN where training could not show it."""

    own_clock: bool  # the clock was given, and is not just the order
    from_first: bool = False  # it ran on from tool to tool, so age was counted from each tool's first recording
    ties_share_age: bool = False  # where recordings are counted, those of one date have one number
    new_clock: float = math.nan  # up to this, a tool is new
    new_order: float = math.nan
    first_count: float = math.nan  # where the clock merely counted recordings, the number of the first
    gap: float = math.nan  # a longer step of the clock has skipped recordings
    usual_life: float  # in recordings
    short_life: float

    @classmethod
    def fit(cls, lives: list[Array], order: Array, clock: Array, *, own_clock: bool, from_first: bool) -> Timeline:
        """`lives` has the positions of each tool's recordings. `clock` is their age."""
        counts = np.array([len(life) for life in lives])
        usual = float(np.median(counts))
        short = float(counts[counts >= usual / 4].min())
        if np.isnan(order).any():
            return cls(own_clock=own_clock, usual_life=usual, short_life=short)
        steps = _steps(lives, clock)
        is_count = not own_clock and np.mean(steps == 1) >= 0.9
        return cls(
            own_clock=own_clock,
            from_first=from_first,
            new_clock=_new_until(lives, clock),
            new_order=math.nan if from_first else _new_until(lives, order),
            first_count=float(clock.min()) if is_count else math.nan,
            gap=math.nan if from_first else GAP * float(np.quantile(steps, 0.99, method="higher")),
            usual_life=usual,
            short_life=short,
        )

    def counts_from_first(self, recording: Recording) -> bool:
        """Whether its age is to be counted from its tool's first recording, and not read off its clock."""
        return self.from_first or recording.timing != "numbers" or math.isnan(recording.clock)

    def shows_new(self, recording: Recording) -> bool:
        return self.past_new(recording) <= 0

    def past_new(self, recording: Recording) -> float:
        """How far it lies beyond a new tool's recordings, by its clock or else its order. NaN if neither can tell."""
        if recording.timing != "numbers":
            return math.nan
        by_clock = recording.clock - self.new_clock
        return recording.order - self.new_order if math.isnan(by_clock) else by_clock


def _steps(lives: list[Array], times: Array) -> Array:
    steps = np.concatenate([np.diff(times[life]) for life in lives])
    return steps[steps > 0] if (steps > 0).any() else np.ones(1)


def _new_until(lives: list[Array], times: Array) -> float:
    firsts = np.array([times[life[0]] for life in lives])
    length = np.median([times[life[-1]] - times[life[0]] for life in lives])
    early = np.median(firsts) + max(NEW_STEPS * np.median(_steps(lives, times)), NEW_SHARE * length)
    # Some tools take longer over their first cut. One whose recordings begin in mid-life does not count.
    return float(max(early, firsts[firsts <= early + length / 10].max()))
