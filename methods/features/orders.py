"""The feature set `orders`: what a recording holds at the frequencies that the machine's rotation predicts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from benchmark import register_features

if TYPE_CHECKING:
    from benchmark import Array

SPINDLE = "spindle"
REVOLUTIONS = 64  # in a window, at least: orders that are 1/32 apart are then resolved
LONGEST = 2**20  # samples
HARMONICS = np.arange(1, 4)
SLIP = 0.015  # rolling elements slip, and a spindle slows under load, by up to this share
LOWEST_RESONANCE = 20  # in orders: below it lie the lines of the shaft, which would drown the envelope
FLOOR_ORDERS = 1.0  # a line's floor is the median within this many orders of it
FLOOR_LINES = 12  # and within at least this many lines of the spectrum


def resolving_window(rate: float, speed: float) -> int:
    """The power of two that holds enough revolutions."""
    return int(min(2 ** np.ceil(np.log2(max(REVOLUTIONS * 60 / speed * rate, 64))), LONGEST))


@register_features("orders", window=resolving_window, default=True, pool={}, developed_on=("cwru", "cwru-faults"))
def order_features(
    windows: Array, rate: float, speed: float, orders: Mapping[str, float] | None = None
) -> dict[str, Array]:
    """The spectrum and the envelope spectrum at harmonics of the spindle and of each order, with their sidebands.

    Teeth show in the spectrum itself, and a chipped one in the sidebands. A bearing's fault rings a resonance with
    each impact, and so shows in the envelope, above all once the spectrum has been whitened.
    """
    from scipy import fft  # it transforms several windows at once, where NumPy's takes one after another

    length = windows.shape[-1]
    turns = speed / 60 * length / rate  # in a window, and so the line of the spindle
    lines = fft.rfft(_centred(windows).astype(np.float32))
    lines[..., 0] = 0  # rounding is all that is left of the mean, and whitening would make a line of it
    amplitude = _tapered(lines) * (4 / length)
    size = np.abs(lines)
    is_high = np.arange(lines.shape[-1]) >= min(LOWEST_RESONANCE * turns, length / 8)
    envelopes = {
        "envelope": _envelope_spectrum(np.where(is_high, lines, 0), length),
        "whitened": _envelope_spectrum(lines / np.where(size > 0, size, 1), length),
    }
    found: dict[str, Array] = {}
    for name, order in {SPINDLE: 1.0, **(orders or {})}.items():
        harmonics = order * turns * HARMONICS
        sidebands = np.r_[harmonics - turns, harmonics + turns]
        own = {f"amplitude_{number}": _peak(amplitude, line) for number, line in enumerate(harmonics, 1)}
        own["spectrum"] = _prominence(amplitude, harmonics, turns)
        own |= {kind: _prominence(spectrum, harmonics, turns) for kind, spectrum in envelopes.items()}
        if name != SPINDLE:
            own["sidebands"] = _prominence(amplitude, sidebands, turns)
            own["envelope_sidebands"] = _prominence(envelopes["envelope"], sidebands, turns)
        found |= {f"order_{name}_{kind}": values for kind, values in own.items()}
        if name != SPINDLE:  # a fault shows best at the sensor nearest to it, which differs from machine to machine
            found |= {f"order_{name}_strongest_{kind}": own[kind].max(axis=1) for kind in envelopes}
    return found


def _centred(values: Array) -> Array:
    centred: Array = values - values.mean(axis=-1, keepdims=True)
    return centred


def _tapered(lines: Array) -> Array:
    """The magnitudes that a Hann window would have given, which keeps a strong line out of its neighbours."""
    tapered = lines * 2
    tapered[..., 1:] -= lines[..., :-1]
    tapered[..., :-1] -= lines[..., 1:]
    magnitudes: Array = np.abs(tapered) / 4
    return magnitudes


def _envelope_spectrum(lines: Array, length: int) -> Array:
    """Of the squared envelope, which is the squared magnitude of the analytic signal."""
    from scipy import fft

    analytic = fft.ifft(lines * (1 / np.maximum(np.abs(lines).max(axis=-1, keepdims=True), 1e-30)), length)
    return _tapered(fft.rfft(_centred(analytic.real**2 + analytic.imag**2)))


def _around(spectrum: Array, line: float, reach: float) -> Array:
    return spectrum[..., max(1, round(line - reach)) : round(line + reach) + 1]


def _is_in(spectrum: Array, line: float) -> bool:
    return 1 <= line <= spectrum.shape[-1] - 1


def _peak(spectrum: Array, line: float) -> Array:
    """The highest value that slip allows for this line; 0 where the rate is too low, or the window too short."""
    if not _is_in(spectrum, line):
        return np.zeros(spectrum.shape[:-1])
    peak: Array = _around(spectrum, line, max(1, SLIP * line)).max(axis=-1)
    return peak


def _median(values: Array) -> Array:
    """Along the last axis. Sorting is vectorised, and takes a quarter of the time of np.median."""
    ordered, count = np.sort(values), values.shape[-1]
    middle: Array = (ordered[..., (count - 1) // 2] + ordered[..., count // 2]) / 2
    return middle


def _prominence(spectrum: Array, lines: Array, turns: float) -> Array:
    """The mean logarithm of these lines' peaks over the floor around each. No sensor's gain changes it."""
    logarithms = []
    for line in (each for each in lines if _is_in(spectrum, each)):
        floor = _median(_around(spectrum, line, max(FLOOR_ORDERS * turns, FLOOR_LINES)))
        ratio = np.divide(_peak(spectrum, line), floor, out=np.ones_like(floor), where=floor > 0)
        logarithms.append(np.log(np.maximum(ratio, 1)))
    return np.mean(logarithms, axis=0) if logarithms else np.zeros(spectrum.shape[:-1])
