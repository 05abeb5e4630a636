"""The page "Your own data" works as typed, on the tutorial's folder."""

import pandas as pd

from benchmark.data.load import load_dataset
from tests.manual_pages import blocks_of, follow


def test_the_page_leads_from_a_folder_to_a_leaderboard(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    make_folder = blocks_of("tutorial-engineer")[0]
    follow([make_folder, *blocks_of("your-own-data")])
    assert "3 at 2000 Hz: force, vibration, current" in capsys.readouterr().out
    assert load_dataset("trial/mine.yaml", None, tmp_path).tasks == ("wear", "state")
    rmse = pd.read_csv("results/local/leaderboard.csv", index_col="method")["rmse"]
    assert rmse["linear"] < rmse["dummy"] / 2
