"""Wavelet threshold denoising."""

import numpy as np

from ..arrays import Array

WAVELET = "db4"
LEVELS = 3
GAUSSIAN_MAD = 0.6745  # the median absolute value of a standard normal variable


def denoise(signal: Array) -> Array:
    """Soft-threshold each channel's wavelet details, with a threshold for each level (BayesShrink).

    The universal threshold would be simpler, but it erases the tooth harmonics and resonances that carry wear.
    """
    import pywt

    samples = signal.shape[1]
    levels = min(LEVELS, pywt.dwt_max_level(samples, WAVELET))
    if levels == 0:
        return signal
    # PyWavelets refuses read-only arrays, such as memory maps.
    smooth, *details = pywt.wavedec(np.require(signal, requirements="W"), WAVELET, level=levels)
    noise_power = (np.median(np.abs(details[-1]), axis=1, keepdims=True) / GAUSSIAN_MAD) ** 2
    restored: Array = pywt.waverec([smooth, *(_shrunk(detail, noise_power) for detail in details)], WAVELET)
    return restored[:, :samples]


def _shrunk(detail: Array, noise_power: Array) -> Array:
    spread = np.sqrt(np.maximum(np.mean(detail**2, axis=1, keepdims=True) - noise_power, 0))
    threshold = np.divide(noise_power, spread, out=np.full_like(spread, np.inf), where=spread > 0)
    shrunk: Array = detail - np.clip(detail, -threshold, threshold)
    return shrunk
