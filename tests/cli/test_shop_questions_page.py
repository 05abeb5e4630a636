import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from benchmark.cli.main import main

PAGE = Path(__file__).parents[2] / "docs/shop-questions.md"


@pytest.mark.slow
def test_the_page_gives_all_five_answers_as_typed(data_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BENCH_DATA", str(data_dir))
    for language, text in re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
        if language == "python":
            exec(text, {})
        elif language == "yaml":
            Path(text.split()[1]).write_text(text, "utf-8")
        else:
            assert main(shlex.split(text)[1:]) == 0

    def findings(folder):
        return Path("results", folder, "leaderboard.md").read_text("utf-8")

    assert set(pd.read_csv("results/life/leaderboard.csv")["task"]) == {"rul"}
    assert set(pd.read_csv("results/saving/decisions.csv")["method"]) == {"auto", "clock", "dummy", "fixed"}
    assert "Inspecting one measurement in 3" in findings("inspections")
    assert "Which sensors does" in findings("sensors")
    assert "Would more training tools help" in findings("tools")
