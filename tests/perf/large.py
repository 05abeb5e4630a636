"""`--methods linear` on a card of many ordered, simulated rows: its time and memory, with few tools and with many.

python -m tests.perf.large [--tools 3 20 1000] [--rows 200000] [--split tool]
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

TOOLS, ROWS, FEATURES = (3, 20, 1000), 200_000, 10
CARD = """table: cuts.csv
simulated: true
unit: mm
limit: 0.3
columns: {tool: tool, order: cut, wear: VB, settings: [feed], features: ["sensor_*"]}
"""


@dataclass(frozen=True)
class Measured:
    seconds: float
    largest: float  # GB resident in one process
    together: float  # in all at one time, where each counts the libraries that they share
    rmse: dict

    @property
    def note(self):
        scores = ", ".join(f"{method} {rmse:.4f}" for method, rmse in self.rmse.items())
        return f"{self.largest:.2f} GB in the largest process, {self.together:.2f} GB in all; RMSE {scores} mm"


def write_card(folder, tools, rows):
    """Tools wear at rates of their own, faster at a higher feed. Each feature follows the wear, with noise."""
    random, cuts = np.random.default_rng(0), rows // tools
    tool, cut = np.repeat(np.arange(tools), cuts), np.tile(np.arange(1, cuts + 1), tools)
    feed = random.choice([0.1, 0.2, 0.3], tools)
    rate = random.lognormal(0, 0.15, tools) * (0.8 + feed)
    wear = 0.05 + 0.35 * rate[tool] * (cut / cuts) ** 0.8 + random.normal(0, 0.005, len(cut))
    features = np.outer(wear, random.normal(size=FEATURES)) + random.normal(0, 0.1, (len(cut), FEATURES))
    features += random.normal(0, 0.03, (tools, FEATURES))[tool]
    table = pd.DataFrame(features).add_prefix("sensor_").assign(tool=tool, cut=cut, feed=feed[tool], VB=wear)
    table.round(5).to_csv(folder / "cuts.csv", index=False)
    (folder / "card.yaml").write_text(CARD)
    return folder / "card.yaml"


def measure(tools, rows=ROWS, split="tool"):
    with tempfile.TemporaryDirectory() as folder:
        study = ["--datasets", write_card(Path(folder), tools, rows), "--methods", "linear", "--splits", split]
        where = ["--jobs", "2", "--cache-dir", f"{folder}/cache", "--out", f"{folder}/out"]
        started, seen = time.perf_counter(), []
        run = psutil.Popen([sys.executable, "-m", "benchmark", "run", *study, *where], stdout=subprocess.DEVNULL)
        while run.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                seen.append([each.memory_info().rss / 1e9 for each in (run, *run.children(recursive=True))])
            time.sleep(0.1)
        seconds = time.perf_counter() - started
        if run.returncode:
            sys.exit(f"The run ended with status {run.returncode}.")
        rmse = pd.read_csv(f"{folder}/out/leaderboard.csv", index_col="method")["rmse"].to_dict()
    return Measured(seconds, max(map(max, seen)), max(map(sum, seen)), rmse)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tools", type=int, nargs="+", default=TOOLS)
    parser.add_argument("--rows", type=int, default=ROWS)
    parser.add_argument("--split", default="tool")
    arguments = parser.parse_args()
    for tools in arguments.tools:
        found = measure(tools, arguments.rows, arguments.split)
        print(f"{tools} tools: {found.seconds:.1f} s, {found.note}", flush=True)


if __name__ == "__main__":
    main()
