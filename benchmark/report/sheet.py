"""A table's leaderboard as text, ready for the terminal, the page, Markdown and LaTeX."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.wording import counted
from ..results import Results
from ..scoring.frames import LEADERBOARD, METRICS
from ..scoring.intervals import FEWEST_TOOLS, Estimate
from ..scoring.standings import Standings
from ..scoring.table import ROW_KEY, Record, key_of
from . import words
from .columns import DETAIL, USEFUL, Column, figures

USEFUL_METRICS = ("mae", "r2", "accuracy", "severe_miss", "coverage", "width")


@dataclass(frozen=True)
class Sheet:
    standings: Standings
    title: str
    columns: Sequence[Column]  # one cell for each scored method, best first
    best: Sequence[bool]
    unscored: Sequence[Record]  # the entries that failed or were skipped
    notes: Sequence[str]
    rows: Sequence[Record]  # the scored methods' rows of the leaderboard

    @property
    def precedence(self) -> tuple[bool, bool]:
        """Sorts clean tables first, then leaky ones, then those without a score."""
        return not self.rows, bool(self.standings.table.leaky)

    @property
    def absences(self) -> list[str]:
        """Why methods have no score, with those that share a reason in one sentence."""
        by_reason: dict[tuple[str, str], list[str]] = {}
        for entry in self.unscored:
            by_reason.setdefault((entry["status"], entry["reason"]), []).append(entry["method"])
        return [f"{status.capitalize()}: {words.listing(names)}. {why}" for (status, why), names in by_reason.items()]


def sheets_of(results: Results) -> list[Sheet]:
    board = results.leaderboard
    rows = {key_of(row, ROW_KEY): row for row in board.to_dict("records")}
    metrics = [*METRICS, "coverage", "width", *board.columns[len(LEADERBOARD) :]]
    parameters = _parameters(results.fits)
    sheets = []
    for standings in results.standings:
        table = standings.table
        scored = [rows[*table.key, method] for method in standings.methods]
        budgets = [
            table.entries[method].get("budget", results.legacy["study"]["budget"]) for method in standings.methods
        ]
        sizes = [parameters.get((*table.key, method), 0) for method in standings.methods]
        columns = [*_score_columns(standings), *_other_columns(standings, scored, metrics, sizes)]
        if len(set(budgets)) > 1:
            columns.append(Column("budget", budgets))
        sheets.append(
            Sheet(
                standings,
                words.table_label(table),
                [column for column in columns if any(column.cells)],
                [method in standings.best_group for method in standings.methods],
                [entry for method, entry in table.entries.items() if method not in standings.methods],
                list(_notes(standings, budgets)) if scored else [],
                scored,
            )
        )
    return sheets


def _parameters(fits: pd.DataFrame) -> dict[tuple[str, ...], int]:
    """Each network's number of parameters, in its first fit."""
    if fits.empty:
        return {}
    first = fits[fits["diagnostics"].str.contains('"parameters"')].drop_duplicates(ROW_KEY)
    told = {key_of(fit, ROW_KEY): json.loads(fit["diagnostics"]).get("parameters") for fit in first.to_dict("records")}
    return {key: count for key, count in told.items() if isinstance(count, int)}  # a plugin may return anything


def _score_columns(standings: Standings) -> Iterator[Column]:
    table, ranked, decimals = standings.table, list(standings.methods.values()), words.decimals_of(standings)
    marked = [f"{each.rank}{'*' if each.method in standings.best_group else ''}" for each in ranked]
    yield Column("rank", marked, [each.rank for each in ranked])
    yield Column("method", list(standings.methods))
    yield figures(words.metric_label(table), [each.score.value for each in ranked], decimals)
    intervals = [words.interval(each.score, decimals) for each in ranked]
    yield Column("95% interval", intervals, [each.score.low for each in ranked])
    if not standings.testable:
        for index, tool in enumerate(table.tools):
            title = f"on {tool}" if table.task == "wear" else f"errors on {tool}"
            yield figures(title, [each.totals.tool_errors[index] for each in ranked], decimals)

    duels = [standings.against_clock.get(method) for method in standings.methods]
    gaps = [duel.difference if duel else Estimate(np.nan) for duel in duels]
    yield Column("vs clock", [duel.verdict if duel else "" for duel in duels])
    texts = [
        f"{words.number(gap.value, decimals, signed=True)} ({words.interval(gap, decimals, signed=True)})"
        for gap in gaps
    ]
    yield Column("minus clock", [text.removesuffix(" ()") for text in texts], [gap.value for gap in gaps], DETAIL)
    tallies = [f"{duel.wins}–{duel.ties}–{duel.losses}" if duel else "" for duel in duels]
    yield Column("won–tied–lost", tallies, [duel.wins - duel.losses if duel else np.nan for duel in duels], DETAIL)


def _other_columns(
    standings: Standings, rows: Sequence[Mapping[str, float]], metrics: Sequence[str], parameters: Sequence[int]
) -> Iterator[Column]:
    table, ranked, decimals = standings.table, list(standings.methods.values()), words.decimals_of(standings)
    yield Column("inputs", [table.entries[method]["inputs"] or "none" for method in standings.methods], level=USEFUL)

    def metric(name: str, level: int) -> Column:
        values = [row[name] for row in rows]
        return figures(words.METRIC_NAMES.get(name, name), values, words.decimals_of(standings, name), level)

    useful = [name for name in metrics if name in USEFUL_METRICS or name not in LEADERBOARD]
    yield from (metric(name, USEFUL) for name in useful)
    yield figures("SD over seeds", [each.seed_sd for each in ranked], decimals, USEFUL)
    yield figures("SD over repeats", [each.repeat_sd for each in ranked], decimals, USEFUL)
    yield figures("fit (s)", [row["fit_seconds"] for row in rows], 2, USEFUL)
    yield figures("predict (ms)", [row["predict_ms"] for row in rows], 2, USEFUL)
    yield Column("parameters", [f"{count:,}" if count > 0 else "" for count in parameters], parameters, USEFUL)
    yield from (metric(name, DETAIL) for name in metrics if name not in (*useful, table.metric))


def _notes(standings: Standings, budgets: Sequence[str]) -> Iterator[str]:
    table, first = standings.table, next(iter(standings.methods.values()))
    if table.leaky:
        yield f"LEAKY: these scores say nothing about a new tool. The first leak found: {table.leak}"
    size = f"{counted(first.rows, 'test row')} of {counted(len(table.tools), 'tool')}"
    yield f"{size}, at the {words.listing(dict.fromkeys(budgets))} budget."
    if standings.testable:
        yield "* Cannot be told from the best, with tools as the units."
    else:
        own = "RMSE" if table.task == "wear" else "error rate"
        yield f"Too few tools for intervals or tests, which need {FEWEST_TOOLS}: each tool's own {own} is shown."
    if standings.testable and table.blocks is not None and len(set(table.blocks)) > 1:
        yield "Tools in one fold share a trained model; the intervals widen where such tools err together."
    elif standings.testable and (table.blocks is not None or not table.unseen):
        yield "All tools were scored by the same trained models, so the intervals may be too narrow."
    if table.classes:
        shares = first.totals.rows.sum(axis=(0, 1)) / first.totals.rows.sum()
        yield (
            f"Chance level: {1 / np.count_nonzero(shares):.3f} macro-F1, by guessing in the classes' proportions; "
            f"{shares.max():.3f} accuracy, by always naming the commonest class."
        )
