"""How often the 90% intervals hold the truth on unseen tools of the real data sets.

python tests/perf/coverages.py [--methods linear gp ...] [--trials 0] [--task wear] [--split tool]
"""

import argparse

import benchmark

DATASETS = {
    "wear": ["nasa", "vicomtech", "phm2010-features", "ksf"],
    "rul": ["nasa", "vicomtech", "ksf", "femto"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=["linear", "knn", "svm", "forest", "gp"])
    parser.add_argument("--trials", type=int, default=0)
    parser.add_argument("--task", choices=DATASETS, default="wear")
    parser.add_argument("--split", default="tool")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    results = benchmark.run(
        datasets=DATASETS[given.task],
        tasks=given.task,
        splits=given.split,
        methods=given.methods,
        trials=given.trials,
        jobs=given.jobs,
    )
    rows = results.predictions
    inside = (rows["y_low"] <= rows["y_true"]) & (rows["y_true"] <= rows["y_high"])
    table = inside.groupby([rows["method"], rows["dataset"]], observed=True).mean().unstack()
    print((100 * table.assign(mean=table.mean(axis=1))).round().to_string())


if __name__ == "__main__":
    main()
