import numpy as np
import pytest
import pywt

from benchmark.signals.denoise import denoise


@pytest.mark.parametrize("name", ["Doppler", "HeaviSine", "Blocks", "Bumps"])
def test_noise_falls_on_donoho_and_johnstones_test_signals(name):
    clean = pywt.data.demo_signal(name, 4096)[None]
    noisy = clean + 0.3 * clean.std() * np.random.default_rng(0).standard_normal(clean.shape)
    assert np.mean((denoise(noisy) - clean) ** 2) < 0.4 * np.mean((noisy - clean) ** 2)


def test_a_steady_tone_survives():
    clean = np.sin(np.arange(4096) * 0.6)[None]
    noisy = clean + 0.3 * np.random.default_rng(0).standard_normal(clean.shape)
    assert denoise(noisy).std() == pytest.approx(clean.std(), rel=0.1)


def test_channels_are_denoised_apart():
    signal = np.random.default_rng(0).standard_normal((2, 500)) * [[1], [1000]]
    np.testing.assert_allclose(denoise(signal)[:1], denoise(signal[:1]))


@pytest.mark.parametrize("samples", [1, 2, 13, 14, 57, 1001])
def test_constant_read_only_channels_of_any_length_are_unchanged(samples):
    signal = np.broadcast_to([[0.0], [9.995]], (2, samples))
    np.testing.assert_allclose(denoise(signal), signal, strict=True)
