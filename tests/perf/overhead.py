"""The harness's cost for each job that does next to nothing, and how it grows: `python -m tests.perf.overhead`.

Each size runs in a new process, cold and then cached. CPU time covers the workers too, and other work on the machine
does not distort it. The cost of a job is the slope between two sizes, so start-up is left out. Memory is the
parent's: when the last job has ended, and at its peak, with the table of all predictions.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time

FOLDS = 8  # of `demo`


def measure(jobs, workers, cache):
    import psutil

    import benchmark
    from benchmark.api import runs

    def cpu():
        return sum(os.times()[:4])

    def note_memory(*arguments):
        trained.append(psutil.Process().memory_info().rss / 1e6)
        return collect(*arguments)

    trained, collect, runs.collect = [], runs.collect, note_memory
    wall, used = time.perf_counter(), cpu()
    results = benchmark.run(
        datasets=_unordered_demo(), methods="dummy", seeds=jobs // FOLDS, jobs=workers, cache_dir=cache
    )
    assert len(results.fits) == jobs
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if psutil.MACOS else 1e6 / 1024)
    return {"wall": time.perf_counter() - wall, "cpu": cpu() - used, "trained": trained[0], "peak": peak}


def _unordered_demo():
    """With no order, the table has no `clock` row, which would take most of the time."""
    from benchmark import Dataset
    from benchmark_datasets.demo import demo

    return Dataset.build(demo().table[["tool", "wear"]])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[400, 4000, 10_000], help=f"multiples of {FOLDS}")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--one", metavar="CACHE", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.one:
        print(json.dumps(measure(arguments.sizes[0], arguments.jobs, arguments.one)))
        return
    print(f"Load average: {os.getloadavg()[0]:.1f}. Milliseconds are for each job beyond the size before.")
    print(f"{'':8}{'jobs':>7}{'CPU s':>8}{'wall s':>8}{'CPU ms':>8}{'wall ms':>9}{'MB, trained':>13}{'MB, peak':>10}")
    before = {}
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as cache:
            for state in ("cold", "cached"):
                words = ["-m", __spec__.name, f"--sizes={size}", f"--jobs={arguments.jobs}", f"--one={cache}"]
                now = json.loads(subprocess.check_output([sys.executable, *words])) | {"size": size}
                last = before.get(state)
                cpu, wall = (
                    f"{1000 * (now[kind] - last[kind]) / (size - last['size']):.2f}" if last else ""
                    for kind in ("cpu", "wall")
                )
                print(f"{state:8}{size:7}{now['cpu']:8.1f}{now['wall']:8.1f}{cpu:>8}{wall:>9}", end="")
                print(f"{now['trained']:13.0f}{now['peak']:10.0f}")
                before[state] = now


if __name__ == "__main__":
    main()
