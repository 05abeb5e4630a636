"""The statistics of the three papers that use features. docs/signals.md defines each one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from benchmark import register_features

if TYPE_CHECKING:
    from benchmark import Array, Statistics

LSTM = (
    *("mean", "variance", "std", "rms", "root_amplitude", "abs_mean", "peak_to_peak"),
    *("form_factor", "crest_factor", "impulse_factor", "median", "max", "sum"),
)
DEL = (
    *("rms", "variance", "max", "kurtosis", "skewness", "peak_to_peak"),
    *("spectral_skewness", "spectral_kurtosis", "wavelet_energy"),
)
KD = (
    *("abs_mean", "peak", "rms", "root_amplitude", "skewness", "kurtosis"),
    *("form_factor", "impulse_factor", "kurtosis_factor", "crest_factor", "margin_factor"),
    *("centroid_frequency", "mean_square_frequency", "rms_frequency", "frequency_variance"),
    *(f"band_energy_{band}" for band in range(1, 9)),
)

# A mean over windows would lose one impact in a long recording. What is there to find impacts keeps its highest value,
# and the power also keeps its extremes, for a burst or a gap that leaves the peak as it is.
OF_IMPACTS = (
    *("max", "peak", "peak_to_peak", "crest_factor", "impulse_factor", "margin_factor"),
    *("kurtosis", "kurtosis_factor"),
)
POOL = dict.fromkeys(OF_IMPACTS, "highest") | {"rms": "mean+highest+lowest", "wavelet_energy": "mean+highest"}


@register_features("lstm", default=True, pool=POOL)
def lstm_statistics(windows: Array, statistics: Statistics) -> dict[str, Array]:
    """The LSTM paper's 13 statistics of the samples."""
    return statistics.named(LSTM)


@register_features("del", default=True, pool=POOL)
def deep_ensemble_statistics(windows: Array, statistics: Statistics) -> dict[str, Array]:
    """The deep ensemble paper's 9 statistics of the samples, the spectrum and the wavelet details."""
    return statistics.named(DEL)


@register_features("kd", default=True, pool=POOL)
def distillation_statistics(windows: Array, statistics: Statistics) -> dict[str, Array]:
    """The distillation paper's 23 statistics of the samples, the spectrum and eight wavelet bands."""
    return statistics.named(KD)
