"""Standings as the data frames that users get, in Python and as CSV."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .standings import Standings
from .table import ROW_KEY, Record, Table, key_of

METRICS = ["rmse", "mae", "r2", "accuracy", "macro_f1", "precision", "recall", "kappa", "auroc", "severe_miss"]
LEADERBOARD = [
    *ROW_KEY,
    *["status", "reason", "rank", "leaky", "inputs", "n"],
    *METRICS,
    *["ci_low", "ci_high", "coverage", "width", "fit_seconds", "predict_ms"],
]
COMPARISONS = [
    *ROW_KEY,
    *["leaky", "metric", "score", "ci_low", "ci_high", "rank", "tools", "best_group", "mean_tool_error"],
    *["seed_sd", "repeat_sd", "clock_difference", "clock_low", "clock_high", "wins", "ties", "losses", "versus_clock"],
    "note",
]
PER_TOOL = [*ROW_KEY, "leaky", "tool", "n", "rmse", "error_rate"]
ROBUSTNESS = [*ROW_KEY, "snr_db", "leaky", "n", *METRICS, "ci_low", "ci_high", "change"]
TYPES = {
    **dict.fromkeys([*ROW_KEY, "status", "reason", "inputs", "metric", "versus_clock", "note", "tool"], "str"),
    **dict.fromkeys(["rank", "n", "tools", "wins", "ties", "losses"], "Int64"),
    **dict.fromkeys(["leaky", "best_group"], "boolean"),
}


def _frame(rows: Iterable[Record], columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=columns).astype({name: TYPES.get(name, float) for name in columns})


def _named(table: Table, method: str) -> dict[str, Any]:
    return dict(zip(ROW_KEY, (*table.key, method), strict=True), leaky=table.leaky)


def _scores(standings: Standings, method: str) -> dict[str, Any]:
    standing = standings.methods[method]
    score = standing.score
    figures = {"rank": standing.rank, "n": standing.rows, "ci_low": score.low, "ci_high": score.high}
    return {**_named(standings.table, method), **standing.metrics, **figures}


def plugin_column(metric: str) -> str:
    return f"metric_{metric}" if metric in LEADERBOARD else metric


def leaderboard(every: Iterable[Standings], entries: Iterable[Record], fits: pd.DataFrame) -> pd.DataFrame:
    """One row for each entry: each table's ranked methods, then those that failed or were skipped."""
    plugins = {
        key_of(entry, ROW_KEY): {plugin_column(name): value for name, value in entry["metrics"].items()}
        for entry in entries
    }
    costs = _costs(fits)
    rows = []
    for standings in every:
        table = standings.table
        for method in {**standings.methods, **table.entries}:
            entry, key = table.entries[method], (*table.key, method)
            row = _named(table, method) | {name: entry[name] for name in ("status", "reason", "inputs")}
            if method in standings.methods:
                row |= {**_scores(standings, method), **costs.get(key, {}), **plugins[key]}
            rows.append(row)
    return _frame(rows, LEADERBOARD + sorted({name for values in plugins.values() for name in values}))


def _costs(fits: pd.DataFrame) -> Mapping[tuple[str, ...], Record]:
    """The mean seconds of one fit, and the milliseconds to predict one row."""
    if fits.empty:
        return {}
    mean = fits.groupby(ROW_KEY)[["fit_seconds", "predict_seconds", "predicted"]].mean()
    mean["predict_ms"] = 1000 * mean["predict_seconds"] / mean["predicted"]
    return dict(mean[["fit_seconds", "predict_ms"]].to_dict("index"))


def comparisons(every: Iterable[Standings]) -> pd.DataFrame:
    """Each scored method against the best and against the clock."""
    return _frame((_comparison(standings, method) for standings in every for method in standings.methods), COMPARISONS)


def _comparison(standings: Standings, method: str) -> Record:
    standing = standings.methods[method]
    row = _scores(standings, method) | {
        "metric": standings.table.metric,
        "score": standing.score.value,
        "tools": len(standings.table.tools),
        "best_group": method in standings.best_group if standings.testable else None,
        "mean_tool_error": standing.totals.tool_errors.mean(),
        "seed_sd": standing.seed_sd,
        "repeat_sd": standing.repeat_sd,
        "note": "" if standings.testable else "Too few tools for an interval or a test.",
    }
    if duel := standings.against_clock.get(method):
        gap = duel.difference
        row |= {"clock_difference": gap.value, "clock_low": gap.low, "clock_high": gap.high}
        row |= {"wins": duel.wins, "ties": duel.ties, "losses": duel.losses, "versus_clock": duel.verdict}
    return row


def per_tool(every: Iterable[Standings]) -> pd.DataFrame:
    """Each method's error on each tool."""
    rows = []
    for standings in every:
        table = standings.table
        error = "rmse" if table.task == "wear" else "error_rate"
        for method, standing in standings.methods.items():
            counts, named = standing.totals.rows.sum(axis=2), _named(table, method)
            typical = np.round(counts.sum(axis=0) / np.count_nonzero(counts, axis=0))
            for tool, count, value in zip(table.tools, typical, standing.totals.tool_errors, strict=True):
                rows.append(named | {"tool": tool, "n": count, error: value})
    return _frame(rows, PER_TOOL)


def robustness(clean: Iterable[Standings], noisy: Mapping[float, Iterable[Standings]]) -> pd.DataFrame:
    """Scores at each signal-to-noise ratio, and the ranking metric's change from the clean score."""
    before = {standings.table.key: standings.methods for standings in clean}
    rows = (
        _scores(standings, method)
        | {"snr_db": snr_db, "change": standing.score.value - before[standings.table.key][method].score.value}
        for snr_db, every in noisy.items()
        for standings in every
        for method, standing in standings.methods.items()
    )
    return _frame(rows, ROBUSTNESS)
