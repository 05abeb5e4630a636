"""Inputs that can only be worked out once a tool's life is over: its life left, its share of life, and the like."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...arrays import Array
from ..dataset import Dataset
from .finding import Finding, Level
from .inputs import STRAIGHT, Input, about, agreement, clock_of, marked, sampled_lives, side_by_side

FEWEST_ROWS = 4  # of a tool, for its course to show
FEWEST_TOOLS = 3
MOST_TOOLS = 0.7  # the share that must show a pattern; the others may have been taken out early
NEARLY_STRAIGHT = 0.999  # a share of life with two decimals is at least this straight
FINISHES = (0, 1, 100)  # of a countdown, a share and a percentage
ADVICE = "Nobody knows that while the tool is still cutting, so leave it out."


@dataclass(frozen=True)
class Verdict:
    level: Level
    reason: str


def check(dataset: Dataset, inputs: list[Input]) -> Iterator[Finding]:
    lives = [life for life in sampled_lives(dataset) if len(life) >= FEWEST_ROWS]
    if len(lives) < 2:
        return
    found = defaultdict(list)
    for each in _one_way([*inputs, clock_of(dataset)], lives):  # without an order, the table's rows may be in one
        if verdict := _follows_the_end(each, lives, dataset):
            found[verdict].append(each)
    yield from _resampled_lives(dataset)
    named = {each.name for culprits in found.values() for each in culprits}
    inputs = [each for each in inputs if each.name not in named]
    found[Verdict("warning", "it is the length of the tool's life")] = _lengths_of_life(inputs, lives, dataset)
    found[Verdict("warning", "it was scaled over each tool's whole life")] = _scaled_by_tool(inputs, dataset)
    for verdict, culprits in found.items():
        verb = "Needs" if verdict.level == "leak" else "May need"
        yield from about(culprits, verdict.level, f"{verb} the tool's future, as {verdict.reason}: {{}}. {ADVICE}")


def _one_way(inputs: list[Input], lives: list[Array]) -> list[Input]:
    """Those that only rise, or only fall, within most tools. A sensor's noise does not."""
    steps = np.diff(side_by_side(inputs, np.concatenate(lives)), axis=0, append=np.nan)
    stops = np.cumsum([len(life) for life in lives])
    steps[stops - 1] = 0  # from one tool to the next
    starts = np.r_[0, stops[:-1]]
    rises, falls = np.logical_or.reduceat(steps > 0, starts), np.logical_or.reduceat(steps < 0, starts)
    shares = np.maximum((rises & ~falls).mean(axis=0), (falls & ~rises).mean(axis=0))
    return marked(inputs, shares >= MOST_TOOLS)


def _follows_the_end(given: Input, lives: list[Array], dataset: Dataset) -> Verdict | None:
    """Whether an input that moves one way is tied to the tool's end, where an honest one is tied to its start."""
    table = dataset.table
    times = {"clock": table["clock"].to_numpy(float), "order": table["order"].to_numpy(float)}
    times["count"] = table.groupby("tool").cumcount().to_numpy(float)
    if given.seen_as == "clock":
        if not dataset.own_clock and (given.values % 1 == 0).all():
            return None  # cut numbers
        times = {name: time for name, time in times.items() if not np.array_equal(time, given.values)}
    lives = [life for life in lives if np.isfinite(given.values[life]).all()]
    verdicts = (_against(time, given.values, lives) for time in times.values())
    verdict = min(filter(None, verdicts), key=lambda each: each.level != "leak", default=None)
    if verdict is None or _set_by_condition(given.values, lives, table["condition"].to_numpy()):
        return None
    if verdict.level != "leak" and any(_added_up(time, given.values, lives) for time in times.values()):
        return None
    return verdict


def _added_up(time: Array, values: Array, lives: list[Array]) -> bool:
    """Whether it rises, and ends as much higher in a longer life as a running total would."""
    first, last = np.array([(life[0], life[-1]) for life in lives]).T
    rises, durations = values[last] - values[first], time[last] - time[first]
    if not (durations > 0).all() or not (rises > 0).all():
        return False
    if np.ptp(time[last]) == 0:  # in lives of one length, a running total ends alike too
        return True
    return bool(np.polyfit(time[last], values[last], 1)[0] >= np.median(rises / durations) / 2)


def _against(time: Array, values: Array, lives: list[Array]) -> Verdict | None:
    lives = [life for life in lives if np.ptp(time[life]) > 0 and len(np.unique(values[life])) >= FEWEST_ROWS]
    if len(lives) < 2:
        return None
    first, last = np.array([(life[0], life[-1]) for life in lives]).T
    if len(np.unique(time[last])) == 1:
        return None  # all lives are as long, so the end tells nothing
    steps = np.abs(values[last] - values[first]) / [len(life) - 1 for life in lives]
    slopes = (values[last] - values[first]) / (time[last] - time[first])
    straightness = np.array([agreement(values[life, None], time[life], FEWEST_ROWS)[0] for life in lives])
    straight = _mostly(straightness >= NEARLY_STRAIGHT)
    one_pace = np.ptp(slopes) <= 0.01 * np.abs(slopes).max()
    if straight and one_pace and np.ptp(values[first] - slopes * time[first]) <= np.median(steps) / 2:
        return None  # the same line of time for every tool

    finish = np.median(values[last])
    exactly = _mostly(np.abs(values[last] - finish) <= 0.02 * steps)
    reason = f"it ends at {finish:.3g} whenever a tool's life ends"
    if straight and exactly and np.isclose(finish, FINISHES, atol=1e-3).any():
        return Verdict("leak", reason)
    if len(lives) < FEWEST_TOOLS:
        return None
    if straight and one_pace and slopes[0] < 0 and _mostly(straightness >= STRAIGHT):
        return Verdict("warning", "it counts down from a number that differs from tool to tool")
    only_at_the_end = np.array([values[life[-2]] != values[life[-1]] for life in lives])
    for target in FINISHES:
        near = np.abs(values[last] - target) <= 1.01 * steps
        if _mostly(near) and (_mostly(straightness >= STRAIGHT) or (exactly and _mostly(only_at_the_end))):
            return Verdict("warning", f"it ends near {target} whenever a tool's life ends")
    return None


def _mostly(marks: Array) -> bool:
    return bool(marks.mean() >= MOST_TOOLS)


def _set_by_condition(values: Array, lives: list[Array], conditions: Array) -> bool:
    """Whether tools under one condition all take the same course, as when each was run for a set time."""
    courses = pd.DataFrame([(conditions[life[0]], len(life), values[life[0]], values[life[1]]) for life in lives])
    repeated = courses[courses[0].duplicated(keep=False)]
    return len(repeated) >= len(courses) / 2 and len(repeated.drop_duplicates()) == repeated[0].nunique()


def _resampled_lives(dataset: Dataset) -> Iterator[Finding]:
    """Lives of different lengths that all end after one number of rows were resampled once they were over."""
    table = dataset.table
    by_tool = table.groupby("tool", sort=False)
    ended = (by_tool["failed"].max() == 1) | (by_tool["rul"].last() == 0)
    sizes = by_tool.size()[ended]
    lengths = by_tool["rul"].first().fillna(by_tool["clock"].last())[ended]
    if len(sizes) >= FEWEST_TOOLS and sizes.nunique() == 1 and lengths.max() > 1.1 * lengths.min():
        yield Finding(
            f"May need the tool's future: every life has {sizes.iloc[0]:,} rows, however long it was, so a row's place "
            "and the clock's step tell when it ends. Give the recordings at the spacing at which they were made.",
            "warning",
            inputs=("clock", "history"),
        )


def _lengths_of_life(inputs: list[Input], lives: list[Array], dataset: Dataset) -> list[Input]:
    """Those that have one value for each tool, which is how long it lasted."""
    first, last = np.array([(life[0], life[-1]) for life in lives]).T
    at_first = side_by_side(inputs, first)
    fixed = (at_first == side_by_side(inputs, last)).all(axis=0)
    table = dataset.table
    lengths = [table["clock"], table["order"], table.groupby("tool").cumcount()]
    same = np.zeros(len(inputs), bool)
    for length in (each.to_numpy(float)[last] for each in lengths):
        if len(np.unique(length)) > 3:
            same |= agreement(at_first, length, fewest=4) >= STRAIGHT
    return marked(inputs, fixed & same)


def _scaled_by_tool(inputs: list[Input], dataset: Dataset) -> list[Input]:
    """Those that were divided by each tool's largest value, or centred on its mean."""
    tools = pd.factorize(dataset.table["tool"])[0]
    sizes = np.bincount(tools)
    chosen = np.flatnonzero(sizes > FEWEST_ROWS)[:8]
    if len(chosen) <= FEWEST_TOOLS:
        return []
    peaked = centred = np.ones(len(inputs), bool)
    peaks_at_first = np.ones(len(inputs), bool)
    for tool in chosen:
        life = pd.DataFrame(side_by_side(inputs, np.flatnonzero(tools == tool)))
        varied = (life.nunique() > min(0.8 * len(life), 20)).to_numpy()
        top = life.max()
        peaked = peaked & varied & top.isin([1, 100]).to_numpy() & (life.eq(top).sum() <= 2).to_numpy()
        peaks_at_first &= life.iloc[0].eq(top).to_numpy()  # dividing by the first value needs no future
        centred = centred & varied & (life.mean().abs() < 0.01 * life.sem()).to_numpy()
    return marked(inputs, (peaked & ~peaks_at_first) | centred)
