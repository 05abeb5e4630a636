"""`auto` on simulated tables, whose truth is known. The tests that every method must pass are elsewhere."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pytest

import benchmark
from benchmark import NotApplicable, Prediction, Task, registry, wear_states
from benchmark.learning.model import Model
from benchmark_methods.auto import auto
from benchmark_methods.kernels import gp_ensemble
from benchmark_methods.portfolio.learner import Member, Portfolio
from benchmark_methods.portfolio.weights import Caution, bagged_weights, error_products, total_gain
from tests.harness import demo, predict_fold
from tests.methods.shapes import Shape, simulate, with_features

EVERYTHING = ("sensors", "settings", "clock", "history")
NO_CLOCK = ("sensors", "settings", "history")
SMALL = Shape(features=8, useful_features=2, noise=0.03, offsets=0.01, loading=0.0, scatter=0.3, cuts=12)


@dataclass
class Fixed:
    """A learner that learns nothing."""

    formula: Callable

    def fit_rows(self, rows):
        return None

    def predict_rows(self, rows):
        return Prediction(self.formula(rows))


def only(rows, inputs):
    """As the engine hands rows over."""
    return replace(
        rows,
        clock=rows.clock if "clock" in inputs else None,
        settings=rows.settings if "settings" in inputs else {},
        pooled=rows.pooled if {"sensors", "history"} & {*inputs} else None,
    )


def fit(rows, inputs=EVERYTHING, task=None, **options):
    task = replace(task or Task("wear"), inputs=inputs, budget="quick")
    return Model.fit(auto, options, task, only(rows, inputs))


def predict(model, rows):
    return model.predict(only(rows, model.task.inputs).unlabelled())


def rmse(model, rows):
    return np.sqrt(np.mean((predict(model, rows).value - rows.y) ** 2))


def renamed(rows, names):
    return replace(rows, pooled=replace(rows.pooled, names=tuple(names)))


@pytest.fixture
def register():
    """Registers the method `mine` for one test."""
    yield lambda function, **terms: benchmark.register_method("mine", **terms)(function)
    del registry.methods.entries["mine"]


def test_sensors_correct_the_clock_and_it_says_so():
    train, test = simulate(SMALL)
    model = fit(train)
    assert rmse(model, test) < 0.5 * rmse(fit(train, ("clock", "settings")), test)
    assert model.diagnostics["members"]["clock"] < 0.2
    assert sum(model.diagnostics["members"].values()) == pytest.approx(1, abs=1e-3)


def test_history_removes_each_tools_own_sensor_level():
    train, test = simulate(replace(SMALL, offsets=1.0))
    assert rmse(fit(train, ("sensors", "history")), test) < 0.6 * rmse(fit(train, ("sensors",)), test)


@pytest.mark.parametrize("inputs", [EVERYTHING, ("sensors",)])
def test_with_useless_sensors_it_falls_back_to_the_clock_or_the_mean(inputs):
    train, test = simulate(Shape(tools=14, useful_features=0, offsets=0.3, loading=0, scatter=0.1))
    blind = tuple(name for name in inputs if name in ("settings", "clock"))
    assert rmse(fit(train, inputs), test) < 1.1 * rmse(fit(train, blind), test)


def test_without_the_clock_it_counts_no_cuts():
    train, test = simulate(replace(SMALL, offsets=0.5), new_tools=1)
    model = fit(train, NO_CLOCK)
    unchanging = with_features(test, np.tile(test.features[5], (len(test), 1)))
    assert np.ptp(predict(model, unchanging).value) < 1e-9
    assert np.array_equal(predict(model, test).value, predict(model, replace(test, order=test.order**2 + 7)).value)


def test_gaps_in_features_are_bridged_from_earlier_rows_alone():
    def gappy(rows):
        features = np.where(np.random.default_rng(0).random(rows.features.shape) < 0.1, np.nan, rows.features)
        features[:2, 0] = features[:, 7] = np.nan
        return with_features(rows, features)

    train, test = map(gappy, simulate(SMALL))
    model = fit(train)
    assert rmse(model, test) < 0.03
    for count in (1, 2, 3, 9):
        assert predict(model, test.take(np.arange(count))).value == pytest.approx(predict(model, test).value[:count])


def test_inspections_lower_the_error_and_narrow_the_interval():
    train, test = simulate(replace(SMALL, noise=0.1, offsets=0.3, to_limit=False))
    model, inspected = fit(train, task=Task("wear", inspect=3)), test.inspecting(3)
    after = (inspected.last_inspection >= 0) & np.isnan(inspected.inspected)
    plain, informed = (predict(model, rows).take(after) for rows in (test, inspected))
    assert np.std(informed.value - test.y[after]) < 0.7 * np.std(plain.value - test.y[after])
    assert np.mean(informed.high - informed.low) < 0.8 * np.mean(plain.high - plain.low)


def test_the_unit_changes_neither_value_nor_interval():
    train, test = simulate(SMALL, new_tools=2)
    mm, um = predict(fit(train), test), predict(fit(replace(train, y=train.y * 1000, wear=train.wear * 1000)), test)
    assert np.allclose([um.value, um.low, um.high], 1000 * np.array([mm.value, mm.low, mm.high]), rtol=1e-5)


def test_a_state_is_that_of_the_predicted_wear():
    train, test = simulate(SMALL, new_tools=3)
    states = (0.12, 0.25)
    in_states = replace(train, y=wear_states(train.wear, states), states=states, classified=True)
    of_states, of_wear = fit(in_states, task=Task("state", ("new", "used", "worn"), states)), fit(train)
    assert np.array_equal(predict(of_states, test).value, wear_states(predict(of_wear, test).value, states))


def faulty(rows, y):
    return replace(rows, y=y * 1.0, wear=np.full(len(rows), np.nan), classified=True, from_wear=False)


def test_faults_that_no_line_divides_are_learnt_and_an_absent_class_keeps_its_column():
    train, test = (faulty(rows, 2 * (np.abs(np.log(rows.features[:, 5])) > 0.02)) for rows in simulate(SMALL))
    predicted = predict(fit(train, ("sensors",), Task("fault", ("a", "b", "c"))), test)
    assert np.mean(predicted.value == test.y) > 0.75
    assert not predicted.probabilities[:, 1].any()


def test_a_rare_fault_among_many_rows_raises_few_false_alarms():
    def shop(rows):
        rng = np.random.default_rng(len(rows))
        y = rng.random(len(rows)) < 0.02
        return faulty(with_features(rows, rng.normal(size=(len(rows), 6)) + 3 * y[:, None] * (np.arange(6) == 0)), y)

    train, test = map(shop, simulate(replace(SMALL, cuts=400), new_tools=10))
    task = Task("fault", ("sound", "broken"))
    least = task.kind.loss(test.y, (test.features[:, 0] > 2.7) * 1.0)  # near the best threshold, from the densities
    assert task.kind.loss(test.y, predict(fit(train, ("sensors",), task), test).value) < least + 0.06


@pytest.mark.parametrize("feature_set", ["order", "rocket"])
def test_a_weak_sign_in_many_features_of_one_set_is_not_drowned_by_the_others(feature_set):
    def shop(rows):
        y = rows.group % 2
        features = rows.features.copy()
        features[:, :12] = np.random.default_rng(len(rows)).normal(0.5 * y[:, None], 0.5, (len(rows), 12))
        names = [f"x__{feature_set}_{index}" if index < 12 else f"x__other_{index}" for index in range(300)]
        return faulty(renamed(with_features(rows, features), names), y)

    train, test = map(shop, simulate(Shape(features=300, useful_features=0, offsets=0.5, cuts=6, tools=14)))
    assert np.mean(predict(fit(train, ("sensors",), Task("fault", ("a", "b"))), test).value == test.y) > 0.88


def test_a_guest_that_knows_better_takes_over_and_a_foolish_one_does_no_harm(register):
    def formula(rows):
        return np.sin(50 * rows.features[:, 7]) ** 2

    def hidden(rows):
        return replace(rows, y=formula(rows), wear=formula(rows))

    train, test = map(hidden, simulate(replace(SMALL, noise=0.3)))
    alone = rmse(fit(train), test)
    register(lambda task: Fixed(formula))
    assert rmse(fit(train, with_=("mine",)), test) < 0.05 * alone
    register(lambda task: Fixed(lambda rows: -5 * formula(rows)))
    assert rmse(fit(train, with_=("mine",)), test) < 1.1 * alone


def test_a_guest_gets_its_own_view(register):
    class Loudness:
        def fit(self, x, y):
            assert x.shape[1:] == (3, 256)
            self.line = np.polyfit(x[:, 1].std(axis=1), y, 1)

        def predict(self, x):
            return np.polyval(self.line, x[:, 1].std(axis=1))

    register(lambda task: Loudness(), view="windows")
    with_guest, alone = (predict_fold(demo(), "wear", "tool:draw=true", name) for name in ("auto:with=mine", "auto"))
    assert not np.array_equal(with_guest, alone)


def test_what_cannot_apply_is_refused_rather_than_ignored(register):
    register(lambda task: None, tasks="fault")
    with pytest.raises(NotApplicable, match="mine does not do the wear task"):
        auto(Task("wear"), with_=("mine",))
    with pytest.raises(NotApplicable, match="other methods than auto"):
        auto(Task("wear"), with_=("auto",))
    with pytest.raises(NotApplicable, match="reduce"):
        auto(Task("wear", reduce="pca"))


@pytest.mark.parametrize("inputs", [EVERYTHING, ("sensors",), ("history",), ("clock",), ("settings",)])
@pytest.mark.parametrize(("tools", "cuts"), [(1, 2), (2, 1), (12, 1)])
def test_the_smallest_training_sets_give_a_prediction(tools, cuts, inputs):
    train, test = simulate(replace(SMALL, tools=tools), new_tools=2)
    assert np.isfinite(predict(fit(train.take(train.order <= cuts), inputs), test).value).all()


def test_the_blend_pairs_members_whose_errors_cancel():
    errors = np.array([1.0, 3.0, -1.0])[:, None, None] * np.ones((3, 10, 1))
    assert bagged_weights(error_products(errors, np.arange(10) // 2), 0) == pytest.approx([0.5, 0, 0.5])


def test_a_small_lead_counts_on_many_tools_and_not_on_few():
    def weights(tools):
        errors = np.array([1.0, 1.2])[:, None, None] * np.ones((2, tools, 1))
        return Caution(8, (0, 1)).weights(error_products(errors, np.arange(tools)), np.ones(2), np.zeros(2, bool), 0)

    assert weights(4) == pytest.approx([0.5, 0.5])
    assert weights(20)[0] > 0.9


def test_a_lead_that_comes_and_goes_from_tool_to_tool_does_not_displace_the_plain_member():
    def weight(errors):
        products = error_products(np.array([np.ones(8), errors])[..., None], np.arange(8))
        return Caution(0, (1, 3)).weights(products, np.ones(2), np.array([True, False]), 0)[1]

    assert weight(np.tile([0.5, 1.25], 4)) < 0.1
    assert weight(np.tile([0.9, 0.92], 4)) == 1


def test_sensors_that_save_the_few_odd_tools_count_though_the_clock_suits_most():
    clock, sensors = np.array([0.02] * 6 + [4.0] * 2), np.ones(8)
    products = error_products(np.array([clock, sensors])[..., None], np.arange(8))
    caution = Caution(8, (0, 1.1), evidence=total_gain)
    assert caution.weights(products, np.array([0.0, 1.0]), np.array([True, False]), 0)[1] > 0.7


def test_the_clock_does_not_condemn_a_tool_that_outlives_all_the_others():
    shop = replace(SMALL, scatter=0.05, noise=0.1, effect=0, settings=0, useful_settings=0, tools=6, to_limit=False)
    train, test = simulate(shop, new_tools=4)
    slow = replace(test, clock=3 * test.clock)
    task = Task("wear", inputs=EVERYTHING, tuning=True)
    learner, _ = benchmark.fit_learner(gp_ensemble, train, task)
    late = slow.clock > 1.2 * train.clock.max()
    errors = (learner.predict_rows(slow.unlabelled()).value - slow.y)[late]
    assert abs(errors.mean()) < 0.2 * slow.y[late].mean()


def test_the_weights_behind_a_held_out_prediction_have_not_seen_its_tool():
    def members(task, rows):
        zeros, ones = Fixed(lambda rows: np.zeros(len(rows))), Fixed(lambda rows: np.ones(len(rows)))
        return [Member("zeros", lambda task: zeros, task), Member("ones", lambda task: ones, task)]

    rows, _ = simulate(replace(SMALL, tools=2))
    rows = replace(rows, y=rows.group + 1e-3 * rows.order)
    portfolio = Portfolio(Task("wear"), members, caution=Caution(0, (0, 1)), folds=2)
    portfolio.fit_rows(rows)
    assert np.array_equal(portfolio.held_out_rows(rows).prediction.value, 1 - rows.group)


@pytest.mark.slow
def test_it_reaches_its_development_scores_on_nasa(data_dir):
    study = {"datasets": "nasa", "methods": "auto", "splits": ["tool", "tool:inspect=3"], "data_dir": data_dir}
    board = benchmark.run(**study).leaderboard.set_index(["split", "method"])
    assert board.loc[("tool", "auto"), "rmse"] < 0.095
    assert 0.85 <= board.loc[("tool", "auto"), "coverage"] <= 0.95
    assert board.loc[("tool:inspect=3", "auto"), "rmse"] < 0.06
