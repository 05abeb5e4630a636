"""Duels, stars and claims about many methods."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import benchmark
from benchmark.report.text.findings import findings_of
from benchmark.scoring.many import level_for_each
from benchmark.scoring.paired import Difference, Score
from tests.report.made_up import METHODS, made_up, with_entries


def mean_of(values):
    """A score that is the plain mean over tools."""
    return Score(values.mean(), (values - values.mean()) / len(values), is_error=False)


def predicting(results, **by_method):
    """The results with these methods' predictions, each a function of its rows."""
    rows = results.predictions.copy()
    for method, predict in by_method.items():
        own = rows["method"] == method
        rows.loc[own, "y_pred"] = predict(rows[own])
    return replace(results, predictions=rows)


def starred(results):
    return results.comparisons.query("best_group")["method"].tolist()


def test_for_a_mean_the_interval_and_p_are_those_of_the_paired_t_test():
    for a, b in np.random.default_rng(0).uniform(0.4, 0.6, (20, 2, 8)):
        ours, expected = Difference(mean_of(a + 0.05), mean_of(b)), stats.ttest_rel(a + 0.05, b)
        assert (ours.interval().low, ours.interval().high) == pytest.approx(tuple(expected.confidence_interval()))
        assert ours.p == pytest.approx(expected.pvalue, rel=1e-4)


@pytest.mark.parametrize("task", ["wear", "state"])
def test_every_pair_has_one_duel_whose_verdict_p_and_interval_agree_with_the_leaderboard(task):
    results = made_up(METHODS | {f"m{n}": 0.06 + 0.02 * n for n in range(8)}, tasks=(task,), splits=("case",))
    duels = results.duels
    assert ",".join(duels.columns) == "dataset,task,split,a,b,difference,low,high,p,verdict,note"
    assert len(duels) == len({frozenset(pair) for pair in zip(duels["a"], duels["b"], strict=True)}) == 12 * 11 / 2
    scores = results.comparisons.set_index("method")["score"]
    np.testing.assert_allclose(duels["difference"], duels["a"].map(scores) - duels["b"].map(scores), atol=1e-12)
    below, above = ("better", "worse") if task == "wear" else ("worse", "better")
    assert (
        duels["verdict"].tolist()
        == np.select([duels["high"] < 0, duels["low"] > 0], [below, above], "unclear").tolist()
    )
    assert ((duels["p"] < 0.05) == (duels["verdict"] != "unclear")).all()
    assert set(duels["verdict"]) == {"better", "worse", "unclear"}
    with_clock = duels.query("b == 'clock'").set_index("a")["verdict"]
    assert results.comparisons.set_index("method")["versus_clock"][with_clock.index].tolist() == with_clock.tolist()


def test_swapping_the_methods_mirrors_the_duel():
    standings = made_up().standings[0]
    ours, theirs = standings.duel("knn", "forest"), standings.duel("forest", "knn")
    assert (ours.difference.low, ours.difference.high) == pytest.approx(
        (-theirs.difference.high, -theirs.difference.low)
    )
    assert ours.p == pytest.approx(theirs.p)


def test_a_duel_does_not_depend_on_the_other_rows():
    few, many = made_up().duels, made_up(METHODS | {f"knn{n}": 0.2 for n in range(8)}).duels
    pd.testing.assert_frame_equal(few, many.merge(few[["a", "b"]]))


def test_a_method_that_finds_the_faults_of_3_tools_in_12_beats_a_constant():
    results = made_up({"dummy": 1, "linear": 1}, tasks=("state",), tools=12, cuts=40)
    faulty = results.predictions.eval("tool in ['T1', 'T2', 'T3'] and order >= 30") * 1.0
    results = replace(results, predictions=results.predictions.assign(y_true=faulty))
    results = predicting(
        results, dummy=lambda rows: 0.0, linear=lambda rows: rows["y_true"] * (rows["recording"] != "T1/30")
    )
    assert results.leaderboard["macro_f1"].round(2).tolist() == [0.99, 0.48]
    assert results.duels["verdict"].tolist() == ["better"]
    assert starred(results) == ["linear"]


def test_an_erratic_method_gets_no_star():
    results = made_up({"dummy": 0.3, "steady": 0.05, "twin": 0.05, "erratic": 1, "wild": 1})

    def wrong_on_one_tool(by):
        return lambda rows: rows["y_true"] + 0.01 + by * (rows["tool"] == "T1")

    results = predicting(results, erratic=wrong_on_one_tool(0.6), wild=wrong_on_one_tool(5))
    assert results.standings[0].duel("erratic", "steady").verdict == "unclear"
    assert set(starred(results)) == {"steady", "twin"}


@pytest.mark.parametrize("seed", range(10))
def test_no_star_stands_below_the_constant_or_beside_worse(seed):
    rows = made_up({"dummy": 0.2, "clock": 0.17, "a": 0.15, "b": 0.2, "c": 0.25}, tools=6, seed=seed).comparisons
    stars = rows.query("best_group")
    constant = rows.set_index("method").loc["dummy"]
    assert constant["rank"] == 1 or (stars["score"] <= constant["score"]).all()
    assert "worse" not in set(stars["versus_clock"])


def test_copies_cost_nothing_and_unrelated_methods_cost_what_sidak_says():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(9, 2000))
    assert level_for_each([mean_of(values[0])] * 9) == pytest.approx(0.05)
    assert level_for_each([mean_of(values[0] + 0.05 * own) for own in values]) > 0.04
    assert level_for_each(list(map(mean_of, values))) == pytest.approx(2 * (1 - 0.975 ** (1 / 9)), rel=0.1)


def test_a_row_with_its_own_leak_has_no_star_and_leads_no_finding():
    results = made_up(METHODS | {"kd": 0.001}, datasets=("mill", "lathe"))
    results = with_entries(results, "kd", leaky=True, leak="Its teacher holds the tested recordings.")
    assert results.leaderboard.query("leaky")["method"].tolist() == ["kd", "kd"]
    assert "kd" not in starred(results)
    assert starred(results)
    assert results.across[0].left_out == ["kd"]
    sentences = findings_of(results)[0].sentences
    assert [sentence for sentence in sentences if "kd" in sentence] == [sentences[0]]
    assert sentences[0].startswith("LEAKY: kd has a leak")


@pytest.mark.slow
def test_on_vicomtech_eight_more_rows_change_no_verdict_on_linear(data_dir, tmp_path):
    methods = ["linear", "knn:k=1|2|3|4|5|6|7|8"]
    results = benchmark.run(datasets=["vicomtech"], methods=methods, trials=0, jobs=1, out=tmp_path)
    standings = results.standings[0]
    assert standings.duel("linear", "clock").verdict == "better"
    assert "linear" in standings.shown_better([name for name in standings.fair if name not in METHODS], "clock")
    assert "clock" not in standings.best_group
