"""Says whether two machines had the same folds, labels and signals, without keeping any of them.

The cache's digests would not do: they change with a number's last bit, and with the system's types.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...arrays import Array
from ...data.dataset import Dataset
from ...data.survey import Survey
from ...records import Sketch
from ..planning.contests import Contest

PACES = np.sqrt([2, 3, 5, 7])  # of the waves that weigh the rows. None is a multiple of another


def folds_fingerprint(contest: Contest) -> str:
    """Equal where each row is of the same tool, and has the same part in each fold."""
    hashed = hashlib.sha256("\n".join(contest.frame["tool"].tolist()).encode())
    for fold in contest.folds:
        for rows in (*fold.train_runs, fold.test, fold.withheld):
            hashed.update(np.append([fold.repeat, len(rows)], rows).astype("<i8").tobytes())
    return hashed.hexdigest()[:32]


def labels_sketch(contest: Contest) -> Sketch:
    """Of the labels, and of which rows are scored."""
    scored = np.bincount(np.concatenate([fold.scored for fold in contest.folds]), minlength=len(contest.rows))
    return sketch(np.column_stack([contest.rows.y, contest.rows.at_least, scored]))


def input_sketches(dataset: Dataset, surveys: Sequence[Survey] | None) -> dict[str, Sketch]:
    """By the name that a sentence gives each. A channel is known by the length, level and spread of its recordings."""
    table = dataset.table
    inputs = {}
    if dataset.signals and surveys:
        samples = [survey.kept for survey in surveys]
        means, spreads = np.array([(survey.mean, survey.spread) for survey in surveys]).transpose(1, 2, 0)
        for name, mean, spread in zip(dataset.signals.channels, means, spreads, strict=True):
            # Not the mean alone: one near 0 is all rounding.
            inputs[f"the channel {name}"] = np.column_stack([samples, mean - spread, mean + spread])
    if dataset.features is not None:
        inputs["the features"] = dataset.features.to_numpy(float)
    if dataset.settings:
        inputs["the settings"] = np.column_stack([_as_numbers(table[name]) for name in dataset.settings])
    if dataset.ordered:
        inputs["the clock"] = table[["clock"]].to_numpy(float)
    return {name: sketch(values) for name, values in inputs.items()}


def sketch(values: Array) -> Sketch:
    """Of rows × columns. Rounding each value to six digits moves these sums by a few millionths at most."""
    count, width = values.shape
    known = np.isfinite(values)
    numbers = np.where(known, values, 0.0)
    size = np.abs(numbers).max(axis=0)
    size[size == 0] = 1
    scaled = np.where(known, numbers / size, np.pi)  # a missing value is unlike any other
    of_columns = (1 + np.cos(np.arange(width)) / 2) / np.sqrt(width)
    of_rows = np.cos(np.outer(PACES, np.arange(count))) / np.sqrt(count)
    return tuple(np.append(of_rows @ (scaled @ of_columns), np.log(size) @ of_columns).round(9).tolist())


def _as_numbers(column: pd.Series) -> Array:
    numbers: Array = column.to_numpy(float) if pd.api.types.is_numeric_dtype(column) else column.factorize()[0]
    return numbers
