"""Ways to divide rows, shared by the outer and the inner folds."""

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
