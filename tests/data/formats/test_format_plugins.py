"""A plugin's file format works in cards, in workers and in the cache."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd

PLUGIN = """
import json

import numpy as np

import benchmark


@benchmark.register_format("logger", suffixes=".log")
def read_logger(path, wanted):
    content = json.loads(path.read_text())
    return benchmark.Samples.of({{"fx": np.array(content["fx"]) ** {power}}}, rate=content["rate"])
"""


def test_a_plugins_format_is_read_in_workers_and_an_edit_to_it_is_noticed(tmp_path):
    random = np.random.default_rng(0)
    rows = ["tool,cut,VB"]
    for tool in "ABC":
        for cut in range(1, 6):
            samples = random.normal(0, cut, 300).tolist()
            (tmp_path / f"{tool}{cut}.log").write_text(json.dumps({"fx": samples, "rate": 500}))
            rows.append(f"{tool},{cut},{cut / 10}")
    (tmp_path / "cuts.csv").write_text("\n".join(rows))
    card = "table: cuts.csv\nunit: mm\ncolumns: {tool: tool, wear: VB}\nsignals: {files: '{tool}{cut}.log', window: 64}"
    (tmp_path / "card.yaml").write_text(card)

    def error(power):
        (tmp_path / "logger.py").write_text(PLUGIN.format(power=power))
        command = "run --datasets card.yaml --methods linear --trials 0 --jobs 1 --plugin logger.py --cache-dir cache"
        arguments = [sys.executable, "-m", "benchmark", *command.split(), "--out", f"out{power}"]
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return pd.read_csv(tmp_path / f"out{power}" / "leaderboard.csv", index_col="method")["rmse"]["linear"]

    assert error(power=1) < 0.05
    assert error(power=0) > 0.1  # all samples are then 1
