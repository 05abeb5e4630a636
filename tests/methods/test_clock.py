"""`clock` on simulated tools, against plain predictors and known distributions of life."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.metrics import f1_score

import benchmark
from benchmark import Rows, Task, fit_learner, method_named, wear_states
from benchmark_methods.clock.lifetimes import Lifetimes
from tests.methods.shapes import SHAPES, Shape, simulate

BLIND = ("settings", "clock")


def predicted(name, train, test, task=None, inputs=BLIND, **options):
    def make(task):
        return method_named(name).function(task, **options)

    learner, _ = fit_learner(make, train, replace(task or Task("wear"), inputs=inputs))
    return learner.predict_rows(test.unlabelled()).value


def rivals(train, test, task=None):
    """The mean, the clock alone, and the clock with settings."""
    processes = [predicted("gp", train, test, task, inputs, each_input=True) for inputs in (("clock",), BLIND)]
    return [predicted("dummy", train, test, task, ()), *processes]


def rmse(values, rows):
    return np.sqrt(np.nanmean((values - rows.y) ** 2))


@pytest.mark.parametrize("shape", SHAPES)
def test_it_is_within_a_tenth_of_the_best_plain_predictor(shape):
    errors = []
    for seed in range(2, 5):
        train, test = simulate(replace(SHAPES[shape], features=1), seed)
        errors.append([rmse(values, test) for values in (predicted("clock", train, test), *rivals(train, test))])
    own, *others = np.mean(errors, axis=0)
    assert own < 1.1 * min(others)


def test_a_tool_that_outlives_all_others_is_not_given_absurd_wear():
    train, _ = simulate(Shape(cuts=6, settings=0))
    _, slow = simulate(Shape(cuts=80, settings=0), new_tools=1)
    mean, straight_on, _ = (rmse(values, slow) for values in rivals(train, slow))
    assert rmse(predicted("clock", train, slow), slow) < 1.5 * mean < straight_on / 3


def test_under_forward_it_carries_the_trend_on():
    rows, _ = simulate(Shape(settings=0, scatter=0.02, to_limit=False, cuts=30))
    early, late = replace(rows.take(rows.order <= 20), forward=True), rows.take(rows.order > 20)
    assert np.mean(predicted("clock", early, late)) > early.y[early.order == 20].mean() + 0.02


def test_states_are_those_of_the_predicted_wear():
    train, test = simulate(Shape())
    states = (0.1, 0.25)
    in_states = replace(train, y=wear_states(train.wear, states), states=states, classified=True)
    found = predicted("clock", in_states, test, Task("state", ("new", "used", "worn"), states))
    assert np.array_equal(found, wear_states(predicted("clock", train, test), states))


@pytest.mark.parametrize("cause", ["age", "setting", "nothing"])
def test_faults_are_predicted_as_well_as_by_any_plain_predictor(cause):
    def faulty(rows):
        chance = np.random.default_rng(0).logistic(size=len(rows))
        risk = {"age": (rows.clock - 15) / 2, "setting": 4 * rows.settings["s0"] - 2, "nothing": -1.5}[cause]
        return replace(rows, y=(risk + chance > 0) * 1.0, classified=True, from_wear=False)

    train, test = map(faulty, simulate(Shape(tools=16, conditions=None, to_limit=False)))
    task = Task("fault", ("sound", "broken"))
    found = [predicted("clock", train, test, task), *rivals(train, test, task)]
    own, *others = (f1_score(test.y, values, average="macro") for values in found)
    assert own > 0.9 * max(others)


def lives(ends, seen_until=np.inf, feed=None, cap=None, every=10):
    """Tools that are recorded at every so many cuts, until they fail or are last seen."""
    last = np.minimum(ends, seen_until)
    ages = [np.arange(0, stop, every, dtype=float) for stop in last]
    tool = np.repeat(np.arange(len(ends)), [len(each) for each in ages])
    age = np.concatenate(ages)
    left = last[tool] - age
    ended = (ends <= seen_until)[tool]
    known = ended | (left >= (cap or np.inf))
    return replace(
        Rows.new(np.char.mod("%05d", tool), np.arange(len(tool)).astype(str), age),
        y=np.where(known, np.minimum(left, cap or np.inf), np.nan),
        at_least=np.where(known, np.nan, left),
        clock=age,
        age=age,
        end=last[tool],
        ended=ended,
        from_wear=False,
        settings={} if feed is None else {"feed": feed[tool]},
    )


@pytest.mark.parametrize("cap", [None, 50.0])
def test_lifetimes_match_scipys_censored_fit_and_its_integral(cap):
    rng = np.random.default_rng(0)
    ends, seen_until = 100 * rng.weibull(2, 400), rng.uniform(40, 200, 400)
    learner = Lifetimes(Task("rul", inputs=("clock",), cap=cap))
    learner.fit_rows(lives(ends, seen_until))
    observed = stats.CensoredData.right_censored(np.minimum(ends, seen_until), ends > seen_until)
    fitted = stats.weibull_min(*stats.weibull_min.fit(observed, floc=0))
    new = lives(np.array([200.0]), every=40)
    expected = [integrate.quad(fitted.sf, age, age + (cap or 1000))[0] / fitted.sf(age) for age in new.clock]
    assert learner.predict_rows(new).value == pytest.approx(expected, rel=0.02)


def test_censored_tools_keep_life_from_being_taken_for_shorter_than_it_is():
    rng = np.random.default_rng(0)
    ends = 100 * rng.weibull(3, 80)
    train, new = lives(ends, rng.uniform(50, 130, 80)), lives(np.array([5.0]))
    assert train.y[train.age == 0][train.ended[train.age == 0]].mean() < 0.88 * ends.mean()
    assert predicted("clock", train, new, Task("rul")) == pytest.approx(ends.mean(), rel=0.07)


def test_life_follows_a_setting_that_shortens_it():
    def shop(seed):
        rng = np.random.default_rng(seed)
        feed = rng.uniform(1, 3, 20)
        return lives(300 / feed * rng.weibull(12, 20), feed=feed)

    train, test = shop(0), shop(1)
    with_feed, alone = (rmse(predicted("clock", train, test, Task("rul"), each), test) for each in (BLIND, ("clock",)))
    assert with_feed < 0.5 * alone


@pytest.mark.parametrize(("tools", "cuts"), [(1, 3), (1, 12), (2, 3), (30, 3)])
def test_the_smallest_training_sets_give_finite_predictions(tools, cuts):
    train, test = simulate(Shape(tools=tools, cuts=cuts))
    for rows in (train, train.take(train.order == 1) if tools > 1 else train):
        assert np.isfinite(predicted("clock", rows, test)).all()


def test_on_real_tools_it_is_never_far_behind_the_mean(data_dir):
    study = {"datasets": ["nasa", "ksf"], "methods": "clock", "splits": "tool", "data_dir": data_dir}
    error = benchmark.run(**study, jobs=1).leaderboard.set_index(["dataset", "method"])["rmse"]
    assert error["nasa", "clock"] <= 0.097
    assert error["ksf", "clock"] <= 1.1 * error["ksf", "dummy"]


def test_a_strong_setting_is_used_on_a_handful_of_tools():
    errors = []
    for seed in range(4):
        train, test = simulate(Shape(tools=5, conditions=None, settings=1, useful_settings=0, to_limit=False), seed)
        train, test = (replace(rows, y=rows.y + 0.3 * (2 + rows.settings["s0"])) for rows in (train, test))
        errors.append([rmse(predicted(name, train, test), test) for name in ("clock", "linear")])
    own, line = np.mean(errors, axis=0)
    assert own < 1.1 * line
