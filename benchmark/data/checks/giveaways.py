"""Inputs that hold the label."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ...arrays import Array
from ..dataset import Dataset
from ..names import as_text
from ..wear import wear_states
from .finding import Finding, Level
from .inputs import (
    ENOUGH_ROWS,
    STRAIGHT,
    Input,
    about,
    agreement,
    clock_of,
    from_sensors,
    marked,
    ranks,
    sampled_lives,
    side_by_side,
)

TOO_CLOSE = 0.985  # no real sensor follows wear with this rank correlation across tools
EVEN = 0.995  # the correlation with the order of something that is added up cut by cut
FAR_APART = 2  # the gap between classes, over the widest class's range, that a real sensor hardly shows
LEAVE_OUT = "If it was derived from the label, or is not known when predicting, leave it out."


def check(dataset: Dataset, inputs: list[Input]) -> Iterator[Finding]:
    yield from _of_wear(dataset, inputs)
    if not dataset.why_no_life():
        life = replace(dataset, cap=None).life_left()[0]
        yield from _of_number("life left", life, dataset, inputs)[0]
    yield from _of_classes("fault", dataset.table["label"], dataset, inputs)
    yield from _separating(dataset, inputs)
    if dataset.states:
        states = pd.Series(wear_states(dataset.table["wear"].to_numpy(float), dataset.states), dataset.table.index)
        yield from _of_classes("wear state", as_text(states), dataset, inputs)


def _of_wear(dataset: Dataset, inputs: list[Input]) -> Iterator[Finding]:
    wear = dataset.table["wear"].to_numpy(float)
    found, others = _of_number("wear", wear, dataset, inputs)
    yield from found
    yield from _rates_of_wear(wear, dataset, others)
    lives = [life for life in sampled_lives(dataset, ~np.isnan(wear)) if len(np.unique(wear[life])) > 3]
    # Where wear is a straight line of time, so is anything else that grows with time.
    clock, order = clock_of(dataset), dataset.table["order"].to_numpy(float)
    curved = [life for life in lives if not _is_straight(order[life], wear[life])]
    if any((np.diff(wear[life]) < 0).any() for life in curved):
        others = [*others, clock]  # which may run straight with wear, but never backwards with it
    else:
        curved = [life for life in curved if not _is_straight(clock.values[life], wear[life])]
    if sum(map(len, curved)) >= ENOUGH_ROWS:
        for life in curved:
            others = marked(others, agreement(side_by_side(others, life), wear[life], fewest=4) >= STRAIGHT)
        text = "May give the wear away, as it is a straight line of it within each tool: {}. "
        yield from about(others, "warning", text + LEAVE_OUT)


def _rates_of_wear(wear: Array, dataset: Dataset, inputs: list[Input]) -> Iterator[Finding]:
    """Inputs that are the wear over the tool's age, or its step since the last measurement."""
    lives = sampled_lives(dataset, ~np.isnan(wear))
    if not (lives and inputs and dataset.ordered):
        return
    rows, table = np.concatenate(lives), dataset.table
    steps = table["wear"].dropna().groupby(table["tool"]).diff().reindex(table.index)
    columns, clock = side_by_side(inputs, rows), table["clock"].to_numpy(float)[rows]
    is_rate = np.zeros(len(inputs), bool)
    for rate in (steps, table["wear"] / table["clock"], table["wear"] / table["order"]):
        values = rate.to_numpy(float)[rows]
        # Where wear is a straight line of time, its rate is one number a tool, which a setting may truly fix.
        if (
            len(np.unique(values.round(9))) > 2 * len(lives)
            and not agreement(ranks(values[:, None]), ranks(clock))[0] >= EVEN
        ):
            is_rate |= agreement(columns, values) >= STRAIGHT
    yield from about(marked(inputs, is_rate), "leak", "Gives the wear away, being its rate: {}. Leave it out.")


def _is_straight(time: Array, wear: Array) -> bool:
    return bool(agreement(time[:, None], wear, fewest=4)[0] >= STRAIGHT)


def _of_number(noun: str, label: Array, dataset: Dataset, inputs: list[Input]) -> tuple[list[Finding], list[Input]]:
    """The findings, and the inputs that they do not name."""
    known = ~np.isnan(label)
    if len(np.unique(label[known])) <= 2 or not inputs:
        return [], inputs
    lives = sampled_lives(dataset, known)
    rows = np.concatenate(lives)
    columns, clock = side_by_side(inputs, rows), dataset.table["clock"].to_numpy(float)[rows]
    ranked = ranks(columns)

    # An input that only tells the time is known when predicting, however well the label follows it.
    same = (agreement(columns, label[rows]) >= STRAIGHT) & ~(agreement(columns, clock) >= STRAIGHT)
    closeness = agreement(ranked, ranks(label[rows]))
    close = (closeness >= TOO_CLOSE) & ~same & ~(agreement(ranked, ranks(clock)) >= closeness)
    suspects: dict[Level, list[Input]] = {"warning": [], "note": []}
    for place in sorted(np.flatnonzero(close), key=lambda place: -closeness[place]):
        named = replace(inputs[place], name=f"{inputs[place].name} (rank correlation {closeness[place]:.3f})")
        suspects["note" if _keeps_time(named, lives, dataset) else "warning"].append(named)
    proven = f"Gives the {noun} away, being the same number on another scale: {{}}. Leave it out."
    found = list(about(marked(inputs, same), "leak", proven))
    for level, culprits in suspects.items():
        found += about(culprits, level, f"May give the {noun} away: {{}}. {LEAVE_OUT}")
    return found, marked(inputs, ~same & ~close)


def _keeps_time(given: Input, lives: list[Array], dataset: Dataset) -> bool:
    """Whether it only grows evenly through each tool's life, as the length that has been cut does."""
    order = dataset.table["order"].to_numpy(float)
    lives = [life for life in lives if len(life) > 3]
    for life in lives:
        values = given.values[life]
        one_way = len(set(np.sign(np.diff(values)))) == 1
        if not (one_way and agreement(order[life, None], values, fewest=4)[0] >= EVEN):
            return False
    return bool(lives)


def _of_classes(noun: str, labels: pd.Series, dataset: Dataset, inputs: list[Input]) -> Iterator[Finding]:
    """Inputs that are a code for these classes. Rows without one have an empty label."""
    rows = np.flatnonzero(labels != "")
    labels = labels.iloc[rows]
    if labels.nunique() < 2 or len(rows) < ENOUGH_ROWS:
        return
    low, high = _ranges_by_class(inputs, rows, labels)
    is_sensor = from_sensors(inputs)
    # Each class has one value. A flag for one class among several is such a code too.
    is_code = is_sensor & (high - low <= 1e-9 * np.ptp(low, axis=0)).all(axis=0) & (np.ptp(low, axis=0) > 0)
    code = f"Gives the {noun} away, having one value for each class: {{}}. Leave it out."
    yield from about(marked(inputs, is_code), "leak", code)

    settings = dataset.table[list(dataset.settings)].select_dtypes(exclude="number").iloc[rows]
    tools = dataset.table["tool"].iloc[rows]
    named = [Input(name, text.to_numpy(), "settings") for name, text in settings.items() if _names(text, labels, tools)]
    yield from about(
        named, "warning", f"May give the {noun} away, as each of its values has one class: {{}}. {LEAVE_OUT}"
    )


def _names(setting: pd.Series, labels: pd.Series, tools: pd.Series) -> bool:
    """Whether a text setting is the class in other words, or a finer kind of it that tools share."""
    values = as_text(setting)
    if (labels.groupby(values).nunique() > 1).any():
        return False
    return bool(values.nunique() == labels.nunique() or (tools.groupby(values).nunique() > 1).all())


def _separating(dataset: Dataset, inputs: list[Input]) -> Iterator[Finding]:
    """Inputs that tell all faults apart by themselves."""
    rows = np.flatnonzero(dataset.table["label"] != "")
    labels = dataset.table["label"].iloc[rows]
    if labels.nunique() < 2 or len(rows) < ENOUGH_ROWS:
        return
    low, high = _ranges_by_class(inputs, rows, labels)
    widest = (high - low).max(axis=0)
    gap = (np.sort(low, axis=0)[1:] - np.sort(high, axis=0)[:-1]).min(axis=0)
    is_sensor = from_sensors(inputs)
    separates = (gap > 0) & ~(is_sensor & (widest <= 1e-9 * gap))  # a code has its own finding
    suspect = (gap > FAR_APART * widest) | ~is_sensor
    apart = "May give the fault away, as it alone separates all classes: {}. " + LEAVE_OUT
    yield from about(marked(inputs, separates & suspect), "warning", apart)
    yield from about(marked(inputs, separates & ~suspect), "note", apart)


def _ranges_by_class(inputs: list[Input], rows: Array, labels: pd.Series) -> tuple[Array, Array]:
    """The lowest and highest values, each as classes × inputs."""
    by_class = pd.DataFrame(side_by_side(inputs, rows)).groupby(labels.to_numpy())
    return by_class.min().to_numpy(float), by_class.max().to_numpy(float)
