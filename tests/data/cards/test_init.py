"""`bench init` writes a card that loads, and guesses neither the unit nor the features."""

import itertools

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.io import savemat

from benchmark import BenchError
from benchmark.data.cards.drafting.draft import write_card
from benchmark.data.cards.drafting.lines import Told
from benchmark.data.load import load_dataset

CUTS = [(tool, cut) for tool in ("T1", "T2") for cut in (1, 2, 3)]


def record(folder, pattern):
    for tool, cut in CUTS:
        (path := folder / pattern.format(tool=tool, cut=cut)).parent.mkdir(parents=True, exist_ok=True)
        signal = np.c_[np.arange(20), np.random.default_rng(cut).normal(size=20)]
        np.savetxt(path, signal, "%.4f", ",", header="time,fx", comments="")


@pytest.mark.parametrize(
    ("pattern", "cell", "template"),
    [
        ("raw/{tool}_{cut}.csv", "{tool}_{cut}.csv", "raw/{File}"),
        ("raw/{tool}/{cut}.txt", "{tool}\\{cut}", "raw/{File}.txt"),
        ("{tool}_{cut}.csv", "", "{Tool ID}_{Cut no}.csv"),
        ("{tool}/cut_{cut:03d}.csv", "", "{Tool ID}/cut_{Cut no:03d}.csv"),
    ],
)
def test_a_folders_table_and_recordings_are_joined(tmp_path, pattern, cell, template):
    record(tmp_path, pattern)
    rows = (f"{tool};{cut};{cell.format(tool=tool, cut=cut)};0,5;0,{cut}\n" for tool, cut in CUTS)
    (tmp_path / "wear.csv").write_text("Trial of May\nTool ID;Cut no;File;Feed;VB [mm]\n" + "".join(rows))
    card, tasks = write_card(tmp_path, None, Told(rate=100))
    assert yaml.safe_load(card.read_text())["signals"]["files"] == template
    assert [task.partition(":")[0] for task in tasks] == ["unit"]
    dataset = load_dataset(card, None, tmp_path)
    assert dataset.table["wear"].tolist() == [0.1, 0.2, 0.3] * 2
    assert (dataset.unit, dataset.settings, dataset.signals.channels) == ("", ("Feed",), ("fx",))
    guessed = {line.split(":")[0].strip() for line in card.read_text().splitlines() if "# guess" in line}
    assert guessed == {"table", "files", "channels", "tool", "order", "settings", "wear"}


def test_features_are_taken_only_when_told_and_nothing_is_overwritten(tmp_path):
    (table := tmp_path / "cuts.csv").write_text('tool,VB,a_RMS,"odd: #\nname"\nA,1,2,3\nB,2,3,4\n')
    assert load_dataset(write_card(table, None, Told())[0], None, tmp_path).features is None
    with pytest.raises(BenchError, match="exists already"):
        write_card(table, None, Told())
    (tmp_path / "cards").mkdir()
    card, tasks = write_card(table, tmp_path / "cards" / "mine.yaml", Told("µm", features=("*_RMS",)))
    dataset = load_dataset(card, None, tmp_path)
    assert (list(dataset.features), dataset.unit, tasks) == (["a_RMS"], "µm", [])


def test_a_folder_without_a_table_gets_one_to_fill_in(tmp_path):
    record(tmp_path, "{tool}/{cut}.csv")
    card, tasks = write_card(tmp_path, None, Told("mm", 100))
    assert "fill in its wear" in tasks[0]
    assert load_dataset(card, None, tmp_path).table["tool"].tolist() == [tool for tool, _ in CUTS]


def drafted(source, **told):
    """The card's content, and the tasks as one text."""
    card, tasks = write_card(source, None, Told(**told))
    return yaml.safe_load(card.read_text(encoding="utf-8")), " ".join(tasks)


def experiments(**columns):
    """Six cutters, each used in four experiments."""
    rows = np.arange(48)
    known = {"cutter": [f"SN{row // 8}" for row in rows], "experiment": rows // 2, "edge": rows % 2, "one": "A"}
    return pd.DataFrame({name: known[kind] for name, kind in columns.items()} | {"VB": rows / 100, "a_rms": rows**0.5})


TOOL_NAMES = ["Tool serial", "Tool code", "Cutting edge", "Edge ID", "Drill ID", "End mill", "Tool SN", "Tool_ID"]
TOOL_NAMES += ["ToolNo", "Tool #", "WZ-Nr", "Insert edge"]


@pytest.mark.parametrize("name", TOOL_NAMES)
def test_an_experiment_is_not_taken_for_the_tool(tmp_path, name):
    experiments(**{"Experiment": "experiment", name: "cutter"}).to_csv(tmp_path / "t.csv", index=False)
    assert drafted(tmp_path / "t.csv", features=("*_rms",))[0]["columns"]["tool"] == name


@pytest.mark.parametrize(
    "columns",
    [
        {"Experiment": "experiment"},
        {"Experiment": "experiment", "Marking": "cutter"},
        {"Case": "experiment", "Marking": "cutter"},
        {"Tool": "cutter", "Edge ID": "edge"},
        {"Tool": "one", "Marking": "cutter"},
    ],
)
def test_a_doubtful_tool_is_left_to_the_user_with_the_candidates(tmp_path, columns):
    experiments(**columns).to_csv(tmp_path / "t.csv", index=False)
    card, tasks = drafted(tmp_path / "t.csv", features=("*_rms",))
    assert card["columns"]["tool"] == "FILL_IN"
    assert all(f"{name} (" in tasks for name in columns)
    with pytest.raises(BenchError, match="tool: is still FILL_IN"):
        load_dataset(tmp_path / "card.yaml", None, tmp_path)


def write_files(folder, names, columns=2, header=""):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(folder / name, np.random.default_rng(0).normal(size=(20, columns)), "%.3f", "\t", header=header)


@pytest.mark.parametrize(
    "pattern", ["{fault}_{rpm}/{take}.csv", "{rpm}rpm/{fault}/rec{take}.csv", "{fault}_Bearing_{rpm}_T{take}.csv"]
)
def test_classes_in_names_are_labels_and_no_folder_becomes_a_bearing(tmp_path, pattern):
    combinations = itertools.product(["Good", "Inner", "Outer"], [700, 900], [1, 2])
    write_files(tmp_path, [pattern.format(fault=fault, rpm=rpm, take=take) for fault, rpm, take in combinations])
    card, tasks = drafted(tmp_path, rate=100)
    assert (card["columns"], "unit" in card, "wear" in tasks) == ({"tool": "FILL_IN", "label": "label"}, False, False)
    assert "label (if each class has one bearing" in tasks
    card["columns"]["tool"] = "label"
    (tmp_path / "card.yaml").write_text(yaml.safe_dump(card))
    table = load_dataset(tmp_path / "card.yaml", None, tmp_path).table
    assert table["tool"].value_counts().to_dict() == {"Good": 4, "Inner": 4, "Outer": 4}


@pytest.mark.parametrize(
    ("names", "tools", "order"),
    [
        (["Unit1/acc_10.csv", "Unit1/acc_9.csv", "Unit2/acc_1.csv"], ["Unit1", "Unit1", "Unit2"], [9, 10, 1]),
        (["T1_cut2.csv", "T1_cut3.csv", "T12_cut2.csv"], ["T1", "T1", "T12"], [2, 3, 2]),
        (["c1/c_1_002.csv", "c1/c_1_003.csv", "c4/c_4_001.csv"], ["c1", "c1", "c4"], [2, 3, 1]),
        (["a/1970.01.02.12.00.00", "a/1970.01.03.00.00.00"], ["a", "a"], [1.5, 2]),
        (["T1/02.02.1970.txt", "T1/31.01.1970.txt"], ["T1", "T1"], [30, 32]),
    ],
)
def test_the_order_comes_from_numbered_or_time_stamped_names(tmp_path, names, tools, order):
    write_files(tmp_path, names)
    assert "header" not in drafted(tmp_path, rate=100)[1]
    table = load_dataset(tmp_path / "card.yaml", None, tmp_path).table
    assert (table["tool"].tolist(), table["order"].tolist()) == (tools, order)


@pytest.mark.parametrize(
    "folders", [["700rpm", "900rpm"], ["day1", "day2"], ["steel/T1", "iron/T1"], ["Alpha", "Beta"]]
)
def test_folders_that_may_not_be_tools_are_only_offered(tmp_path, folders):
    write_files(tmp_path, [f"{folder}/{cut}.csv" for folder in folders for cut in (1, 2)])
    card, tasks = drafted(tmp_path, rate=100)
    assert (card["columns"]["tool"], "folder (2 values)" in tasks) == ("FILL_IN", True)


def test_clock_columns_are_passed_over_and_files_of_another_shape_set_apart(tmp_path):
    write_files(tmp_path, ["Bearing1/temp_1.csv"], columns=5)
    for name in ("Bearing1/acc_1.csv", "Bearing1/acc_2.csv"):
        clock = [np.full(50, 9), np.full(50, 39), np.full(50, 5), 1000 + 40 * np.arange(50)]
        np.savetxt(tmp_path / name, np.c_[*clock, np.random.default_rng(0).normal(size=(50, 2))], "%g", ";")
    card, tasks = drafted(tmp_path)
    assert (card["signals"]["channels"], card["signals"]["rate"]) == ([None] * 4 + ["ch5", "ch6"], 25_000)
    assert "lists 2 recordings" in tasks
    assert "another shape than the recordings: 1 file (Bearing1/temp_1.csv)" in tasks


@pytest.mark.parametrize("table_apart", [False, True])
def test_a_log_of_all_cuts_is_told_apart_by_its_column(tmp_path, table_apart):
    cut = np.arange(600) // 100
    log = pd.DataFrame({"tool": cut // 3, "cut_id": cut % 3, "time": np.arange(600) / 50, "VB": cut / 10})
    log["fx"] = np.random.default_rng(0).normal(size=600)
    log.drop(columns="VB" if table_apart else []).to_csv(tmp_path / "log.csv", index=False)
    if table_apart:
        log[["tool", "cut_id", "VB"]].drop_duplicates().to_csv(tmp_path / "wear.csv", index=False)
    assert drafted(tmp_path, unit="mm")[1] == ""
    dataset = load_dataset(tmp_path / "card.yaml", None, tmp_path)
    assert (dataset.signals.channels, dataset.signals.rate) == (("fx",), 50)
    assert dataset.table["wear"].tolist() == [0, 0.1, 0.2, 0.3, 0.4, 0.5]


@pytest.mark.parametrize("header", ["T1,T2", "VB T1 [mm],VB T2 [mm]"])
def test_a_column_for_each_tool_is_recognised(tmp_path, header):
    record(tmp_path, "raw/{tool}_{cut}.csv")
    (tmp_path / "wear.csv").write_text(f"cut,{header}\n1,0.05,0.06\n2,0.1,0.13\n3,0.16,\n4,,\n")
    assert drafted(tmp_path, unit="mm", rate=100)[1] == ""
    dataset = load_dataset(tmp_path / "card.yaml", None, tmp_path)
    np.testing.assert_array_equal(dataset.table["wear"], [0.05, 0.1, 0.16, 0.06, 0.13, np.nan])
    assert dataset.notes == ()


def test_flutes_are_not_taken_for_tools_and_words_are_labels(tmp_path):
    (tmp_path / "t.csv").write_text("cut,flute_1,flute_2,result\n1,1,2,sharp\n2,2,3,sharp\n3,3,4,dull\n")
    assert drafted(tmp_path / "t.csv")[0]["columns"]["wear"] == ["flute_1", "flute_2"]
    (tmp_path / "card.yaml").unlink()
    (tmp_path / "t.csv").write_text("tool,wear\nA,low\nB,low\nC,high\n")
    assert drafted(tmp_path / "t.csv")[0]["columns"] == {"tool": "tool", "label": "wear"}


def test_a_real_tables_settings_are_offered(data_dir, tmp_path):
    source = tmp_path / "metadata.csv"
    source.write_bytes((data_dir / "awkward-tables" / "piecuch-metadata.csv").read_bytes())
    columns = drafted(source)[0]["columns"]
    assert (columns["tool"], columns["rul"]) == ("ToolIndex", "CycleToFailure")
    assert {"ADOC [mm]", "HardnessMean [HRC]", "ToolRotation [rpm]", "FeedRate [mm/min]"} <= set(columns["settings"])


def test_variables_that_are_named_after_their_file_become_patterns(tmp_path):
    for number in (97, 105):
        savemat(tmp_path / f"{number}.mat", {f"X{number:03d}_{end}": [number, 0.0] for end in ("DE", "FE")})
    (tmp_path / "index.csv").write_text("file,bearing,fault\n97.mat,A,normal\n105.mat,B,inner\n")
    assert drafted(tmp_path, rate=100)[0]["signals"]["channels"] == ["X*_DE", "X*_FE"]
    assert load_dataset(tmp_path / "card.yaml", None, tmp_path).signal("105.mat")[:, 0].tolist() == [105, 105]


def test_the_sheet_with_the_wear_is_found_among_notes(tmp_path):
    record(tmp_path, "{tool}_{cut}.csv")
    log = pd.DataFrame(CUTS, columns=["tool", "cut"]).assign(VB=0.1)
    with pd.ExcelWriter(tmp_path / "trial.xlsx") as book:
        pd.DataFrame({"Machine": ["DMU 50"], "Operator": ["early shift"]}).to_excel(book, sheet_name="Notes")
        log.to_excel(book, sheet_name="May", index=False)
    card, tasks = drafted(tmp_path, unit="mm", rate=100)
    assert (card["sheet"], card["signals"]["files"], tasks) == ("May", "{tool}_{cut}.csv", "")

    (tmp_path / "card.yaml").unlink()
    with pd.ExcelWriter(tmp_path / "trial.xlsx", mode="a") as book:
        log.to_excel(book, sheet_name="June", index=False)
    with pytest.raises(BenchError, match=r"May, June\. Name one with --sheet"):
        drafted(tmp_path)


def test_files_are_found_by_whole_numbers_that_were_written_with_decimals(tmp_path):
    record(tmp_path, "Insert {tool[1]}/Pass {cut:02d}.csv")
    (tmp_path / "log.csv").write_text("Insert,Pass,VB\n" + "".join(f"{t[1]}.0,{cut}.0,0.{cut}\n" for t, cut in CUTS))
    card, _ = write_card(tmp_path, None, Told("mm", rate=100))
    names = load_dataset(card, None, tmp_path).table["recording"].tolist()
    assert names == [f"Insert {tool[1]}/Pass 0{cut}.csv" for tool, cut in CUTS]
