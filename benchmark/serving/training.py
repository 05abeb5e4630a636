"""What a saved model keeps of its training data, beside the fitted method: its needs, and what is usual."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..engine.caching.requests import Request
from ..engine.caching.view_store import ViewStore
from ..engine.planning.contenders import Contender
from ..engine.planning.rows import labelled_rows
from ..engine.running.calls import Executor
from ..learning.rows import Rows
from ..learning.task import Task
from .checks.flaws import Look
from .checks.measures import Measures
from .checks.scale import channels_of
from .checks.sensors import SensorChecks
from .checks.settings import CLOCK, range_of
from .needs import Needs, Turning
from .tools.timeline import Timeline


def needs_of(dataset: Dataset, task: Task, requests: Mapping[str, Request]) -> Needs:
    needs = Needs(
        settings=tuple(dataset.settings) if "settings" in task.inputs else (),
        order=bool({"clock", "history"} & set(task.inputs)) or task.monotone,
        clock="clock" in task.inputs,
        history="history" in task.inputs,
    )
    if not requests:
        return needs
    chosen = next(iter(requests.values())).channels
    seen = dataset.with_channels(chosen) if chosen else dataset
    signals = seen.signals
    if signals is None:
        assert seen.features is not None
        return replace(needs, features=tuple(map(str, seen.features)))
    finders = signals.steady_from or signals.all_channels
    needs = replace(needs, channels=signals.channels, steady_from=finders if signals.steady else ())
    if signals.speed is None or not any(request.view.needs_rotation for request in requests.values()):
        return needs
    orders = {name: _turning(dataset, name, values) for name, values in signals.orders.items()}
    return replace(needs, speed=_turning(dataset, "speed", signals.speed), orders=orders)


def ranges_of(dataset: Dataset, trained: Rows, needs: Needs) -> dict[str, Any]:
    """The values that the labelled rows had of each setting, and of the clock where the model reads it."""
    rows = labelled_rows(dataset, None)
    used = trained.labelled | ~np.isnan(trained.at_least)
    columns = dict(rows.settings)
    if needs.clock and rows.clock is not None:
        columns[CLOCK] = rows.clock
    return {name: range_of(values[used]) for name, values in columns.items()}


def timeline_of(dataset: Dataset) -> Timeline:
    rows = labelled_rows(dataset, None)
    assert rows.clock is not None
    terms = {"own_clock": dataset.own_clock, "from_first": dataset.clock_from_first}
    return Timeline.fit(rows.lives(), rows.order, rows.clock, **terms)


def views_for_checks(contender: Contender) -> list[Request]:
    """What `checks_of` will ask of the recordings."""
    assert contender.task is not None
    dataset = contender.store.dataset
    channels = needs_of(dataset, contender.task, contender.requests).channels
    return [_measures(dataset, channels)] if channels else []


def checks_of(store: ViewStore, needs: Needs, executor: Executor) -> SensorChecks | None:
    """From all the recordings, labelled or not. None for a model that reads no sensor."""
    dataset = store.dataset
    if needs.channels:
        names, looks = Measures().names(needs.channels), _signal_looks(store, needs.channels, executor)
    elif needs.features:
        assert dataset.features is not None
        names, members = needs.features, channels_of(needs.features)[1]
        features = dataset.features.rename(columns=str)[list(names)].to_numpy(float)
        looks = [Look.of_features(row, members) for row in features]
    else:
        return None
    rows = labelled_rows(dataset, None)
    assert rows.clock is not None
    return SensorChecks.fit(names, looks, rows.tool, rows.clock, _follows(dataset))


def _signal_looks(store: ViewStore, channels: tuple[str, ...], executor: Executor) -> list[Look]:
    measures, _ = store.ragged({"measures": _measures(store.dataset, channels)}, executor)["measures"].items()
    positions = [store.dataset.channels.index(name) for name in channels]
    assert store.surveys is not None
    return [Look.of_signal(values, survey, positions) for values, survey in zip(measures, store.surveys, strict=True)]


def _measures(dataset: Dataset, channels: tuple[str, ...]) -> Request:
    return Request.of(Measures(), dataset, channels=channels)


def _follows(dataset: Dataset) -> Array:
    """Marks each recording that is the next of its tool, under the same settings."""
    context = dataset.table[["tool", *dataset.settings]].astype(str).fillna("")
    return np.asarray((context == context.shift()).all(axis=1) & dataset.ordered)


def _turning(dataset: Dataset, name: str, values: Array) -> Turning:
    """One that varied goes by the name of the table's column that it came from, if there is one."""
    if np.ptp(values) == 0:
        return Turning(column=name, always=float(values[0]))
    numbers = dataset.table.select_dtypes("number")
    same = [str(column) for column in numbers if np.array_equal(numbers[column], values)]
    return Turning(column=same[0] if same else name, always=None)
