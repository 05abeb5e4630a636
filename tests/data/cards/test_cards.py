"""Cards, DataFrames and the options that every data set has."""

import re

import numpy as np
import pandas as pd
import pytest

from benchmark import BenchError, Dataset
from benchmark.data.load import load_dataset
from benchmark.data.sources import read_signal

FEATURES = "tool,VB,fx__rms,fx__max,ae__rms\nA,0.1,1,2,3\nB,0.2,4,5,6\n"
SIGNALS = {"files": "raw/{file}", "rate": 100}


def recordings(folder, *names, samples=20):
    """Each file holds its own place in `names`, in every other sample."""
    for value, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("fx,fy\n" + f"{value},0\n-1,0\n" * (samples // 2))


def first_samples(dataset):
    return [read_signal(source, None)[0, 0] for source in dataset.signals.sources]


def test_files_are_matched_by_name_and_orders_are_numbers(load, tmp_path):
    recordings(tmp_path, "raw/A/cut_002.csv", "raw/A/cut_010.csv")
    signals = SIGNALS | {"files": "raw/{tool}/cut_{cut:03d}.csv"}
    dataset = load("tool,cut,VB\nA,10,0.5\nA,2.0,0.1\n", {"order": "cut"}, signals=signals)
    assert dataset.table["wear"].tolist() == [0.1, 0.5]
    assert first_samples(dataset) == [0, 1]
    assert dataset.signals.channels == ("fx", "fy")


def test_windows_paths_are_found(load, tmp_path):
    recordings(tmp_path, "raw/day1/a.csv", "raw/day1/b.csv", "raw/day1/c.csv")
    table = "tool,file,VB\nA,raw\\day1\\a.csv,1\nB,.\\RAW\\Day1\\B.CSV,2\nC,D:\\lab\\raw\\day1\\c.csv,3\n"
    assert first_samples(load(table, signals=SIGNALS | {"files": "{file}"})) == [0, 1, 2]


def test_files_without_labels_and_labels_without_files_are_reported(load, tmp_path):
    recordings(tmp_path, "raw/a.csv", "raw/extra.csv")
    dataset = load("tool,file,VB\nA,lost.csv,1\nB,a.csv,2\n", signals=SIGNALS)
    assert dataset.table["wear"].tolist() == [2]
    assert dataset.notes == (
        "Labels without files, left out: 1 row (raw/lost.csv).",
        "Files without labels, not in the table: 1 file (raw/extra.csv).",
    )
    with pytest.raises(BenchError, match=r"The first would be raw/lost\.csv"):
        load("tool,file,VB\nA,lost.csv,1\n", signals=SIGNALS)


def test_loading_opens_only_the_first_signal_file(load, tmp_path):
    recordings(tmp_path, "raw/a.csv")
    (tmp_path / "raw/b.csv").write_text("damaged")
    dataset = load("tool,file,VB\nA,a.csv,1\nB,b.csv,2\n", signals=SIGNALS)
    with pytest.raises(BenchError, match=r"b\.csv"):
        first_samples(dataset)


def test_recordings_are_brought_to_the_lowest_rate(load, tmp_path):
    recordings(tmp_path, "raw/a.csv", "raw/b.csv", samples=100)
    dataset = load("tool,file,fs,VB\nA,a.csv,1000,1\nB,b.csv,2500,2\n", signals=SIGNALS | {"rate": "fs"})
    assert dataset.signals.rate == 1000
    assert [read_signal(source, None).shape[1] for source in dataset.signals.sources] == [100, 40]


def test_one_file_can_hold_many_recordings(load, tmp_path):
    np.savez(tmp_path / "all.npz", a=np.full(9, 1.0), b=np.full(9, 2.0))
    signals = {"files": "all.npz", "variable": "{key}", "rate": 1}
    assert first_samples(load("tool,key,VB\nA,b,1\nB,a,2\n", signals=signals)) == [2, 1]


def test_wear_known_for_only_some_flutes_is_unmeasured(load):
    dataset = load("tool,f1,f2\nA,0.1,0.3\nB,0.9,\nC,,\n", {"wear": ["f1", "f2"]})
    np.testing.assert_array_equal(dataset.table["wear"], [0.3, np.nan, np.nan])
    assert "(f2) for 1 recording, in row 3" in dataset.notes[0]
    assert "f2 is empty" in load("tool,f1,f2\nA,0.1,\n", {"wear": "f?"}).notes[0]


def test_no_column_is_a_feature_unless_named_and_the_label_never_is(load):
    assert load(FEATURES).features is None
    assert list(load(FEATURES, {"features": "*"}).features) == ["fx__rms", "fx__max", "ae__rms"]
    with pytest.raises(BenchError, match='"VB" is the label'):
        load(FEATURES, {"features": ["vb"]})


def test_a_column_has_no_role_by_its_name_alone(load):
    dataset = load("tool,VB,label,order,machine\nA,1,x,2,m1\nA,2,y,1,m2\n")
    assert (dataset.tasks, dataset.ordered, dataset.table["machine"].tolist()) == (("wear",), False, ["m1", "m2"])


def test_order_from_rows_or_dates(load):
    table = "tool,day,VB\nA,2024-03-01,3\nB,2024-01-01,5\nA,2024-02-01,1\n"
    by_row, by_day = (load(table, {"order": order}).table for order in ("row", "day"))
    assert by_row[["order", "wear"]].to_numpy().tolist() == [[1, 3], [2, 1], [1, 5]]
    assert by_day[["clock", "wear"]].to_numpy().tolist() == [[1, 1], [2, 3], [1, 5]]


def test_fault_labels_categories_and_cases(load):
    columns = {"wear": None, "label": "fault", "categories": "alloy", "case": "n"}
    dataset = load("tool,fault,alloy,n\nA,none,1045,1\nB,chipped,C45,1\nC,,C45,2\n", columns, classes="none")
    np.testing.assert_array_equal(dataset.labels("fault"), [0, 1, np.nan])
    assert dataset.table["alloy"].tolist() == ["1045", "C45", "C45"]
    assert dataset.table["case"].is_unique


def test_a_table_without_labels_loads_for_predicting(load, tmp_path):
    assert load("tool,VB,x\nA,,1\n", {"features": "x"}).tasks == ()
    (tmp_path / "cuts.csv").write_text("tool,x\nA,1\n")
    assert load_dataset(tmp_path / "mine.yaml", None, tmp_path, labels=False).features.shape == (1, 1)


def test_options_follow_a_card(load):
    dataset = load(FEATURES, {"features": "*__*"}, ":channels=fx:states=0.15")
    assert dataset.name == "mine:channels=fx:states=0.15"
    assert list(dataset.features) == ["fx__rms", "fx__max"]
    assert dataset.labels("state").tolist() == [0, 1]
    for options, message in {
        ":channels=fxx": 'Did you mean "fx"',
        ":window=8": "needs raw",
        ":states=2+1": "rise",
    }.items():
        with pytest.raises(BenchError, match=message):
            load(FEATURES, {"features": "*__*"}, options)


def test_a_dataframe_has_its_other_numbers_as_features(tmp_path):
    frame = pd.DataFrame({"tool": ["B", "A"], "order": 1, "wear": [2.0, 1.0], "rms": [0.5, 0.25], "note": "x"}, [7, 7])
    dataset = load_dataset(frame, None, tmp_path)
    assert (dataset.name, dataset.features.to_dict("list")) == ("dataframe", {"rms": [0.25, 0.5]})
    named = Dataset.from_frame(
        frame.rename(columns={"tool": "id"}), tool="id", settings=["rms"], unit="mm", states=[1.5]
    )
    assert (named.features, named.settings, named.labels("state").tolist()) == (None, ("rms",), [0, 1])
    with pytest.raises(BenchError, match='no column "tool"'):
        load_dataset(frame.drop(columns="tool"), None, tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("table: a\ncolums: {tool: t}", 'Did you mean "columns"?'),
        ("table: a\ncolumns: {tool: t, waer: v}", 'unknown key "waer" under columns. Did you mean "wear"?'),
        ("table: a\ncolumns: {wear: v}", '"tool" under columns: is missing'),
        ("table: a\ntable: b", 'line 2: "table" is set twice'),
        ("table: a\ncolumns: {tool: t}\nstates: [0,2]", '"states" is 0'),
        ("table: a\ncolumns: {tool: t}\nsignals:\n  files: {file}", "Put quotes"),
        ("table: lost.csv\ncolumns: {tool: t}", "lost.csv: there is no such file"),
        ("features: [*_RMS]", "put it in quotes"),
        ("a: b: c", "line 1"),
        ("table: a\ncolumns: {tool: t}\nfailed: broke", "put failed: under columns"),
        ("- a", "is not a card"),
        ("datasets: demo\nmethods: knn", "is a study, not a card"),
        ("[" * 100_000, "nested more than 10 deep"),
        ("#" * 300_000, "over the limit"),
    ],
    ids=range(14),
)
def test_a_bad_card_says_what_to_mend(tmp_path, text, message):
    (path := tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(BenchError, match=rf"mine\.yaml.*{re.escape(message)}"):
        load_dataset(path, None, tmp_path)


def test_the_phm2010_feature_card_matches_pandas(data_dir, tmp_path):
    dataset = load_dataset(data_dir / "phm2010-features" / "card.yaml", None, tmp_path)
    expected = pd.read_csv(data_dir / "phm2010-features" / "cuts.csv")
    pd.testing.assert_frame_equal(dataset.features, expected.filter(like="__"), rtol=1e-12)
    assert dataset.table["wear"].tolist() == pytest.approx(expected["wear"].tolist(), rel=1e-12)


def test_a_card_in_the_data_directory_is_named_after_its_folder(tmp_path):
    (tmp_path / "mill").mkdir()
    (tmp_path / "mill" / "cuts.csv").write_text("tool,wear\nA,0.1\nB,0.3\n")
    (tmp_path / "mill" / "card.yaml").write_text("table: cuts.csv\ncolumns: {tool: tool, wear: wear}\n")
    dataset = load_dataset("mill:states=0.2", tmp_path, tmp_path)
    assert (dataset.name, dataset.states) == ("mill:states=0.2", (0.2,))
