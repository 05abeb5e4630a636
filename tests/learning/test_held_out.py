from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmark import Features, HeldOut, Prediction, Task, held_out
from tests.learning.made_up import fit, rows_with, worn_tools


def covered(model, rows):
    prediction = model.predict(rows.unlabelled())
    return (prediction.low <= rows.y) & (rows.y <= prediction.high)


def test_held_out_predictions_are_scikit_learns_on_the_same_folds():
    rows = worn_tools(np.random.default_rng(0), [5, 8, 6, 7, 9])
    held = held_out(lambda task: LinearRegression(), rows, Task("wear", view=Features()))
    assert all(len(set(held.fold[life])) == 1 for life in rows.lives())
    expected = cross_val_predict(LinearRegression(), rows.features, rows.y, cv=PredefinedSplit(held.fold))
    np.testing.assert_allclose(held.prediction.value, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("lengths", "estimator", "least"),
    [
        ([15] * 6, LinearRegression, 0.84),
        ([15] * 20, LinearRegression, 0.87),
        ([100] + [10] * 10, LinearRegression, 0.86),
        ([15] * 8, DecisionTreeRegressor, 0.86),  # which has no error on its own training rows
    ],
)
def test_intervals_cover_about_nine_in_ten_rows_of_new_tools(lengths, estimator, least):
    rng = np.random.default_rng(0)
    new = worn_tools(rng, [5] * 300)
    coverage = np.mean([covered(fit(worn_tools(rng, lengths), estimator=estimator), new) for _ in range(40)])
    assert least <= coverage <= 0.94


def test_an_interval_widens_where_errors_grow_with_wear():
    rng = np.random.default_rng(0)
    model, new = fit(worn_tools(rng, [10] * 40, 0, gain=0.1)), worn_tools(rng, [10] * 300, 0, gain=0.1)
    inside = covered(model, new)
    assert 0.8 <= inside[new.y > 1.7].mean() <= inside[new.y < 0.8].mean() <= 0.99


def test_the_point_prediction_is_the_plain_fit_even_from_one_shared_estimator():
    rows, shared = worn_tools(np.random.default_rng(0), [8] * 5), LinearRegression()
    expected = LinearRegression().fit(rows.features, rows.y).predict(rows.features)
    np.testing.assert_allclose(fit(rows, estimator=lambda: shared).predict(rows).value, expected, atol=1e-6)


def test_a_methods_own_interval_keeps_its_shape_and_is_resized():
    class TooSure(LinearRegression):
        def predict_interval(self, x):
            half = np.where(np.abs(x[:, 0]) < 0.5, 1e-3, 1e-4)
            return self.predict(x) - half, self.predict(x) + half

    rng = np.random.default_rng(0)
    model, new = fit(worn_tools(rng, [10] * 30), estimator=TooSure), worn_tools(rng, [10] * 100)
    prediction = model.predict(new.unlabelled())
    width = prediction.high - prediction.low
    assert covered(model, new).mean() > 0.8
    assert width[np.abs(new.y - 1.25) < 0.1].mean() > 1.5 * width[new.y == 2].mean()


def test_with_one_training_tool_there_is_no_interval():
    rows = worn_tools(np.random.default_rng(0), [20])
    assert fit(rows).predict(rows).low is None


def test_a_method_that_fails_on_fewer_rows_still_predicts():
    class Fussy(LinearRegression):
        def fit(self, x, y):
            assert len(y) == 30
            return super().fit(x, y)

    rows = worn_tools(np.random.default_rng(0), [10] * 3)
    prediction = fit(rows, estimator=Fussy).predict(rows)
    assert (len(prediction.value), prediction.low) == (30, None)


@pytest.mark.parametrize("has_any", [True, False])
def test_a_learner_with_its_own_held_out_predictions_is_fitted_once(has_any):
    fits = []

    class Own:
        def fit_rows(self, rows):
            fits.append(len(rows))

        def held_out_rows(self, rows):
            folds = [(life, Prediction(rows.y[life] + 0.25)) for life in rows.lives()]
            return HeldOut.of(len(rows), folds) if has_any else None

        def predict_rows(self, rows):
            return Prediction(np.full(len(rows), 1.5))

    rows = worn_tools(np.random.default_rng(0), [10] * 30)
    high = fit(rows, estimator=Own).predict(rows).high
    assert fits == [300]
    assert high == pytest.approx(1.5 + 0.25, abs=0.15) if has_any else high is None


@pytest.mark.parametrize("estimator", [DecisionTreeClassifier, lambda: RandomForestClassifier(20)])
def test_calibration_lowers_the_log_loss_on_new_tools_and_changes_no_class(estimator):
    def faults(rng, tools):
        y = rng.integers(3, size=tools * 12)
        feature = y + np.repeat(rng.normal(0, 0.5, tools), 12) + rng.normal(0, 0.3, len(y))
        return rows_with(feature, y, [12] * tools, classified=True, from_wear=False)

    rng = np.random.default_rng(0)
    model, new = fit(faults(rng, 60), "fault", estimator, classes=("a", "b", "c", "never")), faults(rng, 100)
    calibrated, raw = model.predict(new), replace(model, calibration=None).predict(new)
    np.testing.assert_array_equal(calibrated.value, raw.value)
    np.testing.assert_array_equal(calibrated.probabilities.argmax(axis=1), raw.probabilities.argmax(axis=1))
    np.testing.assert_allclose(calibrated.probabilities[:, :3].sum(axis=1), 1)
    assert log_loss(new.y, calibrated.probabilities[:, :3]) < 0.7 * log_loss(new.y, raw.probabilities[:, :3])
    assert calibrated.probabilities.max(axis=1).mean() == pytest.approx(np.mean(raw.value == new.y), abs=0.08)
