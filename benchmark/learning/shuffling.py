"""Test rows in which one channel or one input is taken from other rows: the first half of permutation importance."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from ..arrays import Array
from ..data.sources import channel_of
from .ragged import Ragged
from .rows import Rows
from .task import Task

Subject = tuple[Literal["channel", "input"], str]
VIEWS = ("sensors", "pooled")


def shuffles(train: Rows, test: Rows, task: Task, channels: Sequence[str], draw: int) -> Iterator[tuple[Subject, Rows]]:
    """One draw for each input, and for each of the `channels` that the view keeps apart.

    Each test row takes the values of a random training row. A tested tool's own rows would not do, since they share
    its settings and its level. History is made from the sensors, so those two are shuffled as one.
    """
    donors = np.random.default_rng([task.seed, draw]).integers(len(train), size=len(test))
    views = {name: (getattr(test, name), getattr(train, name).take(donors)) for name in VIEWS if getattr(test, name)}
    if views:
        name = "+".join(name for name in task.inputs if name in ("sensors", "history"))
        yield ("input", name), _with_views(test, {field: given for field, (_, given) in views.items()})
    if test.settings:
        settings = {name: train.settings[name][donors] for name in test.settings}
        yield ("input", "settings"), replace(test, settings=settings)
    if train.clock is not None:
        yield ("input", "clock"), replace(test, clock=train.clock[donors])
    for channel in channels:
        columns = {field: _columns_of(channel, own.names, channels) for field, (own, _) in views.items()}
        if views and all(len(each) for each in columns.values()):
            mixed = {field: _mixed(own, given, columns[field]) for field, (own, given) in views.items()}
            yield ("channel", channel), _with_views(test, mixed)


def _with_views(rows: Rows, views: Mapping[str, Ragged]) -> Rows:
    return replace(rows, sensors=views.get("sensors"), pooled=views.get("pooled"))


def _columns_of(channel: str, names: Sequence[str], channels: Sequence[str]) -> Array:
    """The channel itself, or its features."""
    return np.flatnonzero([name == channel or channel_of(name, channels) == channel for name in names])


def _mixed(own: Ragged, given: Ragged, columns: Array) -> Ragged:
    """The `own` rows with some columns from the `given` ones, which are repeated or cut to the same lengths."""
    index, owner = own.slide(1)
    within = index - own.start[owner]
    borrowed = given.start[owner] + within % (given.stop - given.start)[owner]
    values = np.array(own.values[index])
    values[:, columns] = given.values[borrowed[:, None], columns]
    stop = np.cumsum(own.stop - own.start)
    return replace(own, open=lambda: values, start=np.r_[0, stop[:-1]], stop=stop)
