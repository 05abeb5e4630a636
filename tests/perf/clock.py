"""The time and memory of one fold of `clock` on large simulated shops: `python -m tests.perf.clock`."""

import time
import tracemalloc

from benchmark import Task, method_named
from benchmark.learning.model import Model
from benchmark.plugins import load_installed
from tests.methods.shapes import Shape, simulate

SHOPS = {
    "20 long lives": Shape(tools=20, cuts=8000, to_limit=False, features=1),
    "1,000 tools": Shape(tools=1000, cuts=160, to_limit=False, features=1),
    "1,000 tools, a condition for each": Shape(tools=1000, cuts=160, to_limit=False, features=1, conditions=None),
}


def main():
    load_installed()
    for name, shape in SHOPS.items():
        train, test = simulate(shape, new_tools=shape.tools // 4)
        task = Task("wear", inputs=("settings", "clock"))
        tracemalloc.start()
        started = time.process_time()
        predicted = Model.fit(method_named("clock").function, {}, task, train).predict(test.unlabelled())
        seconds = time.process_time() - started
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        error = task.kind.loss(test.y, predicted.value)
        print(f"{name}: {len(train) + len(test):,} rows, {seconds:.1f} s of CPU, {megabytes:.0f} MB, RMSE {error:.4f}")


if __name__ == "__main__":
    main()
