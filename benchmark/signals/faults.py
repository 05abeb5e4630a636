"""Sensor faults, for measuring how a method copes with worse sensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Array
from .noise import add_noise


@dataclass(frozen=True)
class SensorFault:
    """Noise at `amount` dB, a sensor that reads zero, or one whose gain is `amount` times what it was."""

    kind: Literal["noise", "lost", "gain"]
    amount: float = 0.0
    channel: str | None = None  # by default, all

    def apply(self, signal: Array, channels: Sequence[str], rng: np.random.Generator) -> Array:
        """A copy of channels × samples, as the faulty sensors would have recorded it."""
        struck = np.array([self.channel in (None, name) for name in channels])[:, None]
        if self.kind == "noise":
            return np.where(struck, add_noise(signal, self.amount, rng), signal)
        return np.where(struck, signal * (self.amount if self.kind == "gain" else 0.0), signal)
