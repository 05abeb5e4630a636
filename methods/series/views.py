"""The views that minirocket and quant take."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from benchmark import Array, SampledWindows, Windowing, part

from .quantiles import interval_quantiles


@part("some-windows")
@dataclass(frozen=True, kw_only=True)
class SomeWindows(SampledWindows):
    """Raw windows, as examples × channels × samples."""

    MOST: ClassVar[dict[str, int | None]] = {"quick": 2, "standard": 16, "paper": None}

    def compute(self, signal: Array, windowing: Windowing) -> Array:
        return self.windows(signal, windowing).astype(np.float32)


@part("quantiles")
@dataclass(frozen=True, kw_only=True)
class Quantiles(SampledWindows):
    """One vector a window. Nothing in it is fitted, so it is computed once for all folds."""

    depth: int = 6
    divisor: int = 4
    length: int = 0  # of the data set's windows

    MOST: ClassVar[dict[str, int | None]] = {"quick": 1, "standard": 4, "paper": None}

    def on(self, windowing: Windowing) -> Quantiles:
        return replace(self, length=windowing.window)

    def compute(self, signal: Array, windowing: Windowing) -> Array:
        quantiles = interval_quantiles(self.windows(signal, windowing), self.depth, self.divisor)
        return quantiles.reshape(len(quantiles), -1).astype(np.float32)

    def names(self, channels: tuple[str, ...]) -> tuple[str, ...]:
        count = interval_quantiles(np.zeros(self.length), self.depth, self.divisor).size
        return tuple(f"{channel}__quantile_{number}" for channel in channels for number in range(count))
