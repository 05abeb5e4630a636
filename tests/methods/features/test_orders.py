import numpy as np
import pytest

import benchmark
from benchmark_methods.features.orders import order_features

RATE, SPEED, SAMPLES = 12_000, 1800, 2**15
ORDERS = {"inner": 5.42, "outer": 3.58}
TIME = np.arange(SAMPLES) / RATE


def bearing(order, slip, seed=0):
    """Simulated: each impact rings a resonance, under noise and a strong line of the shaft."""
    impacts = np.diff(np.floor(TIME * order * SPEED / 60 * (1 - slip)), prepend=0)
    ringing = np.convolve(impacts, np.exp(-TIME[:60] * 900) * np.sin(2 * np.pi * 3100 * TIME[:60]))[:SAMPLES]
    return 3 * ringing + 5 * np.sin(2 * np.pi * 30 * TIME) + np.random.default_rng(seed).normal(size=SAMPLES)


def features(signal, orders=ORDERS):
    return {name: value.item() for name, value in order_features(signal[None, None], RATE, SPEED, orders).items()}


@pytest.mark.parametrize("slip", [0, 0.012])
@pytest.mark.parametrize(("fault", "other"), [("inner", "outer"), ("outer", "inner")])
def test_a_fault_stands_out_at_its_own_order(fault, other, slip):
    found = features(bearing(ORDERS[fault], slip))
    assert found[f"order_{fault}_envelope"] > found[f"order_{other}_envelope"] + 1


def test_a_line_has_its_amplitude_and_no_gain_changes_a_prominence():
    signal = 0.7 * np.sin(2 * np.pi * 240 * TIME) + 0.01 * np.random.default_rng(0).normal(size=SAMPLES)
    found, louder = features(signal, {"teeth": 4}), features(1000 * signal, {"teeth": 4})
    assert found["order_teeth_amplitude_2"] == pytest.approx(0.7, rel=0.16)  # between two lines, Hann loses 15%
    assert found["order_teeth_amplitude_1"] < 0.01
    assert louder["order_teeth_spectrum"] == pytest.approx(found["order_teeth_spectrum"], rel=1e-3)


def test_no_gain_or_offset_changes_the_whitened_envelope():
    noise = np.random.default_rng(0).normal(size=2000)
    found = [features(gain * noise + 5 * gain**2, ORDERS)["order_spindle_whitened"] for gain in range(1, 9)]
    assert found == pytest.approx([found[0]] * 8, abs=1e-4)


@pytest.mark.parametrize("signal", [np.zeros(SAMPLES), np.ones(3), TIME[:100]], ids=["dead", "tiny", "short"])
def test_every_value_is_finite(signal):
    assert np.isfinite(list(features(signal, {"above half the rate": 500, **ORDERS}).values())).all()


def test_a_default_method_tells_the_faults_of_unseen_bearings(data_dir):
    board = benchmark.run(datasets="cwru-faults", methods="forest:trees=60", trials=0, jobs=1).leaderboard
    assert board["macro_f1"].max() > 0.7
