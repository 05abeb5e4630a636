"""The tutorials work as typed, and what they say of the outcome is true."""

import re
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests.manual_pages import blocks_of, follow


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_engineer_gets_from_a_folder_to_a_prediction(capsys):
    make_folder, init, card, *rest = blocks_of("tutorial-engineer")
    follow([make_folder, init])
    drafted = Path("trial/card.yaml").read_text("utf-8")
    edited = drafted.replace("# clock:", "clock:").replace("# limit: FILL_IN", "limit: 0.3")
    assert yaml.safe_load(edited) == yaml.safe_load(card[1])

    follow([card, *rest])
    assert Path("check-trial.html").is_file()
    assert pd.read_csv("results/local/comparisons.csv", index_col="method").at["auto", "versus_clock"] == "better"
    decision = pd.read_csv("results/local/decisions.csv", index_col="method").loc["auto"]
    assert decision["saving_low"] < 0 < decision["saving"]
    assert len(re.findall(r"^insert-9: ok, wear .* mm .*, life left", capsys.readouterr().out, re.MULTILINE)) == 2


def test_the_researcher_gets_a_checked_method_and_an_ablation():
    follow(blocks_of("tutorial-researcher")[:3])
    rows = pd.read_csv("results/mine/leaderboard.csv").query("method == 'mine'")
    assert dict(zip(rows["split"], rows["leaky"], strict=True)) == {"tool": False, "mixed": True}
    duels = pd.read_csv("results/mine/duels.csv").query("split == 'tool'")
    assert {"mine", "mine:components=1"} in [{a, b} for a, b in zip(duels["a"], duels["b"], strict=True)]


def test_the_researcher_gets_a_rank_without_training_the_published_rows(data_dir, monkeypatch):
    monkeypatch.setenv("BENCH_DATA", str(data_dir))
    method, *_, rank, write_up = blocks_of("tutorial-researcher")
    follow([method, rank, write_up])
    assert {"mine", "clock", "auto"} <= set(pd.read_csv("results/ranked/leaderboard.csv")["method"])
    assert set(pd.read_parquet("results/ranked/fits.parquet")["method"]) == {"mine"}
    assert Path("results/ranked/leaderboard.tex").is_file()
    assert list(Path("results/ranked/figures").glob("*.pdf"))
