"""Inputs that can only be worked out once a tool's life is over: its life left, its share of life, and the like."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...arrays import Array
from ...grouping import evenly
from ..dataset import Dataset
from .finding import Finding, Level
from .inputs import (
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

FEWEST_ROWS = 4  # of a tool, for its course to show
FEWEST_TOOLS = 3
MOST_TOOLS = 0.7  # the share that must show a pattern; the others may have been taken out early
NEARLY_STRAIGHT = 0.999  # a share of life with two decimals is at least this straight
FINISHES = (0, 1, 100)  # of a countdown, a share and a percentage
PAIRED_ROWS = 300
FEWEST_PAIRS = 400  # counted both ways
DISORDER_OF_END = 0.001  # no sensor orders the rows of different tools this well
DISORDER_OF_AGE = 0.02
FEWEST_RANKED = 7  # tools, for the same order of their lives to be no accident
ADVICE = "Nobody knows that while the tool is still cutting, so leave it out."


@dataclass(frozen=True)
class Foresight:
    level: Level
    reason: str


def check(dataset: Dataset, inputs: list[Input]) -> Iterator[Finding]:
    lives = [life for life in sampled_lives(dataset) if len(life) >= FEWEST_ROWS]
    if len(lives) < 2:
        return
    found = defaultdict(list)
    waiting = [*inputs, clock_of(dataset)]  # without an order, the table's rows may be in one
    for until_the_end in (lives, _up_to_the_limit(lives, dataset)):
        if len(until_the_end) < 2:
            continue
        for each in _one_way(waiting, until_the_end):
            if verdict := _follows_the_end(each, until_the_end, dataset):
                found[verdict].append(each)
                waiting.remove(each)
        for each in _lengths_of_life(waiting, until_the_end, dataset):
            found[Foresight("warning", "it is the length of the tool's life")].append(each)
            waiting.remove(each)
    yield from _resampled_lives(dataset)
    inputs = [each for each in waiting if each.seen_as != "clock"]
    found[Foresight("warning", "it was scaled over each tool's whole life")] = _scaled_by_tool(inputs, dataset)
    for verdict, culprits in found.items():
        verb = "Needs" if verdict.level == "leak" else "May need"
        yield from about(culprits, verdict.level, f"{verb} the tool's future, as {verdict.reason}: {{}}. {ADVICE}")


def _up_to_the_limit(lives: list[Array], dataset: Dataset) -> list[Array]:
    """Recordings often go on after the wear limit. These lives stop at the first one that has reached it."""
    if dataset.limit is None or dataset.why_no_life():
        return []
    ends, table = dataset.ends(), dataset.table
    end = table["tool"].map(ends["end"].where(ends["reached"])).to_numpy(float)
    is_over = table["clock"].to_numpy(float) >= end
    shortened = (life[: is_over[life].argmax() + 1] for life in lives if is_over[life].any())
    return [life for life in shortened if len(life) >= FEWEST_ROWS]


def _one_way(inputs: list[Input], lives: list[Array]) -> list[Input]:
    """Those that only rise, or only fall, within most tools. A sensor's noise does not."""
    steps = np.diff(side_by_side(inputs, np.concatenate(lives)), axis=0, append=np.nan)
    stops = np.cumsum([len(life) for life in lives])
    steps[stops - 1] = 0  # from one tool to the next
    starts = np.r_[0, stops[:-1]]
    rises, falls = np.logical_or.reduceat(steps > 0, starts), np.logical_or.reduceat(steps < 0, starts)
    shares = np.maximum((rises & ~falls).mean(axis=0), (falls & ~rises).mean(axis=0))
    return marked(inputs, shares >= MOST_TOOLS)


def _follows_the_end(given: Input, lives: list[Array], dataset: Dataset) -> Foresight | None:
    """Whether an input that moves one way is tied to the tool's end, where an honest one is tied to its start."""
    table = dataset.table
    times = {"clock": table["clock"].to_numpy(float), "order": table["order"].to_numpy(float)}
    times["count"] = table.groupby("tool").cumcount().to_numpy(float)
    lives = [life[np.isfinite(given.values[life])] for life in lives]
    lives = [life for life in lives if len(life) >= FEWEST_ROWS]
    if given.seen_as == "clock":
        times = {name: time for name, time in times.items() if not np.array_equal(time, given.values)}
    verdicts = [_keeps_step_with_the_end(list(times.values()), given.values, lives)]
    if given.seen_as != "clock" or dataset.own_clock or (given.values % 1 != 0).any():  # not cut numbers
        verdicts = [*(_against(time, given.values, lives) for time in times.values()), *verdicts]
    verdict = min(filter(None, verdicts), key=lambda each: each.level != "leak", default=None)
    if verdict is None or _set_by_condition(given.values, lives, table["condition"].to_numpy()):
        return None
    if verdict.level != "leak" and any(_added_up(time, given.values, lives) for time in times.values()):
        return None
    return verdict


def _keeps_step_with_the_end(times: list[Array], values: Array, lives: list[Array]) -> Foresight | None:
    """Whether it puts the rows of all tools in the order of their life left, or of their share of life, and not of age.

    That holds for any function of those, however it is rounded or bent.
    """
    if len(lives) < FEWEST_TOOLS:
        return None
    lasts = np.repeat([life[-1] for life in lives], [len(life) for life in lives])
    some = evenly(len(lasts), PAIRED_ROWS)
    rows, lasts = np.concatenate(lives)[some], lasts[some]
    if any(_disorder(values[rows], time[rows]) <= DISORDER_OF_AGE for time in times):
        return None
    for time in times:
        age, end = time[rows], time[lasts]
        step = np.median(np.concatenate([np.diff(time[life]) for life in lives]))
        with np.errstate(invalid="ignore", divide="ignore"):
            shares = [age / end, (age + step) / (end + step), age / (end + step)]  # lives are counted from 0 or from 1
        for noun, forms in {"life left": [end - age], "share of life": shares}.items():
            if any(_disorder(values[rows], form) < DISORDER_OF_END for form in forms):
                return Foresight("warning", f"it follows the tool's {noun} exactly")
    return None


def _disorder(one: Array, other: Array) -> float:
    """Of the pairs of rows that differ in both, the share that goes against the usual direction."""
    alike = np.sign(one - one[:, None]) * np.sign(other - other[:, None])
    agree, disagree = np.count_nonzero(alike > 0), np.count_nonzero(alike < 0)
    return float(min(agree, disagree) / (agree + disagree)) if agree + disagree >= FEWEST_PAIRS else 0.5


def _added_up(time: Array, values: Array, lives: list[Array]) -> bool:
    """Whether it rises, and ends as much higher in a longer life as a running total would."""
    first, last = np.array([(life[0], life[-1]) for life in lives]).T
    rises, durations = values[last] - values[first], time[last] - time[first]
    if not (durations > 0).all() or not (rises > 0).all():
        return False
    if np.ptp(time[last]) == 0:  # in lives of one length, a running total ends alike too
        return True
    return bool(np.polyfit(time[last], values[last], 1)[0] >= np.median(rises / durations) / 2)


def _against(time: Array, values: Array, lives: list[Array]) -> Foresight | None:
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
        return Foresight("leak", reason)
    if len(lives) < FEWEST_TOOLS:
        return None
    # A workpiece's diameter also falls evenly, but at its own pace, and from a size that says nothing of the life.
    is_like_time = np.isclose(slopes[0], -1) or agreement(values[first, None], time[last], FEWEST_TOOLS)[0] > 0.9
    if straight and one_pace and slopes[0] < 0 and is_like_time and _mostly(straightness >= STRAIGHT):
        return Foresight("warning", "it counts down from a number that differs from tool to tool")
    only_at_the_end = np.array([values[life[-2]] != values[life[-1]] for life in lives])
    for target in FINISHES:
        near = np.abs(values[last] - target) <= 1.01 * steps
        if _mostly(near) and (_mostly(straightness >= STRAIGHT) or (exactly and _mostly(only_at_the_end))):
            return Foresight("warning", f"it ends near {target} whenever a tool's life ends")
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
    is_sensor = from_sensors(inputs)  # a setting may truly set the life
    for length in (each.to_numpy(float)[last] for each in lengths):
        if len(np.unique(length)) > 3:
            same |= agreement(at_first, length, fewest=4) >= STRAIGHT
        if len(np.unique(length)) >= FEWEST_RANKED:
            same |= is_sensor & (agreement(ranks(at_first), ranks(length), FEWEST_RANKED) >= NEARLY_STRAIGHT)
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
