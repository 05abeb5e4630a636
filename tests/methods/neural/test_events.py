"""A fault that shows in one window of hundreds. The recordings are simulated."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from benchmark import Dataset, Ragged, Signals, Windowing
from benchmark_methods.neural.events import emphasised, loud_windows, unusual_items

RATE = 10_000


def recording(rng, samples, chipped):
    """Coloured noise and a tone, both of their own size. A chipped edge adds one ringing impact."""
    signal = lfilter([1], [1, -rng.uniform(0.1, 0.6)], rng.normal(size=samples))
    signal = signal / signal.std() + rng.uniform(0, 1.5) * np.sin(0.3 * np.arange(samples))
    if chipped:
        at, time = rng.integers(500, samples - 500), np.arange(30)
        signal[at : at + 30] += 13 * np.exp(-time / 8) * np.cos(1.3 * time)
    return rng.uniform(0.8, 1.25) * signal[None].astype(np.float32)


@pytest.fixture(scope="module")
def impacts():
    rng = np.random.default_rng(3)
    chipped = np.tile(np.arange(8) >= 6, 7)
    table = pd.DataFrame({"tool": np.repeat(list("abcdefg"), 8), "label": np.where(chipped, "chipped", "ok")})
    signals = Signals(rate=RATE, channels=("vibration",), sources=[recording(rng, 40_000, each) for each in chipped])
    return Dataset.build(table, signals=signals)


@pytest.mark.parametrize(
    "method",
    [
        "cnn1d:epochs=25:patience=none",
        "lstm:window=256:epochs=40:rate=0.01:patience=none",
        "attention-cnn:window=256:size=32:windows=16:epochs=40:patience=none",
    ],
)
def test_one_impact_in_a_long_recording_decides_the_verdict(folds, impacts, method):
    (given,) = folds(method, "fault", "case:draw=true:folds=3", data=impacts)
    np.testing.assert_array_equal(given.predict().value, given.truth)


def ragged(values, cut=None):
    return Ragged(lambda: values, np.array([0]), np.array([len(values)]), ("x",), cut)


def test_only_the_windows_over_an_impact_are_loud():
    rng, cut = np.random.default_rng(0), Windowing(RATE, 200, 100)
    signal = recording(rng, 100_000, chipped=False).T
    assert not len(loud_windows(ragged(signal, cut)))
    signal[5050] += 30
    assert loud_windows(ragged(signal, cut)).tolist() == [4900, 5000]
    signal[::500] += 30  # a lasting fault, which the mean shows
    assert not len(loud_windows(ragged(signal, cut)))


def test_features_stand_out_whatever_their_units():
    features = np.random.default_rng(0).normal(size=(200, 20)) * np.logspace(-6, 6, 20)
    assert not len(unusual_items(ragged(features)))
    features[17, :5] *= 40
    assert unusual_items(ragged(features)).tolist() == [17]


def test_an_event_becomes_three_quarters_of_its_own_rows_examples():
    owner = np.repeat([0, 1], 8)
    chosen = emphasised(np.arange(16) == 11, owner)
    assert chosen[:8].tolist() == list(range(8))
    assert np.count_nonzero(chosen == 11) == 6
    np.testing.assert_array_equal(owner[chosen], owner)


@pytest.mark.parametrize(("task", "pictures"), [("fault", 4 + 1 + 4), ("wear", 4)])
def test_the_pictures_of_an_event_count_for_faults_alone(fold, impacts, task, pictures):
    data = replace(impacts, table=impacts.table.assign(wear=np.linspace(0.1, 0.3, len(impacts.table))))
    trainer = fold("cwt-cnn:window=256:windows=4:patience=none", task, data=data).training().members[0].trainer
    assert np.bincount(trainer.examples.rows)[:8].tolist() == [4] * 6 + [pictures] * 2
