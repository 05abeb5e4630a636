"""Scalograms for networks that learn from scratch, and so need neither three colours nor a fixed range."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from benchmark import Array, Ragged, Scalograms, Windowing, evenly, part, scalograms, standardise

FLOOR = 1e-2  # of a channel's standard deviation. Below it, a logarithm would only magnify rounding and leakage


@part("planes")
@dataclass(frozen=True, kw_only=True)
class Planes(Scalograms):
    """One plane a channel, of log magnitudes. They keep the signal's size, and its unit only shifts them."""

    SIZES: ClassVar[dict[str, int]] = {"quick": 16, "standard": 32, "paper": 224}
    MOST: ClassVar[dict[str, int | None]] = {"quick": 1, "standard": 16, "paper": None}

    def windows(self, signal: Array, windowing: Windowing) -> Array:
        """A short event is drawn at many places in its window, or a network would learn the one picture by heart."""
        windows = super().windows(signal, windowing)
        if self.most is None or windowing.recut or len(windows) <= self.most:
            return windows
        departures = np.abs(signal - np.median(signal, axis=1, keepdims=True))
        usual = departures.mean(axis=1, keepdims=True)
        peak = np.divide(departures, usual, out=np.zeros_like(departures), where=usual > 0).max(axis=0).argmax()
        starts = np.clip(peak - evenly(windowing.window, self.most), 0, signal.shape[1] - windowing.window)
        return np.concatenate([windows, [signal[:, start : start + windowing.window] for start in starts]])

    def marked(self, sensors: Ragged) -> Array:
        positions, owner = sensors.slide(1)
        return np.asarray(positions[positions - sensors.start[owner] >= (self.most or np.inf)])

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
