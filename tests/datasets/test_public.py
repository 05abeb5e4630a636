"""The public data sets: on real files where they are at hand, and otherwise on files made in their layout."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat, savemat

from benchmark import BenchError, registry
from benchmark.data.checks.review import findings
from benchmark.data.load import load_dataset
from benchmark.data.sources import read_signal
from benchmark.data.survey import survey_recording
from benchmark.plugins import load_installed
from benchmark_datasets.bearings import fault_orders
from benchmark_datasets.cwru import ORDERS

PUBLIC = [
    "nasa",
    "phm2010",
    "cwru",
    "paderborn",
    "bosch",
    "umich",
    "vicomtech",
    "ksf",
    "femto",
    "cmapss",
    "cwru-faults",
    "phm2010-features",
]


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads with the network cut off: every download fails."""

    def refuse(_, url, *rest):
        raise BenchError(f"Would download {url}")

    load_installed()
    monkeypatch.setattr("benchmark.data.transfer.Transfers.fetch", refuse)
    return lambda name, folder: load_dataset(name, folder, tmp_path / "cache")


@pytest.mark.parametrize("name", PUBLIC)
def test_each_declares_its_facts_and_says_how_to_get_its_files(load, tmp_path, name):
    assert set(registry.datasets[name].facts) >= {"tools", "conditions", "tasks", "unit", "licence", "citation"}
    with pytest.raises(BenchError, match=r"https://|Kaggle|pip install"):
        load(name, tmp_path)


def test_nasa_has_its_published_counts(load, data_dir):
    dataset = load("nasa", data_dir)
    table = dataset.table
    assert (len(table), table["wear"].count(), table["tool"].nunique(), table["condition"].nunique()) == (
        165,
        145,
        16,
        8,
    )
    assert pd.Series(dataset.labels("state")).value_counts().to_dict() == {0: 49, 1: 84, 2: 12}
    assert set(table["material"]) == {"cast iron", "steel"}
    assert max(np.abs(signal).max() for signal in dataset.signals.sources) < 11
    run = loadmat(data_dir / "nasa" / "mill.mat", simplify_cells=True)["mill"][110]
    (row,) = np.flatnonzero((table["tool"] == str(run["case"])) & (table["order"] == run["run"]))
    assert table["wear"][row] == run["VB"]
    np.testing.assert_array_equal(dataset.signals.sources[row][1], run["smcDC"])


def test_nasa_is_prepared_as_the_papers_did_only_on_request(load, data_dir):
    plain, omitted, lstm, deep = (
        load(f"nasa{each}", data_dir) for each in ("", ":omit=105", ":paper=lstm", ":paper=del")
    )
    assert len(lstm.table) == 164
    pd.testing.assert_frame_equal(omitted.table, lstm.table)
    assert len(deep.table) == 167 - 8 - 1  # the paper keeps one of the corrupt runs
    before = dict(zip(plain.table["recording"], plain.signals.sources, strict=True))
    after = dict(zip(deep.table["recording"], deep.signals.sources, strict=True))
    assert sum(not np.array_equal(before[name], after[name]) for name in after) == 26
    assert after["case3-run9"][0, 110] == pytest.approx(before["case3-run9"][0, 100:120].mean())


def test_nasa_reads_the_channels_that_a_copy_has(load, data_dir, tmp_path):
    (tmp_path / "nasa").mkdir()
    (tmp_path / "nasa" / "mill.mat").write_bytes((data_dir / "nasa" / "mill-first-two-runs.mat").read_bytes())
    dataset = load("nasa", tmp_path)
    assert (len(dataset.signals.channels), dataset.notes) == (6, ("This copy has 2 of the 167 runs.",))
    assert load("nasa:channels=AE_table+smcDC", data_dir).signals.channels == ("smcDC", "AE_table")


def test_a_damaged_file_is_named(load, tmp_path):
    (tmp_path / "nasa").mkdir()
    (tmp_path / "nasa" / "mill.mat").write_text("<html>Not found</html>")
    with pytest.raises(BenchError, match=r"mill\.mat cannot be read"):
        load("nasa", tmp_path)


def test_cwru_agrees_with_its_index_and_has_one_rate(load, data_dir):
    dataset = load("cwru", data_dir)
    index = pd.read_csv(data_dir / "cwru" / "INDEX.csv", index_col="file").loc[dataset.table["recording"]]
    assert index["load_hp"].tolist() == dataset.table["load"].tolist()
    assert index["label"].str[0].str.lower().tolist() == dataset.table["label"].str[0].tolist()
    assert dataset.table["tool"].nunique() == 10
    assert "98.mat, 99.mat, 100.mat" in dataset.notes[0]
    healthy = dataset.signals.sources[dataset.table["label"].tolist().index("normal")]
    assert read_signal(healthy, None).shape[1] == pytest.approx(loadmat(healthy.path)["X097_DE_time"].size / 4, abs=1)


def test_cwru_takes_a_files_own_variables(load, tmp_path):
    (tmp_path / "cwru").mkdir()
    arrays = {f"X0{number}_{end}_time": np.full((number, 1), number) for number in (98, 99) for end in ("DE", "FE")}
    savemat(tmp_path / "cwru" / "99.mat", arrays)
    assert (read_signal(load("cwru", tmp_path).signals.sources[0], None) == 99).all()


@pytest.mark.parametrize(("name", "tools", "labels"), [("bosch", 15, [70, 35]), ("umich", 18, [8, 10])])
def test_fault_sets_have_their_counts(load, data_dir, name, tools, labels):
    dataset = load(name, data_dir)
    assert dataset.table["tool"].nunique() == tools
    assert np.bincount(dataset.labels("fault").astype(int)).tolist() == labels
    assert len(read_signal(dataset.signals.sources[0], None)) == len(dataset.signals.channels)


def test_bosch_windows_of_one_recording_share_a_capture(load, tmp_path):
    (folder := tmp_path / "bosch" / "data" / "M01" / "OP01" / "good").mkdir(parents=True)
    for name in ("a_window_1.h5", "a_window_12.h5", "b.h5"):
        (folder / name).touch()
    assert load("bosch", tmp_path).table["capture"].tolist() == ["good/a", "good/a", "good/b"]


def test_vicomtech_has_its_counts_and_its_labels_are_seen_to_be_interpolated(load, data_dir):
    dataset = load("vicomtech", data_dir)
    assert (dataset.table["tool"].nunique(), dataset.features.shape) == (13, (2054, 152))
    assert dataset.features.isna().to_numpy().sum() == 1142
    assert any("interpolated" in finding.text for finding in findings(dataset, None))


@pytest.mark.parametrize("level", ["c1/c1", "c1"], ids=["original", "mirror"])
def test_phm2010_in_its_documented_layout(load, tmp_path, level):
    (folder := tmp_path / "phm2010" / level).mkdir(parents=True)
    (folder.parent / "c1_wear.csv").write_text("cut,flute_1,flute_2,flute_3\n1,1,2,6\n2,2,3,7\n10,9,6,3\n")
    assert load("phm2010", tmp_path).inputs == ("clock",)
    for cut in (1, 10):
        np.savetxt(folder / f"c_1_{cut:03d}.csv", np.full((5, 7), cut), "%.3f", ",")
    dataset = load("phm2010", tmp_path)
    assert [read_signal(source, None)[6, 0] for source in dataset.signals.sources] == [1, 10]
    assert dataset.table["wear"].tolist() == [6, 9]
    assert load("phm2010:flutes=mean", tmp_path).table["wear"].tolist() == [3, 6]
    assert "c_1_002.csv" in dataset.notes[-1]


def paderborn_files(folder, names):
    folder.mkdir(parents=True)
    for name in names:
        channels = {"force": 3, "phase_current_1": 9, "phase_current_2": 9, "vibration_1": 10}
        listed = [(channel, np.full(samples, place)) for place, (channel, samples) in enumerate(channels.items())]
        savemat(folder / f"{name}.mat", {name: {"Y": np.array(listed, [("Name", object), ("Data", object)])}})


def test_paderborn_in_its_documented_layout(load, tmp_path):
    paderborn_files(tmp_path / "paderborn" / "K", ["N09_M07_F10_K001_1", "N15_M01_F04_KA08_1", "N15_M01_F10_KA08_2"])
    dataset = load("paderborn", tmp_path)
    assert dataset.table[["tool", "speed", "torque", "force", "label"]].to_numpy().tolist() == [
        ["K001", 900, 0.7, 1000, "normal"],
        ["KA08", 1500, 0.1, 400, "outer"],
    ]
    assert read_signal(dataset.signals.sources[0], None).tolist() == [[3] * 9, [1] * 9, [2] * 9]
    assert "truncated" in dataset.notes[1]


def test_paderborn_agrees_with_the_list_of_bearings(load, data_dir, tmp_path):
    listed = pd.read_csv(data_dir / "paderborn" / "bearings.csv", index_col=0).sort_index()
    paderborn_files(tmp_path / "paderborn", [f"N15_M07_F10_{code}_1" for code in listed.index])
    table = load("paderborn", tmp_path).table.set_index("tool").sort_index()
    assert table[["label", "origin"]].to_numpy().tolist() == listed[["fault_type", "origin"]].to_numpy().tolist()


def test_paderborns_orders_follow_each_bearings_pitch_diameter(load, data_dir, tmp_path):
    listed = pd.read_csv(data_dir / "paderborn" / "bearings.csv", index_col=0)
    paderborn_files(tmp_path / "paderborn", [f"N09_M07_F10_{code}_1" for code in listed.index])
    dataset = load("paderborn", tmp_path)
    pitch = listed["pitch_diameter_mm"][dataset.table["tool"]]
    np.testing.assert_allclose(dataset.signals.orders["outer"], 4 * (1 - 6.75 / pitch))
    assert set(dataset.signals.speed) == {900}


def test_the_geometry_of_cwrus_bearing_gives_its_published_orders():
    assert fault_orders(9, 0.3126, 1.537) == pytest.approx(ORDERS["drive"], rel=1e-3)


def test_each_of_vicomtechs_features_belongs_to_a_sensor(load, data_dir):
    dataset = load("vicomtech", data_dir)
    assert dataset.with_channels(dataset.channels).features.shape[1] == 152
    assert list(load("vicomtech:channels=F_c+AE", data_dir).features) == list(
        dataset.features.filter(regex="^(F_c|AE)_")
    )


def test_cwru_faults_agrees_with_its_index(load, data_dir):
    dataset = load("cwru-faults", data_dir)
    table = dataset.table
    index = pd.read_csv(data_dir / "cwru-faults" / "INDEX.csv", index_col="file").loc[table["recording"]]
    assert len(index) == 97
    assert table[["label", "load", "end"]].to_numpy().tolist() == index[["fault", "load_hp", "end"]].to_numpy().tolist()
    assert table["tool"].factorize()[0].tolist() == index["bearing"].factorize()[0].tolist()
    assert dataset.signals.speed.tolist() == index["rpm"].tolist()
    assert dataset.signals.orders["outer"].tolist() == index["end"].map({"drive": 3.5848, "fan": 3.053}).tolist()


def error_of_the_mean(dataset, task):
    """The RMSE of the other tools' mean label."""
    labels, tools = dataset.labels(task), dataset.table["tool"].to_numpy()
    errors = [labels[tools == tool] - labels[tools != tool].mean() for tool in set(tools)]
    return np.sqrt(np.mean(np.concatenate(errors) ** 2))


def test_ksf_is_without_its_filled_in_rows(load, data_dir):
    dataset = load("ksf", data_dir)
    assert (dataset.table["tool"].nunique(), dataset.features.shape) == (17, (163, 294))
    assert error_of_the_mean(dataset, "wear") == pytest.approx(44.4, abs=0.05)


def test_femto_has_its_lives_in_seconds(load, data_dir):
    dataset = load("femto:every=25", data_dir)
    index = pd.read_csv(data_dir / "femto" / "INDEX.csv", index_col="bearing").sort_index()
    assert dataset.table.groupby("tool").size().tolist() == index["staged"].tolist()
    assert dataset.ends()["end"].tolist() == (10 * (index["snapshots"] - 1)).tolist()
    assert error_of_the_mean(dataset, "rul") == pytest.approx(7156, abs=0.5)
    last = dataset.table.groupby("tool")["recording"].last()
    assert [np.abs(dataset.signal(name)).max() for name in last] == index["last_peak_g"].tolist()


def test_cmapss_scores_each_test_engines_last_flight(load, data_dir):
    dataset = load("cmapss:cap=125", data_dir)
    official = dataset.table["official"]
    published = np.loadtxt(data_dir / "cmapss" / "RUL_FD001.txt")
    assert dataset.labels("rul")[official == "scored"].tolist() == published.clip(max=125).tolist()
    assert ((official == "train").sum(), dataset.table["tool"].nunique(), dataset.simulated) == (20_631, 200, True)


def test_cmapss_tells_conditions_apart_in_its_documented_layout(load, tmp_path):
    (folder := tmp_path / "cmapss").mkdir()
    settings = [(0.002, -0.0003, 100), (41.998, 0.8408, 100), (42.007, 0.84, 100), (0.001, 0.0004, 100)]
    flights = [(1 + row // 2, 1 + row % 2, *each, *range(row, row + 21)) for row, each in enumerate(settings)]
    for part in ("train", "test"):
        np.savetxt(folder / f"{part}_FD002.txt", flights)
    (folder / "RUL_FD002.txt").write_text("7\n9\n")
    dataset = load("cmapss:subset=FD002", tmp_path)
    assert dataset.table["condition"].nunique() == 2
    assert dataset.labels("rul").tolist() == [8, 7, 10, 9, 1, 0, 1, 0]


@pytest.mark.parametrize("name", ["demo", "nasa", "vicomtech", "phm2010", "phm2010-features", "ksf"])
def test_most_tools_reach_the_usual_limit_and_the_task_is_still_wear(load, data_dir, name):
    dataset = load(name, data_dir)
    assert dataset.ends()["reached"].mean() > 0.6
    assert (dataset.tasks[0], dataset.tasks[-1]) == ("wear", "rul")


def test_nasas_five_channels_are_the_same_in_a_copy_with_six(load, data_dir, tmp_path):
    (tmp_path / "nasa").mkdir()
    (tmp_path / "nasa" / "mill.mat").write_bytes((data_dir / "nasa" / "mill-first-two-runs.mat").read_bytes())
    five = load("nasa", data_dir).signals
    six = load(f"nasa:channels={'+'.join(five.channels)}", tmp_path).signals
    for row in range(2):
        ours, theirs = (survey_recording(each, each.sources[row])[0] for each in (five, six))
        np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_umich_is_without_the_rows_that_its_publisher_distrusts(load, data_dir):
    rows = pd.read_csv(data_dir / "umich" / "experiment_05.csv")
    reliable = rows.query("M1_CURRENT_FEEDRATE != 50 and X1_ActualPosition != 198")
    for options, expected in {"": reliable, ":rows=all": rows}.items():
        dataset = load(f"umich{options}", data_dir)
        np.testing.assert_allclose(dataset.signal("experiment_05.csv"), expected[list(dataset.channels)].T)
