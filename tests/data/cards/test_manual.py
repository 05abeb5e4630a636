"""The page "Your own data" works as typed."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd

from benchmark.data.load import load_dataset

PAGE = Path(__file__).parents[3] / "docs" / "your-own-data.md"


def test_the_page_leads_from_a_folder_to_a_leaderboard(tmp_path):
    def run(*arguments):
        done = subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return done.stdout

    printed = ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        if language == "python":
            printed += run("-c", code)
        elif language == "sh":
            printed += "".join(run("-m", "benchmark", *shlex.split(line)[1:]) for line in code.splitlines())
        elif language == "yaml":
            (card := tmp_path / "my-mill" / "page.yaml").write_text(code)
            assert load_dataset(card, None, tmp_path).tasks == ("wear", "state")
    assert "3 at 25600 Hz: fx, fy, fz" in printed
    rmse = pd.read_csv(tmp_path / "results" / "local" / "leaderboard.csv", index_col="method")["rmse"]
    assert rmse["linear"] < rmse["dummy"] / 2
