"""Statistics of windows, in time, frequency and wavelet bands. docs/signals.md defines each one."""

import math
from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np

from ..arrays import Array

WAVELET = "db4"
LEVELS = 3
BANDS = 2**LEVELS
BAND_NAMES = tuple(f"band_energy_{band + 1}" for band in range(BANDS))

CHUNK = 2**16  # samples at a time, so that a chunk and its intermediate results stay in the CPU's cache
ROUNDING = 1e-12  # a spread below this share of the mean is rounding error, and has no shape or spectrum
ONE_LINE = 1e-4  # in frequency bins: a narrower spectrum is a single line, and has no shape
BLOCK = 32  # wavelet packet coefficients that one row of the matrix product gives
REACH = 24  # how far the three cascaded db4 filters look beyond a block, rounded up to a multiple of BANDS


class Statistics:
    """The built-in statistics of some windows (windows × channels × samples). They share their intermediate results."""

    def __init__(self, windows: Array, rate: float) -> None:
        self._chunk = _Chunk(windows, rate)

    def named(self, names: Sequence[str]) -> dict[str, Array]:
        """Each as windows × channels. One that is undefined is 0."""
        return {name: _STATISTICS[name](self._chunk) for name in names}


def window_features(windows: Array, rate: float, names: Sequence[str]) -> Array:
    """Windows × channels × `names`, from windows × channels × samples. A statistic that is undefined is 0."""
    count, channels, length = windows.shape
    features = np.empty((count, channels, len(names)))
    channel_step = max(1, min(channels, CHUNK // length))
    window_step = max(1, CHUNK // (length * channel_step))
    for first in range(0, count, window_step):
        for channel in range(0, channels, channel_step):
            part = np.s_[first : first + window_step, channel : channel + channel_step]
            chunk = _Chunk(np.ascontiguousarray(windows[part], dtype=float), rate)
            for column, name in enumerate(names):
                features[part][..., column] = _STATISTICS[name](chunk)
    return features


def _ratio(top: Array | float, bottom: Array) -> Array:
    ratio: Array = np.divide(top, bottom, out=np.zeros(bottom.shape), where=bottom > 0)
    return ratio


class _Chunk:
    """Some windows, with samples on the last axis, and the results that several statistics share."""

    def __init__(self, samples: Array, rate: float) -> None:
        self.samples = samples
        self.rate = rate
        self.length = samples.shape[-1]

    def mean_product(self, left: Array, right: Array) -> Array:
        return np.asarray(np.vecdot(left, right) / self.length)

    @cached_property
    def mean(self) -> Array:
        return np.asarray(self.samples.sum(axis=-1) / self.length)

    @cached_property
    def max(self) -> Array:
        return np.asarray(self.samples.max(axis=-1))

    @cached_property
    def min(self) -> Array:
        return np.asarray(self.samples.min(axis=-1))

    @cached_property
    def peak(self) -> Array:
        return np.asarray(np.maximum(self.max, -self.min))

    @cached_property
    def median(self) -> Array:
        ordered = np.sort(self.samples)  # vectorised, and so faster than the selection in np.median
        return np.asarray((ordered[..., (self.length - 1) // 2] + ordered[..., self.length // 2]) / 2)

    @cached_property
    def magnitude(self) -> Array:
        return np.asarray(np.abs(self.samples))

    @cached_property
    def abs_mean(self) -> Array:
        return np.asarray(self.magnitude.sum(axis=-1) / self.length)

    @cached_property
    def root_amplitude(self) -> Array:
        return np.asarray((np.sqrt(self.magnitude).sum(axis=-1) / self.length) ** 2)

    @cached_property
    def centred(self) -> Array:
        return np.asarray(self.samples - self.mean[..., None])

    @cached_property
    def std(self) -> Array:
        std = np.sqrt(self.mean_product(self.centred, self.centred))
        return np.where(std > ROUNDING * np.abs(self.mean), std, 0)

    @cached_property
    def rms(self) -> Array:
        return np.asarray(np.hypot(self.mean, self.std))

    @cached_property
    def standard(self) -> Array:
        """Z-scores, whose powers neither overflow nor underflow; all 0 in a constant window."""
        return np.asarray(self.centred * _ratio(1, self.std)[..., None])

    @cached_property
    def shape(self) -> tuple[Array, Array]:
        """Skewness and kurtosis."""
        square = np.square(self.standard)
        return self.mean_product(square, self.standard), self.mean_product(square, square)

    @cached_property
    def kurtosis_factor(self) -> Array:
        """mean(x⁴) / rms⁴, expanded about the mean."""
        offset, spread = _ratio(self.mean, self.rms), _ratio(self.std, self.rms)
        skewness, kurtosis = self.shape
        return np.asarray(
            offset**4 + spread**2 * (6 * offset**2 + spread * (4 * offset * skewness + spread * kurtosis))
        )

    @cached_property
    def spectrum(self) -> tuple[Array, Array, Array, Array]:
        """Mean (Hz), variance (Hz²), skewness and kurtosis of frequency, weighted by the one-sided periodogram."""
        lines = np.fft.rfft(self.standard)
        power = lines.real**2 + lines.imag**2
        if self.length % 2 == 0:
            power[..., -1] /= 2  # the Nyquist line has no mirror image
        share = _ratio(1, power.sum(axis=-1))
        bins = np.arange(power.shape[-1], dtype=float)
        centroid = np.vecdot(power, bins) * share
        distance = bins - centroid[..., None]
        square = np.square(distance)
        power *= square
        variance = power.sum(axis=-1) * share
        width = np.where(variance > ONE_LINE**2, np.sqrt(variance), 0)
        skewness = _ratio(np.vecdot(power, distance) * share, width**3)
        kurtosis = _ratio(np.vecdot(power, square) * share, width**4)
        hertz = self.rate / self.length
        return centroid * hertz, (width * hertz) ** 2, skewness, kurtosis

    @cached_property
    def mean_square_frequency(self) -> Array:
        return np.asarray(self.spectrum[0] ** 2 + self.spectrum[1])

    @cached_property
    def bands(self) -> Array:
        """Energy per sample in each wavelet packet band, lowest first. They add up to the variance."""
        return self._lowest_bands(BANDS)

    @cached_property
    def detail_energy(self) -> Array:
        """Of all bands but the lowest. What that one leaves of the variance is far quicker found than their sum."""
        return np.asarray(np.maximum(self.std**2 - self._lowest_bands(1)[..., 0], 0))

    def _lowest_bands(self, count: int) -> Array:
        steps = math.ceil(self.length / BANDS)
        period = self.standard
        if self.length % BANDS:
            period = np.pad(period, [(0, 0), (0, 0), (0, -self.length % BANDS)])
        around = np.arange(-BLOCK, period.shape[-1] + -period.shape[-1] % BLOCK + BLOCK) % period.shape[-1]
        blocks = period.take(around, axis=-1).reshape(*period.shape[:-1], -1, BLOCK)
        before, own, after = _packet_filters(count)
        # Products for each window: a single large one would round differently with a window's place in it.
        packets = blocks[..., 1:-1, :] @ own
        packets += blocks[..., :-2, -REACH:] @ before
        packets += blocks[..., 2:, :REACH] @ after
        packets = packets.reshape(*period.shape[:-1], -1, count)[..., :steps, :]
        energy = np.ones(steps) @ np.square(packets, out=packets)
        return np.asarray(energy * (self.std**2 / self.length)[..., None])


@cache
def _packet_filters(count: int) -> list[Array]:
    """The matrices from the samples before, in and after a block to its coefficients in so many of the lowest bands."""
    import pywt

    tree = pywt.WaveletPacket(np.eye(BLOCK + 2 * REACH), WAVELET, "periodization", LEVELS)
    responses = np.stack([node.data for node in tree.get_level(LEVELS, "freq")[:count]], axis=-1)
    margin = REACH // BANDS
    matrix = np.ascontiguousarray(responses[:, margin:-margin].reshape(len(responses), -1))
    return np.split(matrix, [REACH, REACH + BLOCK])


def _band(index: int) -> Callable[[_Chunk], Array]:
    return lambda x: x.bands[..., index]


_STATISTICS: dict[str, Callable[[_Chunk], Array]] = {
    "mean": lambda x: x.mean,
    "sum": lambda x: x.mean * x.length,
    "median": lambda x: x.median,
    "max": lambda x: x.max,
    "peak": lambda x: x.peak,
    "peak_to_peak": lambda x: x.max - x.min,
    "variance": lambda x: x.std**2,
    "std": lambda x: x.std,
    "rms": lambda x: x.rms,
    "abs_mean": lambda x: x.abs_mean,
    "root_amplitude": lambda x: x.root_amplitude,
    "skewness": lambda x: x.shape[0],
    "kurtosis": lambda x: x.shape[1],
    "form_factor": lambda x: _ratio(x.rms, x.abs_mean),
    "crest_factor": lambda x: _ratio(x.peak, x.rms),
    "impulse_factor": lambda x: _ratio(x.peak, x.abs_mean),
    "margin_factor": lambda x: _ratio(x.peak, x.root_amplitude),
    "kurtosis_factor": lambda x: x.kurtosis_factor,
    "centroid_frequency": lambda x: x.spectrum[0],
    "frequency_variance": lambda x: x.spectrum[1],
    "spectral_skewness": lambda x: x.spectrum[2],
    "spectral_kurtosis": lambda x: x.spectrum[3],
    "mean_square_frequency": lambda x: x.mean_square_frequency,
    "rms_frequency": lambda x: np.sqrt(x.mean_square_frequency),
    "wavelet_energy": lambda x: x.detail_energy,
    **{name: _band(index) for index, name in enumerate(BAND_NAMES)},
}
