"""How time and memory grow with ten times the recordings, samples, channels or tools, on simulated data.

    python -m tests.perf.scaling methods [NAME ...]    one fold of each method: its seconds, then each factor
    python -m tests.perf.scaling commands              each command and split, whole: seconds and GB, then each factor

Work that reads all its data once has a factor of up to 10. Much more is a fault.
"""

import argparse
import sys
import tempfile

import benchmark
from benchmark import registry
from benchmark.plugins import load_installed
from tests.perf.ingest import measure

BASE = {"recordings": 24, "samples": 2000, "sensors": 3, "tools": 8}
SIZES = {"base": BASE} | {f"{name} ×10": BASE | {name: 10 * size} for name, size in BASE.items()}


def named(size):
    return ":".join(["demo", *(f"{name}={value}" for name, value in size.items())])


def print_growth(title, figures):
    base, *larger = figures
    print(f"{title:24}{base:10.3g}" + "".join(f"{each / base:15.1f}×" for each in larger), flush=True)


def methods(names, budget):
    """`cross-condition` is the one split under which every method applies."""
    with tempfile.TemporaryDirectory() as cache:
        study = {"splits": "cross-condition:draw=true", "methods": names, "trials": 0, "budget": budget}
        table = benchmark.run(datasets=list(map(named, SIZES.values())), cache_dir=cache, jobs=1, **study).leaderboard
    for method, rows in table.groupby("method", sort=False):
        print_growth(method, rows.set_index("dataset").loc[list(map(named, SIZES.values())), "fit_seconds"])


def commands():
    run = "run --datasets {data} --methods linear --trials 0 --out {folder}/out --cache-dir {folder}/cache --splits "
    lines = {f"run, {split}": run + split for split in registry.splits.entries}
    lines["report"] = "report {folder}/out"
    lines["fit"] = "fit --dataset {data} --method linear --out {folder}/model --cache-dir {folder}/cache"
    lines["predict"] = "predict {folder}/model {data}:seed=1 --out {folder}/p.csv --cache-dir {folder}/cache"
    found = {title: [] for title in lines}
    for size in SIZES.values():
        with tempfile.TemporaryDirectory() as folder:
            for title, line in lines.items():
                words = line.format(data=named(size), folder=folder).split()
                found[title].append(measure([sys.executable, "-m", "benchmark", *words]))
    for column, unit in ((0, "s"), (2, "GB")):
        for title, figures in found.items():
            print_growth(f"{title}, {unit}", [each[column] for each in figures])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["methods", "commands"])
    parser.add_argument("names", nargs="*", help="by default, every method")
    parser.add_argument("--budget", default="standard")
    arguments = parser.parse_args()
    load_installed()
    print(f"{'':24}{'base':>10}" + "".join(f"{name:>16}" for name in list(SIZES)[1:]))
    if arguments.what == "methods":
        methods(arguments.names or list(registry.methods.entries), arguments.budget)
    else:
        commands()


if __name__ == "__main__":
    main()
