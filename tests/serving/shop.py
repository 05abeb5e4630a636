"""A small simulated shop, and models that are fitted in the test's own process."""

import contextlib
from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd

import benchmark
from benchmark.plugins import using
from tests.harness import InProcess

CHANNELS = ("fx", "fy", "fz")
CUTS = 10


def cut(wear, rng):
    """Noise that grows with wear, at another level and with another colour in each channel."""
    white = rng.normal(size=(3, 1025))
    coloured = white[:, 1:] + np.array([[0.0], [0.9], [-0.7]]) * white[:, :-1]
    return np.array([[1.0], [2.0], [4.0]]) * (100 + 300 * wear) * coloured


def shop(tools=6, seed=0, **fields):
    """Tools that wear about 0.05 mm a cut, to a limit of 0.4 mm."""
    rng, rows, sources = np.random.default_rng(seed), [], []
    for tool in range(tools):
        pace = 0.05 * rng.uniform(0.9, 1.1)
        for order in range(1, CUTS + 1):
            wear = pace * order + rng.normal(0, 0.005)
            rows.append({"tool": f"T{tool}", "order": order, "feed": 0.1 + 0.1 * (tool % 2), "wear": wear})
            sources.append(cut(wear, rng))
    signals = benchmark.Signals(CHANNELS, 1000.0, sources, window=256, steady=False)
    fields = {"settings": ("feed",), "unit": "mm", "states": (0.3,), "limit": 0.4, "simulated": True} | fields
    return benchmark.Dataset.build(pd.DataFrame(rows), signals=signals, **fields)


def new_tool():
    return shop(tools=1, seed=1)


def spoilt(dataset, changes):
    """With each of these rows' recordings put through its function."""
    sources = [changes.get(row, np.asarray)(source) for row, source in enumerate(dataset.signals.sources)]
    return replace(dataset, signals=replace(dataset.signals, sources=sources))


def feed(model, dataset, rows, **more):
    """The answers to these rows, sent one at a time."""
    answers = []
    for row in rows:
        cells = dataset.table.iloc[row]
        given = {"tool": cells["tool"], "clock": cells["raw_clock"], "settings": {"feed": cells["feed"]}} | more
        answers.append(model.predict_one(dataset.signals.sources[row], **given))
    return pd.DataFrame(answers)


def assert_same(found, expected):
    """In all the columns of an answer."""
    columns = [name for name in expected if name not in ("recording", "tool", "order")]
    found, expected = (each[columns].reset_index(drop=True) for each in (found, expected))
    pd.testing.assert_frame_equal(found, expected, rtol=1e-9, atol=1e-12, check_dtype=False)


def quickly_fitted(dataset, method, path, **settings):
    """Without workers, and without the score on unseen tools."""

    @contextlib.contextmanager
    def no_workers(study):
        with using(study.plugins):
            yield InProcess()

    with (
        mock.patch("benchmark.serving.fitting.workers", no_workers),
        mock.patch("benchmark.serving.fitting._score", return_value={"reason": "It was not scored."}),
    ):
        benchmark.fit(dataset, method, path, trials=0, budget="quick", **settings)
    return path
