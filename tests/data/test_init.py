"""`bench init` writes a card that loads, and guesses neither the unit nor the features."""

import numpy as np
import pytest
import yaml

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
