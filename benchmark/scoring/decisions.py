"""What it would have cost to change tools as each method said, from the stored replay."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Array
from ..learning.margins import Lives, cost_rate
from ..records import FIXED
from .intervals import ALPHA, FEWEST_TOOLS, Estimate, influence_of, quantile, standard_error
from .many import level_for_each
from .table import Table, blocks_of
from .tools import without_each_tool


@dataclass(frozen=True)
class Changes:
    """How one method's tools came out, as runs × tools. A tool that a run did not test has zeros."""

    tested: Array
    late: Array
    used: Array  # time, up to the change or the end
    life: Array  # time, up to the end
    late_cost: float

    @property
    def tools(self) -> int:
        return round(float(self.tested.sum(axis=1).mean()))

    @property
    def late_changes(self) -> float:
        return float(self.late.sum(axis=1).mean())

    @property
    def life_used(self) -> float:
        return float(np.mean(self.used.sum(axis=1) / self.life.sum(axis=1)))

    @cached_property
    def cost(self) -> float:
        """For each unit of time, as a multiple of changing each tool exactly at its end."""
        return float(self._costs(lambda by_tool: by_tool.sum(axis=1)).mean())

    @cached_property
    def influence(self) -> Array:
        """How far each tool moves the logarithm of the cost."""
        with np.errstate(invalid="ignore"):
            return influence_of(np.log(np.nanmean(self._costs(without_each_tool), axis=0)))

    @property
    def one_more_late(self) -> float:
        """How far one more late change would move the logarithm of the cost."""
        now, then = (cost_rate(self.tools, self.late_changes + more, 1, self.late_cost) for more in (0, 1))
        return abs(math.log(then / now))

    def _costs(self, total: Callable[[Array], Array]) -> Array:
        tools = total(self.tested)
        actual = cost_rate(tools, total(self.late), total(self.used), self.late_cost)
        relative: Array = actual / cost_rate(tools, 0, total(self.life), self.late_cost)
        return relative


@dataclass(frozen=True)
class Saving:
    """1 − our cost ÷ theirs, on the same tools."""

    ours: Changes
    theirs: Changes
    blocks: Array | None

    @property
    def value(self) -> float:
        """The logarithm of their cost over ours, on which scale the interval is formed."""
        return math.log(self.theirs.cost) - math.log(self.ours.cost)

    @property
    def influence(self) -> Array:
        influence: Array = self.theirs.influence - self.ours.influence
        return influence

    @property
    def testable(self) -> bool:
        return self.ours.tested.shape[1] >= FEWEST_TOOLS and bool(np.isfinite(self.influence + self.value).all())

    def interval(self, alpha: float = ALPHA) -> Estimate:
        """Late changes are rare and dear, and a sample can miss them. Each limit leaves room for one more."""
        saving = 1 - self.ours.cost / self.theirs.cost
        if not self.testable:
            return Estimate(saving)
        if self.ours is self.theirs:
            return Estimate(0.0, 0.0, 0.0)
        error, freedom = standard_error(self.influence, self.blocks)
        arm = quantile(freedom, alpha) * error
        low = self.value - math.hypot(arm, self.ours.one_more_late)
        high = self.value + math.hypot(arm, self.theirs.one_more_late)
        return Estimate(saving, -math.expm1(-low), -math.expm1(-high))


@dataclass(frozen=True)
class Replay:
    """One table's methods and the fixed interval, cheapest first."""

    changes: Mapping[str, Changes]
    blocks: Array | None
    late_cost: float
    censored: int  # tools that were not seen to reach their end

    @classmethod
    def of(cls, table: Table) -> Replay:
        late_cost = table.record.late_cost
        assert late_cost is not None
        lives = _outcomes(table.replay[table.replay["method"].isin([*table.scored, FIXED])])
        lives["tool"], tools = lives["tool"].factorize()
        changes = {method: _changes(own, len(tools), late_cost) for method, own in lives.groupby("method", sort=False)}
        first = lives[lives["repeat"] == lives["repeat"].min()]
        return cls(
            dict(sorted(changes.items(), key=lambda item: item[1].cost)),
            blocks_of(first["tool"].to_numpy(), first["fold"].factorize()[0], len(tools)),
            late_cost,
            lives.loc[~lives["ended"], "tool"].nunique(),
        )

    def saving(self, method: str, over: str = FIXED) -> Saving:
        return Saving(self.changes[method], self.changes[over], self.blocks)

    def saving_of_best(self, methods: Sequence[str], over: str) -> tuple[str, Estimate]:
        """The cheapest of some methods, and its saving with an interval that allows for having picked it."""
        best = min(methods, key=lambda method: self.changes[method].cost)
        family = [saving for method in methods if (saving := self.saving(method, over)).testable]
        return best, self.saving(best, over).interval(level_for_each(family) if family else ALPHA)


def _outcomes(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each method, run and tool, with its time used and whether its change was late."""
    life = rows.groupby(["method", "seed", "repeat", "tool"], sort=False).ngroup().to_numpy()
    in_order = np.argsort(life, kind="stable")
    rows = rows.iloc[in_order].astype({"ended": bool, "change": bool})
    lives = Lives(life[in_order], rows["clock"].to_numpy(float), rows["end"].to_numpy(float), rows["ended"].to_numpy())
    used, late = lives.replay(rows["change"].to_numpy())
    return rows.iloc[lives.starts].assign(used=used, late=late)


def _changes(outcomes: pd.DataFrame, tools: int, late_cost: float) -> Changes:
    run = outcomes.groupby(["seed", "repeat"]).ngroup().to_numpy()

    def by_run_and_tool(values: Array | float) -> Array:
        grid = np.zeros((run.max() + 1, tools))
        grid[run, outcomes["tool"]] = values
        return grid

    late, used, life = (by_run_and_tool(outcomes[name].to_numpy()) for name in ("late", "used", "end"))
    return Changes(by_run_and_tool(1), late, used, life, late_cost)
