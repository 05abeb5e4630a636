"""`auto` on simulated tables, whose truth is known. The tests that every method must pass are elsewhere."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import isotonic_regression

import benchmark
from benchmark import NotApplicable, Ragged, Rows, Task, wear_states
from benchmark_methods.auto import auto
from benchmark_methods.auto.blend import blend, blends_without_own_fold
from benchmark_methods.auto.forest import Forest
from benchmark_methods.auto.processes import Design, Process
from benchmark_methods.auto.rising import latest_of_rising_fits
from benchmark_methods.auto.training import Training

EVERYTHING = ("sensors", "settings", "clock", "history")
NO_CLOCK = ("sensors", "settings", "history")


def simulated(tools=10, cuts=12, seed=0, offsets=0.0):
    """Tools that wear at their own rates. Feature 0 follows wear, from a level that differs by tool; 1-7 are noise."""
    rng = np.random.default_rng(seed)
    tool, order = np.repeat(np.arange(tools), cuts), np.tile(np.arange(cuts, dtype=float), tools)
    feed = 1.0 + tool % 2
    wear = 0.05 + 0.3 * order / cuts * feed * rng.lognormal(0, 0.3, tools)[tool]
    features = rng.normal(size=(len(tool), 8))
    features[:, 0] = np.exp(wear + offsets * rng.normal(size=tools)[tool] + rng.normal(0, 0.01, len(tool)))
    wear += rng.normal(0, 0.01, len(tool))
    no = np.zeros(len(tool), bool)
    rows = Rows(tool.astype(str), np.arange(len(tool)).astype(str), order, tool, no, wear, wear, no, order)
    return with_features(replace(rows, settings={"feed": feed}), features)


def with_features(rows, features):
    names, start = tuple(f"f{index}" for index in range(features.shape[1])), np.arange(len(features))
    return replace(rows, pooled=Ragged(lambda: features, start, start + 1, names))


def only(rows, inputs):
    """As the engine hands rows over."""
    return replace(
        rows,
        clock=rows.clock if "clock" in inputs else None,
        settings=rows.settings if "settings" in inputs else {},
        pooled=rows.pooled if {"sensors", "history"} & {*inputs} else None,
    )


def fit(rows, inputs=EVERYTHING, task=None):
    learner = auto(replace(task or Task("wear"), inputs=inputs, budget="quick"))
    learner.fit_rows(only(rows, inputs))
    return lambda new: learner.predict_rows(only(new, inputs).unlabelled())


def rmse(predict, rows):
    return np.sqrt(np.mean((predict(rows).value - rows.y) ** 2))


def test_sensors_correct_the_clock():
    train, test = simulated(), simulated(seed=1)
    assert rmse(fit(train), test) < 0.025 < 0.5 * rmse(fit(train, ("clock", "settings")), test)


def test_history_removes_each_tools_own_sensor_level():
    train, test = simulated(offsets=0.5), simulated(seed=1, offsets=0.5)
    assert rmse(fit(train, ("sensors", "history")), test) < 0.3 * rmse(fit(train, ("sensors",)), test)


def test_useless_sensors_cost_little():
    train, test = (with_features(rows, rows.features[:, 1:]) for rows in (simulated(), simulated(40, seed=1)))
    assert rmse(fit(train), test) < 1.15 * rmse(fit(train, ("clock", "settings")), test)


def test_without_the_clock_it_counts_no_cuts():
    predict, test = fit(simulated(offsets=0.5), NO_CLOCK), simulated(1, cuts=60, seed=1)
    unchanging = with_features(test, np.tile(test.features[5], (len(test), 1)))
    assert np.ptp(predict(unchanging).value) < 1e-9
    assert np.array_equal(predict(test).value, predict(replace(test, order=test.order**2 + 7)).value)


def test_without_history_a_row_stands_alone():
    predict, test = fit(simulated(), ("sensors", "settings", "clock")), simulated(1, seed=1)
    assert predict(test.take(np.array([7]))).value == pytest.approx(predict(test).value[7])


def test_gaps_in_features_are_bridged_from_earlier_rows_alone():
    def gappy(rows):
        features = np.where(np.random.default_rng(0).random(rows.features.shape) < 0.1, np.nan, rows.features)
        features[:2, 0] = features[:, 7] = np.nan
        return with_features(rows, features)

    predict, test = fit(gappy(simulated())), gappy(simulated(seed=1))
    assert rmse(predict, test) < 0.04
    for count in (1, 2, 3, 9):
        assert predict(test.take(np.arange(count))).value == pytest.approx(predict(test).value[:count])


def test_intervals_cover_nine_in_ten_rows_of_new_tools():
    covered = []
    for seed in range(8):
        test = simulated(30, seed=100 + seed, offsets=0.05)
        prediction = fit(simulated(seed=seed, offsets=0.05))(test)
        covered.append((prediction.low <= test.y) & (test.y <= prediction.high))
    assert 0.85 < np.mean(covered) < 0.95


def test_the_unit_changes_neither_value_nor_interval():
    train, test = simulated(), simulated(2, seed=1)
    mm, um = fit(train)(test), fit(replace(train, y=train.y * 1000, wear=train.wear * 1000))(test)
    assert np.allclose([um.value, um.low, um.high], 1000 * np.array([mm.value, mm.low, mm.high]), rtol=1e-9)


def test_a_state_is_that_of_the_predicted_wear():
    train, test, states = simulated(), simulated(3, seed=1), (0.15, 0.4)
    in_states = replace(train, y=wear_states(train.wear, states), states=states, classified=True)
    predicted = fit(in_states, task=Task("state", ("new", "used", "worn"), states))(test)
    assert np.array_equal(predicted.value, wear_states(fit(train)(test).value, states))


def test_faults_that_no_line_divides_are_learnt_and_an_absent_class_keeps_its_column():
    def faulty(rows):
        return replace(rows, y=2.0 * (np.abs(rows.features[:, 1]) > 0.67), classified=True)

    train, test = faulty(simulated(cuts=30)), faulty(simulated(seed=1))
    predicted = fit(train, ("sensors",), Task("fault", ("a", "b", "c")))(test)
    assert np.mean(predicted.value == test.y) > 0.9
    assert not predicted.probabilities[:, 1].any()


@pytest.mark.parametrize("inputs", [EVERYTHING, ("sensors",), ("history",), ("clock",), ("settings",)])
@pytest.mark.parametrize(("tools", "cuts"), [(1, 2), (1, 12), (2, 1), (30, 1)])
def test_the_smallest_training_sets_give_an_interval(tools, cuts, inputs):
    prediction = fit(simulated(tools, cuts), inputs)(simulated(2, seed=1))
    assert np.isfinite(prediction.high).all()
    assert ((prediction.low <= prediction.value) & (prediction.value < prediction.high)).all()


def test_reduce_is_refused_rather_than_ignored():
    with pytest.raises(NotApplicable, match="reduce"):
        auto(Task("wear", reduce="pca"))


def test_the_closed_form_equals_fitting_without_the_tool():
    rng, tool = np.random.default_rng(0), np.repeat(np.arange(4), 6)
    x, y, same = rng.normal(size=(24, 4)), rng.normal(size=(24, 1)), tool[:, None] == tool
    for each in range(4):
        y[tool == each] -= y[tool == each].mean()  # so that both fits centre the target alike
    y = 0.5 + 0.1 * y
    design = Design(np.array([0, 1]), np.array([2]), np.array([3]), 1.0, 2, 1, 0.3, 0, 0.1, 0.05)
    unseen = Process.fit(design, x, y, same, [np.flatnonzero(tool == each) for each in range(4)])[1]
    refitted = Process.fit(design, x[6:], y[6:], same[6:, 6:])[0]
    assert unseen[:6] == pytest.approx(refitted.predict(x[:6]))


@pytest.mark.parametrize("outputs", [1, 3])
def test_the_forest_predicts_as_scikit_learn_does(outputs):
    x, y = np.hsplit(np.random.default_rng(0).normal(size=(60, 5 + outputs)), [5])
    forest = Forest.fit(x[:40], y[:40], 5, 0)
    assert forest.predict(x[40:]) == pytest.approx(forest.trees.predict(x[40:]).reshape(20, outputs))


def test_the_blend_pairs_members_whose_errors_cancel():
    errors = np.array([1.0, 3.0, -1.0])[:, None, None] * np.ones((3, 10, 1))
    assert blend(errors, np.arange(10) // 2, np.random.default_rng(0), 10) == pytest.approx([0.5, 0, 0.5])


def test_the_weights_that_size_intervals_have_not_seen_their_fold():
    errors = np.array([[0, 0, 1, 1], [1, 1, 0, 0.0]])[..., None]
    weights = blends_without_own_fold(errors, np.array([0, 0, 1, 1]), np.random.default_rng(0), 10)
    assert weights.tolist() == [[0, 1], [0, 1], [1, 0], [1, 0]]


def test_each_step_ends_the_isotonic_regression_of_the_steps_so_far():
    values = np.random.default_rng(0).normal(size=40) + np.arange(40) / 10
    expected = [isotonic_regression(values[: step + 1]).x[-1] for step in range(40)]
    assert latest_of_rising_fits(values) == pytest.approx(expected)


def test_thinning_keeps_a_rare_class_and_prefers_measured_rows():
    index = np.arange(1000)
    rare, measured = index % 100 == 1, index % 2 == 1
    kept = Training(index, np.c_[~rare, rare], measured, index, index).thinned(50).x
    assert (len(kept), rare[kept].sum(), measured[kept].all()) == (50, 10, True)


@pytest.mark.slow
def test_it_reaches_its_development_scores_on_nasa(data_dir):
    methods = ["auto", "auto:inputs=sensors+settings+history"]
    board = benchmark.run(datasets="nasa", methods=methods, splits="loco", data_dir=data_dir).leaderboard
    every, no_clock = (board.set_index("method").loc[name] for name in methods)
    assert every["rmse"] < 0.095
    assert no_clock["rmse"] < 0.11
    assert 0.85 <= every["coverage"] <= 0.95
