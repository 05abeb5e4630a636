import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import LeaveOneGroupOut

from benchmark import Dataset, NotApplicable, Recordings, registry
from benchmark.splits import protocols  # noqa: F401
from benchmark.splits.audit import Audit
from benchmark.splits.folds import positions
from benchmark.splits.variants import inspections


def mill(tools=8, cuts=10, **columns):
    tool = np.repeat(np.arange(tools), cuts)
    order = np.tile(np.arange(cuts), tools)
    table = pd.DataFrame({"tool": tool, "order": order, "condition": tool // 2, "wear": order / cuts} | columns)
    return Dataset.build(table, states=(0.3, 0.8))


def bearings():
    """Ten bearings with one fault each, under four loads."""
    faults = np.repeat(["normal", *["ball", "inner", "outer"] * 3], 4)
    return Dataset.build(
        pd.DataFrame({"tool": np.repeat(range(10), 4), "condition": [0, 1, 2, 3] * 10, "label": faults})
    )


def draw(dataset, name, task="state", seed=0, **options):
    recordings = Recordings(dataset.table, task, dataset.labels(task), np.random.default_rng(seed))
    return list(registry.splits[name].function(recordings, **options))


def sides(dataset, name, task="state", **options):
    return [(positions(fold.train), positions(fold.test)) for fold in draw(dataset, name, task, **options)]


def leak(dataset, folds, digests=None, task=None):
    task = task or dataset.tasks[0]
    contents = np.array(digests or [""] * len(dataset.table))
    found = Audit(dataset.table, contents, registry.tasks[task].kind, dataset.labels(task)).first_leak(folds)
    return f"{found.text} {found.advice}" if found else ""


@pytest.mark.parametrize(
    ("name", "options", "by"), [("loco", {}, "case"), ("tool", {}, "tool"), ("loco", {"by": "condition"}, "condition")]
)
def test_leaving_one_out_matches_scikit_learn(name, options, by):
    dataset = mill()
    expected = LeaveOneGroupOut().split(dataset.table, groups=dataset.table[by])
    for found, reference in zip(sides(dataset, name, **options), expected, strict=True):
        np.testing.assert_array_equal(np.concatenate(found), np.concatenate(reference))


@given(st.integers(2, 30), st.integers(3, 9), st.sampled_from(["case", "tool", "loco", "mixed"]), st.integers(0, 9))
def test_each_row_is_tested_once_and_never_trained_on_then(tools, cuts, name, seed):
    dataset = mill(tools, cuts)
    folds = sides(dataset, name, "wear", seed=seed)
    np.testing.assert_array_equal(np.sort(np.concatenate([test for _, test in folds])), np.arange(tools * cuts))
    assert all(len(np.union1d(*fold)) == sum(map(len, fold)) == tools * cuts for fold in folds)
    assert bool(leak(dataset, folds)) == (name == "mixed")


def test_many_tools_share_folds():
    assert [len(sides(mill(tools), "tool")) for tools in (20, 21)] == [20, 5]


def test_single_class_tools_are_balanced_over_folds():
    dataset = bearings()
    folds = sides(dataset, "tool", "fault")
    assert len(folds) == 3
    assert all({"ball", "inner", "outer"} <= set(dataset.table["label"][test]) for _, test in folds)
    assert not leak(dataset, folds)


def test_holding_out_a_load_or_a_case_still_shares_bearings():
    dataset = bearings()
    assert "tested tool" in leak(dataset, sides(dataset, "loco", "fault", by="condition"))
    assert "tested tool" in leak(dataset, sides(dataset, "case", "fault"))
    assert not leak(dataset, sides(dataset, "cross-condition", "fault"))


def test_mixed_is_stratified_and_keeps_a_lone_class_in_training():
    dataset = mill(7, 10, wear=np.r_[np.tile([0.1] * 4 + [0.5] * 6, 7)[:-1], 0.9])
    for train, test in sides(dataset, "mixed"):
        assert 69 in train
        assert (dataset.labels("state")[test] == 0).sum() == 4


@pytest.mark.parametrize(("labels", "kept"), [(1, 10), (0.3, 3), (0, 0)])
def test_cross_condition_adapts_on_the_other_tool(labels, kept):
    dataset = mill()
    tools = dataset.table["tool"].astype(int).to_numpy()
    folds = draw(dataset, "cross-condition", labels=labels)
    for tool, fold in zip(range(8), folds, strict=True):
        assert set(tools[fold.test]) == {tool}
        assert set(tools[fold.train & fold.target]) == {tool ^ 1}
        assert (fold.train & fold.target & ~fold.withheld).sum() == kept
        assert not (fold.withheld & ~fold.target).any()


def test_the_same_tool_protocol_is_leaky():
    dataset = mill(cuts=20)
    folds = sides(dataset, "cross-condition", same_tool=True, target="1")
    assert [(len(train), len(test)) for train, test in folds] == [(6 * 20 + 17, 3)] * 2
    assert leak(dataset, folds)


def test_forward_tests_the_end_of_each_life_and_is_clean():
    dataset = mill()
    ((train, test),) = sides(dataset, "forward")
    assert set(dataset.table["order"][test]) == {7, 8, 9}
    assert not leak(dataset, [(train, test)])
    assert leak(dataset, [(test, train)])


def test_windows_of_one_recording_are_one_inspection():
    table = mill(1, 8, capture=np.repeat(list("abcd"), 2)).table
    assert list(np.flatnonzero(inspections(table, 2))) == [2, 3, 6, 7]


def test_oversampling_puts_copies_on_both_sides():
    dataset = mill()
    ((train, test),) = sides(dataset, "mixed-windows", oversample=True)
    assert list(np.bincount(dataset.labels("state")[np.r_[train, test]].astype(int))) == [40, 40, 40]
    assert len(test) == 48
    assert "part of the tested recording" in leak(dataset, [(train, test)])


def test_a_duplicate_under_another_tool_is_a_leak():
    dataset = mill()
    digests = [str(row) for row in range(79)] + ["0"]
    assert 'Remove the copy, "7/10" or "0/1"' in leak(dataset, sides(dataset, "tool"), digests)


@pytest.mark.parametrize(
    ("lives", "leaky"),
    [
        (["ok ok ok ok", "inner inner inner inner", "outer outer outer outer"], True),
        (["ok ok ok inner", "ok ok inner inner", "ok ok ok ok", "outer outer outer outer"], True),
        (["ok ok ok inner", "ok ok inner inner", "ok ok ok ok", "ok ok ok ok"], False),
        (["ok inner inner inner", "ok outer outer outer", "ok ok ball ball"], True),
    ],
)
def test_forward_is_leaky_where_recognising_a_tool_gives_its_class(lives, leaky):
    dataset = mill(len(lives), 4, wear=np.nan, label=" ".join(lives).split())
    assert ("recognise the tool" in leak(dataset, sides(dataset, "forward", "fault"))) == leaky


@pytest.mark.parametrize("task", ["wear", "state"])
def test_forward_is_leaky_for_tools_that_were_worn_beforehand_but_not_for_one_short_life(task):
    worn = mill(4, 5, wear=np.repeat([0.1, 0.1, 0.5, 0.9], 5))
    assert "recognise the tool" in leak(worn, sides(worn, "forward"), task=task)
    one_flat = mill(4, 5, wear=[0.1, 0.2, 0.25, 0.6, 0.9] * 3 + [0.5] * 5)
    assert not leak(one_flat, sides(one_flat, "forward"), task=task)


@pytest.mark.parametrize(
    ("dataset", "name", "task", "options", "reason"),
    [
        (mill(1), "tool", "wear", {}, "same tool"),
        (mill(2), "cross-condition", "wear", {}, "same condition"),
        (bearings(), "forward", "fault", {}, "no order"),
        (mill(), "loco", "wear", {"by": "conditon"}, 'Did you mean "condition"'),
        (mill(), "tool", "wear", {"test": ("T9",)}, 'no tool "T9"'),
    ],
)
def test_a_split_that_cannot_apply_says_why(dataset, name, task, options, reason):
    with pytest.raises(NotApplicable, match=reason):
        draw(dataset, name, task, **options)
