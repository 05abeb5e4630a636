"""The shop's five questions: life left, savings, inspections, sensors and more tools."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmark.report.text.findings import findings_of
from benchmark.scoring.metrics import alpha_lambda, phm_score
from tests.report.made_up import METHODS, made_up, with_entries, with_replay, with_tables

ENDS = np.tile([20.0, 26, 32, 38], 5)


def said(results):
    return [sentence for finding in findings_of(results) for sentence in finding.sentences]


@pytest.mark.parametrize(("change", "mark"), [("developed_here", "developed here"), ("leaky", "LEAKY")])
def test_a_saving_that_may_be_too_good_is_marked(change, mark):
    results = with_entries(with_replay({"fixed": 15, "forest": 9}, [10, 20, 30]), "forest", **{change: True})
    assert results.decisions.set_index("method")["note"].to_dict() == {"fixed": "", "forest": f"{mark}: forest"}


def test_costs_match_a_sum_by_hand():
    ends, ended = [10, 20, 30, 12], [True, True, True, False]
    results = with_replay({"fixed": 15, "forest": [8, 20, 27, 99]}, ends, ended, late_cost=3)
    assert (
        ",".join(results.decisions)
        == "dataset,task,split,method,tools,late,life_used,cost,saving,saving_low,saving_high,note"
    )
    rows = results.decisions.set_index("method")
    ideal = 4 / 72
    # Fixed is late on the first tool, and forest on the second. The censored one runs to its last recording.
    fixed, forest = (4 + 2) / (10 + 15 + 15 + 12) / ideal, (4 + 2) / (8 + 20 + 27 + 12) / ideal
    assert rows.loc["fixed", "tools":"saving"].tolist() == pytest.approx([4, 1, 52 / 72, fixed, 0])
    assert rows.loc["forest", "tools":"saving"].tolist() == pytest.approx([4, 1, 67 / 72, forest, 1 - forest / fixed])
    assert rows["saving_low"].isna().all()
    assert "too few tools" in said(results)[0]


def test_more_seeds_change_no_cost_and_no_interval():
    once = with_replay({"fixed": 15, "forest": ENDS - 2}, ENDS)
    again = once.replay.query("method == 'forest'").assign(seed=1)
    pd.testing.assert_frame_equal(replace(once, replay=pd.concat([once.replay, again])).decisions, once.decisions)


def test_a_saving_leads_the_findings_and_is_credited_to_the_sensors():
    sentences = said(with_replay({"fixed": 15, "clock": 14, "forest": ENDS - 2}, ENDS))
    assert sentences[0].startswith(f"Changing tools when forest says so would have cost {1 - 15 / 27:.0%} less than")
    assert "clear saving" in sentences[0]
    assert "picked the best of 2" in sentences[0]
    assert sentences[2].startswith("Do the sensors pay? Yes.")


def test_a_loss_is_said_as_plainly():
    sentences = said(with_replay({"fixed": 19, "forest": 8}, ENDS))
    assert sentences[0].startswith(
        f"There is no saving: changing tools when forest says so would have cost {19 / 8 - 1:.0%} more"
    )
    assert "clear loss" in sentences[0]
    assert sentences[2].startswith("Do the sensors pay? No.")


def test_sensors_get_no_credit_for_what_the_clock_saves():
    sentences = said(with_replay({"fixed": 15, "clock": ENDS - 3, "forest": ENDS - 2}, ENDS))
    assert "clear saving" in sentences[0]
    assert sentences[2].startswith("Do the sensors pay? Not clearly. With them, forest cost 4% less than clock")


def test_the_best_of_many_has_a_wider_interval_than_it_has_alone():
    rng = np.random.default_rng(0)
    replay = with_replay({"fixed": 15} | {f"m{n}": rng.integers(8, 25, 20) for n in range(6)}, ENDS).standings[0].replay
    best, picked = replay.saving_of_best([f"m{n}" for n in range(6)], "fixed")
    alone = replay.saving(best).interval()
    assert picked.low < alone.low < alone.value == picked.value


def test_a_method_that_never_reaches_the_limit_is_counted_on_the_tools_that_passed_it():
    results = with_replay({"fixed": 5, "forest": [8, 99, 99, 99]}, [10, 20, 30, 12], [True, True, True, False])
    assert results.comparisons[["passed_limit", "never_reached"]].to_numpy().tolist() == [[3, 2]]
    assert any("forest never reached the limit of 1 mm on 2 of the 3 tools that passed it" in s for s in said(results))


def test_the_life_metrics_match_their_definitions():
    truth, predicted = np.array([100.0, 100, 50, 0]), np.array([87.0, 110, 61, 0])
    assert phm_score(truth, predicted) == pytest.approx((np.e - 1 + np.e - 1 + np.exp(1.1) - 1) / 4)
    assert alpha_lambda(truth, predicted) == 0.75
    assert phm_score(truth, predicted * 1000) == np.inf


def test_censored_tools_are_counted_with_the_predictions_that_fell_short():
    results = with_tables(made_up({"forest": 0.1}, tasks=("rul",)), censored_tools=2)
    censored = results.predictions[:4].assign(at_least=[9, 8, 7, 6], y_pred=[10, 8, 3, 7])
    results = replace(results, censored=censored)
    assert results.comparisons[["censored_tools", "fell_short"]].to_numpy().tolist() == [[2, 0.25]]
    assert any(sentence.startswith("2 tools had not reached") and "25%" in sentence for sentence in said(results))
    assert results.leaderboard[["rmse", "phm_score", "alpha_lambda"]].notna().all(axis=None)


def test_the_gain_from_inspections_is_measured_on_the_same_rows():
    results = with_tables(made_up({"forest": 0.05}, tools=16), inspect=3)
    results = replace(results, predictions=results.predictions.eval("y_uninspected = y_true + 0.2"))
    gain = results.inspections.iloc[0]
    assert (gain["uninspected"], gain["difference"]) == pytest.approx((0.2, results.leaderboard["rmse"][0] - 0.2))
    assert gain["verdict"] == "better"
    assert any("takes forest from 0.2000 mm" in sentence and "clear gain" in sentence for sentence in said(results))


def sensor_finding(tools, one, two):
    """Sets of one, two and three sensors, whose errors are these multiples of the last's, give or take 3%."""
    results = made_up(dict.fromkeys(["a", "a+b", "a+b+c"], 0.1), tools=tools)
    rows = results.predictions
    error = np.tile((rows["y_pred"] - rows["y_true"])[rows["method"] == "a"], 3)
    wobble = np.repeat(np.random.default_rng(0).normal(1, 0.03, 3 * tools), 10)
    rows = rows.assign(y_pred=rows["y_true"] + error * wobble * rows["method"].map({"a": one, "a+b": two, "a+b+c": 1}))
    results = replace(results, predictions=rows)
    for name in ("a", "a+b", "a+b+c"):
        results = with_entries(results, name, channels=tuple(name.split("+")), variant_of="forest")
    return next(sentence for sentence in said(results) if sentence.startswith("Which sensors does forest need?"))


@pytest.mark.parametrize(
    ("tools", "one", "two", "answer"),
    [
        (30, 1.03, 1.02, "? a ("),
        (30, 2, 1.02, "? a+b ("),
        (30, 2, 1.5, "? All of a+b+c"),
        (8, 2, 1.13, "too few tools to tell"),
        (4, 1.03, 1.02, "too few tools to tell"),
        (30, 0.8, 1, "also the smallest"),
    ],
)
def test_the_smallest_set_of_sensors_must_be_shown_to_be_within_a_tenth_of_the_best(tools, one, two, answer):
    assert answer in sensor_finding(tools, one, two)


def test_the_error_is_drawn_against_the_number_of_training_tools():
    results = made_up(METHODS | {"forest": 0.02}, splits=("tool:train=2", "tool", "tool:train=4"), tools=12)
    scores = results.leaderboard.query("method == 'forest'").set_index("split")["rmse"]
    points = [line.split(",") for line in results.plot("training-tools").chart["data"]["values"].splitlines()]
    drawn = {int(tools): float(score) for method, tools, score in points if method == "forest"}
    assert drawn == pytest.approx({2: scores["tool:train=2"], 4: scores["tool:train=4"], 11: scores["tool"]}, rel=1e-4)
    assert findings_of(results)[0].subject.endswith("· tool")
    assert said(results)[-1].endswith("From 4 to 11 tools it still gains clearly.")
