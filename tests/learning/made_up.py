"""Simulated rows, and plain methods to fit on them."""

from dataclasses import replace

import numpy as np
from sklearn.linear_model import LinearRegression

from benchmark import Features, Ragged, Rows, Task
from benchmark.learning.model import Model


def rows_with(features, y, lengths, **fields):
    """Tools with these numbers of recordings. Unless `wear` is given, it is `y`."""
    tool = np.repeat([f"T{number:03}" for number in range(len(lengths))], lengths)
    order = np.concatenate([np.arange(1.0, length + 1) for length in lengths])
    index = np.arange(len(tool))
    values = np.asarray(features, dtype=float).reshape(len(tool), -1)
    view = Ragged(lambda: values, index, index + 1, tuple(f"f{number}" for number in range(values.shape[1])))
    y = np.asarray(y, dtype=float)
    return replace(Rows.new(tool, index.astype(str), order), y=y, pooled=view, sensors=view, **{"wear": y} | fields)


def worn_tools(rng, lengths, offset=0.1, noise=0.02, gain=0.0):
    """Wear from 0.5 to 2, and one feature that reads it with each tool's own offset and gain."""
    wear = np.concatenate([np.linspace(0.5, 2, length) for length in lengths])
    offsets, gains = (np.repeat(rng.normal(0, spread, len(lengths)), lengths) for spread in (offset, gain))
    return rows_with(wear * (1 + gains) + offsets + rng.normal(0, noise, len(wear)), wear, lengths)


def fit(rows, name="wear", estimator=LinearRegression, **terms):
    return Model.fit(lambda task: estimator(), {}, Task(name, view=Features(), **terms), rows)


def rmse(predicted, truth):
    return float(np.sqrt(np.nanmean((predicted - truth) ** 2)))
