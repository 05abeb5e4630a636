"""Estimators on windows: short faults, channel scaling, and shuffled channels."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from benchmark import Ragged, Scaler, Task, Windowing, Windows, evenly
from benchmark.learning.model import Model
from benchmark.learning.shuffling import shuffles
from tests.learning.made_up import rows_with

WINDOW, WINDOWS = 32, 100
TASK = Task("fault", classes=("ok", "bad"), view=Windows())


def recordings(rng, tools, fault):
    """Ten for each tool, half of them faulty. Each has a loudness of its own."""
    y = np.tile([0, 1], 5 * tools)
    signals = rng.normal(size=(len(y), WINDOW * WINDOWS, 2)) * rng.uniform(0.85, 1.15, (len(y), 1, 1))
    for row in np.flatnonzero(y):
        if fault == "short":
            signals[row, rng.integers(WINDOW * WINDOWS), 0] += 9
        elif fault == "lasting":
            signals[row, :, 0] *= 1.15
    starts = np.arange(len(y)) * WINDOW * WINDOWS
    values = signals.reshape(-1, 2)
    view = Ragged(lambda: values, starts, starts + WINDOW * WINDOWS, ("a", "b"), Windowing(1000, WINDOW, WINDOW))
    rows = rows_with(np.zeros(len(y)), y, [10] * tools, classified=True, from_wear=False)
    return replace(rows, sensors=view, pooled=None, wear=np.full(len(y), np.nan))


def fitted(classifier, rows):
    describe = FunctionTransformer(lambda x: np.c_[np.abs(x).max(axis=2), x.std(axis=2)])
    return Model.fit(lambda task: make_pipeline(describe, classifier()), {}, TASK, rows)


CLASSIFIERS = [LogisticRegression, lambda: RandomForestClassifier(10, min_samples_leaf=5)]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_one_impact_in_a_hundred_windows_is_found(classifier):
    rng = np.random.default_rng(0)
    model, new = fitted(classifier, recordings(rng, 7, "short")), recordings(rng, 10, "short")
    assert np.mean(replace(model, verdict=None).predict(new).value == new.y) < 0.8
    assert np.mean(model.predict(new).value == new.y) >= 0.95


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("fault", ["lasting", "none"])
def test_without_a_short_event_the_mean_stands(classifier, fault):
    assert fitted(classifier, recordings(np.random.default_rng(0), 7, fault)).verdict is None


def test_channels_are_scaled_by_the_labelled_rows():
    rows = recordings(np.random.default_rng(0), 1, "lasting")
    scaler = Scaler.of_channels(replace(rows, y=np.where(rows.y == 1, 1, np.nan)), TASK)
    own = rows.sensors.take(rows.y == 1).items()[0]
    np.testing.assert_allclose(np.r_[scaler.mean, 1 / scaler.gain], np.r_[own.mean(axis=0), own.std(axis=0)])


def test_a_shuffled_channel_comes_from_training_rows_and_the_other_stays():
    rng = np.random.default_rng(0)
    train, test = recordings(rng, 1, "none"), recordings(rng, 1, "none").take(np.array([1, 4]))
    found = dict(shuffles(train, test, TASK, ("a", "b"), draw=0))
    assert list(found) == [("input", "sensors"), ("channel", "a"), ("channel", "b")]
    mixed, own = found["channel", "a"].sensors.items()[0], test.sensors.items()[0]
    np.testing.assert_array_equal(mixed[:, 1], own[:, 1])
    assert np.isin(mixed[:, 0], train.sensors.values[:, 0]).all()


def test_even_thinning():
    assert evenly(10, 2).tolist() == [2, 7]
    assert evenly(9, 3, ends=True).tolist() == [0, 4, 8]
    assert evenly(3, 5).tolist() == evenly(3, None).tolist() == [0, 1, 2]
