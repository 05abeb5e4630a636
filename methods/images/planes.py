"""Scalograms for networks that learn from scratch, and so need neither three colours nor a fixed range."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from benchmark import Array, Scalograms, part, scalograms, standardise

FLOOR = 1e-2  # of a channel's standard deviation. Below it, a logarithm would only magnify rounding and leakage


@part("planes")
@dataclass(frozen=True, kw_only=True)
class Planes(Scalograms):
    """One plane a channel, of log magnitudes. They keep the signal's size, and its unit only shifts them."""

    SIZES: ClassVar[dict[str, int]] = {"quick": 16, "standard": 32, "paper": 224}
    MOST: ClassVar[dict[str, int | None]] = {"quick": 1, "standard": 16, "paper": None}

    def draw(self, window: Array) -> Array:
        unit, spread = standardise(window)
        planes: Array = np.log(scalograms(unit, self.size, self.size, self.scales) + FLOOR)
        planes += np.log(spread)[:, None, None]
        return planes

    def names(self, channels: tuple[str, ...]) -> tuple[str, ...]:
        return channels


@part("planes-and-samples")
@dataclass(frozen=True, kw_only=True)
class PlanesAndSamples(Planes):
    """For each channel, its plane row by row and then its standardised samples."""

    def draw(self, window: Array) -> Array:
        planes = super().draw(window).reshape(len(window), -1)
        samples, _ = standardise(window)
        return np.hstack([planes, samples], dtype=np.float32)
