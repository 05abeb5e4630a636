"""One table's scores, ranks, intervals and verdicts. Every output reads them from here."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import registry
from ..arrays import Array
from . import metrics
from .intervals import FEWEST_TOOLS, Estimate, difference_interval, rmse_interval, share_interval
from .paired import advantages, clearly_better
from .table import Scored, Table
from .tools import ToolTotals


def is_built_in(metric: registry.MetricEntry) -> bool:
    return metric.function.__module__ == metrics.__name__


def run_values(metric: registry.MetricEntry, scored: Scored, classes: tuple[str, ...]) -> Array:
    """The metric of each seed and repeat. It is given copies, so it cannot spoil the next metric's rows."""
    named = inspect.signature(metric.function).parameters
    columns = [name for name in ("probabilities", "y_low", "y_high") if name in named]
    fixed = {"classes": classes} if "classes" in named else {}

    def value(rows: Array) -> float:
        extra = {name: getattr(scored, name)[rows] for name in columns}
        return float(metric.function(scored.y_true[rows], scored.y_pred[rows], **extra, **fixed))

    return np.array([value(rows) for rows in scored.runs])


def defined_mean(values: Array) -> float:
    defined = values[np.isfinite(values)]
    return float(defined.mean()) if len(defined) else np.nan


@dataclass(frozen=True)
class Standing:
    """One method in one table."""

    method: str
    rank: int
    score: Estimate  # of the ranking metric
    metrics: Mapping[str, float]
    rows: int  # scored in one run
    totals: ToolTotals
    seed_sd: float  # of the ranking metric over training seeds, and over draws of the folds
    repeat_sd: float


@dataclass(frozen=True)
class Duel:
    """A method against another, on the same tools."""

    difference: Estimate  # of the ranking metric
    wins: int
    ties: int
    losses: int
    verdict: str  # "better", "worse" or "unclear"; empty with too few tools


@dataclass(frozen=True)
class Standings:
    """A table's methods that have scores, best first."""

    table: Table
    methods: Mapping[str, Standing]

    @classmethod
    def of(cls, table: Table) -> Standings:
        suited = [entry for entry in registry.metrics.entries.values() if table.task in entry.tasks]
        values = {
            method: {entry.name: run_values(entry, scored, table.classes) for entry in suited if is_built_in(entry)}
            for method, scored in table.scored.items()
        }
        losses = {method: table.sign * runs[table.metric].mean() for method, runs in values.items()}
        ranks = {method: 1 + sum(bool(other < loss) for other in losses.values()) for method, loss in losses.items()}
        ranked = sorted(ranks, key=ranks.__getitem__)
        return cls(table, {method: _standing(table, method, ranks[method], values[method]) for method in ranked})

    @property
    def testable(self) -> bool:
        return len(self.table.tools) >= FEWEST_TOOLS

    @cached_property
    def _advantages(self) -> Array:
        errors = np.array([standing.totals.tool_errors for standing in self.methods.values()])
        return advantages(errors, relative=self.table.task == "wear")

    @cached_property
    def _better(self) -> Array:
        losses = self.table.sign * np.array([standing.score.value for standing in self.methods.values()])
        return clearly_better(self._advantages, losses, self.table.blocks)

    @cached_property
    def best_group(self) -> tuple[str, ...]:
        """The methods that no other is clearly better than; none with too few tools."""
        if not (self.testable and self.methods):
            return ()
        return tuple(method for index, method in enumerate(self.methods) if not self._better[:, index].any())

    def duel(self, method: str, rival: str) -> Duel:
        ours, theirs = self.methods[method], self.methods[rival]
        i, j = (list(self.methods).index(name) for name in (method, rival))
        wins, ties, losses = (int(np.sum(np.sign(self._advantages[i, j]) == side)) for side in (1, 0, -1))
        if not self.testable:
            return Duel(Estimate(ours.score.value - theirs.score.value), wins, ties, losses, "")
        difference = difference_interval(ours.score, theirs.score, ours.totals.influence, theirs.totals.influence)
        verdict = "better" if self._better[i, j] else "worse" if self._better[j, i] else "unclear"
        return Duel(difference, wins, ties, losses, verdict)

    @cached_property
    def against_clock(self) -> dict[str, Duel]:
        if "clock" not in self.methods:
            return {}
        return {method: self.duel(method, "clock") for method in self.methods if method != "clock"}


def _standing(table: Table, method: str, rank: int, values: Mapping[str, Array]) -> Standing:
    scored, ranking = table.scored[method], values[table.metric]
    totals = ToolTotals.of(scored, len(table.tools), len(table.classes))
    score = Estimate(float(ranking.mean()))
    if len(table.tools) >= FEWEST_TOOLS:
        interval = rmse_interval if table.task == "wear" else share_interval
        score = interval(score.value, totals.influence, table.blocks)
    means = {name: defined_mean(runs) for name, runs in values.items()}
    first = [rows[0] for rows in scored.runs]
    spreads = (_spread(ranking, level[first]) for level in (scored.seed, scored.repeat))
    return Standing(method, rank, score, means, round(len(scored.run) / len(first)), totals, *spreads)


def _spread(scores: Array, level: Array) -> float:
    """The standard deviation between the levels' mean scores."""
    means = [scores[level == each].mean() for each in np.unique(level)]
    return float(np.std(means, ddof=1)) if len(means) > 1 else np.nan
