"""What a check reports."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["leak", "warning", "note"]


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

    def __str__(self) -> str:
        return self.text
