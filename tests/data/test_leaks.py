"""Leaks are found by content, whatever their columns are called, and sound data of many shapes raises no alarm."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmark import BenchError, Dataset, Signals
from benchmark.data.checks.duplicates import copies_between, duplicates
from benchmark.data.checks.review import findings
from benchmark.data.load import load_dataset
from benchmark.data.survey import survey_recording
from benchmark.plugins import load_installed
from tests.data.simulated import length, lives


def surveys_of(dataset):
    signals = dataset.signals
    return signals and [survey_recording(signals, source)[1] for source in signals.sources]


def alarms(dataset):
    return [finding for finding in findings(dataset, surveys_of(dataset)) if finding.level != "note"]


def with_signals(frame, signals):
    channels = tuple("abcdef"[: len(signals[0])])
    return Dataset.build(frame[["tool", "order", "wear"]], signals=Signals(channels, 1000, list(signals), steady=False))


def by_tool(frame, column, statistic):
    return frame.groupby("tool")[column].transform(statistic)


@pytest.mark.parametrize(
    ("derive", "level"),
    [
        (lambda f: f["order"] / length(f), "leak"),
        (lambda f: (100 * f["order"] / length(f)).round(), "leak"),
        (lambda f: length(f) - f["order"], "leak"),
        (lambda f: length(f) - f["order"] + 1, "leak"),
        (lambda f: (f["order"] - length(f)) * 2.5, "leak"),
        (lambda f: (f["order"] - 1) / length(f), "warning"),
        (lambda f: np.log1p(length(f) - f["order"]), "warning"),
        (lambda f: (length(f) - f["order"]).clip(upper=10), "warning"),
        (lambda f: length(f) - f["order"] + f["tool"].str[1:].astype(int) * 7, "warning"),
        (lambda f: length(f), "warning"),
        (lambda f: (f["order"] / length(f)).round(1), "warning"),
        (lambda f: np.exp(-3 * f["order"] / length(f)), "warning"),
        (lambda f: np.ceil(3 * f["order"] / length(f)), "warning"),
        (lambda f: (length(f) - f["order"]).where(f["order"] != 3), "leak"),
        (lambda f: f["s0"] / by_tool(f, "s0", "max"), "warning"),
        (lambda f: (f["s0"] - by_tool(f, "s0", "mean")) / by_tool(f, "s0", "std"), "warning"),
    ],
)
@pytest.mark.parametrize("seed", [0, 1])
def test_a_feature_that_needs_the_tools_future_is_found(derive, level, seed):
    frame = lives(seed=seed)
    (found,) = [each for each in alarms(Dataset.from_frame(frame.assign(x=derive(frame)))) if "future" in each.text]
    assert (found.level, found.inputs) == (level, ("sensors",))
    assert ": x." in found.text


@pytest.mark.parametrize(
    "derive",
    [
        lambda f: f["order"] / length(f),
        lambda f: length(f) - f["order"],
        lambda f: f["wear"] / by_tool(f, "wear", "max"),
    ],
)
def test_a_clock_that_needs_the_tools_future_is_found(derive):
    frame = lives()
    assert [found.inputs for found in alarms(Dataset.from_frame(frame.assign(clock=derive(frame))))] == [("clock",)]


def test_an_order_that_is_the_share_of_life_is_found():
    frame = lives()
    (found,) = alarms(Dataset.from_frame(frame.assign(order=frame["order"] / length(frame))))
    assert (found.level, found.inputs) == ("leak", ("clock",))


def test_the_share_of_life_is_found_in_a_table_that_names_no_order():
    frame = lives()
    (found,) = alarms(Dataset.from_frame(frame.assign(x=frame["order"] / length(frame)).drop(columns="order")))
    assert found.level == "leak"


def test_one_flutes_wear_in_the_signal_files_is_suspect_and_a_setpoint_is_not():
    frame = lives(4, (8, 10))
    random = np.random.default_rng(0)
    signals = random.normal(size=(len(frame), 3, 300))
    signals[:, 1] = random.choice([800, 900, 1000, 1100, 1200], (len(frame), 1))
    signals[:, 2] = frame[["wear"]].to_numpy() * random.uniform(0.7, 1, (len(frame), 1))
    (found,) = alarms(with_signals(frame, signals))
    assert (found.level, found.channels) == ("warning", ("c",))


def test_lives_resampled_to_one_number_of_rows_are_found():
    table = pd.DataFrame([(life, life * step / 10) for life in (40, 55, 90) for step in range(1, 11)])
    (found,) = alarms(Dataset.build(table.set_axis(["tool", "clock"], axis=1).assign(failed=True)))
    assert found.inputs == ("clock", "history")


def test_the_label_on_another_scale_is_a_proven_leak_and_a_close_follower_a_suspected_one():
    frame = lives()
    noisy = frame["wear"] + np.random.default_rng(0).normal(0, 0.004, len(frame))
    proven, suspected = alarms(Dataset.from_frame(frame.assign(um=frame["wear"] * 1000, near=noisy)))
    assert (proven.level, suspected.level) == ("leak", "warning")
    assert (": um." in proven.text, ": near (rank" in suspected.text) == (True, True)


def test_life_left_among_the_features_gives_it_away_even_for_tools_that_stop_early():
    frame = lives().drop(columns="wear")
    frame["rul"] = length(frame) - frame["order"] + frame["tool"].str[1:].astype(int) * 3
    dataset = Dataset.build(frame[["tool", "order", "rul"]], features=frame[["s0"]].assign(hours=frame["rul"] / 60))
    assert alarms(dataset)[0].level == "leak"


def test_a_code_for_the_class_is_a_proven_leak():
    frame = lives().assign(label=lambda f: np.where(f["order"] % 3, "good", "bad"))
    (found,) = alarms(Dataset.from_frame(frame.assign(flag=(frame["label"] == "bad") * 1.0)))
    assert found.level == "leak"


def test_a_channel_that_is_the_label_leaks_for_that_channel_alone():
    frame = lives(4, (8, 10))
    signals = np.random.default_rng(0).normal(size=(len(frame), 3, 300))
    signals[:, 2] = frame[["wear"]].to_numpy() * 1000
    dataset = with_signals(frame, signals)
    (found,) = alarms(dataset)
    assert (found.level, found.inputs, found.channels) == ("leak", ("sensors",), ("c",))
    assert alarms(dataset.with_channels(["a", "b"])) == []


@pytest.mark.parametrize("spoil", [lambda t: t, lambda t: t.round(1), lambda t: np.where(np.arange(900) == 400, 0, t)])
def test_a_channel_that_is_the_time_is_found(spoil):
    frame = lives(4, (8, 10))
    signals = np.random.default_rng(0).normal(size=(len(frame), 2, 900))
    signals[:, 0] = spoil(frame[["order"]].to_numpy() * 60 + np.arange(900) / 1000)
    (found,) = alarms(with_signals(frame, signals))
    assert found.channels == ("a",)
    assert "as a time" in found.text


def significant(values, digits):
    return np.vectorize(lambda value: float(f"{value:.{digits}g}"))(values)


@pytest.mark.parametrize(
    "save", [lambda x: x.round(4), lambda x: x.round(1), lambda x: significant(x, 3), lambda x: np.trunc(x * 100) / 100]
)
def test_a_signal_saved_with_fewer_digits_is_a_copy(save):
    frame = lives(4, (8, 10))
    signals = np.random.default_rng(0).normal(size=(len(frame), 2, 500)).round(6)
    signals[-1] = save(signals[2])
    dataset = with_signals(frame, signals)
    contents = duplicates(dataset, surveys_of(dataset))
    assert contents[-1] == contents[2]
    assert len(set(contents)) == len(frame) - 1


@pytest.mark.parametrize(("sensors", "decimals"), [(3, 3), (3, 4), (10, 2), (200, 3)])
def test_a_tool_whose_features_were_saved_with_fewer_decimals_is_a_copy(sensors, decimals):
    frame = lives(sensors=sensors, noise=0.2).round(6)
    copy = frame[frame["tool"] == "T2"].assign(tool="again").round(decimals)
    dataset = Dataset.from_frame(pd.concat([frame, copy], ignore_index=True))
    tools = dataset.table["tool"].groupby(duplicates(dataset, None)).agg(frozenset)
    assert set(tools[tools.map(len) > 1]) == {frozenset({"T2", "again"})}
    assert (tools.map(len) > 1).sum() >= 0.8 * len(copy)


def test_copies_are_found_between_data_sets_that_share_some_columns():
    frame = lives(sensors=12)
    one = Dataset.from_frame(frame)
    other = Dataset.from_frame(frame.iloc[5:9, :-2].round(4).assign(tool="new"))
    assert np.c_[copies_between((one, None), (other, None))].tolist() == [[5, 0], [6, 1], [7, 2], [8, 3]]


def test_recordings_keep_their_origin_under_options(tmp_path):
    load_installed()
    names = ("demo", "demo:channels=force:tools=3", "demo:seed=1")
    whole, part, other = ((load_dataset(name, None, tmp_path), None) for name in names)
    ours, theirs = copies_between(whole, part)
    assert ours.tolist() == theirs.tolist() == list(range(len(part[0].table)))
    assert len(copies_between(whole, other)[0]) == 0


@pytest.mark.parametrize(
    ("name", "prefix", "found"),
    [
        *((name, "", True) for name in ("Tool serial", "Edge ID", "ToolNo", "Tool #", "WZ-Nr", "End mill", "Bearing")),
        ("remark", "SN", True),
        *((name, "", False) for name in ("Tool type", "Tool diameter", "Machine", "Insert grade", "Workpiece")),
    ],
)
def test_a_column_that_groups_the_tools_is_suspect_if_it_names_specimens(name, prefix, found):
    frame = lives()
    frame[name] = prefix + (frame["tool"].str[1:].astype(int) // 4 + 11).astype(str)
    dataset = Dataset.build(frame.drop(columns=["s0", "s1", "s2"]))
    assert [name in each.text for each in alarms(dataset)] == ([True] if found else [])


def test_edges_numbered_within_each_insert_are_not_suspect():
    frame = lives().assign(insert=lambda f: f["tool"].str[1:].astype(int) // 2)
    frame["edge"] = frame["tool"].str[1:].astype(int) % 2
    assert alarms(Dataset.from_frame(frame.drop(columns="tool"), tool=["insert", "edge"], features=["s*"])) == []


def sound(seed):
    """A simulated table of a random shape, with honest columns that resemble leaks."""
    random = np.random.default_rng(seed)
    shortest = random.choice([2, 5, 20, 95])
    cuts = (shortest, shortest + random.choice([0, 3, 30]))
    frame = lives(random.choice([2, 3, 6, 40]), cuts, seed, random.choice([0.04, 1]), random.choice([1, 3, 12]))
    frame = frame.round(random.choice([2, 3, 9]))
    tool = frame["tool"].str[1:].astype(int)
    frame["feed"] = random.uniform(0.1, 0.3, 40).round(2)[tool]
    frame["minutes"] = frame["order"] * 0.37 / frame["feed"]
    frame["cuts"] = frame["order"]
    frame["energy"] = (frame["s0"].abs() + 20).groupby(tool).cumsum()
    frame["stock_left"] = 500 - 2 * frame["order"]
    frame["since_first"] = frame["s0"] / by_tool(frame, "s0", "first")
    frame["clipped"] = (frame["s0"] - 0.2).clip(upper=1)
    frame["alarm"] = (frame["order"] > 3) * 1.0
    if seed % 2:
        frame["clock"] = frame["minutes"]
    return replace(Dataset.from_frame(frame, settings=["feed"]), limit=0.25)


@pytest.mark.parametrize("seed", [*range(24), 35, 111])
def test_sound_simulated_tables_raise_no_alarm(seed, tmp_path):
    dataset = load_dataset(sound(seed), None, tmp_path)
    found = findings(dataset, None)
    assert [each.text for each in found if each.level != "note"] == []
    assert not dataset.clock_from_first
    assert not any("Duplicated" in each.text for each in found) or dataset.features.duplicated().any()


@pytest.mark.parametrize("options", ["", ":seed=3:tools=3", ":samples=64:tools=30", ":sensors=8:recordings=4"])
def test_sound_simulated_signals_raise_no_alarm(options, tmp_path):
    load_installed()
    dataset = load_dataset(f"demo{options}", None, tmp_path)
    assert not any("Dies" in each.text or "Duplicated" in each.text for each in findings(dataset, surveys_of(dataset)))
    assert alarms(dataset) == []


@pytest.mark.parametrize(
    "name",
    [
        *("nasa", "vicomtech", "phm2010", "phm2010-features", "ksf", "femto:every=200", "cmapss", "cwru-faults"),
        *("bosch", "ottawa-features", "paderborn-features"),
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("umich", "cwru", "femto")),
    ],
)
def test_the_public_data_sets_raise_no_alarm(name, data_dir, tmp_path):
    load_installed()
    dataset = load_dataset(name, data_dir, tmp_path)
    found = findings(dataset, surveys_of(dataset))
    assert [each.text for each in found if each.level != "note" or "Dies" in each.text] == []
    assert not dataset.clock_from_first


def test_a_countdown_to_the_wear_limit_is_found_though_the_recordings_go_on():
    frame = lives()
    limit = 0.8 * by_tool(frame, "wear", "max").min()
    end = frame["tool"].map(frame[frame["wear"] >= limit].groupby("tool")["order"].min())
    found = alarms(Dataset.from_frame(frame.assign(x=(end - frame["order"]).clip(lower=0)), limit=limit))
    assert any("future" in each.text for each in found)


def test_an_order_in_whole_per_cent_of_life_is_found():
    frame = lives()
    (found,) = alarms(Dataset.from_frame(frame.assign(order=(100 * frame["order"] / length(frame)).round())))
    assert found.inputs == ("clock",)


@pytest.mark.parametrize(
    "derive",
    [
        lambda f: f["wear"] / f["order"],
        lambda f: f.groupby("tool")["wear"].diff(),
        lambda f: 1.0 * (f["wear"] >= f["wear"].median()),
    ],
    ids=["rate", "step", "state"],
)
def test_a_feature_that_was_worked_out_from_the_wear_is_a_proven_leak(derive):
    frame = lives()
    found = alarms(Dataset.from_frame(frame.assign(x=derive(frame)), states=[frame["wear"].median()]))
    assert "leak" in [each.level for each in found]


def test_a_flag_for_one_class_among_three_is_a_proven_leak():
    frame = lives().assign(label=lambda f: np.array(["good", "inner", "outer"])[f["order"].astype(int) % 3])
    (found,) = alarms(Dataset.from_frame(frame.assign(is_inner=(frame["label"] == "inner") * 1.0)))
    assert found.level == "leak"


COPIES = {
    "trimmed": lambda signal: signal[:, 7:-1],
    "in another unit": lambda signal: signal * 9.81,
    "with an offset": lambda signal: signal + 2.5,
    "as a converter's counts": lambda signal: np.round(signal * 3000),
}


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
def test_a_copy_in_another_form_is_a_duplicate(copy):
    frame = lives(2, (4, 5)).groupby("tool").head(3)
    signals = list(np.random.default_rng(0).normal(size=(6, 2, 3000)))
    signals[4] = copy(signals[1])
    dataset = with_signals(frame, signals)
    contents = duplicates(dataset, surveys_of(dataset))
    assert contents[1] == contents[4]
    assert len(set(contents)) == 5


@pytest.mark.parametrize("noise", [0, 1e-3, 1e-2, 0.1])
def test_tones_that_differ_only_in_loudness_are_no_copies(noise):
    frame, rng, time = lives(), np.random.default_rng(0), np.arange(500)
    tone = np.sin(0.9 * time) + np.sin(0.23 * time)
    signals = [(rng.uniform(1, 2) * tone + rng.normal(0, noise, 500))[None] for _ in range(len(frame))]
    dataset = with_signals(frame, signals)
    assert len(set(duplicates(dataset, surveys_of(dataset)))) == len(frame)


def test_zeros_for_wear_that_was_not_measured_are_refused():
    frame = lives()
    with pytest.raises(BenchError, match="placeholders"):
        load_dataset(frame.assign(wear=frame["wear"].where(frame["order"] % 3 == 0, 0)), None, "")


def test_the_counters_of_several_machines_give_each_tools_age():
    frame = lives(10)
    machine = frame["tool"].str[1:].astype(int) % 5
    dataset = Dataset.from_frame(frame.assign(order=frame.groupby(machine).cumcount() + 1))
    assert dataset.table["clock"].tolist() == (dataset.table.groupby("tool").cumcount() + 1).tolist()
