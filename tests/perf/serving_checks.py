"""How many faulty recordings a saved model flags, and how many sound ones: `python -m tests.perf.serving_checks`.

Each tested tool gets a model that was fitted on all the others. Its whole life is predicted as it was recorded. Then
some of its mid-life recordings are spoilt, and each is sent after the sound ones before it. The checks were developed
with every other tool as the tested one (`--development`), and the figures in the manual are those of the rest.
"""

import argparse
import os
import re
import tempfile
from collections import defaultdict
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import benchmark
from benchmark.data.load import load_dataset
from benchmark.plugins import load_installed

DATASETS = ("nasa", "phm2010-features", "vicomtech", "femto:every=25", "ksf")
SPOILT = 6  # recordings of each tool
BEFORE = 2  # sound recordings that are sent ahead of a spoilt one

# Of ready-made features, by the words in their names: a gain leaves these alone, and squares those.
RATIOS = r"kurt|skew|_sk$|_cf$|crest|factor|freq|centroid|entropy|ratio|rate|_c_0"
SQUARES = r"var|energy|power"


class Signals:
    """A recording is channels × samples."""

    def __init__(self, dataset):
        self.dataset, self.channels = dataset, len(dataset.channels)

    def read(self, row):
        return self.dataset.signal(self.dataset.table["recording"][row])

    def gained(self, signal, gains):
        return signal * gains[:, None]

    def reversed(self, signal):
        return signal[::-1]


class Features:
    """A recording is a vector, and a fault does to each statistic what it would have done through the signal."""

    def __init__(self, dataset):
        self.values, names = dataset.features.to_numpy(float), list(dataset.features)
        owners = [self._owner(name) for name in names]
        sensors = [owner for owner in dict.fromkeys(owners) if owners.count(owner) > 1]
        self.columns = [np.flatnonzero(np.array(owners) == sensor) for sensor in sensors]
        self.channels = len(sensors)
        lowered = [name.lower() for name in names]
        self.powers = np.array([0 if re.search(RATIOS, n) else 2 if re.search(SQUARES, n) else 1 for n in lowered])

    @staticmethod
    def _owner(name):
        return "AE" if name.startswith("AE_") else name.partition("__")[0] if "__" in name else name.rpartition("_")[0]

    def read(self, row):
        return self.values[row]

    def gained(self, features, gains):
        spoilt = features.copy()
        for columns, gain in zip(self.columns, gains, strict=True):
            spoilt[columns] *= gain ** self.powers[columns] if gain else 0
        return spoilt

    def reversed(self, features):
        """Among the channels that have the usual number of statistics."""
        usual = np.median([len(columns) for columns in self.columns])
        alike = [columns for columns in self.columns if len(columns) == usual]
        spoilt = features.copy()
        spoilt[np.concatenate(alike)] = features[np.concatenate(alike[::-1])]
        return spoilt


def faults(kind, recording, channel):
    def one(gain):
        return kind.gained(recording, np.where(np.arange(kind.channels) == channel, gain, 1.0))

    def every(gain):
        return kind.gained(recording, np.full(kind.channels, gain))

    yield "dead channel", one(0.0)
    yield from (("unit slip", spoilt) for spoilt in (one(1e-3), one(1e3), every(1e-3), every(1e3)))
    yield "reversed", kind.reversed(recording)
    yield "all halved", every(0.5)
    yield "one doubled", one(2.0)


def fitted_without(dataset, tool, folder):
    others = dataset.take(np.flatnonzero(dataset.table["tool"] != tool))
    with mock.patch("benchmark.serving.fitting._score", return_value={"reason": "It was not scored."}):
        return benchmark.fit(others, "linear", folder / "model", trials=0, jobs=1)


def is_flagged(reason):
    """Settings outside the trained range are rightly doubted, and say nothing of these checks."""
    return bool(re.sub(r'The setting ".*?had .*?\.( |$)', "", reason))


def try_tool(dataset, kind, tool, folder, turn):
    """Yields the name of each trial, and whether it came out so."""
    model = fitted_without(dataset, tool, folder)
    rows = np.flatnonzero(dataset.table["tool"] == tool)
    sound = model.predict(dataset.take(rows), new_tool=True, jobs=1)
    yield from (("sound: flagged", is_flagged(reason)) for reason in sound["reason"])
    yield from (("sound: withheld", status == "withheld") for status in sound["status"])

    middle = np.arange(max(len(rows) // 4, 1), max(3 * len(rows) // 4, 1))
    for place in np.unique(middle[np.linspace(0, len(middle) - 1, SPOILT).astype(int)] if len(middle) else middle):
        settings = dataset.table.iloc[rows[place]].to_dict()
        earlier = [kind.read(row) for row in rows[max(place - BEFORE, 0) : place]]
        for name, spoilt in faults(kind, kind.read(rows[place]), next(turn) % kind.channels):
            model.forget(tool)
            for recording in earlier:
                model.predict_one(recording, tool=tool, settings=settings)
            yield name, is_flagged(model.predict_one(spoilt, tool=tool, settings=settings)["reason"])


def measure(name, development):
    dataset = load_dataset(name, Path(os.environ["BENCH_DATA"]), Path(tempfile.gettempdir()))
    kind = Signals(dataset) if dataset.signals else Features(dataset)
    tools = sorted(set(dataset.table["tool"]))[0 if development else 1 :: 2]
    outcomes, turn = defaultdict(list), iter(range(10**9))
    with tempfile.TemporaryDirectory() as folder:
        for tool in tools:
            for trial, outcome in try_tool(dataset, kind, tool, Path(folder), turn):
                outcomes[trial].append(outcome)
    return {"tools": len(tools)} | {trial: f"{np.mean(all_):.1%} of {len(all_)}" for trial, all_ in outcomes.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=DATASETS)
    parser.add_argument("--development", action="store_true", help="test the tools that the checks were developed on")
    arguments = parser.parse_args()
    load_installed()
    print(pd.DataFrame({name: measure(name, arguments.development) for name in arguments.datasets}).to_string())


if __name__ == "__main__":
    main()
