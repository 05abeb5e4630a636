"""Files laid out as instruments write them give the samples and the rate that were put in."""

import struct

import numpy as np
import pandas as pd
import pytest
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat, wavfile

from benchmark import BenchError, read_channels
from benchmark.data.formats.layout import Layout
from benchmark.data.formats.oddities import noticed
from benchmark.data.formats.samples import FEWER_SAMPLES, NoSamples

SIGNAL = np.random.default_rng(0).normal(size=(2, 700)).round(4)
TIME = np.arange(700) / 2000


def lvm(columns="One", *, mark=".", separator="\t", segments=1, declared=700, interval="0.000500", comment=""):
    time = [f"{second:.6f}" for second in TIME]
    feed, normal = ([f"{value:.4f}" for value in channel] for channel in SIGNAL)
    names, cells = {
        "No": (["X_Value", "Feed", "Normal"], [[""] * 700, feed, normal]),
        "One": (["X_Value", "Feed", "Normal"], [time, feed, normal]),
        "Multi": (["X_Value", "Feed", "X_Value", "Normal"], [time, feed, time, normal]),
    }[columns]

    def for_each_channel(key, value):
        return [key, *(value if name != "X_Value" else "" for name in names[1:]), ""]

    lines = [["LabVIEW Measurement", ""], ["Separator", "Tab"], ["Decimal_Separator", "."], ["X_Columns", columns]]
    lines += [["Date", "2024/01/29"], ["Time", "08:15:00.25"], ["***End_of_Header***", ""]]
    for rows in np.array_split(np.array(cells).T, segments):
        lines += [["", ""], ["Channels", "2", *[""] * (len(names) - 1)]]
        lines += [for_each_channel("Samples", str(declared // segments)), for_each_channel("Delta_X", interval)]
        lines += [["***End_of_Header***", "", ""], [*names, "Comment"], *rows.tolist()]
    lines[-1] += [comment] if comment else []
    return "".join(separator.join(line) + "\r\n" for line in lines).replace(".", mark).encode("cp1252")


def uff(*, binary=False, declared=700, kind=1, titles=("Feed", "Normal")):
    """After the record layout of data set 58, with six samples to a line."""
    written = b""
    for direction, (title, values) in enumerate(zip(titles, SIGNAL, strict=True), start=1):
        lines = [
            "    -1",
            f"    58b{1:6}{2:6}{11:12}{4 * len(values):12}{0:6}{0:6}{0:12}{0:12}" if binary else "    58",
        ]
        lines += [
            title,
            *["NONE"] * 4,
            f"{kind:5}{0:10}{0:5}{0:10} {'NONE':10}{7:10}{direction:4} {'NONE':10}{0:10}{0:4}",
        ]
        lines += [f"{2:10}{declared:10}{1:10}{0:13.5E}{5e-4:13.5E}{0:13.5E}"]
        lines += [f"{code:10}{0:5}{0:5}{0:5} {'NONE':20} {'NONE':20}" for code in (17, 12, 0, 0)]
        text = "".join("".join(f"{value:13.5E}" for value in values[i : i + 6]) + "\n" for i in range(0, 700, 6))
        body = struct.pack("<700f", *values) if binary else text.encode()
        written += "\n".join([*lines, ""]).encode() + body + b"    -1\n"
    return written


def rows(separator, *columns):
    return "".join(separator.join(map(str, row)) + "\r\n" for row in zip(*columns, strict=True))


def twincat():
    settings = [["Name", "Feed", "Name", "Normal"], ["Data-Type", "REAL64"] * 2, ["SampleTime[ms]", "0.5"] * 2]
    settings += [["Port", "851"] * 2, ["BitMask", "0xffff"] * 2, ["Unit", "(None)"] * 2]
    head = "Name\tScope\t\r\nStarttime of export\t133293940795297500\tMontag, 4. März 2024\t11:27:59.529\r\n\r\n"
    milliseconds = TIME * 1000
    body = rows("\t", milliseconds, SIGNAL[0], milliseconds, SIGNAL[1])
    return (head + rows("\t", *zip(*settings, strict=True)) + "\r\n" + body + "EOF\r\n").encode("cp1252")


def dynamometer():
    head = (
        "DynoWare,Version 3.1\r\nSampling rate [Hz]:,2000\r\nMeasuring time [s]:,0.35\r\nSamples per channel:,700\r\n"
    )
    return (head + "Time,Feed,Normal\r\ns,N,N\r\n" + rows(",", TIME, *SIGNAL)).encode()


INSTRUMENTS = {
    "empty time.lvm": lvm("No"),
    "decimal commas.lvm": lvm("No", mark=","),
    "commas.lvm": lvm(separator=","),
    "time for each channel.lvm": lvm("Multi"),
    "segments.lvm": lvm(segments=7),
    "short segments.lvm": lvm(segments=350),
    "saved by excel.lvm": lvm().replace(b"\r\n", b"\t\t\r\n"),
    "comment.lvm": lvm(comment="Späne") + b"\r\n\r\n",
    "no interval.lvm": lvm(interval="1.000000"),
    "labview.txt": lvm("No"),
    "text.uff": uff(),
    "binary.uff": uff(binary=True),
    "universal.asc": uff(),
    "twincat.csv": twincat(),
    "dynamometer.csv": dynamometer(),
}


@pytest.mark.parametrize("name", INSTRUMENTS)
@pytest.mark.parametrize("card", [{}, {"rate": 2000, "channels": ["feed", "normal"]}], ids=["bare", "told"])
def test_an_instruments_file_gives_its_channels_and_its_rate(tmp_path, read, name, card):
    (tmp_path / name).write_bytes(INSTRUMENTS[name])
    with noticed() as oddities:
        dataset, (signal,) = read(name, **card)
    assert [channel.lower() for channel in dataset.signals.channels] == ["feed", "normal"]
    assert (dataset.signals.rate, oddities) == (2000, [])
    np.testing.assert_allclose(signal, SIGNAL, rtol=1e-6)
    assert sorted(path.suffix for path in tmp_path.iterdir() if path.name != name) == [".csv", ".yaml"]  # no pickle


@pytest.mark.parametrize("card", [{"header": 13}, {"first_row": 14}, {}])
def test_labview_settings_from_before_it_was_a_format_still_work(tmp_path, read, card):
    (tmp_path / "a.lvm").write_bytes(lvm("No"))
    (tmp_path / "b.lvm").write_text("Feed\tNormal\n" + rows("\t", *SIGNAL))
    np.testing.assert_array_equal(read("a.lvm", rate=2000, **card)[1][0], SIGNAL)
    np.testing.assert_array_equal(read("b.lvm", rate=2000)[1][0], SIGNAL)


def test_labviews_rounded_interval_fits_the_true_rate(tmp_path, read):
    (tmp_path / "a.lvm").write_bytes(lvm("No", interval="0.000020"))
    assert read("a.lvm", rate=51_200)[0].signals.rate == 51_200
    (tmp_path / "a.lvm").write_bytes(lvm("No", interval="0.000039"))
    assert read("a.lvm")[0].signals.rate == 25_600


def test_uff_records_with_one_title_are_named_by_their_points_and_spectra_are_refused(tmp_path, read):
    (tmp_path / "a.uff").write_bytes(uff(titles=["Time"] * 2))
    assert read("a.uff")[0].signals.channels == ("7 X", "7 Y")
    (tmp_path / "a.uff").write_bytes(uff(kind=9))
    with pytest.raises(BenchError, match="UFF file with only spectra"):
        read("a.uff")


@pytest.mark.parametrize("channels", [None, ["v"], [None, None, None, None, "v"]])
def test_a_scopes_settings_beside_its_samples_lose_no_sample(tmp_path, read, channels):
    settings = ["Record Length,7.000000e+02", "Sample Interval,5.000000e-04", ",", "Source,CH1", "Vertical Scale,2e-01"]
    (tmp_path / "a.csv").write_text(rows(",", settings + [","] * 695, [""] * 700, TIME - 0.01, SIGNAL[0], [""] * 700))
    dataset, (signal,) = read("a.csv", channels=channels)
    assert dataset.signals.rate == 2000
    np.testing.assert_array_equal(signal, SIGNAL[:1])


def cut_short_tdms(path):
    with TdmsWriter(path) as writer:
        writer.write_segment([ChannelObject("run", "Feed", SIGNAL[0])])
    path.write_bytes(path.read_bytes()[:-800])


def cut_short_wav(path):
    wavfile.write(path, 2000, SIGNAL[0])
    path.write_bytes(path.read_bytes()[:-800])


CUT_SHORT = {
    "a.lvm": lambda path: path.write_bytes(lvm(declared=800)),
    "a.uff": lambda path: path.write_bytes(uff(declared=800)),
    "text.uff": lambda path: path.write_bytes(uff()[: len(uff()) // 2 - 400]),
    "binary.uff": lambda path: path.write_bytes(uff(binary=True)[: len(uff(binary=True)) // 2 - 201]),
    "a.csv": lambda path: path.write_bytes(dynamometer().replace(b",700", b",800")),
    "a.tdms": cut_short_tdms,
    "a.wav": cut_short_wav,
}


@pytest.mark.parametrize("name", CUT_SHORT)
def test_a_file_with_fewer_samples_than_it_declares_is_read_with_a_finding(tmp_path, name):
    CUT_SHORT[name](path := tmp_path / name)
    with noticed() as oddities:
        signal = read_channels(path, ["Feed"])
    np.testing.assert_allclose(signal[0, :600], SIGNAL[0, :600], rtol=1e-6)
    assert [what for what, _ in oddities] == [FEWER_SAMPLES]


def save_mat(path, variables, version):
    with pd.option_context("future.infer_string", True):  # importing mat-io sets it
        import matio

        matio.save_to_mat(path, variables, version=version)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("version", ["v7", "v7.3"])
def test_matlab_tables_timetables_and_cells_are_read_and_other_objects_passed_over(tmp_path, read, version):
    table = pd.DataFrame({"Feed": SIGNAL[0], "Normal": SIGNAL[1]})
    cells = np.empty((1, 2), dtype=object)
    cells[0, 0], cells[0, 1] = SIGNAL.T * 2, SIGNAL.T
    objects = {"started": np.array([["2024-01-29"]], "M8[ms]"), "who": np.array([["Ann"]], np.dtypes.StringDType())}
    files = {
        "table.mat": ({"log": table, "Fs": np.array([[2000.0]])}, {}),
        "timetable.mat": ({"log": table.set_index(pd.to_timedelta(TIME, "s").rename("Time"))}, {}),
        "matrix.mat": ({"force": SIGNAL.T, "t": TIME}, {}),
        "vectors.mat": ({"a": SIGNAL[0], "b": SIGNAL[1], "time": TIME, "calibration": np.eye(3)}, {}),
        "cells.mat": ({"passes": cells, "fs": np.array([[2000.0]])}, {"variable": "passes.2"}),
    }
    for name, (variables, card) in files.items():
        save_mat(tmp_path / name, variables | objects, version)
        dataset, (signal,) = read(name, **card)
        assert dataset.signals.rate == 2000
        np.testing.assert_array_equal(signal, SIGNAL)
    save_mat(tmp_path / "objects.mat", objects, version)
    with pytest.raises(BenchError, match="holds no array or table of numbers"):
        read("objects.mat", rate=2000)


@pytest.mark.parametrize("variable", ["runs.{cut}", "runs({cut})", "runs{{cut}}"])
def test_each_struct_of_an_array_is_a_recording(tmp_path, load, variable):
    runs = np.array([(SIGNAL[0] * run, SIGNAL[1], run) for run in range(1, 12)], [("fx", "O"), ("fy", "O"), ("n", "O")])
    savemat(tmp_path / "all.mat", {"runs": runs})
    dataset = load("tool,cut,VB\nA,1,1\nB,11,2\n", signals={"files": "all.mat", "variable": variable, "rate": 1})
    assert dataset.signals.channels == ("fx", "fy")
    np.testing.assert_array_equal(dataset.signal("B/1")[0], SIGNAL[0] * 11)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", ["切削力X(N)", "振动(g)"]),
        ("gbk", ["通道1", "通道2"]),
        ("shift_jis", ["切削力", "振動データ"]),
        ("cp1252", ["Weg [µm]", "Temp °C"]),
        ("cp1252", ["a [m/s²]", "Größe"]),
    ],
)
def test_names_come_back_from_a_code_page(tmp_path, read, encoding, names):
    (tmp_path / "a.csv").write_bytes((",".join(names) + "\r\n" + rows(",", *SIGNAL)).encode(encoding))
    assert list(read("a.csv", rate=1)[0].signals.channels) == names


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("a.txt", "2024-01-29T08:15:00.1Z|mode|AUTO|load|12\n2024-01-29T08:15:00.2Z|load|17\n", "an MTConnect log"),
        ("a.txt", "* uuid: x\n2024-01-29T08:15:00Z|Xabs|1.5\n2024-01-29T08:15:01Z|Yabs|2.5\n", "an MTConnect log"),
        ("a.xml", '<?xml version="1.0"?>\n<MTConnectStreams>', "an MTConnect log"),
        ("a.json", '{"fx": [1, 2]}', "JSON"),
        ("a.dxd", "\0\1", "a Dewesoft file"),
    ],
)
def test_a_layout_that_is_not_read_is_refused_by_name(tmp_path, name, text, kind):
    (tmp_path / name).write_text(text)
    with pytest.raises(BenchError, match=f"{name} is {kind}"):
        read_channels(tmp_path / name, ["load"])


@pytest.mark.parametrize("length", [30, 700])
@pytest.mark.parametrize("footer", ["EOF", "\n[End]\nChecked by Ann", "Mean,0.5", "Samples:,700"])
def test_closing_lines_are_no_samples(tmp_path, length, footer):
    (path := tmp_path / "a.csv").write_text(
        "t,fx\n" + rows(",", TIME[:length], SIGNAL[0, :length]) + footer, newline=""
    )
    np.testing.assert_array_equal(read_channels(path, ["fx"]), SIGNAL[:1, :length])


@pytest.mark.parametrize("blank", ["", "NaN", "#N/A"])
def test_channels_that_all_drop_out_at_the_end_leave_a_gap(tmp_path, blank):
    dropped = [[*channel[:600], *[blank] * 100] for channel in SIGNAL]
    (path := tmp_path / "a.csv").write_text("t,fx,fy\n" + rows(",", TIME, *dropped), newline="")
    assert np.isnan(read_channels(path, ["fx", "fy"])).sum(axis=1).tolist() == [100, 100]
    path.write_text("fx,fy\n" + rows(",", *dropped), newline="")
    with noticed() as oddities:
        signal = read_channels(path, ["fx", "fy"])
    assert np.isnan(signal[:, 600:]).sum() == 200 or oddities[0][1] == "100 rows"


def test_a_word_in_place_of_the_last_samples_is_no_footer(tmp_path):
    (path := tmp_path / "a.csv").write_text("fx,fy\n" + rows(",", *SIGNAL) + "ERR,ERR\n" * 5, newline="")
    with pytest.raises(BenchError, match='row 702: fx is "ERR"'):
        read_channels(path, ["fx", "fy"])


@pytest.mark.parametrize("text", ["", "\n", "fx,fy\n", "fx,fy\nN,N\n"])
def test_a_file_without_samples_says_so_and_does_not_stop_the_card_loading(tmp_path, load, text):
    (tmp_path / "a.csv").write_text(text)
    (tmp_path / "b.csv").write_text("time,fx,fy\n" + rows(",", TIME, *SIGNAL), newline="")
    dataset = load("tool,file,VB\nA,a.csv,1\nB,b.csv,2\n", signals={"files": "{file}"})
    with pytest.raises(NoSamples):
        dataset.signal("a.csv")


@pytest.mark.parametrize("header", ["temperature", "# Temperature [°C]", "Spindle current\n[A]"])
def test_a_files_only_column_is_not_read_under_another_name(tmp_path, header):
    (path := tmp_path / "a.csv").write_text(f"{header}\n1.5\n2.5\n", encoding="utf-8")
    with pytest.raises(BenchError, match=r'no channel "force".*header: false'):
        read_channels(path, ["force"])
    assert read_channels(path, ["force"], Layout(header=())).tolist() == [[1.5, 2.5]]


def test_a_files_only_variable_is_not_read_as_another_quantity(tmp_path):
    savemat(path := tmp_path / "a.mat", {"temperature": SIGNAL[0]})
    with pytest.raises(BenchError, match="set variable: temperature"):
        read_channels(path, ["force"])
    assert read_channels(path, ["force"], Layout(variable="temperature")).shape == (1, 700)
    savemat(path, {"data": SIGNAL[0]})
    assert read_channels(path, ["force"]).shape == (1, 700)
