import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import benchmark
from benchmark import Dataset, Features, Sequences, Signals, Windowing, Windows, view_of
from benchmark.plugins import load_installed, using

PLUGIN = """
import os

from benchmark import register_features


@register_features("mine")
def mine(windows, rate):
    windows *= 2  # no other set may see this
    return {"activity": windows.var(-1), "rms": windows[..., 0], "balance": windows[:, 0, 0] - windows[:, -1, 0]}


@register_features("long", window=400)
def long(windows):
    return {"length": windows[..., 0] * 0 + windows.shape[-1]}


@register_features("turning")
def turning(windows, speed):
    return {"speed": windows[..., 0] * 0 + speed}


@register_features("crashes")
def crashes(windows):
    os._exit(3)


@register_features("misshapen")
def misshapen(windows):
    return {"all": windows}
"""
CUT = Windowing(1000, 100, 50)
SIGNAL = np.random.default_rng(0).normal(size=(2, 1030))

load_installed()


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "sets.py").write_text(PLUGIN)
    return tmp_path / "sets.py"


def columns(kind, *sets):
    view = view_of(kind, {"features": sets}).on(CUT)
    return pd.DataFrame(view.compute(SIGNAL, CUT), columns=view.names(("a", "b")))


def test_the_order_in_which_sets_are_typed_changes_nothing():
    assert view_of("sequences", {"features": ("kd", "del")}) == view_of("sequences", {"features": ("del", "kd")})


def test_a_plugins_set_stands_beside_the_built_in_ones(plugin):
    with using([plugin]):
        found = columns("features", "mine", "del", "long")
    starts = [*range(0, 901, 50), 930]
    activity = [4 * SIGNAL[1, start : start + 100].var() for start in starts]
    assert found["b__activity"].item() == pytest.approx(np.mean(activity))
    assert found["b__activity_highest"].item() == pytest.approx(max(activity))
    assert found["a__length"].item() == 400
    assert {"all__balance", "a__mine_rms"} <= set(found)
    assert found[list(columns("features", "del"))].equals(columns("features", "del"))


def test_a_set_with_its_own_window_gives_each_step_a_value(plugin):
    with using([plugin]):
        assert columns("sequences", "long", "del")["a__length"].tolist() == [400] * 20


def test_a_bad_set_fails_its_own_row_alone(plugin):
    sets = ["mine+del", "turning", "crashes", "misshapen"]
    study = {"splits": "tool:test=T1", "trials": 0, "jobs": 1, "plugins": [plugin]}
    board = benchmark.run(methods=[f"linear:features={each}" for each in sets], **study).leaderboard
    rows = board.set_index("method").loc[[f"linear:features={each}" for each in sets]]
    assert rows["status"].tolist() == ["ok", "skipped", "failed", "failed"]
    assert "needs `speed`" in rows["reason"].iloc[1]
    assert "windows × channels" in rows["reason"].iloc[3]


@pytest.mark.parametrize("view", [Features(), Sequences(), Windows()], ids=["features", "sequences", "windows"])
@pytest.mark.parametrize("at", [0, 500, 1029])
def test_one_sample_reaches_the_method_wherever_it_lies(view, at):
    signal = SIGNAL.copy()
    signal[0, at] = 12_345
    items = view.compute(signal, CUT)
    if isinstance(view, Windows):
        items = np.lib.stride_tricks.sliding_window_view(items, CUT.window, axis=0)[:: CUT.stride]
    assert (items == 12_345).any()


def test_one_impact_in_a_long_recording_is_found():
    rng, rows, sources = np.random.default_rng(0), [], []
    for tool, chipped in np.ndindex(6, 8):
        signal = lfilter([rng.uniform(0.8, 1.25)], [1, -rng.uniform(0.2, 0.6)], rng.normal(size=40_000))
        if chipped % 2:
            signal[rng.integers(len(signal))] = 12 * signal.std()
        rows.append({"tool": tool, "label": "chipped" if chipped % 2 else "sound"})
        sources.append(signal[None])
    data = Dataset.build(pd.DataFrame(rows), signals=Signals(("x",), 25_600, sources), simulated=True)
    assert benchmark.run(datasets=data, methods="linear", trials=0, jobs=1).leaderboard["macro_f1"].max() > 0.95
