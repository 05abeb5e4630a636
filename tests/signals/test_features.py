import numpy as np
import pytest
import pywt
from scipy import signal, stats

from benchmark.signals import features
from benchmark.signals.features import window_features
from benchmark.signals.windows import cut_windows
from benchmark_methods.features.papers import DEL, KD, LSTM

RATE = 250.0
NAMES = tuple(dict.fromkeys(LSTM + DEL + KD))


def named(x):
    return dict(zip(NAMES, window_features(np.asarray(x)[None, None], RATE, NAMES)[0, 0], strict=True))


def reference(x):
    rms, peak = np.sqrt(np.mean(x**2)), np.abs(x).max()
    abs_mean, root = np.abs(x).mean(), np.sqrt(np.abs(x)).mean() ** 2
    hertz, power = signal.periodogram(x, RATE)
    weights = power / power.sum()
    centroid = hertz @ weights
    spread, third, fourth = ((hertz - centroid) ** order @ weights for order in (2, 3, 4))
    padded = np.pad(x - x.mean(), (0, -len(x) % 8))
    packets = pywt.WaveletPacket(padded, "db4", "periodization", 3).get_level(3, "freq")
    details, smooth = [], padded
    for _ in range(3):
        smooth, detail = pywt.dwt(smooth, "db4", "periodization")
        details.extend(detail)
    return {
        "mean": x.mean(),
        "sum": x.sum(),
        "median": np.median(x),
        "max": x.max(),
        "peak": peak,
        "peak_to_peak": np.ptp(x),
        "variance": x.var(),
        "std": x.std(),
        "rms": rms,
        "abs_mean": abs_mean,
        "root_amplitude": root,
        "skewness": stats.skew(x),
        "kurtosis": stats.kurtosis(x, fisher=False),
        "form_factor": rms / abs_mean,
        "crest_factor": peak / rms,
        "impulse_factor": peak / abs_mean,
        "margin_factor": peak / root,
        "kurtosis_factor": np.mean(x**4) / rms**4,
        "centroid_frequency": centroid,
        "mean_square_frequency": hertz**2 @ weights,
        "rms_frequency": np.sqrt(hertz**2 @ weights),
        "frequency_variance": spread,
        "spectral_skewness": third / spread**1.5,
        "spectral_kurtosis": fourth / spread**2,
        "wavelet_energy": np.square(details).sum() / len(x),
        **{f"band_energy_{band + 1}": np.sum(node.data**2) / len(x) for band, node in enumerate(packets)},
    }


def test_the_sets_have_the_sizes_of_the_papers_tables():
    assert [len(set(chosen)) for chosen in (LSTM, DEL, KD)] == [13, 9, 23]
    assert len(set(NAMES)) == len(NAMES) == 33


@pytest.mark.parametrize("length", [5, 8, 24, 61, 250, 1000, 1024])
@pytest.mark.parametrize("offset", [0, -3, 1e4])
def test_features_match_scipy_and_pywavelets(length, offset):
    x = offset + np.random.default_rng(length).gamma(2, size=length) + 2 * np.sin(np.arange(length))
    assert named(x) == pytest.approx(reference(x), rel=1e-8)


@pytest.mark.parametrize("band", range(8))
def test_a_tone_shows_at_its_frequency_and_in_its_band(band):
    hertz = (band + 0.5) * RATE / 16
    found = named(np.sin(2 * np.pi * hertz * np.arange(1024) / RATE))
    assert found["centroid_frequency"] == pytest.approx(hertz)
    assert found["frequency_variance"] == found["spectral_kurtosis"] == 0
    assert max(features.BAND_NAMES, key=found.get) == f"band_energy_{band + 1}"


@pytest.mark.parametrize("length", [*range(1, 9), 1000])
def test_awkward_windows_give_finite_features(length):
    x = np.random.default_rng(0).standard_normal(length)
    awkward = [x, 0 * x, 0 * x + 9.995, np.minimum(x + 12, 9.995), np.sign(x), 1e34 * x, 1e-160 * x, 1e-320 * x]
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        assert np.isfinite(window_features(np.array([awkward]), RATE, NAMES)).all()


def test_rounding_noise_on_an_offset_counts_as_constant():
    found = named(0.1 + np.spacing(0.1) * np.random.default_rng(0).integers(-3, 4, 1000))
    assert found == pytest.approx(named(np.full(1000, 0.1)))
    assert found["skewness"] == found["kurtosis"] == found["centroid_frequency"] == found["band_energy_1"] == 0


@pytest.mark.parametrize("length", [37, 256, 1000])
@pytest.mark.parametrize("chunk", [100, 2000, features.CHUNK])
def test_a_window_gives_the_same_bits_whatever_is_computed_with_it(monkeypatch, length, chunk):
    monkeypatch.setattr(features, "CHUNK", chunk)
    windows = cut_windows(np.random.default_rng(0).standard_normal((3, 5 * length)), length, length // 2)
    together = window_features(windows, RATE, NAMES)
    alone = [[list(named(channel).values()) for channel in window] for window in windows]
    np.testing.assert_array_equal(together, alone)


def test_each_statistic_can_be_asked_for_alone():
    x = np.random.default_rng(0).standard_normal(100)
    assert {name: window_features(x[None, None], RATE, [name]).item() for name in NAMES} == named(x)
