"""The numbers that methods are given for each recording, gathered so that they can be searched for leaks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...arrays import Array
from ...grouping import evenly
from ..dataset import Dataset
from ..survey import Survey
from ..wording import some
from .finding import Finding, Level

ENOUGH_ROWS = 12  # below this, patterns arise by chance
SAMPLED_ROWS = 4000  # a leak shows as well in these as in all
SAMPLED_FROM_A_TOOL = 100
STRAIGHT = 0.9999  # the correlation of a straight line, allowing for rounding
NEARLY_ALL = 0.9  # of a channel's samples: it holds a number in a few rows, and 0 in the others
FLAT_CHANNEL = 0.05  # its spread within a recording, over that between recordings


@dataclass(frozen=True, eq=False)
class Input:
    """One number for each recording."""

    name: str  # as it stands in a sentence
    values: Array
    seen_as: str  # sensors, settings or clock
    channel: str = ""


def numeric_inputs(dataset: Dataset, surveys: list[Survey] | None) -> list[Input]:
    """Features, settings, and channels that hold one value in each recording. The clock is left to each check."""
    inputs = []
    if dataset.features is not None:
        for name, column in dataset.features.items():
            inputs.append(Input(str(name), column.to_numpy(float), "sensors", dataset.channel_of(name)))
    for name, column in dataset.table[list(dataset.settings)].select_dtypes("number").items():
        inputs.append(Input(name, column.to_numpy(float), "settings"))
    if surveys:
        means = np.array([survey.mean for survey in surveys]).T
        spreads = np.array([survey.spread for survey in surveys]).T
        at_one_value = np.median([survey.clipped for survey in surveys], axis=0) > NEARLY_ALL
        for name, mean, spread, is_sparse in zip(dataset.channels, means, spreads, at_one_value, strict=True):
            if is_sparse or np.median(spread) < FLAT_CHANNEL * np.subtract(*np.percentile(mean, [90, 10])):
                inputs.append(Input(f"the channel {name}", mean, "sensors", name))
    return inputs


def from_sensors(inputs: Sequence[Input]) -> Array:
    """Marks those that sensors give."""
    return np.array([each.seen_as == "sensors" for each in inputs], bool)


def clock_of(dataset: Dataset) -> Input:
    return Input("the clock", dataset.table["clock"].to_numpy(float), "clock")


def sampled_lives(dataset: Dataset, among: Array | None = None) -> list[Array]:
    """The positions of some rows of some tools, each tool's first and last among them."""
    rows = np.arange(len(dataset.table)) if among is None else np.flatnonzero(among)
    if not len(rows):
        return []
    tools = pd.factorize(dataset.table["tool"])[0][rows]
    lives = np.split(rows, np.flatnonzero(np.diff(tools)) + 1)
    from_each = min(len(rows) / len(lives), SAMPLED_FROM_A_TOOL)
    chosen = (lives[tool] for tool in evenly(len(lives), int(SAMPLED_ROWS / from_each)))
    return [life[evenly(len(life), SAMPLED_FROM_A_TOOL, ends=True)] for life in chosen]


def side_by_side(inputs: Sequence[Input], rows: Array) -> Array:
    """Rows × inputs."""
    return np.array([each.values[rows] for each in inputs]).reshape(len(inputs), len(rows)).T


def agreement(columns: Array, target: Array, fewest: int = ENOUGH_ROWS) -> Array:
    """The size of each column's correlation with the target, over the rows that it has; NaN with too few."""
    known = np.isfinite(columns) & np.isfinite(target)[:, None]
    counts = known.sum(axis=0)

    def centred(values: Array) -> Array:
        values = np.where(known, values, 0)
        mean = values.sum(axis=0) / counts
        varies = np.abs(values - mean) > 1e-12 * np.abs(mean)  # more than the mean's own rounding
        return np.where(known & varies, values - mean, 0)

    with np.errstate(all="ignore"):
        x, y = centred(columns), centred(target[:, None])
        correlation = (x * y).sum(axis=0) / np.sqrt((x * x).sum(axis=0) * (y * y).sum(axis=0))
    return np.where(counts >= fewest, np.abs(correlation), np.nan)


def ranks(values: Array) -> Array:
    """Along the first axis. Ties share their mean rank."""
    ranked: Array = pd.DataFrame(values).rank().to_numpy().reshape(values.shape)
    return ranked


def about(culprits: Sequence[Input], level: Level, text: str) -> Iterator[Finding]:
    """A finding for the rows that see any of these, if there are any. In the text, {} stands for their names."""
    if culprits:
        channels = tuple(dict.fromkeys(each.channel for each in culprits))
        yield Finding(
            text.format(some(each.name for each in culprits)),
            level,
            inputs=tuple(dict.fromkeys(each.seen_as for each in culprits)),
            channels=channels if all(channels) else (),
        )


def marked(inputs: Sequence[Input], marks: Array) -> list[Input]:
    return [each for each, mark in zip(inputs, marks, strict=True) if mark]
