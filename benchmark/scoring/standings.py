"""One table's scores, ranks, intervals and verdicts. Every output reads them from here."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..records import EntryRecord
from .costs import Cost, costs_of
from .decisions import Replay
from .intervals import ALPHA, FEWEST_TOOLS, ROUNDING, Estimate, rmse_interval, share_interval, standard_error
from .lives import Misses, limit_misses
from .many import level_for_each
from .measuring import built_in_metrics, with_plugin_metrics
from .paired import Difference
from .table import FAULT_KEY, Table
from .tools import ToolTotals


@dataclass(frozen=True)
class Standing:
    """One method in one table."""

    entry: EntryRecord
    rank: int
    score: Estimate  # of the ranking metric
    metrics: Mapping[str, float]  # the built-in ones; the entry has those of plugins
    rows: int  # scored in one run
    totals: ToolTotals
    seed_sd: float  # of the ranking metric over training seeds, and over draws of the folds
    repeat_sd: float


@dataclass(frozen=True)
class Duel:
    """A method against another, on the same tools. With too few tools it has no interval, p or verdict."""

    difference: Estimate  # of the ranking metric
    p: float
    verdict: str
    wins: int
    ties: int
    losses: int

    @classmethod
    def of(cls, ours: ToolTotals, theirs: ToolTotals, blocks: Array | None) -> Duel:
        gaps = theirs.tool_errors - ours.tool_errors
        slack = ROUNDING * (theirs.tool_errors + ours.tool_errors)
        wins = int(np.sum(gaps > slack))
        losses = int(np.sum(gaps < -slack))
        tally = wins, len(gaps) - wins - losses, losses
        difference = Difference(ours.score, theirs.score, blocks)
        if len(gaps) < FEWEST_TOOLS:
            return cls(Estimate(difference.value), np.nan, "", *tally)
        return cls(difference.interval(), difference.p, difference.verdict, *tally)


@dataclass(frozen=True)
class Faulty:
    """The scores of the same trained models, when the tested recordings have one fault."""

    fault: str  # "noise", "lost" or "gain"
    snr_db: float
    channel: str  # empty for all
    amount: float  # the factor of a gain
    standings: Standings


@dataclass(frozen=True)
class Standings:
    """A table's methods that have scores, best first."""

    table: Table
    methods: Mapping[str, Standing]
    _beaten: dict[str, bool] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, table: Table) -> Standings:
        totals = {
            method: ToolTotals.of(scored, len(table.tools), len(table.classes))
            for method, scored in table.tested.items()
        }
        metrics = {method: built_in_metrics(table, method) for method in totals}
        losses = {method: table.kind.sign * own[table.kind.metric] for method, own in metrics.items()}
        methods = {}
        for method in sorted(losses, key=losses.__getitem__):
            rank = 1 + sum(other < losses[method] for other in losses.values())
            methods[method] = _standing(table, method, rank, metrics[method], totals[method])
        return cls(table, methods)

    @property
    def testable(self) -> bool:
        return len(self.table.tools) >= FEWEST_TOOLS

    @cached_property
    def fair(self) -> list[str]:
        """The methods without a leak of their own, best first. No claim is made for the others."""
        return [method for method in self.methods if self.table.is_fair(method)]

    @cached_property
    def replay(self) -> Replay | None:
        return Replay.of(self.table) if len(self.table.replay) and self.table.scored else None

    @cached_property
    def costs(self) -> dict[str, Cost]:
        return costs_of(self.table)

    @cached_property
    def limit_misses(self) -> dict[str, Misses]:
        return limit_misses(self.table)

    @cached_property
    def under_faults(self) -> list[Faulty]:
        if self.table.noisy.empty:
            return []
        levels = self.table.noisy.groupby(FAULT_KEY, sort=False, dropna=False)
        own = replace(self.table, totals=self.table.totals.iloc[:0])  # published rows were tested without faults
        return [
            Faulty(fault, snr_db, channel, amount, Standings.of(replace(own, predictions=rows)))
            for (fault, snr_db, channel, amount), rows in levels
        ]

    def duel(self, method: str, rival: str) -> Duel:
        return Duel.of(self.methods[method].totals, self.methods[rival].totals, self.table.blocks)

    def duels_with(self, rival: str | None) -> dict[str, Duel]:
        """Every other method against this one, if there is one."""
        return {method: self.duel(method, rival) for method in self.methods if rival and method != rival}

    def shown_better(self, methods: Sequence[str], rival: str) -> list[str]:
        """Those of the methods that are better than the rival, allowing for how many were tried."""
        if not self.testable:
            return []
        theirs = self.methods[rival].totals.score
        family = [Difference(self.methods[method].totals.score, theirs, self.table.blocks) for method in methods]
        better = {name: each.p for name, each in zip(methods, family, strict=True) if each.verdict == "better"}
        if all(p < ALPHA / len(family) for p in better.values()):
            return list(better)
        level = level_for_each(family)
        return [method for method, p in better.items() if p < level]

    def is_beaten(self, method: str) -> bool:
        """Whether the leader is shown to be better, allowing for its having been picked from all the others."""
        if method not in self._beaten:
            others = [other for other in self.fair if other != method]
            self._beaten[method] = self.fair[0] in self.shown_better(others, method)
        return self._beaten[method]

    @cached_property
    def best_group(self) -> tuple[str, ...]:
        """The leader, and the methods close behind that cannot be told from it; none with too few tools.

        An unsteady method is hard to tell from any other, and that must not earn it a place here.
        """
        if not (self.testable and self.fair):
            return ()
        leader = self.methods[self.fair[0]]
        error, _ = standard_error(leader.totals.score.influence, self.table.blocks)
        group = []
        for method in self.fair:
            gap = abs(self.methods[method].score.value - leader.score.value)
            if gap > self._reach:
                break
            if not (self.is_beaten(method) or self._loses_to_baseline(method)):
                group.append(method)
            elif gap > error:  # a near copy of the leader can be beaten by a hair, which says nothing of those below
                break
        return tuple(group)

    def _loses_to_baseline(self, method: str) -> bool:
        baseline = self.table.baseline
        return baseline in self.fair and baseline is not None and self.duel(method, baseline).verdict == "worse"

    @cached_property
    def _reach(self) -> float:
        """How far chance could put a method behind the leader, if it were as steady; and never behind a constant."""
        leader = self.methods[self.fair[0]].score
        arm = leader.value - leader.low if self.table.kind.is_classification else leader.high - leader.value
        reach = math.sqrt(2) * arm + ROUNDING * leader.value
        if self.table.constant is None:
            return reach
        return min(reach, abs(self.methods[self.table.constant].score.value - leader.value) or reach)


def _standing(table: Table, method: str, rank: int, metrics: Mapping[str, float], totals: ToolTotals) -> Standing:
    scored = table.tested[method]
    score = Estimate(metrics[table.kind.metric])
    if len(table.tools) >= FEWEST_TOOLS:
        interval = share_interval if table.kind.is_classification else rmse_interval
        score = interval(score.value, totals.score.influence, table.blocks)
    first = [rows[0] for rows in scored.runs]
    return Standing(
        entry=with_plugin_metrics(table, method),
        rank=rank,
        score=score,
        metrics=metrics,
        rows=round(totals.rows.sum() / len(first)),
        totals=totals,
        seed_sd=_spread(totals.run_scores, scored.seed[first]),
        repeat_sd=_spread(totals.run_scores, scored.repeat[first]),
    )


def _spread(scores: Array, level: Array) -> float:
    """The standard deviation between the levels' mean scores."""
    means = [scores[level == each].mean() for each in np.unique(level)]
    return float(np.std(means, ddof=1)) if len(means) > 1 else np.nan
