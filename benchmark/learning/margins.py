"""When a tool comes out, what that costs, and the safety margin that makes it cheapest on training tools.

A method's *headroom* is how far its prediction is from the end: the limit less the wear, or the life left. A tool
comes out after its first recording whose headroom is at most the margin.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..grouping import tool_starts
from .parts import part
from .rows import Rows
from .task import Task

LATE_COST = 5.0  # of a late change, in tools
MARGINS = 256  # that are tried


@dataclass(frozen=True)
class Lives:
    """Whole lives of tools. Each array has one value a recording, sorted by tool and order."""

    tool: Array
    clock: Array
    end: Array  # of its tool, on the clock; for a censored tool, its last recording
    ended: Array  # its tool reached that end

    @classmethod
    def of(cls, rows: Rows) -> Lives | None:
        """None where the rows do not say when their tools end."""
        if rows.age is None or rows.end is None or rows.ended is None:
            return None
        return cls(rows.tool, rows.age, rows.end, rows.ended)

    def take(self, rows: Array) -> Lives:
        return Lives(self.tool[rows], self.clock[rows], self.end[rows], self.ended[rows])

    @cached_property
    def first(self) -> Array:
        """For each recording, the position of its tool's first."""
        return tool_starts(self.tool)

    @cached_property
    def starts(self) -> Array:
        """The position of each tool's first recording."""
        return np.flatnonzero(self.first == np.arange(len(self.first)))

    def replay(self, change: Array) -> tuple[Array, Array]:
        """Each tool's time used, and whether it was late, if it comes out at its first recording marked `change`."""
        end, ended = self.end[self.starts], self.ended[self.starts]
        changed_at = np.minimum.reduceat(np.where(change, self.clock, np.inf), self.starts)
        return np.minimum(changed_at, end), ended & (changed_at >= end)


def cost_rate(tools: Array | float, late: Array | float, used: Array | float, late_cost: float) -> Array:
    """What a unit of cutting time costs, in tools: from the changes, the late ones among them, and the time used."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.divide(tools + (late_cost - 1) * late, used))


def headroom(predicted: Array, task: Task) -> Array | None:
    """How far each prediction is from the end of life. None for a task whose predictions do not say."""
    if task.is_classification:
        return None
    if task.kind.from_end:
        return predicted
    if task.kind.from_wear and task.limit is not None:
        return task.limit - predicted
    return None


@part("tradeoff")
@dataclass(frozen=True)
class Tradeoff:
    """For each margin, the late changes and the time used that are to be expected of a new tool."""

    margins: Array
    late: Array  # the chance
    used: Array

    @classmethod
    def fit(cls, lives: Lives, room: Array) -> Tradeoff | None:
        """From each recording's headroom; NaN where it has none. None unless a tool with some reached its end.

        The margin that just saves every training tool would be late on one new tool in as many. So each margin is
        judged with its neighbours, over a width that shrinks as tools are added (a kernel estimate).
        """
        before_end = np.isfinite(room) & (lives.clock < lives.end)
        lives, room = lives.take(before_end), room[before_end]
        if not lives.ended.any():
            return None
        lowest = np.concatenate([np.minimum.accumulate(life) for life in np.split(room, lives.starts[1:])])
        last = np.r_[lives.starts[1:], len(room)] - 1
        needed = lowest[last][lives.ended[last]]  # the least margin that brings each tool out in time
        width = _kernel_width(needed, lowest)
        margins = np.linspace(needed.min() - 4 * width, needed.max() + 4 * width, MARGINS)

        # A recording that leaves the tool in gains the time until the next one, or until the end.
        until = np.roll(lives.clock, -1)
        until[last] = lives.end[last]
        used = lives.clock[lives.starts].sum() + _above(margins, width, lowest, until - lives.clock)
        late = _above(margins, width, needed, np.ones(len(needed)))
        return cls(margins, late / len(last), used / len(last))

    def margin(self, late_cost: float = LATE_COST) -> float:
        """The margin that costs least."""
        costs = cost_rate(1, self.late, self.used, late_cost)
        # Rounded, so that the unit of time cannot decide a tie. A tie goes to the safer margin.
        relative = np.round(costs / costs.min(), 9)
        return float(self.margins[np.flatnonzero(relative == 1)[-1]])


def fixed_interval(lives: Lives, late_cost: float = LATE_COST) -> float | None:
    """The age at which to change every tool, chosen as a margin is. None where no tool reached its end.

    A tool comes out after its first recording at this age or above.
    """
    running = lives.clock > 0
    # On a scale of ratios, since lives are skewed: one long life must not widen the caution about the short ones.
    tradeoff = Tradeoff.fit(lives.take(running), -np.log(lives.clock[running]))
    return None if tradeoff is None else float(np.exp(-tradeoff.margin(late_cost)))


def _kernel_width(needed: Array, lowest: Array) -> float:
    """Silverman's rule. Where the tools do not differ, or there is one, a small share of the whole headroom."""
    spread = float(needed.std(ddof=1)) if len(needed) > 1 else 0.0
    least = 0.05 * float(np.ptp(lowest)) / len(needed) ** 3
    return max(0.9 * spread * len(needed) ** -0.2, least, 1e-6 * float(np.abs(needed).max())) or 1e-12


def _above(margins: Array, width: float, values: Array, weights: Array) -> Array:
    """For each margin, the weight of the values above it, each being blurred by a normal spread of this width."""
    from scipy.special import ndtr

    # Values are first gathered on a grid, so that the work does not grow with rows times margins.
    step = width / 8
    reachable = np.clip(values, margins[0] - 6 * width, margins[-1] + 6 * width)
    cells, cell = np.unique(np.round((reachable - margins[0]) / step), return_inverse=True)
    centres = margins[0] + cells * step
    return np.asarray(ndtr((centres - margins[:, None]) / width) @ np.bincount(cell, weights))
