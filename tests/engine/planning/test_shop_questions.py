"""Remaining life, the replay, inspections and fewer tools, from a study to the frames of its results."""

import numpy as np
import pandas as pd
import pytest

from benchmark import BenchError
from tests.engine.planning.lives import entries, lives, lives_table, planned, ran

LIMIT = 0.3


def crossing(life):
    """When a tool's wear reaches the limit, by hand."""
    return np.interp(LIMIT, life["wear"], life["order"]) if life["wear"].max() >= LIMIT else np.nan


ENDS = pd.Series({tool: crossing(life) for tool, life in lives_table().groupby("tool")})


@pytest.fixture(scope="module")
def results():
    return ran(lives(limit=LIMIT), tasks="wear,rul")


def test_life_is_scored_before_each_end_and_a_censored_tool_is_predicted_but_not_scored(results):
    scored = results.predictions.query("task == 'rul' and method == 'linear'")
    np.testing.assert_allclose(scored["y_true"], scored["tool"].map(ENDS) - scored["order"])
    assert len(scored) == np.floor(ENDS).sum()
    censored = results.censored.query("method == 'linear'")
    assert set(censored["tool"]) == {"T6"}
    assert list(censored["at_least"]) == list(range(11, -1, -1))
    (table,) = [table for table in results.record.tables if table.task == "rul"]
    assert (table.censored_tools, table.unlabelled) == (1, 6 * 12 - len(scored))


@pytest.mark.parametrize("task", ["wear", "rul"])
def test_the_replay_has_every_recording_for_every_method_and_for_a_fixed_interval(results, task):
    replay = results.replay.query("task == @task")
    assert dict(replay["method"].value_counts()) == dict.fromkeys(["linear", "dummy", "clock", "fixed"], 6 * 12)
    np.testing.assert_allclose(replay["end"], replay["tool"].map(ENDS.fillna(12)))
    assert list(replay["ended"]) == list(replay["tool"] != "T6")
    linear, fixed = (replay[replay["method"] == name] for name in ("linear", "fixed"))
    room = LIMIT - linear["y_pred"] if task == "wear" else linear["y_pred"]
    assert list(linear["change"]) == list(room <= linear["margin"])
    assert list(fixed["change"]) == list(fixed["clock"] >= fixed["margin"])


def test_unmeasured_recordings_are_replayed_and_not_scored():
    table = lives_table()
    results = ran(lives(table.assign(wear=table["wear"].where(table["order"] % 2 == 0)), limit=LIMIT))
    assert len(results.replay.query("method == 'linear'")) == 72
    assert len(results.predictions.query("method == 'linear'")) == results.record.tables[0].unlabelled == 36


@pytest.mark.parametrize("task", ["wear", "rul"])
def test_no_decision_on_a_tool_depends_on_its_own_labels(results, task):
    table = lives_table()
    table.loc[table["tool"] == "T2", "wear"] *= 1.7
    changed = ran(lives(table, limit=LIMIT), tasks=task)
    columns = ["method", "recording", "y_pred", "margin", "change"]
    before, after = (each.replay.query(f"task == '{task}' and tool == 'T2'")[columns] for each in (results, changed))
    pd.testing.assert_frame_equal(before.reset_index(drop=True), after.reset_index(drop=True))


def test_a_dearer_late_change_widens_the_margins_and_retrains_nothing(results):
    careful = ran(lives(limit=LIMIT), tasks="wear,rul", late_cost=50)
    assert careful.record.jobs.computed == 0
    assert [table.late_cost for table in careful.record.tables] == [50, 50]
    widened = (careful.replay["margin"] - results.replay["margin"]).groupby(careful.replay["method"]).mean()
    assert widened["linear"] > 0 > widened["fixed"]  # whose margin is the age at which tools come out


@pytest.mark.parametrize("split", ["forward", "mixed"])
def test_only_whole_unseen_lives_are_replayed(split):
    results = ran(lives(limit=LIMIT), "dummy", splits=split)
    assert results.replay.empty
    assert "whole lives" in results.record.tables[0].not_replayed


def test_training_rows_do_not_tell_the_end_of_a_tool_that_is_tested_or_withheld():
    forward = planned(lives(limit=LIMIT), splits="forward")["linear"]
    assert forward.fit(forward.contest.folds[0], 0).train.end is None
    table = lives_table().assign(condition=np.repeat([1, 1, 2, 2, 3, 3], 12))
    adapting = planned(lives(table, limit=LIMIT), tasks="rul", splits="cross-condition:labels=0")["linear"]
    fit = adapting.fit(adapting.contest.folds[0], 0)
    assert list(np.isnan(fit.train.end)) == list(fit.train.tool == "T2")
    assert fit.test.end is None
    assert np.isnan([fit.test.y, fit.test.wear, fit.test.at_least]).all()


def test_remaining_life_is_leaky_under_forward():
    failed = lives(lives_table().assign(failed=True))
    found = {entry.task: entry for entry in ran(failed, "dummy", tasks="wear,rul", splits="forward").record.entries}
    assert not found["wear"].leaky
    assert "when its life ends" in found["rul"].leak


@pytest.mark.parametrize(
    ("dataset", "advice"),
    [
        (lives(limit=5.0), "No tool reaches the limit.*Lower the limit"),
        (lives(limit=0.65), "Only one tool reaches"),
        (lives(lives_table().drop(columns="order"), limit=LIMIT), "in order"),
    ],
)
def test_life_that_cannot_be_learnt_gets_advice_under_both_tasks(dataset, advice):
    with pytest.raises(BenchError, match=advice):
        planned(dataset, tasks="rul")
    assert pd.Series(ran(dataset, "dummy").record.tables[0].not_replayed).str.contains(advice).all()


def test_the_official_split_scores_the_publishers_rows_and_is_not_replayed():
    table = lives_table().assign(rul=lambda rows: 12 - rows["order"], official="train")
    table = table[~table["tool"].isin(["T5", "T6"]) | (table["order"] <= 7)]
    table.loc[table["tool"].isin(["T5", "T6"]), "official"] = (["test"] * 6 + ["scored"]) * 2
    results = ran(lives(table), "linear:inputs=all", tasks="rul", splits="official")
    scored = results.predictions.query("method == 'dummy'")
    assert list(zip(scored["tool"], scored["y_true"], strict=True)) == [("T5", 5), ("T6", 5)]
    assert results.replay.empty
    assert (results.record.tables[0].official, results.record.tables[0].passed_over) == (True, 12)


def test_every_third_measurement_is_an_inspection_which_is_revealed_and_not_scored():
    table = lives_table()
    table.loc[table["order"] == 2, "wear"] = np.nan
    contender = planned(lives(table), splits="tool:inspect=3")["linear"]
    fit = contender.fit(contender.contest.folds[0], 0)
    revealed = ~np.isnan(fit.test.inspected)
    assert list(fit.test.order[revealed]) == [4, 7, 10]
    assert list(fit.test.inspected[revealed]) == list(table["wear"][[3, 6, 9]])
    assert list(fit.test.order[fit.scored]) == [1, 3, 5, 6, 8, 9, 11, 12]


def test_predictions_without_inspections_are_those_of_the_plain_split():
    results = ran(lives(), splits=["tool", "tool:inspect=3"])
    plain, inspected = (rows.set_index(["method", "recording"]) for _, rows in results.predictions.groupby("split"))
    np.testing.assert_allclose(inspected["y_uninspected"], plain["y_pred"][inspected.index])
    clock = inspected.loc["clock"]
    assert (clock["y_pred"] - clock["y_true"]).std() < 0.7 * (clock["y_uninspected"] - clock["y_true"]).std()
    table = results.record.tables[1]
    assert (table.inspect, table.variant_of, table.inspections) == (3, "tool", 6 * 4)


@pytest.mark.parametrize("interpolated", [False, True])
def test_inspections_of_interpolated_labels_are_marked(interpolated):
    results = ran(lives(labels_interpolated=interpolated), "dummy", splits="tool:inspect=3:test=T1")
    assert ["interpolated" in text for text in entries(results)["dummy"].warnings] == [True] * interpolated


def test_fewer_tools_are_nested_draws_with_the_same_test_rows():
    def tools(split):
        contest = planned(lives(), splits=split)["linear"].contest
        return [(set(contest.rows.tool[fold.train]), set(contest.rows.tool[fold.test])) for fold in contest.folds]

    draws = [tools(f"case:folds=3:repeats=2{option}") for option in (":train=2", ":train=3", "")]
    for (two, tested), (three, also_tested), (every, still_tested) in zip(*draws, strict=True):
        assert (len(two), len(three)) == (2, 3)
        assert two < three < every
        assert tested == also_tested == still_tested


@pytest.mark.parametrize(
    ("split", "advice"),
    [("tool:train=6", "only 5 labelled tools"), ("tool:inspect=13", "more than 12 times"), ("official", "no official")],
)
def test_a_variant_that_cannot_apply_says_what_to_do(split, advice):
    with pytest.raises(BenchError, match=advice):
        planned(lives(), splits=split)
