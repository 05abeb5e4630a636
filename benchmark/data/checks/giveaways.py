"""Inputs that hold the label."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ...arrays import Array
from ..dataset import Dataset
from ..names import as_text
from .finding import Finding, Level
from .inputs import ENOUGH_ROWS, STRAIGHT, Input, about, agreement, clock_of, marked, sampled_lives, side_by_side

TOO_CLOSE = 0.985  # no real sensor follows wear with this rank correlation across tools
EVEN = 0.995  # the correlation with the order of something that is added up cut by cut
FAR_APART = 2  # the gap between classes, over the widest class's range, that a real sensor hardly shows
LEAVE_OUT = "If it was derived from the label, or is not known when predicting, leave it out."


def check(dataset: Dataset, inputs: list[Input]) -> Iterator[Finding]:
    yield from _of_wear(dataset, inputs)
    if not dataset.why_no_life():
        life = replace(dataset, cap=None).life_left()[0]
        yield from _of_number("life left", life, dataset, inputs)[0]
    yield from _of_classes(dataset, inputs)


def _of_wear(dataset: Dataset, inputs: list[Input]) -> Iterator[Finding]:
    wear = dataset.table["wear"].to_numpy(float)
    found, others = _of_number("wear", wear, dataset, inputs)
    yield from found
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
    ranks = _ranks(columns)

    # An input that only tells the time is known when predicting, however well the label follows it.
    same = (agreement(columns, label[rows]) >= STRAIGHT) & ~(agreement(columns, clock) >= STRAIGHT)
    closeness = agreement(ranks, _ranks(label[rows]))
    close = (closeness >= TOO_CLOSE) & ~same & ~(agreement(ranks, _ranks(clock)) >= closeness)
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


def _ranks(values: Array) -> Array:
    ranks: Array = pd.DataFrame(values).rank().to_numpy().reshape(values.shape)
    return ranks


def _of_classes(dataset: Dataset, inputs: list[Input]) -> Iterator[Finding]:
    table = dataset.table
    rows = np.flatnonzero(table["label"] != "")
    labels = table["label"].iloc[rows]
    if labels.nunique() < 2 or len(rows) < ENOUGH_ROWS:
        return
    by_class = pd.DataFrame(side_by_side(inputs, rows)).groupby(labels.to_numpy())
    low, high = by_class.min().to_numpy(float), by_class.max().to_numpy(float)
    widest = (high - low).max(axis=0)
    gap = (np.sort(low, axis=0)[1:] - np.sort(high, axis=0)[:-1]).min(axis=0)
    is_sensor = np.array([each.seen_as == "sensors" for each in inputs], bool)
    is_code = (gap > 0) & (widest <= 1e-9 * gap) & is_sensor
    suspect = (gap > 0) & ~is_code & ((gap > FAR_APART * widest) | ~is_sensor)
    suspects = marked(inputs, suspect)
    for name, setting in table[list(dataset.settings)].select_dtypes(exclude="number").iloc[rows].items():
        combinations = labels.groupby(as_text(setting)).nunique().sum()
        if combinations == setting.nunique() == labels.nunique():
            suspects.append(Input(name, setting.to_numpy(), "settings"))

    code = "Gives the fault away, having one value for each class: {}. Leave it out."
    apart = "May give the fault away, as it alone separates all classes: {}. " + LEAVE_OUT
    yield from about(marked(inputs, is_code), "leak", code)
    yield from about(suspects, "warning", apart)
    yield from about(marked(inputs, (gap > 0) & ~is_code & ~suspect), "note", apart)
