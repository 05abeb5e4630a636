"""The feature set `rocket`: a few of MiniRocket's convolutions, with nothing fitted."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from benchmark import register_features

if TYPE_CHECKING:
    from benchmark import Array

DILATIONS = (1, 2, 4, 8, 16, 32)
EVERY = 7  # of the 84 kernels
BIAS = 2.0  # on a standardised window, for kernels that give white noise a spread of 4.2


@register_features("rocket", pool={})
def rocket_features(windows: Array) -> dict[str, Array]:
    """The shape of a signal, whatever its size: how often 72 fixed convolutions of it exceed one level."""
    from ..series.convolutions import KERNELS, taps

    centred = windows - windows.mean(axis=-1, keepdims=True)
    spread = centred.std(axis=-1, keepdims=True)
    standard = centred / np.where(spread > 0, spread, 1)
    found = {}
    for dilation in DILATIONS:
        shares = (KERNELS[::EVERY] @ np.ascontiguousarray(taps(standard, dilation)) > BIAS).mean(axis=-1)
        found |= {f"rocket_{dilation}_{kernel + 1}": shares[..., kernel] for kernel in range(shares.shape[-1])}
    return found
