"""Times a simulated data set of PHM2010's size, from CSV files to features, and its reopening.

    python tests/perf/ingest.py /tmp/ingest --files 945 --jobs 2

The files (about 10 MB each) stay in the folder for the next time. The cache is new each time.
"""

import argparse
import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

CHANNELS = ["force_x", "force_y", "force_z", "vib_x", "vib_y", "vib_z", "ae_rms"]
SCALES = np.array([20, 20, 20, 0.3, 0.3, 0.3, 0.05])
BLOCK_ROWS, BLOCKS = 1000, 300
REOPEN = """
import sys, time
from benchmark.api import survey
start = time.perf_counter()
survey(sys.argv[1], cache_dir=sys.argv[2])
print(f"reopened, with every recording's survey, in {time.perf_counter() - start:.2f} s")
"""


def generate(folder, files, rows):
    """Each file is its own draw from a pool of formatted blocks, since formatting takes longer than reading."""
    random = np.random.default_rng(0)
    pool = []
    for _ in range(BLOCKS):
        text = io.BytesIO()
        np.savetxt(text, random.normal(size=(BLOCK_ROWS, len(CHANNELS))) * SCALES, "%.3f", ",")
        pool.append(text.getvalue())
    raw = folder / f"raw-{rows}"
    raw.mkdir(parents=True, exist_ok=True)
    table = ["tool,cut,VB"]
    for number in range(files):
        tool, cut = f"c{number % 3}", number // 3 + 1
        table.append(f"{tool},{cut},{40 + cut / 2 + random.normal():.2f}")
        blocks = random.integers(BLOCKS, size=max(rows // BLOCK_ROWS, 1))
        if not (path := raw / f"{tool}_{cut}.csv").exists():
            path.write_bytes(b"".join(pool[block] for block in blocks))
    (folder / "cuts.csv").write_text("\n".join(table))
    card = folder / "card.yaml"
    card.write_text(
        "table: cuts.csv\nsimulated: true\nunit: um\ncolumns: {tool: tool, order: cut, wear: VB}\n"
        f"signals: {{files: '{raw.name}/{{tool}}_{{cut}}.csv', rate: 50000, window: 4096, channels: {CHANNELS}}}\n"
    )
    return card


def measure(command):
    """Wall seconds, CPU seconds, and the peak of the resident memory of the whole process tree in GB."""
    start, peak, cpu = time.perf_counter(), 0, {}
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            tree = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in tree))
            cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in tree}
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"The run ended with status {process.returncode}.")
    return time.perf_counter() - start, sum(cpu.values()), peak / 1e9


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=945)
    parser.add_argument("--rows", type=int, default=220_000)
    parser.add_argument("--jobs", default="2")
    arguments = parser.parse_args()
    card = generate(arguments.folder, arguments.files, arguments.rows)
    with tempfile.TemporaryDirectory(dir=arguments.folder) as scratch:
        run = ["run", "--datasets", card, "--methods", "linear", "--trials", "0", "--jobs", arguments.jobs]
        wall, cpu, peak = measure(
            [sys.executable, "-m", "benchmark", *run, "--cache-dir", scratch, "--out", f"{scratch}/out"]
        )
        print(
            f"{arguments.files} files to a leaderboard in {wall:.0f} s ({cpu:.0f} s of CPU), {peak:.2f} GB at the peak"
        )
        subprocess.run([sys.executable, "-c", REOPEN, card, scratch], check=True)


if __name__ == "__main__":
    main()
