"""Files that could be read wrongly without any error."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import savemat

from benchmark import BenchError, read_channels
from benchmark.cli.main import main
from benchmark.data import archives
from benchmark.data.load import load_dataset

SAMPLES = np.random.default_rng(0).normal(size=(30, 3)).round(4)
CHANNELS = ["fx", "fy", "fz"]


@pytest.mark.parametrize("header", [CHANNELS, False])
def test_a_gap_at_the_end_does_not_hide_the_tabs(tmp_path, header):
    samples = SAMPLES.copy()
    samples[-5:, 1:] = np.nan
    pd.DataFrame(samples).to_csv(tmp_path / "cut.txt", sep="\t", decimal=",", index=False, header=header)
    np.testing.assert_array_equal(read_channels(tmp_path / "cut.txt", CHANNELS), samples.T)


@pytest.mark.parametrize("index", [False, True])
def test_column_numbers_from_pandas_are_not_a_sample(tmp_path, index):
    pd.DataFrame(SAMPLES).to_csv(tmp_path / "cut.csv", index=index)
    np.testing.assert_array_equal(read_channels(tmp_path / "cut.csv", CHANNELS), SAMPLES.T)


def test_a_trailing_separator_does_not_hide_slipped_cells(load):
    with pytest.raises(BenchError, match="row 3 has more cells"):
        load("tool,VB,a,\nT1,0.1,5,\nT1,0,2,6,\n")


@pytest.fixture
def labelled_signals(tmp_path):
    """A table with paths from another machine, whose signal files repeat the wear."""
    (tmp_path / "raw").mkdir()
    for name, wear in {"a": 0.1, "b": 0.2, "c": 0.3}.items():
        pd.DataFrame(SAMPLES + wear, columns=CHANNELS).assign(vb=wear).to_csv(tmp_path / f"raw/{name}.csv", index=False)
    rows = ["tool,file,VB", r"T1,D:\lab\raw\a.csv,0.1", r"T2,D:\lab\raw\b.csv,0.2", r"T3,D:\lab\raw\c.csv,0.3"]
    (tmp_path / "cuts.csv").write_text("\n".join(rows))


@pytest.mark.usefixtures("labelled_signals")
def test_the_label_in_a_signal_file_is_never_a_channel(load):
    signals = {"files": "{file}", "rate": 100}
    assert list(load(signals=signals).signals.channels) == CHANNELS
    with pytest.raises(BenchError, match='"vb" is the label'):
        load(signals=signals | {"channels": ["fx", "vb"]})


@pytest.mark.usefixtures("labelled_signals")
def test_init_follows_windows_paths_and_leaves_out_the_label(tmp_path):
    assert main(["init", str(tmp_path), "--unit", "mm", "--rate", "100"]) == 0
    assert list(load_dataset(tmp_path / "card.yaml", None, tmp_path).signals.channels) == CHANNELS


def test_a_merged_cell_holds_for_each_of_its_rows(load, tmp_path):
    book = openpyxl.Workbook()
    for row in (["tool", "VB"], [None, "max"], ["T1", 0.1], [None, 0.2], ["T2", 0.3]):
        book.active.append(row)
    for cells in ("A1:A2", "A3:A4"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "cuts.xlsx")
    table = load(columns={"wear": "VB max"}, table="cuts.xlsx", header=[1, 2]).table
    assert table[["tool", "wear"]].to_numpy().tolist() == [["T1", 0.1], ["T1", 0.2], ["T2", 0.3]]


def test_an_empty_setting_does_not_part_a_tool_into_cases(load):
    text = "tool,VB,feed,stock\nT1,0.1,2,steel\nT1,0.2,,n/a\nT2,0.1,2,steel\nT2,0.2,3,steel\n"
    table = load(text, {"settings": ["feed", "stock"]}).table
    assert table.groupby("tool")["case"].nunique().tolist() == [1, 2]
    assert table["feed"].isna().sum() == 1


def test_a_blank_is_not_the_name_of_a_tool(load):
    with pytest.raises(BenchError, match="row 3: tool is empty"):
        load("tool,VB\nT1,0.1\n#N/A,0.2\n")


@pytest.mark.parametrize("name", ["cut.mat", "cut.parquet"])
def test_compressed_files_are_refused_by_their_declared_size(tmp_path, monkeypatch, name):
    savemat(tmp_path / "cut.mat", {"samples": SAMPLES}, do_compression=True)
    pd.DataFrame(SAMPLES, columns=CHANNELS).to_parquet(tmp_path / "cut.parquet")
    monkeypatch.setattr(archives, "MAX_VALUES", 89)
    monkeypatch.setattr("scipy.io.loadmat", None)  # it must not come to loading
    with pytest.raises(BenchError, match="holds 90 values"):
        read_channels(tmp_path / name, CHANNELS)
