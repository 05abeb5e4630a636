import numpy as np
import pytest

from benchmark.signals.noise import add_noise


@pytest.mark.parametrize("snr_db", [-5, 0, 20])
def test_each_channel_gets_the_ratio_whatever_its_scale_and_offset(snr_db):
    wave = np.sin(np.arange(50_000) / 7)
    signal = np.array([wave, 1000 + 0.01 * wave])
    added = add_noise(signal, snr_db, np.random.default_rng(0)) - signal
    assert 10 * np.log10(signal.var(axis=1) / np.mean(added**2, axis=1)) == pytest.approx([snr_db] * 2, abs=0.1)
    assert abs(np.corrcoef(added)[0, 1]) < 0.02


def test_a_constant_channel_stays_constant():
    assert (add_noise(np.ones((1, 10)), 0, np.random.default_rng(0)) == 1).all()
