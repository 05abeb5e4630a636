from dataclasses import replace

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor

from benchmark import wear_states
from tests.learning.made_up import fit, rmse, rows_with, worn_tools

NAN = np.nan


def test_every_third_measurement_is_revealed_to_its_tools_later_rows_alone():
    rows = rows_with(np.zeros(10), [1, NAN, 2, 3, 4, 1, 2, 3, 4, 5], [5, 5]).inspecting(3)
    np.testing.assert_array_equal(rows.inspected, [NAN, NAN, NAN, 3, NAN, NAN, NAN, 3, NAN, NAN])
    assert rows.last_inspection.tolist() == [-1, -1, -1, -1, 3, -1, -1, -1, 7, 7]
    tied = replace(rows, order=np.array([1, 2, 3, 4, 4, 1, 2, 3, 3, 5.0]))
    assert tied.last_inspection.tolist() == [-1] * 9 + [7]


@pytest.mark.parametrize("known_schedule", [4, 0])
def test_inspections_remove_a_tools_own_offset_and_narrow_the_interval(known_schedule):
    rng = np.random.default_rng(0)
    model = fit(worn_tools(rng, [16] * 12, offset=0.2), inspect=known_schedule)
    new = worn_tools(rng, [16] * 100, offset=0.2)
    inspected = new.inspecting(4).unlabelled()
    plain, informed = model.predict(new.unlabelled()), model.predict(inspected)
    after = inspected.last_inspection >= 0
    for name in ("value", "low", "high"):
        np.testing.assert_array_equal(getattr(informed, name)[~after], getattr(plain, name)[~after])
    scored = after & np.isnan(inspected.inspected)
    assert rmse(informed.value[scored], new.y[scored]) < 0.2 * rmse(plain.value[scored], new.y[scored])
    assert ((informed.high - informed.low) < 0.5 * (plain.high - plain.low))[scored].all()
    assert ((informed.low <= new.y) & (new.y <= informed.high))[scored].mean() > 0.85


def test_noisy_inspections_are_trusted_less_than_a_plain_shift_would():
    def measured_badly(rng, tools):
        rows = worn_tools(rng, [12] * tools, offset=0, noise=0.01)
        wear = rows.wear + rng.normal(0, 0.1, len(rows))
        return replace(rows, y=wear, wear=wear)

    rng = np.random.default_rng(0)
    model, new = fit(measured_badly(rng, 20), inspect=3), measured_badly(rng, 100)
    plain, informed = (model.predict(rows.unlabelled()).value for rows in (new, new.inspecting(3)))
    assert rmse(informed, new.y) < 1.08 * rmse(plain, new.y)  # a plain shift would give 1.3


def test_with_one_training_tool_wear_is_shifted_by_the_last_error():
    rows = rows_with([1, 2, 3, 4], [1, 2, 3, 4], [4])
    new = replace(rows, inspected=np.array([NAN, 2.5, NAN, NAN])).unlabelled()
    np.testing.assert_allclose(fit(rows).predict(new).value, [1, 2, 3.5, 4.5], atol=1e-6)


def test_a_wear_state_follows_the_inspected_wear():
    rows, states = worn_tools(np.random.default_rng(0), [20] * 8), (1.0, 1.5)
    rows = replace(rows, y=wear_states(rows.wear, states), states=states, classified=True)
    model = fit(rows, "state", DummyClassifier, classes=("a", "b", "c"), states=states, inspect=3)
    prediction = model.predict(rows.inspecting(3).unlabelled())
    assert np.mean((prediction.value == rows.y)[rows.order > 3]) > 0.9
    np.testing.assert_allclose(prediction.probabilities.sum(axis=1), 1)


def test_revealed_wear_tells_of_the_life_left():
    lengths = np.random.default_rng(0).integers(25, 35, 12)
    left = np.concatenate([np.arange(length)[::-1] for length in lengths])
    wear = np.concatenate([np.linspace(0, 1, length) for length in lengths])
    rows = rows_with(np.zeros(len(left)), left, lengths, wear=wear, from_wear=False)
    model, after = fit(rows, "rul", DummyRegressor, inspect=3), rows.order > 3
    plain, informed = (model.predict(each.unlabelled()).value[after] for each in (rows, rows.inspecting(3)))
    assert rmse(informed, left[after]) < 0.4 * rmse(plain, left[after])


@pytest.mark.parametrize("monotone", [False, True])
def test_one_recording_at_a_time_gives_what_the_whole_life_gives(monotone):
    rng = np.random.default_rng(0)
    model = fit(worn_tools(rng, [14] * 6), inputs=("sensors", "history"), monotone=monotone)
    lives = worn_tools(rng, [14, 14]).inspecting(4).unlabelled()
    whole = model.predict(lives)
    for row in range(14, 28):
        last = model.predict_last(lives.take(np.arange(14, row + 1)))
        expected = whole.value[row], whole.low[row], whole.high[row]
        np.testing.assert_allclose(np.r_[last.value, last.low, last.high], expected, rtol=1e-12)


def test_long_after_an_inspection_the_interval_is_as_wide_as_without_one():
    rng = np.random.default_rng(0)
    model, life = fit(worn_tools(rng, [16] * 12, offset=0.2)), worn_tools(rng, [400])
    once = replace(life, inspected=np.where(life.order == 2, life.wear, NAN)).unlabelled()
    informed = model.predict(once)
    share = (informed.high - informed.value) / model.interval.half_width(informed)
    assert share[2] < 0.3
    assert share[-1] == pytest.approx(1)
