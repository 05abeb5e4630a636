"""Makes the clock a tool's age, where the numbers that were given run on from tool to tool."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

FAR_FROM_ZERO = 1000  # the smallest first value that is taken for a date or a meter's reading by its size alone
STEPS_FROM_NEW = 1.5  # a tool whose first value is within this many of its own steps of 0 was counted from new
SURE_COINCIDENCES = 5  # where chance would make this many, finding none is no accident


def runs_on(values: pd.Series, tools: pd.Series) -> bool:
    """Whether these are readings of a calendar or a counter that tools share, and not each tool's own age.

    The values rise within each tool. Labels play no part.
    """
    steps = values.groupby(tools).diff()
    lives = values.groupby(tools).agg(["min", "max", "size"])
    lives["step"] = steps[steps > 0].groupby(tools).median()
    if values.isna().all() or lives["size"].median() < 2:  # there is nothing to count
        return False
    if lives["min"].median() < 0:  # no age is negative
        return True
    longest = (lives["max"] - lives["min"]).max()
    if lives["min"].median() > max(FAR_FROM_ZERO, 2 * longest) and not _start_new(lives):
        return True
    followed = lives.dropna()
    if len(followed) < max(2, len(lives) / 2):
        return False
    if _take_turns(values, tools) or _follow_on(followed):
        return True
    return not _start_new(followed) and _most_at_once(followed) <= len(followed) / 2


def ages(table: pd.DataFrame, *, own_clock: bool) -> pd.Series:
    """Each recording's age, counted from its tool's first one.

    A clock is a time, so it starts at 0. An order says only which came first, since tools pause and take turns, so
    its recordings are numbered 1, 2, 3.
    """
    if own_clock or table["raw_clock"].isna().any():
        return table["raw_clock"] - table["raw_clock"].groupby(table["tool"]).transform("min")
    # Several cuts may share a date. The parts of one capture are one cut.
    is_next = ~table.duplicated(["tool", "raw_clock", "capture"])
    return is_next.groupby(table["tool"]).cumsum().astype(float)


def _start_new(lives: pd.DataFrame) -> bool:
    """Whether tools usually start from 0. The first tool on a counter does so too, so one of several proves nothing."""
    from_new = int((lives["min"].abs() <= STEPS_FROM_NEW * lives["step"]).sum())
    return from_new >= len(lives) / 2 and from_new >= min(2, len(lives))


def _follow_on(lives: pd.DataFrame) -> bool:
    """Whether each tool that does not start from 0 starts just where another stopped, as on a machine's own counter."""
    later = lives[lives["min"].abs() > STEPS_FROM_NEW * lives["step"]]
    stops = np.sort(lives["max"])
    before = stops[np.maximum(np.searchsorted(stops, later["min"]) - 1, 0)]
    follows = (before < later["min"]) & (later["min"] - before <= STEPS_FROM_NEW * later["step"])
    return bool(later["min"].nunique() >= max(3, len(lives) / 3) and follows.all())


def _most_at_once(lives: pd.DataFrame) -> int:
    """The most lives that span one value. Ages overlap, since every tool was once young."""
    starts, ends = np.sort(lives["min"]), np.sort(lives["max"])
    begun = np.searchsorted(starts, starts, side="right")
    over = np.searchsorted(ends, starts, side="right")
    return int((begun - over).max())


def _take_turns(values: pd.Series, tools: pd.Series) -> bool:
    """Whether no two tools share a whole number, though there are so few numbers that ages would coincide."""
    if (values % 1 != 0).any() or (tools.groupby(values).nunique() > 1).any():
        return False
    numbers = np.unique(values).astype(np.int64)
    places = (numbers[-1] - numbers[0]) / np.gcd.reduce(np.diff(numbers)) + 1
    counts = values.groupby(tools).nunique().to_numpy(float)
    pairs = (counts.sum() ** 2 - (counts**2).sum()) / 2
    return bool(pairs / places >= SURE_COINCIDENCES)
