"""Recordings that are parts of a longer file."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.io import wavfile

from benchmark import BenchError
from benchmark.data.formats.built_in import delimited
from benchmark.data.formats.oddities import noticed
from benchmark.data.formats.single_file import cell_names, read_file

SIGNAL = np.random.default_rng(0).normal(size=1000).round(4)
TIMED = {"files": "log.csv", "start": "from", "end": "to"}


def signals(dataset):
    return [dataset.signal(recording)[0].tolist() for recording in dataset.table["recording"]]


def log_of_cuts(tools=2, cuts=3, *, numbered_anew=False):
    rows = np.arange(tools * cuts * 50)
    number = rows // 50
    return pd.DataFrame(
        {
            "cut": number % cuts + 1 if numbered_anew else number + 1,
            "tool": [f"T{each // cuts}" for each in number],
            "time": rows % 50 / 100,
            "fx": SIGNAL[: len(rows)],
            "feed": 0.1 + number // cuts,
            "VB": (number % cuts + 1) / 10,
        }
    )


def test_start_and_end_count_from_the_first_sample_of_a_file_with_no_time(tmp_path, load):
    wavfile.write(tmp_path / "a.wav", 100, SIGNAL)
    dataset = load("tool,from,to,VB\nA,0:00:04,5,1\nB,0:00:01.5,,2\n", signals=TIMED | {"files": "a.wav"})
    assert signals(dataset) == [SIGNAL[400:500].tolist(), SIGNAL[150:].tolist()]
    assert not dataset.signals.steady


STAMPS = pd.Timestamp("2024-01-29 10:15:00") + pd.to_timedelta(np.arange(1000) * 10, "ms")


@pytest.mark.parametrize(
    ("time", "edges", "card"),
    [
        ({"Time [s]": 20 + np.arange(1000) / 100}, "24,25", {}),
        ({"Time [s]": np.r_[np.arange(300), 5000 + np.arange(700)] / 100}, "51,52", {}),
        ({"time": np.arange(1000) * 10}, "4,5", {"rate": 100}),
        ({"stamp": STAMPS}, "4,5", {}),
        ({"stamp": STAMPS}, "10:15:04,10:15:05", {}),
        ({"stamp": STAMPS}, "0:00:04,0:00:05", {}),
        ({"stamp": STAMPS}, "29.01.2024 10:15:04,29.01.2024 10:15:05", {}),
    ],
    ids=["offset", "pause", "milliseconds", "elapsed", "time of day", "elapsed time", "date"],
)
def test_start_and_end_go_by_the_logs_own_time(tmp_path, load, time, edges, card):
    pd.DataFrame(time | {"fx": SIGNAL}).to_csv(tmp_path / "log.csv", index=False)
    dataset = load(f"tool,from,to,VB\nA,{edges},1\n", signals=TIMED | card)
    with noticed() as oddities:
        assert signals(dataset) == [SIGNAL[400:500].tolist()]
    assert (dataset.signals.rate, oddities) == (100, [])


def test_times_outside_the_file_are_refused_and_the_advice_works(tmp_path, load):
    pd.DataFrame({"Time [s]": 20 + np.arange(1000) / 100, "fx": SIGNAL}).to_csv(tmp_path / "log.csv", index=False)
    table = "tool,from,to,VB\nA,4,5,1\n"
    with pytest.raises(BenchError, match=r"runs from 20 to 29\.99 s.*set time: false and rate:"):
        signals(load(table, signals=TIMED))
    assert signals(load(table, signals=TIMED | {"time": False, "rate": 100})) == [SIGNAL[400:500].tolist()]
    with pytest.raises(BenchError, match="row 2: to must be later than from"):
        load("tool,from,to,VB\nA,5,4,1\n", signals=TIMED)


def test_a_log_is_its_own_table_and_is_parsed_once(tmp_path, load, monkeypatch):
    log = log_of_cuts()
    log["VB"] = log["VB"].where(log.index % 50 == 49)  # measured after each cut
    columns = {"order": "cut", "settings": "feed"}
    dataset = load(log.to_csv(index=False), columns, signals={"files": "cuts.csv", "by": "cut"})
    assert (dataset.signals.channels, dataset.signals.rate) == (("fx",), 100)
    assert dataset.table["wear"].tolist() == [0.1, 0.2, 0.3] * 2
    opened, read_top = [], delimited.read_top
    monkeypatch.setattr(delimited, "read_top", lambda *arguments: opened.append(1) or read_top(*arguments))
    assert signals(dataset) == SIGNAL[:300].reshape(6, 50).tolist()
    assert len(opened) == 1


@pytest.mark.parametrize("own_table", [True, False])
def test_cut_numbers_that_repeat_for_each_tool_are_refused_and_the_advice_works(tmp_path, load, own_table):
    log = log_of_cuts(numbered_anew=True)
    log.to_csv(tmp_path / "log.csv", index=False)
    table = (log if own_table else log[["tool", "cut", "VB"]].drop_duplicates()).to_csv(index=False)
    card = {"files": "cuts.csv" if own_table else "log.csv"}
    with pytest.raises(BenchError, match=r'set by: \["tool", "cut"\]'):
        load(table, signals=card | {"by": "cut"})
    dataset = load(table, signals=card | {"by": ["tool", "cut"], "channels": "fx"})
    assert signals(dataset) == SIGNAL[:300].reshape(6, 50).tolist()


def test_a_row_that_its_log_lacks_is_named(tmp_path, load):
    log_of_cuts().to_parquet(tmp_path / "log.parquet")
    dataset = load("tool,cut,VB\nA,02,1\nB,9,2\n", signals={"files": "log.parquet", "by": "cut", "channels": "fx"})
    assert dataset.signal("log.parquet cut=02")[0].tolist() == SIGNAL[50:100].tolist()
    with pytest.raises(BenchError, match="has no rows with cut 9"):
        signals(dataset)


def test_one_more_file_is_read_as_the_card_read_its_own(tmp_path, load):
    frame = pd.DataFrame({"fx": SIGNAL, "fy": SIGNAL[::-1]})
    frame.to_csv(tmp_path / "log.csv", sep=";", decimal=",", index=False, header=False)
    card = TIMED | {"rate": "fs", "resample": 50, "channels": ["fx", "fy"], "header": False, "decimal": ","}
    dataset = load("tool,from,to,fs,VB\nA,4,5,100,1\n", signals=card)
    how = json.loads(json.dumps(dataset.signals.reading))
    assert cell_names(how) == ["fs", "from", "to"]
    again = read_file(tmp_path / "log.csv", how, channels=["fy", "fx"], rate=50, cells={"from": 4, "To": "0:00:05"})
    np.testing.assert_array_equal(again[::-1], dataset.signal(dataset.table["recording"][0]))
    assert read_file(tmp_path / "log.csv", how, channels=["fy"], rate=50).shape == (1, 500)
