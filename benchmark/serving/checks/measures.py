"""The few numbers by which a raw recording is compared with others."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...learning.views import View
from ...learning.windowing import Windowing

LAGS = (1, 4, 16)  # samples
MEASURES = ("RMS", "spread", "offset", *(f"roughness over {lag} samples" for lag in LAGS))


@dataclass(frozen=True, kw_only=True)
class Measures(View):
    """One vector a recording: each channel's `MEASURES` over the steady cut."""

    def compute(self, signal: Array, windowing: Windowing) -> Array:
        with np.errstate(all="ignore"):  # a channel may be constant, and corrupt samples may be huge
            mean = signal.mean(axis=1)
            centred = signal - mean[:, None]
            variance = np.vecdot(centred, centred) / signal.shape[1]
            rms = np.sqrt(variance + mean**2)
            offset = np.exp(mean / rms)  # since measures are compared by their ratios
            roughness = [_roughness(centred, lag) for lag in LAGS]
            return np.column_stack([rms, np.sqrt(variance), offset, *roughness]).reshape(1, -1)

    def names(self, channels: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(f"{channel}__{measure}" for channel in channels for measure in MEASURES)


def _roughness(centred: Array, lag: int) -> Array:
    """How much samples differ from those `lag` later, as a share of their size: a coarse outline of the spectrum."""
    early, late = centred[:, :-lag], centred[:, lag:]
    power = np.vecdot(early, early) + np.vecdot(late, late)
    return np.asarray(np.sqrt(np.maximum(1 - 2 * np.vecdot(early, late) / power, 0)))
