"""How time and memory grow with ten times the recordings, samples, channels or tools, on simulated data.

    python -m tests.perf.scaling methods [NAME ...]    one fold of each method: its seconds, then each factor
    python -m tests.perf.scaling commands              each command and split: CPU time and memory, then each factor

Work that reads all its data once has a factor of up to 10. Much more is a fault.
"""

import argparse
import collections
import sys
import tempfile
from pathlib import Path

import benchmark
from benchmark import registry
from benchmark.plugins import load_installed
from tests.perf.ingest import generate, measure

BASE = {"recordings": 24, "samples": 2000, "sensors": 3, "tools": 8}
SIZES = {"base": BASE} | {f"{name} ×10": BASE | {name: 10 * size} for name, size in BASE.items()}


def named(size):
    return ":".join(["demo", *(f"{name}={value}" for name, value in size.items())])


def print_growth(title, figures):
    base, *larger = figures
    print(f"{title:32}{base:10.3g}" + "".join(f"{each / base:15.1f}×" for each in larger), flush=True)


def methods(names, budget):
    """`cross-condition` is the one split under which every method applies."""
    with tempfile.TemporaryDirectory() as cache:
        study = {"splits": "cross-condition:draw=true", "methods": names, "trials": 0, "budget": budget}
        table = benchmark.run(datasets=list(map(named, SIZES.values())), cache_dir=cache, jobs=1, **study).leaderboard
    for method, rows in table.groupby("method", sort=False):
        print_growth(method, rows.set_index("dataset").loc[list(map(named, SIZES.values())), "fit_seconds"])


def command_lines(size, folder):
    """Each command's arguments to Python. `init` and `check` read CSV files, which always have seven channels."""
    data, cache = named(size), f"--cache-dir {folder}/cache"
    card = generate(folder / "files", size["recordings"] * size["tools"] // 2, size["samples"])
    run = f"run --datasets {data} --methods linear --trials 0 --out {folder}/out"
    runs = {f"run, {each}": f"{run} --splits {each} {cache}-{each}" for each in registry.splits.entries}
    lines = runs | {
        "report": f"report {folder}/out",
        "fit": f"fit --dataset {data} --method linear --trials 0 --out {folder}/model {cache}",
        "predict": f"predict {folder}/model {data}:seed=1 --out {folder}/p.csv {cache}",
        "init": f"init {card.with_name('cuts.csv')} --out {folder}/drafted.yaml",
        "check": f"check {card} {cache}",
    }
    calls = {
        "benchmark.run": f"run(datasets=[{data!r}], methods=['linear'], trials=0, cache_dir='{folder}/python')",
        "benchmark.load, predict": f"load('{folder}/model').predict('{data}:seed=2', cache_dir='{folder}/python')",
    }
    return {title: ["-m", "benchmark", *line.split()] for title, line in lines.items()} | {
        title: ["-c", f"import benchmark; benchmark.{call}"] for title, call in calls.items()
    }


def commands():
    found = collections.defaultdict(list)
    for size in SIZES.values():
        with tempfile.TemporaryDirectory() as folder:
            for title, words in command_lines(size, Path(folder)).items():
                found[title].append(measure([sys.executable, *words]))
    for column, unit in ((1, "CPU s"), (2, "GB")):
        for title, figures in found.items():
            print_growth(f"{title}, {unit}", [each[column] for each in figures])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["methods", "commands"])
    parser.add_argument("names", nargs="*", help="by default, every method")
    parser.add_argument("--budget", default="standard")
    arguments = parser.parse_args()
    load_installed()
    print(f"{'':32}{'base':>10}" + "".join(f"{name:>16}" for name in list(SIZES)[1:]))
    if arguments.what == "methods":
        methods(arguments.names or list(registry.methods.entries), arguments.budget)
    else:
        commands()


if __name__ == "__main__":
    main()
