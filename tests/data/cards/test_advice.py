"""Doing what a message says gives the right numbers."""

import re

import numpy as np
import pytest
import yaml
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat

from benchmark import BenchError

SIGNAL = np.random.default_rng(0).normal(size=(2, 40)).round(4)
ROWS = "".join(f"{x},{y}\n" for x, y in SIGNAL.T)
TIMED_ROWS = "".join(f"{step / 100},{row}\n" for step, row in enumerate(ROWS.split()))


def advised(attempt, key):
    """The setting of this key that the message gives, as a card would have it."""
    with pytest.raises(BenchError) as caught:
        attempt()
    found = re.findall(rf'\b{key}: (\[.*?\]|"."|[\w/]+)', str(caught.value))
    assert found, caught.value
    return {key: yaml.safe_load(found[-1])}


@pytest.mark.parametrize(
    ("second", "channels", "key"),
    [
        ("Time (s),X Dir (g),Y Dir (g)\n" + TIMED_ROWS, None, "header"),
        ("Time (s),X Dir (g),Y Dir (g)\n" + TIMED_ROWS, ["Vib X (g)", "Vib Y (g)"], "header"),
        ("Time (s),Vib X (g),Vib Y (g)\ns,1000,1000\n" + TIMED_ROWS, None, "first_row"),
    ],
)
def test_advice_on_the_names_in_a_file(tmp_path, read, second, channels, key):
    (tmp_path / "a.csv").write_text(second if key == "first_row" else "Time (s),Vib X (g),Vib Y (g)\n" + TIMED_ROWS)
    (tmp_path / "b.csv").write_text(second)
    card = {"rate": 100, "channels": channels}
    card |= advised(lambda: read("a.csv", "b.csv", **card), key)
    np.testing.assert_array_equal(read("a.csv", "b.csv", **card)[1], [SIGNAL, SIGNAL])


@pytest.mark.parametrize(
    ("wanted", "names"),
    [("fx", "fy,fz"), ("Vib X (g)", "Vib Y (g),Vib Z (g)"), ("accX", "accY,accZ"), ("ch1", "ch2,ch3")],
)
def test_no_other_axis_is_suggested(tmp_path, read, wanted, names):
    (tmp_path / "a.csv").write_text(f"{names}\n{ROWS}")
    with pytest.raises(BenchError, match="no channel") as caught:
        read("a.csv", rate=100, channels=[wanted])
    assert "Did you mean" not in str(caught.value)


def test_advice_on_channels_and_variables(tmp_path, read):
    (tmp_path / "a.csv").write_text(TIMED_ROWS)
    with TdmsWriter(tmp_path / "a.tdms") as writer:
        channels = {"fx": SIGNAL[0], "temperature": SIGNAL[0, :4], "fy": SIGNAL[1]}
        writer.write_segment([ChannelObject("run", name, values) for name, values in channels.items()])
    savemat(tmp_path / "a.mat", {"run": {"force": SIGNAL.T, "idle": SIGNAL.T * 0}})
    cards = [("a.csv", list("wxyz"), "channels"), ("a.tdms", list(channels), "channels"), ("a.mat", None, "variable")]
    for name, listed, key in cards:
        card = {"rate": 100, "channels": listed}
        card |= advised(lambda name=name, card=card: read(name, **card), key)
        np.testing.assert_array_equal(read(name, **card)[1][0], SIGNAL)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("tool,VB\n-,mm\nA,1.5\nB,2.5\n", "first_row"),
        ("tool,VB\n,mm\nA,1.5\nB,2.5\n", "first_row"),
        ("tool,VB\nA,1.5\nB,2.5\n,4\n", "last_row"),
        ("tool,VB\nA,1.5\nB,2.5\nTotal,4\n", "last_row"),
    ],
)
def test_advice_on_a_tables_rows(load, text, key):
    assert load(text, **advised(lambda: load(text), key)).table["wear"].tolist() == [1.5, 2.5]


def test_advice_on_a_number_with_two_readings_and_on_an_encoding(load):
    assert load("tool;VB\nA;1,234\n", **advised(lambda: load("tool;VB\nA;1,234\n"), "decimal")).table["wear"][0] == 1234
    text = "tool,VB\nFräser,1\n".encode("cp1252")
    with pytest.raises(BenchError, match=r"not text in utf-8\. Mend or remove encoding:"):
        load(text, encoding="utf-8")
    assert load(text).table["tool"][0] == "Fräser"


@pytest.mark.parametrize("channels", [None, ["fx"]])
@pytest.mark.parametrize("end", ["\n", "\r\r\n"])
def test_no_advice_loses_samples(tmp_path, read, channels, end):
    (tmp_path / "a.csv").write_text(("t,fx\n0.00,OVER\n0.01,OVER\n" + ROWS).replace("\n", end), newline="")
    with pytest.raises(BenchError, match=r"row [23] mixes text and numbers") as caught:
        read("a.csv", rate=100, channels=channels)
    assert "first_row" not in str(caught.value)


def test_a_setting_above_time_stamped_samples_is_no_sample(tmp_path, read):
    (tmp_path / "a.csv").write_text("Gain,10\n10:15:00,1.5\n10:15:01,2.5\n10:15:02,3.5\n")
    card = {"rate": 1} | advised(lambda: read("a.csv", rate=1), "first_row")
    assert read("a.csv", **card)[1][0].tolist() == [[1.5, 2.5, 3.5]]
