"""A file's own time gives its rate, and is never a channel."""

import h5py
import numpy as np
import pandas as pd
import pytest
from nptdms import ChannelObject, TdmsWriter
from scipy.io import wavfile

from benchmark import BenchError
from benchmark.data.formats.oddities import noticed

RANDOM = np.random.default_rng(0)
COUNT = 4000


def save(path, time, name="Time (s)", form="%.6f", signal=None):
    signal = RANDOM.normal(size=len(time)) if signal is None else signal
    pd.DataFrame({name: time, "ax": signal}).to_csv(path, index=False, float_format=form)


def seconds(rate, start=0.0):
    return start + np.arange(COUNT) / rate


def stamps(rate):
    return pd.Series(pd.Timestamp("2024-01-29 23:59:59") + pd.to_timedelta(seconds(rate), "s"))


TIMES = {
    "seconds": (1650, "Time (s)", seconds(1650, 2).round(6)),
    "no unit": (25_600, "time", seconds(25_600).round(6)),
    "rounded to milliseconds": (640, "t", seconds(640).round(3)),
    "milliseconds": (8000, "time_ms", seconds(8000) * 1000),
    "microseconds": (25_000, "Zeit [µs]", np.arange(COUNT) * 40),
    "unix": (100, "timestamp", 1_706_500_000_000 + np.arange(COUNT) * 10),
    "dates": (2000, "stamp", stamps(2000)),
    "dates with dots": (500, "Datum", stamps(500).dt.strftime("%d.%m.%Y %H:%M:%S,%f")),
    "whole seconds": (250, "when", stamps(250).dt.strftime("%Y-%m-%dT%H:%M:%SZ")),
    "time of day": (1000, "Time", stamps(1000).dt.strftime("%H:%M:%S.%f")),
}


@pytest.mark.parametrize("kind", TIMES)
def test_a_time_column_gives_the_rate_and_contradicts_a_wrong_one(tmp_path, read, kind):
    rate, name, time = TIMES[kind]
    save(tmp_path / "a.csv", time, name)
    with noticed():
        dataset, (signal,) = read("a.csv")
        assert (dataset.signals.rate, dataset.signals.channels, signal.shape) == (rate, ("ax",), (1, COUNT))
        assert read("a.csv", rate=rate)[1][0].shape == (1, COUNT)
    with pytest.raises(BenchError, match=rf"a\.csv \({rate} Hz"):
        read("a.csv", rate=rate * 1.5)


def test_files_at_several_rates_are_all_named_and_either_advice_works(tmp_path, read):
    def tone(rate):
        return np.sin(2 * np.pi * 50 * seconds(rate))

    save(tmp_path / "a.csv", seconds(1600), signal=tone(1600))
    save(tmp_path / "b.csv", seconds(8000), signal=tone(8000))
    with TdmsWriter(tmp_path / "c.tdms") as writer:
        writer.write_segment([ChannelObject("run", "ax", tone(2000), {"wf_increment": 1 / 2000})])
    with h5py.File(tmp_path / "d.h5", "w") as file:
        file.create_dataset("run/ax", data=tone(3200)).attrs["sampling_rate"] = 3200
    files = ["b.csv", "a.csv", "c.tdms", "d.h5"]
    with pytest.raises(BenchError, match=r"b\.csv \(8000 Hz.*c\.tdms \(2000 Hz.*d\.h5.*Remove rate:.*time: false"):
        read(*files, rate=1600, channels=["ax"])
    dataset, signals = read(*files, channels=["ax"])
    assert dataset.signals.rate == 1600
    for (signal,) in signals:
        np.testing.assert_allclose(signal[20:700], tone(1600)[20:700], atol=0.01)
    assert [signal.shape[1] for signal in read(*files, channels=["ax"], rate=1600, time=False)[1]] == [COUNT] * 4


def test_a_contradiction_is_refused_in_any_file_of_many(tmp_path, read):
    for number in range(40):
        save(tmp_path / f"{number}.csv", seconds(500 if number == 1 else 1000)[:20])
    with pytest.raises(BenchError, match=r"1\.csv was recorded at 500 Hz"):
        read(*(f"{number}.csv" for number in range(40)), rate=1000)


def test_sound_files_are_brought_to_the_lowest_rate(tmp_path, read):
    for name, rate in {"a.wav": 2000, "b.wav": 1000}.items():
        wavfile.write(tmp_path / name, rate, RANDOM.normal(size=rate))
    assert [signal.shape for signal in read("a.wav", "b.wav")[1]] == [(1, 1000)] * 2


@pytest.mark.parametrize("name", ["Time [s]", "elapsed", None])
@pytest.mark.parametrize("fault", ["blank", "swapped", "zero", "text"])
def test_one_bad_stamp_neither_makes_time_a_channel_nor_changes_the_rate(tmp_path, read, name, fault):
    time = seconds(1000, 60).round(3).astype(object)
    time[700:702] = {"blank": ["", time[701]], "swapped": time[[701, 700]], "zero": [0, time[701]], "text": "?"}[fault]
    frame = pd.DataFrame({name: time, "ax": RANDOM.normal(size=COUNT)})
    frame.to_csv(tmp_path / "a.csv", index=False, header=name is not None)
    with noticed():
        dataset, (signal,) = read("a.csv", rate=1000)
    assert len(dataset.signals.channels) == 1
    np.testing.assert_allclose(signal[0], frame["ax"])


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("time", np.arange(COUNT)),
        ("time", np.arange(COUNT) * 10),
        ("time", seconds(100) * 1000 + 0.5),
        ("position", seconds(7)),
        ("Time (s)", np.cumsum(RANDOM.uniform(0.005, 0.0156, COUNT))),
    ],
    ids=["a count", "milliseconds", "fractions of them", "a distance", "a logger's jitter"],
)
def test_a_right_card_is_not_refused(tmp_path, read, name, time):
    save(tmp_path / "a.csv", time, name)
    with noticed() as oddities:
        assert read("a.csv", rate=100)[0].signals.channels == ("ax",)
    assert oddities == []


def test_a_time_in_an_unknown_unit_gives_no_rate(tmp_path, read):
    save(tmp_path / "a.csv", np.arange(COUNT) * 10, "time")
    with pytest.raises(BenchError, match='names no unit for its column "time"'):
        read("a.csv")


def test_a_real_bearings_clock_columns_give_its_published_rate(data_dir, read):
    paths = sorted((data_dir / "femto").glob("*/Bearing1_[14]/acc_*.csv"))[::20]
    with noticed() as oddities:
        dataset, signals = read(*paths, rate=25_600)
    assert (dataset.signals.channels, oddities) == (("ch5", "ch6"), [])
    np.testing.assert_array_equal(signals[-1], pd.read_csv(paths[-1], header=None).iloc[:, 4:].T)
    assert read(paths[0])[0].signals.rate == 25_600
