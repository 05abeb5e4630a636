"""Standings as the data frames that users get, in Python and as CSV."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..records import ROW_KEY, TABLE_KEY, EntryRecord
from .inspections import inspection_gains
from .lives import shortfalls
from .overall import Overall
from .standings import Standing, Standings
from .table import Table

Row = dict[str, Any]
METRICS = ["rmse", "mae", "r2", "accuracy", "macro_f1", "precision", "recall", "kappa", "auroc", "severe_miss"]
OF_INTERVALS = ["coverage", "width"]
OF_LIFE = ["phm_score", "alpha_lambda"]
EVERY_METRIC = [*METRICS, *OF_INTERVALS, *OF_LIFE]
LEADERBOARD = [
    *ROW_KEY,
    *["status", "reason", "rank", "leaky", "inputs", "n"],
    *[*METRICS, "ci_low", "ci_high", *OF_INTERVALS, "fit_seconds", "predict_ms"],
    *["trials", "seeds", "warnings", "audited", *OF_LIFE, "developed_here", "published"],
]
COMPARISONS = [
    *ROW_KEY,
    *["leaky", "metric", "score", "ci_low", "ci_high", "rank", "tools", "best_group", "mean_tool_error"],
    *["seed_sd", "repeat_sd", "clock_difference", "clock_low", "clock_high", "wins", "ties", "losses", "versus_clock"],
    *["note", "passed_limit", "never_reached", "censored_tools", "fell_short", "developed_here"],
]
DUELS = [*TABLE_KEY, "a", "b", "difference", "low", "high", "p", "verdict", "note"]
DECISIONS = [*ROW_KEY, "tools", "late", "life_used", "cost", "saving", "saving_low", "saving_high", "note"]
INSPECTIONS = [
    *ROW_KEY,
    *["leaky", "metric", "score", "uninspected", "difference", "low", "high", "p", "verdict", "developed_here"],
]
PER_TOOL = [*ROW_KEY, "leaky", "tool", "n", "rmse", "error_rate", "developed_here"]
PER_CLASS = [*ROW_KEY, "leaky", "class", "n", "precision", "recall", "developed_here"]
ROBUSTNESS = [
    *ROW_KEY,
    *["snr_db", "leaky", "n", *METRICS, "ci_low", "ci_high", "change", "fault", "channel", "amount", "developed_here"],
]
OVERALL = [
    *["task", "split", "method", "datasets", "skill", "ci_low", "ci_high", "win_rate", "win_low", "win_high", "rank"],
    *["fit_seconds", "missing", "developed_on", "suspected_on", "audited", "published", "simulated", "leaky"],
]
TYPES = {
    **dict.fromkeys([*ROW_KEY, "status", "reason", "inputs", "warnings", "metric", "note", "tool", "class"], "str"),
    **dict.fromkeys(["a", "b", "verdict", "versus_clock", "fault", "channel"], "str"),
    **dict.fromkeys(["missing", "developed_on", "suspected_on"], "str"),
    **dict.fromkeys(["rank", "n", "tools", "wins", "ties", "losses", "trials", "seeds"], "Int64"),
    **dict.fromkeys(["passed_limit", "censored_tools", "datasets"], "Int64"),
    **dict.fromkeys(["leaky", "best_group", "audited", "developed_here", "published", "simulated"], "boolean"),
}


def _frame(rows: Iterable[Row], columns: Sequence[str]) -> pd.DataFrame:
    listed = list(rows)
    return pd.DataFrame({name: _column([row.get(name) for row in listed], TYPES.get(name)) for name in columns})


def _column(values: list[Any], dtype: str | None) -> Any:
    if dtype is None:
        return np.array(values, dtype=float)
    if dtype == "str":
        return pd.Series([value or "" for value in values], dtype=dtype)
    return pd.array(values, dtype=dtype)


def _named(entry: EntryRecord) -> Row:
    return dict(zip(ROW_KEY, entry.key, strict=True), leaky=entry.leaky, developed_here=entry.developed_here)


def _scores(standing: Standing) -> Row:
    figures = {"rank": standing.rank, "n": standing.rows, "ci_low": standing.score.low, "ci_high": standing.score.high}
    return {**_named(standing.entry), **standing.metrics, **figures}


def metric_values(standing: Standing) -> Mapping[str, float]:
    """Every metric by its column. A plugin's takes the place of a built-in one of its name, but of no other column."""
    values = dict(standing.metrics)
    for name, value in standing.entry.metrics.items():
        taken = name in LEADERBOARD and name not in EVERY_METRIC
        values[f"metric_{name}" if taken else name] = np.nan if value is None else value
    return values


def leaderboard(every: Iterable[Standings]) -> pd.DataFrame:
    """One row for each entry: each table's ranked methods, then those that failed or were skipped."""
    rows = [row for standings in every for row in _leaderboard_rows(standings)]
    of_plugins = {name for row in rows for name in row if name not in LEADERBOARD}
    return _frame(rows, [*LEADERBOARD, *sorted(of_plugins)])


def _leaderboard_rows(standings: Standings) -> Iterator[Row]:
    table = standings.table
    costs = standings.costs
    for method in {**standings.methods, **table.entries}:
        entry = table.entries[method]
        row = _named(entry) | {
            "status": entry.status,
            "reason": entry.reason,
            "inputs": "+".join(entry.inputs),
            "warnings": " ".join(entry.warnings),
            "published": entry.reference is not None,
        }
        if standing := standings.methods.get(method):
            row |= {**_scores(standing), **metric_values(standing)}
            row |= {"trials": entry.trials, "seeds": entry.seeds, "audited": entry.audited}
            row |= {"fit_seconds": costs[method].fit_seconds, "predict_ms": costs[method].predict_ms}
        yield row


def overall(rankings: Iterable[Overall]) -> pd.DataFrame:
    """Each method's skill and win rate over the data sets of each task and split, best first."""
    rows = []
    for ranking in rankings:
        pool = ranking.pool
        named = {"task": pool.task, "split": pool.split, "simulated": pool.simulated, "leaky": pool.leaky}
        for method, own in ranking.methods.items():
            row = named | {"method": method, "datasets": own.datasets, "rank": own.rank, "fit_seconds": own.fit_seconds}
            row |= {"skill": own.skill.value, "ci_low": own.skill.low, "ci_high": own.skill.high}
            row |= {"win_rate": own.win_rate.value, "win_low": own.win_rate.low, "win_high": own.win_rate.high}
            row |= {name: ", ".join(getattr(own, name)) for name in ("missing", "developed_on", "suspected_on")}
            rows.append(row | {"audited": own.audited, "published": own.published})
    return _frame(rows, OVERALL)


def comparisons(every: Iterable[Standings]) -> pd.DataFrame:
    """Each scored method against the best, the clock and the end of life."""
    return _frame((row for standings in every for row in _comparison_rows(standings)), COMPARISONS)


def _comparison_rows(standings: Standings) -> Iterator[Row]:
    table = standings.table
    against_clock = standings.duels_with(table.clock)
    misses = standings.limit_misses
    short = shortfalls(table)
    for method, standing in standings.methods.items():
        row = _scores(standing) | {
            "metric": table.kind.metric,
            "score": standing.score.value,
            "tools": len(table.tools),
            "best_group": method in standings.best_group if standings.testable else None,
            "mean_tool_error": standing.totals.tool_errors.mean(),
            "seed_sd": standing.seed_sd,
            "repeat_sd": standing.repeat_sd,
            "note": "" if standings.testable else "Too few tools for an interval or a test.",
            "censored_tools": table.record.censored_tools if table.kind.from_end else None,
            "fell_short": short.get(method),
        }
        if duel := against_clock.get(method):
            gap = duel.difference
            row |= {"clock_difference": gap.value, "clock_low": gap.low, "clock_high": gap.high}
            row |= {"wins": duel.wins, "ties": duel.ties, "losses": duel.losses, "versus_clock": duel.verdict}
        if method in misses:
            row |= {"passed_limit": misses[method].passed, "never_reached": misses[method].never_reached}
        yield row


def duels(every: Iterable[Standings]) -> pd.DataFrame:
    """Every pair of a table once, in the study's order with the baselines last."""
    rows = []
    for standings in every:
        table = standings.table
        methods = sorted(table.tested, key=lambda method: table.entries[method].baseline)
        for a, b in itertools.combinations(methods, 2):
            duel = standings.duel(a, b)
            gap = duel.difference
            values = (*table.record.key, a, b, gap.value, gap.low, gap.high, duel.p, duel.verdict or "unclear")
            rows.append(dict(zip(DUELS, (*values, _note(table, a, b)), strict=True)))
    return _frame(rows, DUELS)


def decisions(every: Iterable[Standings]) -> pd.DataFrame:
    """The cost of changing tools as each method said, and its saving on the fixed interval."""
    rows = []
    for standings in every:
        if replay := standings.replay:
            for method, changes in replay.changes.items():
                saving = replay.saving(method).interval()
                counts = changes.tools, changes.late_changes, changes.life_used, changes.cost
                values = (*standings.table.record.key, method, *counts, saving.value, saving.low, saving.high)
                rows.append(dict(zip(DECISIONS, (*values, _note(standings.table, method)), strict=True)))
    return _frame(rows, DECISIONS)


def _note(table: Table, *methods: str) -> str:
    """Why these rows' figures may be too good, as in "LEAKY: mine; developed here: clock"."""
    marks = [f"{mark}: {method}" for method in methods if (mark := table.mark_of(method))]
    return "; ".join(["LEAKY split", *marks] if table.record.leaky else marks)


def inspections(every: Iterable[Standings]) -> pd.DataFrame:
    """Each method with its inspections, against itself on the same rows without them."""
    rows = []
    for standings in every:
        for method, gain in inspection_gains(standings).items():
            standing = standings.methods[method]
            gap = gain.duel.difference
            row = _named(standing.entry) | {"metric": standings.table.kind.metric, "score": standing.score.value}
            row |= {"uninspected": gain.without, "difference": gap.value, "low": gap.low, "high": gap.high}
            rows.append(row | {"p": gain.duel.p, "verdict": gain.duel.verdict or "unclear"})
    return _frame(rows, INSPECTIONS)


def per_tool(every: Iterable[Standings]) -> pd.DataFrame:
    """Each method's error on each tool."""
    rows = []
    for standings in every:
        table = standings.table
        error = "error_rate" if table.kind.is_classification else "rmse"
        for standing in standings.methods.values():
            named = _named(standing.entry)
            counts = standing.totals.rows.sum(axis=2)
            typical = np.round(counts.sum(axis=0) / np.count_nonzero(counts, axis=0))
            for tool, count, value in zip(table.tools, typical, standing.totals.tool_errors, strict=True):
                rows.append(named | {"tool": tool, "n": count, error: value})
    return _frame(rows, PER_TOOL)


def per_class(every: Iterable[Standings]) -> pd.DataFrame:
    """Each method's precision and recall of each class, and the class's rows."""
    rows = []
    for standings in every:
        if not standings.table.classes:
            continue
        for standing in standings.methods.values():
            for name, count, precision, recall in zip(standings.table.classes, *standing.totals.by_class, strict=True):
                figures = {"class": name, "n": round(count), "precision": precision, "recall": recall}
                rows.append(_named(standing.entry) | figures)
    return _frame(rows, PER_CLASS)


def robustness(every: Iterable[Standings]) -> pd.DataFrame:
    """Scores with each fault of the sensors, and the ranking metric's change from the clean score."""
    rows = []
    for clean in every:
        for faulty in clean.under_faults:
            level = {"fault": faulty.fault, "snr_db": faulty.snr_db, "channel": faulty.channel, "amount": faulty.amount}
            for method, standing in faulty.standings.methods.items():
                change = standing.score.value - clean.methods[method].score.value
                rows.append(_scores(standing) | level | {"change": change})
    return _frame(rows, ROBUSTNESS)
