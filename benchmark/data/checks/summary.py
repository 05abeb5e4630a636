"""What was read, in a few lines."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..dataset import Dataset
from ..formats.oddities import noticed
from ..sources import Signals
from ..survey import Survey
from ..wording import counted, some

NAMES_SHOWN = 12
FIRST_VALUES = 5
MOST_CHANNELS = 40


def summary(dataset: Dataset, surveys: list[Survey] | None) -> dict[str, str]:
    """Headings and their lines: tools, recordings, sensors and labels."""
    lines = _tools(dataset)
    if dataset.signals is not None:
        lines |= _signals(dataset.signals, surveys)
    if dataset.features is not None:
        lines["features"] = f"{dataset.features.shape[1]:,}: {some(dataset.features, NAMES_SHOWN)}"
    return lines | _labels(dataset)


def first_values(dataset: Dataset) -> dict[str, str]:
    """A heading, and a line for each channel of the first recording. Of ready-made features, the first few."""
    if dataset.signals is not None:
        recording = dataset.table["recording"].iloc[0]
        with noticed():  # the survey reports all that
            rows = dict(zip(dataset.channels, dataset.signal(recording), strict=True))
        where, most = f"of {recording}", MOST_CHANNELS
    elif dataset.features is not None:
        rows = dict(dataset.features.items())
        where, most = f"of tool {dataset.table['tool'].iloc[0]} onward", FIRST_VALUES
    else:
        return {}
    lines = [f"{name}: {_numbers(values[:FIRST_VALUES])}" for name, values in list(rows.items())[:most]]
    if len(rows) > most:
        lines.append(f"and {len(rows) - most:,} more")
    return {"values": "\n".join([f"the first ones {where}", *lines])}


def _tools(dataset: Dataset) -> dict[str, str]:
    table = dataset.table
    sizes = table["tool"].value_counts(sort=False)
    order = "in order" if dataset.ordered else "with no order"
    lines = {
        "tools": f"{len(sizes):,}: {some(sizes.index, NAMES_SHOWN)}",
        "recordings": f"{len(table):,}, {_span(sizes)} for each tool, {order}",
        "conditions": f"{table['condition'].nunique():,}",
    }
    if dataset.settings:
        lines["settings"] = ", ".join(f"{name} ({_values(table[name])})" for name in dataset.settings)
    return lines


def _signals(signals: Signals, surveys: list[Survey] | None) -> dict[str, str]:
    lines = {"channels": f"{len(signals.channels)} at {signals.rate:g} Hz: {some(signals.channels, NAMES_SHOWN)}"}
    if signals.reading and signals.reading.get("rate_from"):
        lines["rate"] = f"{signals.rate:g} Hz, from {signals.reading['rate_from']}"
    if signals.speed is not None:
        orders = [f"{name} {_span(order, digits=4)}" for name, order in signals.orders.items()]
        lines["speed"] = f"{_span(signals.speed)} rpm"
        if orders:
            lines["orders"] = ", ".join(orders)
    if surveys:
        samples = np.array([survey.samples for survey in surveys])
        kept = [survey.kept for survey in surveys]
        lines["samples"] = f"{_span(samples)} a recording, of which {_span(kept)} are used"
        lines["duration"] = f"{_span(samples / signals.rate, digits=4)} s"
    return lines


def _labels(dataset: Dataset) -> dict[str, str]:
    wear, tasks = dataset.table["wear"], dataset.tasks
    lines = {}
    if wear.notna().any():
        lines["wear"] = f"{counted(wear.count(), 'recording')} measured, {_span(wear)} {dataset.unit}".strip()
    for task in tasks:
        labels = dataset.task_labels(task)
        if labels.classes:
            counts = (f"{name}: {(labels.values == index).sum():,}" for index, name in enumerate(labels.classes))
            lines[f"{task}s"] = "; ".join(counts)
    if not dataset.why_no_life():
        ends = dataset.ends()
        lives = ends["end"][ends["reached"]]
        lines["life"] = f"{counted(len(lives), 'tool')} ended, at {_span(lives, digits=5)} {dataset.clock_unit}".strip()
        if len(lives) < len(ends):
            lines["life"] += f"; {len(ends) - len(lives):,} did not"
        if dataset.limit is not None:
            lines["life"] += f"; the limit is {dataset.limit:g} {dataset.unit}".rstrip()
    lines["tasks"] = ", ".join(tasks) or "none, as there are no labels; `bench predict` can use it"
    return lines


def _values(setting: pd.Series) -> str:
    return _span(setting) if pd.api.types.is_numeric_dtype(setting) else some(setting.unique())


def _numbers(values: Iterable[float]) -> str:
    return ", ".join(f"{value:.7g}" for value in values)


def _span(values: object, digits: int = 7) -> str:
    numbers = np.asarray(values, dtype=float)
    low, high = (f"{edge.reduce(numbers):.{digits}g}" for edge in (np.fmin, np.fmax))
    return low if low == high else f"{low} to {high}"
