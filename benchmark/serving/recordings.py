"""A new recording, ready to be judged and predicted."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ..arrays import Array
from .checks.verdict import Verdict

# What a recording's order or clock is: a number that may show the tool's age, a date, or nothing but a sequence.
Timing = Literal["numbers", "dates", "sequence", "unordered"]


@dataclass(frozen=True)
class Sensed:
    """What its sensors gave, and what can be said of that without the tool's other recordings."""

    values: Array | None = None  # by which recordings are compared
    items: Mapping[str, Array] = field(default_factory=dict)  # of each view, by the field of Rows that it fills
    flaws: Verdict = field(default_factory=Verdict)
    novelty: Verdict = field(default_factory=Verdict)  # against the range of training

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(each.nbytes for each in self.items.values())


@dataclass(frozen=True, kw_only=True)
class Recording:
    tool: str
    sensed: Sensed
    settings: Mapping[str, float | str] = field(default_factory=dict)
    clock: float = math.nan  # of the kind that training had: the order, where that had no clock of its own
    order: float = math.nan
    timing: Timing = "numbers"
    wear: float = math.nan  # measured after it, and revealed to the tool's later recordings
    new_tool: bool = False  # the user says that it is a tool's first
    likely_new: bool = False  # if it is the first of its tool to arrive, the caller has undertaken that it is new
    place: int = 0  # in a card, among its tool's recordings that no time or sensor tells apart
    among: int = 1  # recordings of its tool that came together

    @property
    def time(self) -> float:
        return self.order if math.isnan(self.clock) else self.clock
