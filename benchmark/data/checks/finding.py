"""What a check reports."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Level = Literal["leak", "warning", "note"]
MOST_RECORDINGS = 6


@dataclass(frozen=True)
class Finding:
    """Something odd in a data set, as sentences that say what to do.

    A `leak` is proven, and a `warning` is a suspected leak. Both concern the methods that see any of `inputs`, or all
    methods if there are none. A `note` flatters no score.
    """

    text: str
    level: Level = "note"
    recordings: tuple[str, ...] = ()  # the first few that show it
    inputs: tuple[str, ...] = ()  # of sensors, settings, clock and history
    channels: tuple[str, ...] = ()  # if any are named, a method that sees none of them is not concerned

    @property
    def heading(self) -> str:
        """What stands before its text, if it may flatter a score."""
        return {"leak": "Leak.", "warning": "Warning.", "note": ""}[self.level]

    def __str__(self) -> str:
        return self.text


def first_few(recordings: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(str, itertools.islice(recordings, MOST_RECORDINGS)))
