"""How a recording is cut into windows, and how fast the machine turned in it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from .parts import part


@dataclass(frozen=True)
class Rotation:
    """Of one recording."""

    speed: float  # revolutions a minute
    orders: Mapping[str, float] = field(default_factory=dict)  # events per revolution

    @property
    def is_known(self) -> bool:
        return all(0 < value < math.inf for value in (self.speed, *self.orders.values()))


@part("windowing", drops=("rotation",))
@dataclass(frozen=True)
class Windowing:
    """How recordings are cut into windows. A view is given it with the rotation of the recording in hand."""

    rate: float  # Hz
    window: int
    stride: int
    recut: bool = False  # each window is a row of its own
    rotation: Rotation | None = field(default=None, compare=False, repr=False)
