"""Knowing when not to answer."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import benchmark
from tests.serving.shop import assert_same, feed, new_tool, quickly_fitted, shop, spoilt

MID_LIFE = 5


def gained(*gains):
    return lambda cut: cut * np.array(gains)[:, None]


def dying(cut):
    return np.where(np.arange(cut.shape[1]) * np.array([[0], [1], [0]]) > 600, 0, cut)


FAULTS = {
    "dead": (gained(1, 0, 1), "withheld", '"fy"'),
    "unplugged, with its noise": (gained(1, 1, 1e-3), "withheld", '"fz"'),
    "empty": (gained(np.nan, np.nan, np.nan), "withheld", "Empty"),
    "no samples": (lambda cut: cut[:, :0], "withheld", "Empty"),
    "short": (lambda cut: cut[:, :20], "withheld", "too short"),
    "kN": (gained(1e-3, 1e-3, 1e-3), "withheld", "unit"),
    "mN": (gained(1e3, 1, 1), "withheld", '"fx"'),
    "corrupt": (gained(1e200, 1, 1), "withheld", '"fx"'),
    "half the gain": (gained(0.5, 0.5, 0.5), "doubtful", "gain"),
    "one gain doubled": (gained(1, 2, 1), "doubtful", '"fy"'),
    "reversed": (lambda cut: cut[::-1], "doubtful", '"fx" and "fz"'),
    "clipped": (lambda cut: np.minimum(cut, [[cut[0].std()], [np.inf], [np.inf]]), "doubtful", 'range: "fx"'),
    "dies partway": (dying, "doubtful", '"fy"'),
    "another machine": (lambda cut: cut.std(axis=1, keepdims=True) * np.sin(np.arange(1024) / 9), "doubtful", '"f'),
}


def test_sound_recordings_of_unseen_tools_are_not_flagged(of_history):
    assert set(benchmark.load(of_history).predict(shop(seed=2))["status"]) == {"ok"}


@pytest.mark.parametrize(("spoil", "status", "reason"), FAULTS.values(), ids=FAULTS)
def test_a_bad_recording_is_flagged_and_leaves_the_rest_of_the_life_as_if_it_had_not_been_made(
    of_history, spoil, status, reason
):
    model, life = benchmark.load(of_history), new_tool()
    found = model.predict(spoilt(life, {MID_LIFE: spoil}))
    bad, sound = found.iloc[MID_LIFE], model.predict(life).iloc[MID_LIFE]
    assert bad["status"] == status
    assert reason in bad["reason"]
    if status == "withheld":
        assert bad[["y_pred", "state", "y_low", "y_high", "rul", "change"]].isna().all()
    else:
        assert bad["y_high"] - bad["y_low"] > sound["y_high"] - sound["y_low"]
        assert bad["y_high"] >= life.table["wear"][MID_LIFE]
    assert_same(found.drop(MID_LIFE), model.predict(life.take(np.delete(np.arange(10), MID_LIFE))))


@pytest.mark.parametrize("fault", ["dead", "clipped", "reversed"])
def test_a_bad_first_recording_does_not_become_the_tools_baseline(of_history, fault):
    model, life = benchmark.load(of_history), new_tool()
    found = model.predict(spoilt(life, {0: FAULTS[fault][0]}))
    assert list(found["status"] == "ok") == [False] + [True] * 9
    assert_same(found[1:], model.predict(life.take(np.arange(1, 10))))


def test_a_fault_that_is_mended_in_mid_life_leaves_no_baseline_to_trust(of_history, of_sensors):
    life = spoilt(new_tool(), dict.fromkeys(range(5), FAULTS["reversed"][0]))
    assert "ok" not in set(benchmark.load(of_history).predict(life)["status"])
    assert list(benchmark.load(of_sensors).predict(life)["status"]) == ["doubtful"] * 5 + ["ok"] * 5


@pytest.mark.parametrize("fault", ["half the gain", "reversed"])
def test_a_fault_that_stays_stays_flagged(of_sensors, fault):
    found = benchmark.load(of_sensors).predict(spoilt(new_tool(), dict.fromkeys(range(7, 10), FAULTS[fault][0])))
    assert list(found["status"]) == ["ok"] * 7 + ["doubtful"] * 3


def test_half_the_gain_shows_against_the_tools_age_where_it_has_no_history(of_sensors):
    last = spoilt(new_tool(), {9: FAULTS["half the gain"][0]}).take([9])
    assert "at this age" in benchmark.load(of_sensors).predict(last)["reason"][0]


@pytest.mark.parametrize("times", [2.5, 6, 15])
def test_a_sharp_rise_is_answered_and_never_as_a_healthy_tool(tmp_path, times):
    blind = benchmark.load(quickly_fitted(shop(), "linear:alpha=1e9:features=lstm", tmp_path / "model"))
    answer = blind.predict(spoilt(new_tool(), {2: gained(times, times, times)})).iloc[2]
    assert answer["y_pred"] < 0.3  # the model itself sees nothing
    assert (answer["status"], answer["change"], answer["rul_low"]) == ("doubtful", True, 0)
    assert pd.isna(answer["state"])
    assert answer["y_high"] > 0.4
    assert "may be broken" in answer["reason"]


def test_a_classifier_that_would_call_a_sharp_rise_healthy_withholds_and_says_why(tmp_path):
    path = quickly_fitted(shop(states=(0.45,)), "linear:alpha=1e9:features=lstm", tmp_path / "model", task="state")
    answer = benchmark.load(path).predict(spoilt(new_tool(), {2: gained(4, 4, 4)})).iloc[2]
    assert answer["status"] == "withheld"
    assert "may be broken" in answer["reason"]


def test_settings_outside_the_trained_range_count_also_for_a_model_of_sensors_alone(of_sensors):
    model, life = benchmark.load(of_sensors), new_tool()
    usual, unusual = (feed(model, life, [0], tool=name, settings={"feed": name}).iloc[0] for name in (0.2, 0.9))
    assert (usual["status"], unusual["status"], unusual["outside_range"]) == ("ok", "doubtful", "feed")
    assert '"feed" is 0.9' in unusual["reason"]
    assert unusual["y_high"] > usual["y_high"]
    assert feed(model, life, [0], settings={})["status"][0] == "ok"


def test_a_channel_that_was_dead_in_training_may_be_dead(tmp_path):
    def without_fz(dataset):
        return spoilt(dataset, dict.fromkeys(range(len(dataset.table)), gained(1, 1, 0)))

    model = benchmark.load(quickly_fitted(without_fz(shop()), "linear:features=lstm", tmp_path / "model"))
    assert set(model.predict(without_fz(new_tool()))["status"]) == {"ok"}


def test_a_sensor_that_the_model_does_not_read_may_fail(tmp_path):
    model = benchmark.load(quickly_fitted(shop(), "linear:features=lstm:channels=fx", tmp_path / "model"))
    assert set(model.predict(spoilt(new_tool(), {3: gained(1, 0, 1e3)}))["status"]) == {"ok"}


def as_features(dataset):
    statistics = {"rms": np.std, "peak": np.max, "kurtosis": lambda x: np.mean(x**4) / np.var(x) ** 2}
    rows = [
        {f"f{axis}__{name}": of(x) for axis, x in zip("xyz", cut, strict=True) for name, of in statistics.items()}
        for cut in dataset.signals.sources
    ]
    return replace(dataset, signals=None, features=pd.DataFrame(rows))


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("fault", ["dead", "empty", "kN", "mN", "half the gain", "one gain doubled", "reversed"])
def test_ready_made_features_are_checked_too(tmp_path, fault):
    model = benchmark.load(quickly_fitted(as_features(shop()), "linear", tmp_path / "model"))
    found = model.predict(as_features(spoilt(new_tool(), {MID_LIFE: FAULTS[fault][0]})))
    assert list(found["status"]) == ["ok"] * MID_LIFE + [FAULTS[fault][1]] + ["ok"] * 4
