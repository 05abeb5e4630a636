"""A tool's age, the end of its life, and labels that are refused."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmark import BenchError, Dataset, NotApplicable
from benchmark.data.checks.review import findings
from benchmark.data.load import adjust, load_dataset
from tests.data.simulated import lives

NAN = np.nan


def running_count(frame, arrangement):
    """0, 1, 2 over all tools' cuts, in the order in which they were made."""
    tool = frame["tool"].str[1:].astype(int)
    moments = {
        "in turn": tool * 1000 + frame["order"],
        "interleaved": frame["order"] * 1000 + tool,
        "in pairs": tool // 2 * 1000 + frame["order"] + tool % 2 / 2,
        "with a pause": np.where(frame["order"] > 6, 100_000, 0) + tool * 1000 + frame["order"],
    }
    return pd.Series(moments[arrangement]).rank(method="first") - 1


def as_days(count):
    return pd.Timestamp("2024-01-29") + pd.to_timedelta(count + count // 5 * 2, "D")  # without weekends


@pytest.mark.parametrize("tools", [2, 9])
@pytest.mark.parametrize("arrangement", ["in turn", "interleaved", "in pairs", "with a pause"])
@pytest.mark.parametrize(
    "write",
    [
        lambda count: count + 1,
        lambda count: count * 10 + 1001,
        lambda count: (as_days(count) - pd.Timestamp("1899-12-30")).dt.days + 0.375,
        lambda count: 45_000 + count // 50,
        lambda count: 1.7e9 + count * 97 + count**2 % 13,
        lambda count: as_days(count).dt.strftime("%Y%m%d").astype(int),
    ],
    ids=["counter", "every tenth part", "excel", "many a day", "unix", "20240129"],
)
def test_an_order_that_runs_on_gives_the_clock_of_cut_numbers(tools, arrangement, write):
    frame = lives(tools)[["tool", "order"]]
    given = write(running_count(frame, arrangement))
    dataset = Dataset.build(frame.assign(order=given))
    assert dataset.table["clock"].tolist() == frame["order"].tolist()
    assert dataset.with_clock(from_first=False).table["clock"].tolist() == given.tolist()


@pytest.mark.parametrize(
    "orders",
    [
        [range(1, 21), range(19, 40)],
        [range(1, 11), range(1, 15), range(19, 25)],
        [range(19, 21)],
        [range(19, 30), range(7, 40), range(25, 45), range(1, 30)],
        [[10, 50, 90], [12, 48, 100], [5, 60, 130]],
        [[40], [75], [120], [3000]],
        [np.arange(1, 11) * 2.1, np.arange(1, 11) * 30.5],
        [range(5000, 50_000, 5000), range(4000, 90_000, 4000)],
    ],
)
def test_each_tools_own_count_stays_its_age(orders):
    table = pd.DataFrame([(tool, order) for tool, own in enumerate(orders) for order in own], columns=["tool", "order"])
    assert Dataset.build(table).table["clock"].tolist() == table["order"].tolist()


@pytest.mark.parametrize("decimals", [3, 9])
def test_labels_are_seen_to_be_interpolated_even_after_rounding(decimals):
    frame = lives()[["tool", "order", "wear"]]
    between = frame["wear"].where(frame["order"] % 5 == 1).groupby(frame["tool"]).transform(pd.Series.interpolate)
    assert Dataset.build(frame.assign(wear=between.round(decimals))).labels_interpolated
    assert not Dataset.build(frame).labels_interpolated
    assert not Dataset.build(frame.round(2)).labels_interpolated


@pytest.mark.parametrize("spline", ["pchip", "cubic"])
def test_labels_on_a_spline_are_seen_to_be_interpolated(spline):
    frame = pd.DataFrame({"tool": np.repeat(list("ABCDEFGH"), 31), "order": np.tile(np.arange(31), 8)})
    measured = 0.1 + 0.01 * frame["order"] + np.random.default_rng(0).normal(0, 0.01, len(frame))
    between = measured.where(frame["order"] % 5 == 0).groupby(frame["tool"]).transform(pd.Series.interpolate, spline)
    assert Dataset.build(frame.assign(wear=between)).labels_interpolated
    assert not Dataset.build(frame.assign(wear=measured)).labels_interpolated


@pytest.mark.parametrize("every", [2, 5])
@pytest.mark.parametrize("fill", ["bfill", "ffill"])
def test_labels_that_were_copied_between_measurements_are_told_from_rounded_ones(fill, every):
    frame = pd.DataFrame({"tool": np.repeat(list("ABCD"), 31), "order": np.tile(np.arange(31), 4)})
    wear = 0.1 + 0.004 * frame["order"] * np.repeat([0.8, 0.9, 1.1, 1.3], 31)
    copied = wear.round(3).where(frame["order"] % every == 0).groupby(frame["tool"]).transform(fill)
    assert Dataset.build(frame.assign(wear=copied)).labels_interpolated
    assert not Dataset.build(frame.assign(wear=wear.round(2))).labels_interpolated


def test_a_machines_hour_meter_is_counted_from_each_tools_first_reading():
    table = pd.DataFrame({"tool": list("AAABBBCCC"), "clock": [20, 21, 23.5, 24, 26, 27, 30, 30.5, 32]})
    assert Dataset.build(table).table["clock"].tolist() == [0, 1, 3.5, 0, 2, 3, 0, 0.5, 2]


@pytest.fixture
def worn():
    """A passes 0.3 at 25, B is exactly there at 20, and C is last measured at 30."""
    wear = {"A": [0.1, 0.2, 0.4, 0.25], "B": [NAN, 0.3, 0.5, 0.6], "C": [0.1, 0.1, 0.2, NAN]}
    rows = [(tool, 10 * (cut + 1), value) for tool, values in wear.items() for cut, value in enumerate(values)]
    return Dataset.build(pd.DataFrame(rows, columns=["tool", "clock", "wear"]), limit=0.3, unit="mm")


def test_life_ends_where_wear_first_reaches_the_limit(worn):
    values, at_least = worn.life_left()
    np.testing.assert_allclose(values, [15, 5, NAN, NAN, 10, 0, NAN, NAN, NAN, NAN, NAN, NAN])
    np.testing.assert_allclose(at_least, [NAN] * 8 + [20, 10, 0, NAN])
    assert worn.ends()["end"].tolist() == pytest.approx([25, 20, 40])
    assert worn.ends()["reached"].tolist() == [True, True, False]


def test_a_censored_row_with_the_cap_still_to_run_is_labelled_as_the_cap(worn):
    values, at_least = adjust(worn, cap=10).life_left()
    np.testing.assert_allclose(values, [10, 5, NAN, NAN, 10, 0, NAN, NAN, 10, 10, NAN, NAN])
    np.testing.assert_allclose(at_least, [NAN] * 10 + [0, NAN])


def test_a_failure_ends_life_unless_the_limit_came_first(worn):
    broke = replace(worn, table=worn.table.assign(failed=1.0))
    assert broke.ends()["end"].tolist() == pytest.approx([25, 20, 40])
    np.testing.assert_allclose(broke.life_left()[0][8:], [30, 20, 10, 0])


def test_tools_that_did_not_fail_are_censored():
    table = pd.DataFrame({"tool": list("AABBCC"), "order": [1, 2, 1, 4, 1, 3], "failed": [True] * 4 + [False] * 2})
    values, at_least = Dataset.build(table).life_left()
    np.testing.assert_allclose(values, [1, 0, 3, 0, NAN, NAN])
    np.testing.assert_allclose(at_least, [NAN] * 4 + [2, 0])


def test_life_that_is_given_stands_and_gets_no_findings():
    table = pd.DataFrame({"tool": np.repeat(list("ABC"), 20), "order": np.tile(np.arange(20), 3)})
    table["rul"] = (table["tool"].map({"A": 19, "B": 20, "C": 50}) - table["order"]).clip(upper=40)
    dataset = Dataset.build(table)
    assert dataset.life_left()[0].tolist() == table["rul"].tolist()
    assert dataset.ends()[["end", "recorded"]].to_numpy().tolist() == [[19, True], [20, True], [50, False]]
    assert findings(dataset, None) == []


def test_the_advice_for_a_limit_that_no_tool_reaches_works(worn):
    with pytest.raises(NotApplicable, match=r"No tool reaches the limit of 3 mm.*limit=") as refusal:
        adjust(worn, limit=3).life_left()
    advised = float(str(refusal.value).split("limit=")[1].split(". ")[0])
    assert adjust(worn, limit=advised).ends()["reached"].sum() >= 2


@pytest.mark.parametrize(
    ("columns", "advice"),
    [
        ({"order": [1, 2, 1, 2]}, "does not say where life ends"),
        ({"failed": True}, "order: row"),
        ({"order": [1, 2, 1, 2], "failed": [1, 1, 0, 0]}, "Only one tool of 2.*Run more tools"),
    ],
)
def test_what_remaining_life_lacks_is_named(columns, advice):
    with pytest.raises(NotApplicable, match=advice):
        Dataset.build(pd.DataFrame({"tool": list("AABB"), **columns})).life_left()


def test_an_option_that_would_change_nothing_is_refused():
    dataset = Dataset.build(pd.DataFrame({"tool": list("AB"), "label": ["good", "bad"]}))
    for option in ("limit", "cap"):
        with pytest.raises(BenchError, match=f'The option "{option}"'):
            adjust(dataset, **{option: 1})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda f: f["wear"].mask(f["tool"].isin(["T1", "T5"]), f["wear"] * 1000), "two units.*in T[15], T[15], and"),
        (lambda f: f["wear"].mask(f["tool"] != "T3", f["wear"] * 1000), "two units.*in T3. Convert"),
        (lambda f: f["wear"].mask(f.index == 7, f["wear"] * 1000), r"1 recording \(T0/8\).*another unit"),
        (lambda f: f["wear"].mask(f["order"] > 8, f["wear"] * 1000), "another unit"),
        (lambda f: f["wear"].mask(f.index == 7, 999), "999 for 1 recording.*placeholder"),
        (lambda f: (f["wear"] * 1000).mask(f["order"] == 7, 999), "999 for 8 recordings.*placeholder"),
        (lambda f: f["wear"].mask(f.index == 7, 99.9), "placeholder"),
        (lambda f: f["wear"].mask(f.index == 7, 65535), "placeholder"),
        (lambda f: f["wear"].mask(f["order"] == 2, -1), "placeholder"),
        (lambda f: (f["wear"] * 1000).mask(f.index == 7, -999), "placeholder"),
    ],
)
def test_wear_in_two_units_or_with_placeholders_is_refused(spoil, cause, tmp_path):
    frame = lives()
    with pytest.raises(BenchError, match=cause):
        load_dataset(frame.assign(wear=spoil(frame)), None, tmp_path)


@pytest.mark.parametrize(
    "change",
    [
        lambda f: f["wear"].mask(f["order"] == 1, 0.0002),
        lambda f: f["wear"].mask(f["tool"] == "T1", f["order"] % 2 / 1000 + 0.001),
        lambda f: f["wear"].mask(f.index == len(f) - 1, 3.5),
        lambda f: (f["wear"] / f["wear"].max() * 999).round(),
        lambda f: (f["wear"] * 100).round() - (f["wear"] * 100).round().min() - 1,
    ],
    ids=["new tools", "a tool hardly worn", "a breakage", "999 measured", "noise below 0"],
)
def test_unusual_wear_that_was_measured_is_accepted(change, tmp_path):
    frame = lives()
    assert len(load_dataset(frame.assign(wear=change(frame)), None, tmp_path).table) == len(frame)
