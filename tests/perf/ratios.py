"""Times wearbench and its peers side by side, on two cores, and prints how many times as fast it is.

    python -m tests.perf.ratios [WORK ...] [--by-hand FILE]

The peers are installed in a folder of their own on first use. Run it on an idle machine.
"""

import argparse
import contextlib
import functools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.perf import ingest, rivals

BENCH = Path(sys.executable).with_name("bench")
CLASSICAL = ["knn", "svm", "forest", "xgboost", "lightgbm"]


def output(*command):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def last_json(*command):
    return json.loads(output(*command).splitlines()[-1])


def best_of(repeats, work):
    return min(rivals.timed(work) for _ in range(repeats))


def peers_bin(arguments):
    if not (arguments.peers / "bin/benchopt").exists():
        output(sys.executable, "-m", "venv", arguments.peers)
        output(arguments.peers / "bin/pip", "install", "tsfresh", "benchopt")
    return arguments.peers / "bin"


def cold_run(*words, jobs=2):
    """The seconds of `bench run` from an empty cache, and its leaderboard without the baselines."""
    with tempfile.TemporaryDirectory() as folder:
        where = ["--jobs", jobs, "--cache-dir", f"{folder}/cache", "--out", folder]
        seconds = rivals.timed(lambda: output(BENCH, "run", *words, *where))
        return seconds, pd.read_csv(f"{folder}/leaderboard.csv").query("method not in ('dummy', 'clock')")


def classical(arguments):
    peer = last_json(sys.executable, arguments.by_hand, "classical")
    for title, option, target in (("features=del", ":features=del", 4), ("all features", "", 2)):
        methods = [name + option for name in CLASSICAL]
        seconds, table = cold_run("--datasets", "nasa", "--splits", "loco", "--trials", 20, "--methods", *methods)
        scores = f"mean RMSE {table['rmse'].mean():.4f} against {np.mean(list(peer['rmse'].values())):.4f} mm"
        yield f"five classical methods, {title}", seconds, peer["seconds"], target, scores


def lstm(arguments):
    peer = last_json(sys.executable, arguments.by_hand, "lstm")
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
            last_json(peers_bin(arguments) / "python", rivals.__file__, "tsfresh", file),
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


def files(arguments):
    with tempfile.TemporaryDirectory() as folder:
        card = ingest.generate(Path(folder), arguments.files, 220_000)
        os.sync()  # or the side that goes first shares the machine with the writing of the files
        ours, _ = cold_run("--datasets", card, "--methods", "linear:features=del", "--trials", 0)
        peer = last_json(sys.executable, rivals.__file__, "csv", next(Path(folder).glob("raw-*")), 4096)
    yield f"{arguments.files} CSV files to features", ours, peer, 3, ""


def overhead(arguments):
    """The slope between two sizes, so that start-up is left out on both sides."""

    def ours(fits):
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-m", "tests.perf.overhead", f"--sizes={fits}", f"--one={cache}"]
            return [last_json(*command)["wall"] for _ in range(2)]

    def peer(fits):
        return last_json(peers_bin(arguments) / "python", rivals.__file__, "benchopt", fits)

    slopes = [(np.array(side(2400)) - side(400)) / 2000 for side in (ours, peer)]
    for state, *seconds in zip(("cold", "cached"), *slopes, strict=True):
        yield f"a fit that does nothing, {state}", *seconds, 2, ""


def start(arguments):
    programs = (BENCH, peers_bin(arguments) / "benchopt")
    yield "--help", *(best_of(5, lambda each=each: output(each, "--help")) for each in programs), 2, ""
    yield "bench list", best_of(5, lambda: output(BENCH, "list")), 0.5, 1, "against a limit"
    with tempfile.TemporaryDirectory() as folder:
        output(*(command := [BENCH, "run", "--cache-dir", f"{folder}/cache", "--out", folder]))
        yield "the default study again, cached", best_of(3, lambda: output(*command)), 3, 1, "against a limit"


def workers(arguments):
    study = ["--datasets", "nasa", "--splits", "loco", "mixed", "--methods", *CLASSICAL]
    yield "two workers", *(cold_run(*study, jobs=jobs)[0] for jobs in (2, 1)), 1.8, "against one worker"


WORK = {
    each.__name__: each for each in (classical, lstm, epochs, features, scalograms, files, overhead, start, workers)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", help=f"any of {', '.join(WORK)}; by default all")
    parser.add_argument("--by-hand", type=Path, help="a hand-written study that takes `classical` or `lstm`")
    parser.add_argument("--peers", type=Path, default=Path(".venv-peers"), help="where the peers are installed")
    parser.add_argument("--files", type=int, default=945)
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
    print(f"{'work':44}{'ours, s':>10}{'peer, s':>10}{'ratio':>8}{'target':>8}")
    for name in arguments.work or WORK:
        if name in ("classical", "lstm") and not arguments.by_hand:
            print(f"{name}: left out, without --by-hand")
            continue
        for title, ours, peer, target, note in WORK[name](arguments):
            verdict = "met" if peer / ours >= target else "MISSED"
            print(f"{title:44}{ours:10.4g}{peer:10.4g}{peer / ours:7.1f}×{target:7g}×  {verdict}  {note}", flush=True)


if __name__ == "__main__":
    main()
