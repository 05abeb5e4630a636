"""Labels keep their rows, and stay out of the sensors."""

import numpy as np
import pandas as pd
import pytest

from benchmark import BenchError, Dataset

NOISE = np.random.default_rng(0).normal(size=(50, 2))
FAULTS = {"wear": None, "label": "fault"}


def faults(*labels):
    return "tool,fault\n" + "".join(f"T{row},{label}\n" for row, label in enumerate(labels))


@pytest.mark.parametrize(
    ("name", "value"),
    [("VB [mm]", 0.1), ("vb_um", 100), ("V B (in mm)", 0.1), ("Flank wear", 0.7), ("Verschleiß", 0), ("y", 100)],
)
def test_the_label_in_a_signal_file_is_no_channel_under_any_spelling(tmp_path, read, name, value):
    pd.DataFrame(NOISE, columns=["fx", "vb1"]).assign(**{name: value, "dead": 5.0}).to_csv(tmp_path / "a.csv")
    assert read("a.csv", rate=100)[0].signals.channels == ("fx", "vb1", "dead")


def test_a_card_cannot_list_the_label_as_a_channel(tmp_path, read):
    pd.DataFrame(NOISE, columns=["fx", "VB [mm]"]).to_csv(tmp_path / "a.csv")
    with pytest.raises(BenchError, match=r'"VB \[mm\]" is the label'):
        read("a.csv", rate=100, channels=["fx", "VB [mm]"])


@pytest.mark.parametrize("healthy", ["-", "n/a", "—"])
def test_a_declared_class_counts_though_it_looks_blank(load, healthy):
    dataset = load(faults(healthy, "chipped", ""), FAULTS, classes=[healthy, "chipped"])
    np.testing.assert_array_equal(dataset.labels("fault"), [0, 1, np.nan])


@pytest.mark.parametrize("blank", ["-", "", "NA", "n/a", "null"])
def test_blanks_that_may_be_the_healthy_class_are_asked_about_and_either_advice_works(load, blank):
    table = faults(blank, blank, "chipped", "BUE")
    with pytest.raises(BenchError, match=r"in 2 rows.*blank: healthy.*blank: unknown"):
        load(table, FAULTS)
    named = load(table, FAULTS, blank="healthy")
    assert (named.classes, named.labels("fault").tolist()) == (("healthy", "BUE", "chipped"), [0, 0, 2, 1])
    assert np.isnan(load(table, FAULTS, blank="unknown").labels("fault")).sum() == 2


def test_blanks_beside_a_healthy_class_are_counted_in_a_note(load):
    assert "empty in 2 rows, which are not scored" in load(faults("", "", "ok", "chipped"), FAULTS).notes[0]


WIDE = "cut,VB T1 (mm),VB T2 (mm),feed\n1,0.05,0.06,2\n2,,0.13,2\n3,0.16,,2\n"


def test_a_column_of_wear_for_each_tool(load):
    columns = {"wear": "wear", "order": "cut", "settings": "feed"}
    table = load(WIDE, columns, tool_columns="VB {tool} (mm)").table
    assert table[["tool", "order"]].to_numpy().tolist() == [["T1", 1], ["T1", 2], ["T1", 3], ["T2", 1], ["T2", 2]]
    np.testing.assert_array_equal(table["wear"], [0.05, np.nan, 0.16, 0.06, 0.13])
    assert load(WIDE, columns, tool_columns="*").table["tool"].nunique() == 2
    with pytest.raises(BenchError, match=r'row 3: VB T2 \(mm\) is "O\.13"'):
        load(WIDE.replace("0.13", "O.13"), columns, tool_columns="*")
    with pytest.raises(BenchError, match="row 4: cut is empty"):
        load(WIDE.replace("\n3,", "\n,"), columns, tool_columns="*")


LIVES = "tool,cut,VB,broke,left,rms\nA,1,0.1,,2,1\nA,2,0.3,,1,2\nA,3,0.5,yes,0,3\nB,1,0.2,no,9,1\nB,2,0.6,no,8,2\n"
LIVES += "C,1,0.1,1,1,1\nC,2,0.2,1,0,2\n"


@pytest.mark.parametrize(
    ("columns", "card", "left"),
    [
        ({}, {"limit": 0.4}, [1.5, 0.5, np.nan, 0.5, np.nan, np.nan, np.nan]),
        ({}, {"failed": True, "cap": 1.5}, [1.5, 1, 0, 1, 0, 1, 0]),
        ({"failed": "broke"}, {}, [2, 1, 0, np.nan, np.nan, 1, 0]),
        ({"rul": "left"}, {}, [2, 1, 0, 9, 8, 1, 0]),
    ],
)
def test_a_card_and_a_dataframe_say_where_life_ends(load, tmp_path, columns, card, left):
    columns = {"order": "cut", "wear": "VB", "features": "*"} | columns
    from_card = load(LIVES, columns | {"features": "rms"}, **card)
    from_frame = Dataset.from_frame(pd.read_csv(tmp_path / "cuts.csv"), **columns | {"features": "rms"}, **card)
    for dataset in (from_card, from_frame):
        np.testing.assert_allclose(dataset.life_left()[0], left)


def test_the_end_of_life_is_no_feature():
    frame = pd.DataFrame({"tool": ["A", "A"], "order": [1, 2], "RUL": [1, 0], "failed": [0, 1], "rms": [1.5, 2.5]})
    assert list(Dataset.from_frame(frame).features) == ["rms"]
    assert Dataset.from_frame(frame, wear="RUL").table["rul"].isna().all()


def test_speed_and_orders_are_numbers_or_columns(tmp_path, load):
    pd.DataFrame(NOISE, columns=["fx", "fy"]).to_csv(tmp_path / "a.csv")
    signals = {"files": "{file}", "rate": 100, "speed": "rpm", "orders": {"teeth": "z", "inner": 5.4152}}
    found = load("tool,file,rpm,z,VB\nB,a.csv,900,2,1\nA,a.csv,1800,4,2\n", signals=signals).signals
    assert found.speed.tolist() == [1800, 900]
    assert {name: order.tolist() for name, order in found.orders.items()} == {"teeth": [4, 2], "inner": [5.4152] * 2}
    with pytest.raises(BenchError, match="orders: needs speed:"):
        load(signals=signals | {"speed": None})
