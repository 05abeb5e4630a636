from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support

from benchmark.scoring.intervals import standard_error
from tests.report.made_up import made_up

LIMITS = ["ci_low", "ci_high"]


def test_the_columns_are_the_public_contract():
    assert ",".join(made_up().leaderboard.columns) == (
        "dataset,task,split,method,status,reason,rank,leaky,inputs,n,rmse,mae,r2,accuracy,macro_f1,precision,recall,"
        "kappa,auroc,severe_miss,ci_low,ci_high,coverage,width,fit_seconds,predict_ms,trials,seeds,warnings,audited,"
        "phm_score,alpha_lambda,developed_here,published"
    )


def test_ranks_follow_each_tables_own_metric_and_a_failed_method_has_none():
    board = made_up(tasks=("wear", "state"), splits=("tool", "mixed"), failed=("knn",)).leaderboard
    for (task, _), rows in board.groupby(["task", "split"]):
        losses = rows["rmse"] if task == "wear" else -rows["macro_f1"]
        assert rows["rank"].astype(float).equals(losses.rank(method="min"))
    figures = board.loc[board["method"] == "knn", "rank":"alpha_lambda"].drop(columns=["leaky", "inputs", "warnings"])
    assert figures.isna().all(axis=None)


@pytest.mark.parametrize("task", ["wear", "state"])
@pytest.mark.parametrize("copied", ["seed", "repeat", "window"])
def test_more_seeds_repeats_or_windows_are_no_more_evidence(task, copied):
    once = made_up(tasks=(task,))
    often = replace(once, predictions=pd.concat([once.predictions.assign(**{copied: n}) for n in range(5)]))
    same = [*LIMITS, "clock_low", "clock_high", "best_group", "wins", "losses", "versus_clock"]
    pd.testing.assert_frame_equal(once.comparisons[same], often.comparisons[same])


def test_the_unit_of_wear_changes_no_verdict():
    mm = made_up()
    microns = replace(mm, predictions=mm.predictions.eval("y_true = y_true * 1000").eval("y_pred = y_pred * 1000"))
    assert mm.comparisons[["best_group", "versus_clock"]].equals(microns.comparisons[["best_group", "versus_clock"]])
    np.testing.assert_allclose(mm.comparisons[LIMITS] * 1000, microns.comparisons[LIMITS])


def test_below_six_tools_there_is_no_interval_and_no_test():
    few, enough = made_up(tools=5), made_up(tools=6)
    assert few.comparisons[[*LIMITS, "best_group", "clock_low"]].isna().all(axis=None)
    assert few.comparisons["note"].str.contains("Too few tools").all()
    assert enough.comparisons[[*LIMITS, "best_group"]].notna().all(axis=None)


def test_per_tool_errors_and_tallies_match_a_plain_reference():
    results = made_up(seeds=2)
    squares = results.predictions.eval("square = (y_true - y_pred) ** 2")
    expected = squares.groupby(["method", "tool"])["square"].mean() ** 0.5
    np.testing.assert_allclose(results.per_tool.set_index(["method", "tool"])["rmse"].sort_index(), expected)
    forest = results.comparisons.set_index("method").loc["forest"]
    assert forest["wins"] == (expected["forest"] < expected["clock"]).sum()
    assert forest["losses"] == (expected["forest"] > expected["clock"]).sum()


def test_the_spreads_over_seeds_and_over_repeats_are_apart():
    results = made_up({"forest": 0.1}, seeds=3, repeats=2)
    shifted = results.predictions.eval("y_pred = y_true + 1 + seed + 0.1 * repeat")
    row = replace(results, predictions=shifted).comparisons.iloc[0]
    assert (row["seed_sd"], row["repeat_sd"]) == pytest.approx((1, np.std([0, 0.1], ddof=1)))


@pytest.mark.parametrize("task", ["wear", "state"])
def test_the_jackknife_matches_scoring_again_without_each_tool(task):
    results = made_up({"forest": 0.15}, tasks=(task,), seeds=2)
    rows = results.predictions
    without = [
        replace(results, predictions=rows[rows["tool"] != tool]).comparisons["score"] for tool in set(rows["tool"])
    ]
    error, _ = standard_error(results.standings[0].methods["forest"].totals.score.influence, None)
    assert error == pytest.approx(np.sqrt(7 * np.var(without)))


def test_each_classes_precision_recall_and_count_match_scikit_learn():
    results = made_up({"knn": 0.2}, tasks=("state",))
    precision, recall, _, count = precision_recall_fscore_support(
        *results.predictions[["y_true", "y_pred"]].T.to_numpy()
    )
    np.testing.assert_allclose(
        results.per_class[["precision", "recall", "n"]].astype(float).T, [precision, recall, count]
    )


def test_the_time_to_predict_counts_the_features():
    assert made_up(cuts=10).leaderboard["predict_ms"].tolist() == pytest.approx([(4 + 6) / 10] * 4)


def test_two_folds_that_differ_give_a_wide_interval_that_is_still_of_use():
    results = made_up({"forest": 0.1})
    rows = results.predictions.assign(fold=(results.predictions["tool"] > "T4").astype(str))
    rows = rows.assign(y_pred=rows["y_true"] + np.where(rows["fold"] == "True", 0.1, 0.06))
    row = replace(results, predictions=rows).leaderboard.iloc[0]
    assert 0.01 < row["ci_low"] < 0.06 < 0.1 < row["ci_high"] < 2


def test_only_folds_of_several_whole_tools_are_blocks():
    tool, case, mixed = (each.table.blocks for each in made_up(splits=("tool", "case", "mixed")).standings)
    assert tool is None
    assert mixed is None
    assert case.tolist() == [0, 0, 1, 1, 2, 2, 3, 3]


def test_perfect_methods_tie_and_still_leave_room_for_doubt():
    results = made_up({"clock": 1, "forest": 1}, tasks=("wear", "state"))
    rows = replace(results, predictions=results.predictions.eval("y_pred = y_true")).comparisons
    assert (rows["rank"] == 1).all()
    assert rows["best_group"].all()
    assert rows.iloc[-1]["ties"] == 8
    assert rows.iloc[-1]["ci_low"] == pytest.approx(stats.binomtest(8, 8).proportion_ci().low)


def test_a_mistake_never_raises_the_lower_limit_above_a_perfect_methods():
    results = made_up({"forest": 1}, tasks=("state",), tools=16)
    perfect = results.predictions.eval("y_pred = y_true")
    nearly = perfect.assign(y_pred=perfect["y_pred"].mask(perfect.index == 0, 1))
    lows = [replace(results, predictions=rows).comparisons["ci_low"][0] for rows in (nearly, perfect)]
    assert lows[1] - 0.02 < lows[0] < lows[1]
