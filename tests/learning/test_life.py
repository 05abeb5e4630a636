"""Censoring, history, and when a tool comes out."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor

from benchmark.learning.censoring import censoring_weights, repeated
from benchmark.learning.history import FAST, FORMS, SLOW, START, history
from benchmark.learning.margins import Lives, Tradeoff, cost_rate, fixed_interval
from tests.learning.made_up import fit, rows_with

NAN = np.nan


class Mean:
    """Takes no weights."""

    def fit(self, x, y):
        self.mean = y.mean()

    def predict(self, x):
        return np.full(len(x), self.mean)


def lives_of(ends, ended=None, step=1.0):
    """Tools that are recorded at every step up to their ends."""
    clocks = [np.arange(step, end + step, step) for end in ends]
    tool = np.repeat(np.arange(len(ends)), [len(clock) for clock in clocks])
    ended = np.ones(len(ends), bool) if ended is None else np.array(ended)
    return Lives(tool, np.concatenate(clocks), np.array(ends, dtype=float)[tool], ended[tool])


def cost(lives, change, late_cost=5):
    used, late = lives.replay(change)
    return float(cost_rate(len(used), late.sum(), used.sum(), late_cost))


def test_censoring_weights_are_kaplan_and_meiers_jumps():
    # Their own example (1958, section 1.2): deaths at 0.8, 3.1, 5.4 and 9.2; losses at 1.0, 2.7, 7.0 and 12.1.
    end = np.array([0.8, 1.0, 2.7, 3.1, 5.4, 7.0, 9.2, 12.1])
    ended = np.array([1, 0, 0, 1, 1, 0, 1, 0], bool)
    weights = censoring_weights(np.where(ended, end, NAN), end, ended)
    jumps = -np.diff([1, 7 / 8, 7 / 10, 21 / 40, 21 / 80])
    np.testing.assert_allclose(weights[ended], jumps / jumps.mean())
    assert not weights[~ended].any()


def test_rows_are_repeated_in_proportion_to_their_weights():
    assert np.bincount(repeated(np.array([1, 1, 1.5, 1.5, 3]))).tolist() == [1, 1, 2, 1, 3]


@pytest.mark.parametrize("estimator", [DummyRegressor, Mean])
def test_censored_tools_do_not_make_life_look_short(estimator):
    rng = np.random.default_rng(0)
    life, followed = rng.uniform(10, 100, 1500), rng.uniform(10, 140, 1500)
    ended = life <= followed
    labels = {"at_least": np.where(ended, NAN, followed), "end": np.minimum(life, followed), "ended": ended}
    rows = rows_with(np.zeros(1500), np.where(ended, life, NAN), [1] * 1500, age=np.zeros(1500), **labels)
    model = fit(replace(rows, from_wear=False, wear=np.full(1500, NAN)), "rul", estimator)
    assert life[ended].mean() < life.mean() - 6
    assert model.predict(rows.unlabelled()).value[0] == pytest.approx(life.mean(), abs=1.5)


def test_life_left_stays_between_zero_and_the_cap():
    left = np.tile([9.0, 6, 3, 0], 4)
    model = fit(rows_with(left + np.repeat([0, 1, -1, 2], 4), left, [4] * 4, from_wear=False), "rul", cap=9)
    prediction = model.predict(rows_with([30, -30], [NAN, NAN], [2]))
    assert (prediction.value.tolist(), prediction.low.min(), prediction.high.max()) == ([9, 0], 0, 9)


def test_history_is_what_pandas_computes_from_earlier_rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=325).cumsum()
    x[[3, 20, 301]] = NAN
    rows = rows_with(x, np.zeros(325), [300, 25])
    by_tool = pd.Series(x).groupby(rows.tool)
    fast, slow = (by_tool.ewm(alpha=share).mean().to_numpy() for share in (FAST, SLOW))
    start = pd.Series(x).where(rows.order <= START).groupby(rows.tool).expanding().mean().to_numpy()
    expected = np.c_[x - by_tool.transform("first"), fast, fast - start, fast - slow]
    np.testing.assert_allclose(history(rows, list(FORMS))[0], expected, atol=1e-11)
    shorter = history(rows.take(np.arange(131)), list(FORMS))[0]
    np.testing.assert_array_equal(shorter, history(rows, list(FORMS))[0][:131])


def test_the_replay_follows_its_definition():
    lives = lives_of([3.5, 4, 3, 4], ended=[True, True, False, True])
    used, late = lives.replay(lives.clock == np.array([3, 4, 9, 9])[lives.tool])
    assert (used.tolist(), late.tolist()) == ([3, 4, 3, 4], [False, True, False, True])
    assert cost_rate(4, 2, 14, late_cost=5) == pytest.approx((4 + 4 * 2) / 14)


def test_the_fixed_interval_nears_the_best_age_for_weibull_lives():
    # Barlow and Proschan's age replacement: the least of (1 + 4 F(t)) / ∫ (1 − F).
    ages = np.linspace(0.01, 150, 5000)
    surviving = np.exp(-((ages / 100) ** 3))
    best = ages[np.argmin((5 - 4 * surviving) / surviving.cumsum())]
    ends = 100 * np.random.default_rng(0).weibull(3, 3000)
    assert fixed_interval(lives_of(ends)) == pytest.approx(best, rel=0.1)


def test_equal_lives_are_changed_just_before_their_end():
    assert 97 < fixed_interval(lives_of([100] * 6)) <= 99


def test_without_an_ended_tool_there_is_no_interval_and_no_margin():
    lives = lives_of([5, 6], ended=[False, False])
    assert (fixed_interval(lives), Tradeoff.fit(lives, -lives.clock)) == (None, None)


def test_with_few_tools_the_margin_costs_less_than_the_one_that_just_saves_them_all():
    def tools(count):
        lives = lives_of([100] * count, step=2)
        return lives, lives.end - lives.clock + rng.normal(0, 6, count)[lives.tool]

    rng = np.random.default_rng(0)
    new, room = tools(500)
    ours, bare = [], []
    for _ in range(60):
        lives, own = tools(5)
        ours.append(cost(new, room <= Tradeoff.fit(lives, own).margin()))
        bare.append(cost(new, room <= own[lives.clock == 98].max()))
    assert np.mean(ours) < 0.8 * np.mean(bare)


def test_a_dearer_late_change_never_shrinks_the_margin():
    rng = np.random.default_rng(0)
    lives = lives_of(rng.uniform(50, 100, 12))
    tradeoff = Tradeoff.fit(lives, lives.end - lives.clock + rng.normal(0, 8, 12)[lives.tool])
    margins = [tradeoff.margin(late_cost) for late_cost in (1.2, 2, 5, 50)]
    assert margins == sorted(set(margins))
