"""Times wearbench and its peers side by side, on two cores, and prints how many times as fast it is.

    python -m tests.perf.ratios [WORK ...]

Each side starts from an empty cache. The peers are installed in a folder of their own on first use, and release 0.1.0
in a temporary one. Run it on an idle machine, with BENCH_DATA set.
"""

import argparse
import contextlib
import functools
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.perf import ingest, large, rivals, series
from tests.perf.release import cold_run, output

BENCH = Path(sys.executable).with_name("bench")
BY_HAND = Path(__file__).with_name("by_hand.py")
DEL_TOOL = 3
CLASSICAL = ["knn", "svm", "forest", "xgboost", "lightgbm"]


def last_json(*command):
    return json.loads(output(*command).splitlines()[-1])


def best_of(repeats, work):
    return min(rivals.timed(work) for _ in range(repeats))


def peers_bin(arguments, *packages):
    if not arguments.peers.exists():
        output(sys.executable, "-m", "venv", arguments.peers)
    output(arguments.peers / "bin/pip", "install", "--quiet", *packages)
    return arguments.peers / "bin"


def beside_release(title, target, study):
    """One study with this checkout and with the release."""
    theirs, their_table = cold_run(*study.split(), release=True)
    ours, table = cold_run(*study.split())
    metric = "rmse" if table["rmse"].notna().any() else "macro_f1"
    scores = pd.concat([each.set_index("method")[metric] for each in (table, their_table)], axis=1)
    note = "mean {} {:.4g} against {:.4g}".format(metric, *scores.mean())
    if len(scores) > 1:
        note += "".join("\n    {:12}{:8.4g} against {:.4g}".format(*row) for row in scores.itertuples())
    return title, ours, theirs, target, note


def vicomtech(arguments):
    yield beside_release("vicomtech, against 0.1.0", 2, "--datasets vicomtech")


def paderborn(arguments):
    yield beside_release("paderborn-features, against 0.1.0", 2, "--datasets paderborn-features")


def cnn_vit(arguments):
    yield beside_release("cnn-vit on NASA, against 0.1.0", 2, "--datasets nasa --methods cnn-vit --splits case")


def deep_ensemble(arguments):
    study = f"--datasets nasa --methods del --splits tool:test={DEL_TOOL}"
    yield beside_release("one fold of del on NASA, against 0.1.0", 0.5, study)


def many_rows(arguments):
    """The release does not finish this, so each is set against a limit."""
    for tools in large.TOOLS:
        found = large.measure(tools)
        yield f"linear on 200,000 rows of {tools} tools", found.seconds, 30, 1, f"against a limit; {found.note}"


def aeon(arguments):
    python = arguments.aeon or peers_bin(arguments, "aeon", "torch") / "python"
    for name in series.METHODS:
        ours, theirs, note = series.compare(name, python)
        yield f"{name}, against aeon's", ours, theirs, 1, note


def classical(arguments):
    peer = last_json(sys.executable, BY_HAND, "classical")
    for title, option in (("features=del", ":features=del"), ("all features", "")):
        methods = [name + option for name in CLASSICAL]
        seconds, table = cold_run("--datasets", "nasa", "--splits", "loco", "--trials", 20, "--methods", *methods)
        scores = f"mean RMSE {table['rmse'].mean():.4f} against {np.mean(list(peer['rmse'].values())):.4f} mm"
        yield f"five classical methods, {title}", seconds, peer["seconds"], 10, scores


def lstm(arguments):
    peer = last_json(sys.executable, BY_HAND, "lstm")
    study = (
        "--datasets nasa --tasks state --splits loco --seeds 3 --methods lstm:steps=4:epochs=60:batch=32:patience=none"
    )
    seconds, table = cold_run(*study.split())
    scores = f"accuracy {table['accuracy'].item():.3f} against {peer['accuracy']['lstm']:.3f}"
    yield "feature LSTM", seconds, peer["seconds"], 3, scores


def in_workers(*functions):
    """Their results, each from a worker of its own: one thread, and the allocator's settings of a run."""
    from benchmark.engine.running.calls import Call
    from benchmark.engine.running.workers import LocalExecutor

    with contextlib.closing(LocalExecutor(len(functions))) as executor:
        return [outcome for _, outcome in executor.run((None, Call(each)) for each in functions)]


def epochs(arguments):
    from tests.perf import networks

    with tempfile.TemporaryDirectory() as cache:
        for name, timer in (("del", networks.time_del), ("progressive", networks.time_progressive)):
            yield (
                f"an epoch of {name}",
                *in_workers(functools.partial(timer, "demo:recordings=24", "standard", cache))[0],
                2,
                "one thread",
            )


def features(arguments):
    """Half of the windows in each of two workers, as a run computes them. Neither side is charged for its start."""
    from benchmark.signals.features import window_features

    def seconds(half):
        return best_of(9, lambda: window_features(half, 250, list(rivals.STATISTICS.values())))

    windows = np.random.default_rng(0).normal(size=(1200, 5, 1000))
    ours = max(in_workers(*(functools.partial(seconds, half) for half in np.split(windows, 2))))
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder, "windows.npy"), windows)
        yield (
            "window features",
            ours,
            last_json(peers_bin(arguments, "tsfresh") / "python", rivals.__file__, "tsfresh", file),
            25,
            "",
        )


def scalograms(arguments):
    from tests.perf import scalograms

    windows = np.random.default_rng(0).standard_normal((scalograms.WINDOWS, *scalograms.SHAPES["nasa"]))

    def seconds(edges):
        draws = (scalograms.ours, scalograms.plain, scalograms.tuned)
        return [scalograms.milliseconds(draw, windows, edges) / 1000 for draw in draws]

    for edges in (False, True):
        ((ours, plain, tuned),) = in_workers(functools.partial(seconds, edges))
        note = f"{tuned / ours:.1f}× against one float32 call for all windows"
        yield "scalograms" + ", with edges on both sides" * edges, ours, plain, 8, note


def warm(folder):
    """Or the side that goes first fetches the files from the disk for both."""
    for file in folder.rglob("*.csv"):
        file.read_bytes()


def files(arguments):
    with tempfile.TemporaryDirectory() as folder:
        card = ingest.generate(Path(folder), arguments.files, 220_000)
        os.sync()  # or the side that goes first shares the machine with the writing of the files
        warm(Path(folder))
        ours, _ = cold_run("--datasets", card, "--methods", "linear:features=del", "--trials", 0)
        warm(Path(folder))
        peer = last_json(sys.executable, rivals.__file__, "csv", next(Path(folder).glob("raw-*")), 4096)
    yield f"{arguments.files} CSV files to features", ours, peer, 2, ""


def overhead(arguments):
    """The slope between two sizes, so that start-up is left out on both sides."""

    def ours(fits):
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-m", "tests.perf.overhead", f"--sizes={fits}", f"--one={cache}"]
            return [last_json(*command)["wall"] for _ in range(2)]

    def peer(fits):
        return last_json(peers_bin(arguments, "benchopt") / "python", rivals.__file__, "benchopt", fits)

    slopes = [(np.array(side(2400)) - side(400)) / 2000 for side in (ours, peer)]
    for state, *seconds in zip(("cold", "cached"), *slopes, strict=True):
        yield f"a fit that does nothing, {state}", *seconds, 2, ""


def start(arguments):
    programs = (BENCH, peers_bin(arguments, "benchopt") / "benchopt")
    yield "--help", *(best_of(5, lambda each=each: output(each, "--help")) for each in programs), 2, ""
    yield "bench list", best_of(5, lambda: output(BENCH, "list")), 0.5, 1, "against a limit"
    with tempfile.TemporaryDirectory() as folder:
        output(*(command := [BENCH, "run", "--cache-dir", f"{folder}/cache", "--out", folder]))
        yield "the default study again, cached", best_of(3, lambda: output(*command)), 3, 1, "against a limit"


def workers(arguments):
    study = ["--datasets", "nasa", "--splits", "loco", "mixed", "--methods", *CLASSICAL]
    yield "two workers", *(cold_run(*study, jobs=jobs)[0] for jobs in (2, 1)), 1.8, "against one worker"


WORK = {
    "vicomtech": vicomtech,
    "paderborn": paderborn,
    "cnn-vit": cnn_vit,
    "del": deep_ensemble,
    "files": files,
    "large": many_rows,
    "aeon": aeon,
    "lstm": lstm,
    "classical": classical,
    "epochs": epochs,
    "features": features,
    "scalograms": scalograms,
    "overhead": overhead,
    "start": start,
    "workers": workers,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", help=f"any of {', '.join(WORK)}; by default all")
    parser.add_argument("--peers", type=Path, default=Path(".venv-peers"), help="where the peers are installed")
    parser.add_argument("--aeon", metavar="PYTHON", help="an interpreter that has aeon and torch, to install neither")
    parser.add_argument("--files", type=int, default=945)
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.work if name not in WORK]:
        parser.error(f"there is no part {unknown[0]}. Choose from {', '.join(WORK)}")
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    print(f"{'work':44}{'ours, s':>10}{'peer, s':>10}{'ratio':>8}{'target':>8}")
    for name in arguments.work or WORK:
        for title, ours, peer, target, note in WORK[name](arguments):
            verdict = "met" if peer / ours >= target else "MISSED"
            print(f"{title:44}{ours:10.4g}{peer:10.4g}{peer / ours:7.1f}×{target:7g}×  {verdict}  {note}", flush=True)


if __name__ == "__main__":
    main()
