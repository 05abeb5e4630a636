"""The feature set `rocket`: a few of MiniRocket's convolutions, with nothing fitted."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from benchmark import evenly, register_features

if TYPE_CHECKING:
    from benchmark import Array

DILATIONS = (1, 2, 4, 8, 16, 32)
EVERY = 7  # of the 84 kernels
WINDOW = 2**16
STRETCH, STRETCHES = 512, 8  # of a window, these samples are used: a share needs no more
BIAS = 2.0  # on a standardised window, for kernels that give white noise a spread of 4.2


@register_features("rocket", window=WINDOW, pool={})
def rocket_features(windows: Array) -> dict[str, Array]:
    """The shape of a signal, whatever its size: how often 72 fixed convolutions of it exceed one level."""
    from ..series.convolutions import KERNELS, taps

    length = min(STRETCH, windows.shape[-1])
    count = windows.shape[-1] // length
    every_stretch = windows[..., : count * length].reshape(*windows.shape[:2], count, length)
    stretches = every_stretch[:, :, evenly(count, STRETCHES)]
    centred = stretches - stretches.mean(axis=-1, keepdims=True)
    spread = centred.std(axis=-1, keepdims=True)
    standard = centred / np.where(spread > 0, spread, 1)
    found: dict[str, Array] = {}
    for dilation in DILATIONS:
        above = KERNELS[::EVERY] @ np.ascontiguousarray(taps(standard, dilation)) > BIAS
        shares = above.sum(axis=-1, dtype=np.uint16).mean(axis=2) / length
        found |= {f"rocket_{dilation}_{kernel + 1}": shares[..., kernel] for kernel in range(shares.shape[-1])}
    return found
