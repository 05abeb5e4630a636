"""Ways to divide, thin and weigh rows."""

import numpy as np

from .arrays import Array


def deal(groups: Array, strata: Array, count: int, rng: np.random.Generator) -> Array:
    """Each row's fold, from 0 to count - 1. Groups stay whole, and each stratum is spread evenly over the folds.

    A group's stratum is the largest of its rows'. Groups without one (all NaN) are dealt last.
    """
    _, code = np.unique(groups, return_inverse=True)
    stratum = np.full(code.max() + 1, np.nan)
    np.fmax.at(stratum, code, strata)
    pack = np.lexsort((rng.permutation(len(stratum)), stratum))
    folds: Array = (np.argsort(pack) % count)[code]
    return folds


def later_part(tools: Array, order: Array, share: float) -> Array:
    """Marks the last `share` of each tool's recordings. A tool's first recording is never among them."""
    later = np.zeros(len(tools), bool)
    by_tool = np.argsort(tools, kind="stable")
    for life in np.split(by_tool, np.unique(tools[by_tool], return_index=True)[1][1:]):
        steps = np.unique(order[life])
        held = min(max(1, round(share * len(steps))), len(steps) - 1)
        if held:
            later[life] = order[life] >= steps[-held]
    return later


def evenly(count: int, most: int | None, *, ends: bool = False) -> Array:
    """At most `most` of `count` positions, evenly spread. None keeps them all.

    They are the middles of equal stretches. With `ends` they run from the first to the last instead.
    """
    if most is None or count <= most:
        return np.arange(count)
    if ends:
        return np.linspace(0, count - 1, most).round().astype(np.intp)
    return (2 * np.arange(most) + 1) * count // max(2 * most, 1)


def run_starts(begins: Array) -> Array:
    """For each row, the position at which its run starts. `begins` marks the first row of each run."""
    starts: Array = np.maximum.accumulate(np.where(begins, np.arange(len(begins)), 0))
    return starts


def tool_starts(tools: Array) -> Array:
    """For each row, the position of its tool's first. Each tool's rows must be together."""
    return run_starts(tools != np.roll(tools, 1))


def tool_weights(tools: Array) -> Array:
    """A weight for each row, such that each tool weighs 1 on average.

    A tool's errors go together, so a long life tells more than a short one, but not in proportion. A tool weighs as
    the square root of its rows: one that holds half of them does not speak for all the others.
    """
    _, code, counts = np.unique(tools, return_inverse=True, return_counts=True)
    of_tool = np.sqrt(counts)
    weights: Array = (of_tool / of_tool.mean() / counts)[code]
    return weights
