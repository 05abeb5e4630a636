"""What is remembered of a tool."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...arrays import Array
from ..checks.verdict import Verdict


@dataclass(eq=False, kw_only=True)
class Cut:
    """One recording of a life, as it was judged."""

    number: int  # its place among those that arrived in this life
    key: str  # equal for a recording that is sent again
    clock: float
    order: float
    settings: Mapping[str, float | str]
    wear: float
    values: Array | None  # by which recordings are compared
    items: Mapping[str, Array]  # of each view. They are dropped where no later prediction can need them
    age: float = math.nan
    skipped: float = 0.0  # how much of the age lies in gaps between recordings
    start: Verdict = field(default_factory=Verdict)  # whether the life is known from when the tool was new
    verdict: Verdict = field(default_factory=Verdict)
    is_stray: bool = False  # its clock lies before that of an earlier one
    is_usable: bool = False  # its sensors can be predicted from
    is_sound: bool = False  # later recordings are compared with it, and have it in their history
    doubted_until: float = 0  # the number of the cut at which its level, if that stays, is taken as sound
    parent: int | None = None  # the one before it in its own history
    root: int = 0  # the first in its own history
    answer: dict[str, Any] | None = None


@dataclass(eq=False)
class Life:
    """The recordings of one tool. A doubtful one branches off the history, so that the sound ones go on without it."""

    number: int = 0  # how many lives this tool's name had before
    is_new: bool = False  # the user said so, before any recording
    cuts: list[Cut] = field(default_factory=list)
    by_key: dict[str, Cut] = field(default_factory=dict)
    before: dict[str, Cut] = field(default_factory=dict)  # the previous life's, in case one is sent again late
    inspected: list[Cut] = field(default_factory=list)
    last_in_order: Cut | None = None
    last_usable: Cut | None = None
    last_sound: Cut | None = None

    def add(self, cut: Cut) -> None:
        self.cuts.append(cut)
        self.by_key[cut.key] = cut
        if not math.isnan(cut.wear):
            self.inspected.append(cut)
        if cut.is_stray:
            return
        self.last_in_order = cut
        if cut.is_usable:
            self.last_usable = cut
        if cut.is_sound:
            self.last_sound = cut

    def inspect(self, cut: Cut, wear: float) -> None:
        """The wear of an earlier cut has been measured since."""
        cut.wear = wear
        self.inspected = sorted({*self.inspected, cut}, key=lambda each: each.number)

    def history(self, cut: Cut) -> list[Cut]:
        """The cuts that this one is predicted with, earliest first, and itself."""
        history = [cut]
        while history[-1].parent is not None:
            history.append(self.cuts[history[-1].parent])
        return history[::-1]

    def next_life(self) -> Life:
        return Life(self.number + 1, before=self.by_key)
