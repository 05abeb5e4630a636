from pathlib import Path

import pandas as pd
import pytest

from tests.manual_pages import blocks_of, follow


@pytest.mark.slow
def test_the_page_gives_all_five_answers_as_typed(data_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BENCH_DATA", str(data_dir))
    follow(blocks_of("shop-questions"))

    def findings(folder):
        return Path("results", folder, "leaderboard.md").read_text("utf-8")

    assert set(pd.read_csv("results/life/leaderboard.csv")["task"]) == {"rul"}
    assert set(pd.read_csv("results/saving/decisions.csv")["method"]) == {"auto", "clock", "dummy", "fixed"}
    assert "Inspecting one measurement in 3" in findings("inspections")
    assert "Which sensors does" in findings("sensors")
    assert "Would more training tools help" in findings("tools")
