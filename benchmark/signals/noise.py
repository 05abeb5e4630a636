"""Added noise, for measuring how a method copes with worse sensors."""

import numpy as np

from ..arrays import Array


def add_noise(signal: Array, snr_db: float, rng: np.random.Generator) -> Array:
    """Add white Gaussian noise to each channel, at this signal-to-noise ratio."""
    # Power is taken about the mean: a sensor's offset would otherwise set the noise level.
    spread = signal.std(axis=1, keepdims=True) * 10 ** (-snr_db / 20)
    noisy: Array = signal + spread * rng.standard_normal(signal.shape)
    return noisy
