"""Each finding appears when its fault is planted, and none appears in healthy data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmark import Dataset, Signals
from benchmark.data.checks import review
from benchmark.data.checks.duplicates import feature_digests
from benchmark.data.survey import steady_part


def findings(dataset, surveys):
    return [finding.text for finding in review.findings(dataset, surveys)]


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"tool": np.repeat(["A", "B", "C"], 12), "order": np.tile(np.arange(12), 3)})
    frame["wear"] = random.uniform(0.01, 0.05, (3, 12)).cumsum(axis=1).ravel()
    frame[["a", "b", "c"]] = frame[["wear"]].to_numpy() + random.normal(0, 0.05, (36, 3))
    return frame


def of_signals(frame, signals):
    dataset = Dataset.from_frame(frame, features=[])
    dataset = replace(dataset, signals=Signals(("fx", "fy"), 100, list(signals)))
    return findings(dataset, [steady_part(signal, detect=False)[1] for signal in signals])


def test_healthy_data_has_no_findings(frame):
    assert findings(Dataset.from_frame(frame), None) == []
    assert of_signals(frame, np.random.default_rng(0).normal(size=(36, 2, 50))) == []


def test_faults_in_signals_are_found(frame):
    signals = np.random.default_rng(0).normal(size=(36, 2, 500))
    signals[12] = signals[0]
    signals[1, 1] = 0
    signals[2, 0] = signals[2, 0].clip(max=1)
    signals[3, 1, 5:9] = np.nan
    copied, dead, clipped, gaps = of_signals(frame, signals)
    assert "different tools: A/1 = B/1" in copied
    assert dead == "Dead (constant): fy in 1 of the 36 recordings. See A/2."
    assert clipped.endswith("fx in 1 of the 36 recordings. See A/3.")
    assert gaps.endswith("fy in 1 of the 36 recordings. See A/4.")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda f: {"life": -np.log(f["wear"])}, "May give the wear away: life"),
        (lambda f: {"wear": f["wear"].mask(f.index == 20, 0.001)}, "in tool B at order 8"),
        (lambda f: {"wear": f["wear"].where(f["order"].isin([0, 5, 11])).interpolate()}, "interpolated"),
        (lambda f: {"a": f["a"].mask(f.index < 2)}, "2 empty cells in the features a"),
        (lambda f: {"a": 1.5}, "features: a"),
        (lambda f: {name: f[name].mask(f.index == 30, f[name][0]) for name in "abc"}, "A/1 = C/7"),
        (lambda f: {"order": f["order"].replace(1, 0)}, "another recording of the same tool for 3"),
        (lambda f: {"label": np.where(f["a"] > 0.2, "bad", "good")}, "separates all classes: a."),
        (lambda f: {"label": np.where(f["tool"] == "A", "good", "bad")}, "Only one tool has the class good"),
    ],
)
def test_faults_in_a_table_are_found(frame, change, expected):
    (found,) = findings(Dataset.from_frame(frame.assign(**change(frame))), None)
    assert expected in found


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda f: {"tool": f["tool"].replace({"A": "T1", "B": "T-01", "C": "T10"})}, 'tool: "T1" and "T-01".'),
        (lambda f: {"material": np.where(f.index == 3, "steel.", "steel")}, 'material: "steel" and "steel.".'),
    ],
)
def test_names_that_are_nearly_the_same_are_found(frame, change, expected):
    frame = frame.assign(material="steel").assign(**change(frame))
    (found,) = findings(Dataset.from_frame(frame, settings="material"), None)
    assert expected in found


def test_wear_on_each_tools_own_scale_gives_it_away(frame):
    frame["left"] = (1 - frame["wear"]) * frame["tool"].map({"A": 10, "B": 70, "C": 30})
    (found,) = findings(Dataset.from_frame(frame), None)
    assert "within each tool: left." in found


@pytest.mark.parametrize(
    ("row", "telling"),
    [([0.123456, 7.654321], True), ([1023, 4711, 20480], True), ([3200, 640, 12, 0], False), ([0.3, 2.5, 1], False)],
)
def test_equal_rows_are_duplicates_only_with_digits_enough(row, telling):
    assert bool(feature_digests(np.array([row], dtype=float))[0]) == telling


def test_features_that_nobody_named_are_listed_for_the_report(frame):
    assert Dataset.from_frame(frame).notes[0].endswith("feature: a, b, c.")
    assert Dataset.from_frame(frame, features=["a"]).notes == ()


def test_a_channel_that_dies_partway_is_told_from_one_that_saturates(frame):
    signals = np.random.default_rng(0).normal(size=(36, 2, 2000))
    signals[1, 0, 900:] = 0
    signals[2, 1, 500:900] = signals[2, 1, 499]
    signals[3, 1, 1500:] = 10
    signals[4, :, 1800:] = np.nan
    all_stop, dies, clipped, _ = of_signals(frame, signals)
    assert "All channels stop" in all_stop
    assert "A/5, from sample 1,800 of 2,000" in all_stop
    assert dies == "Dies partway (constant for a stretch): fx in 1, fy in 1 of the 36 recordings. See A/2, A/3."
    assert clipped.endswith("See A/4.")


def test_setpoints_and_silence_around_a_cut_have_not_died(frame):
    signals = np.random.default_rng(0).normal(size=(36, 2, 2000))
    signals[:, 0, :300] = signals[:, 0, 1600:] = 0
    signals[:, 1] = signals[:, 1, :5].repeat(400, axis=1)
    assert not [text for text in of_signals(frame, signals) if "Dies" in text or "stop" in text]


def test_rows_without_a_label_are_counted(frame):
    (found,) = findings(Dataset.from_frame(frame.assign(wear=frame["wear"].mask(frame["order"] == 3))), None)
    assert found == "No measured wear, so not scored for it: 3 of the 36 recordings."


def test_thresholds_that_leave_one_class_are_named(frame):
    (found,) = findings(Dataset.from_frame(frame, states=[300]), None)
    assert "(300) leave only one class" in found


@pytest.mark.parametrize("first", [-98, -18, -8], ids=["all negative", "counting up to the end", "crossing zero"])
def test_a_negative_clock_is_counted_from_each_tools_first_recording(first):
    cuts = np.tile(np.arange(10), 4)
    table = pd.DataFrame({"tool": np.repeat(list("ABCD"), 10), "order": cuts + 1, "clock": first + 2.0 * cuts})
    dataset = Dataset.build(table.assign(wear=0.03 * cuts))
    np.testing.assert_array_equal(dataset.table["clock"], 2 * cuts)
    assert any("or is negative" in text for text in findings(dataset, None))
