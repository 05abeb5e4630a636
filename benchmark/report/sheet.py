"""A table's leaderboard as text, ready for the terminal, the page, Markdown and LaTeX."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..data.wording import counted
from ..results import Results
from ..scoring.frames import LEADERBOARD, METRICS
from ..scoring.intervals import FEWEST_TOOLS, Estimate
from ..scoring.standings import Standings
from ..scoring.table import ROW_KEY, Record, key_of
from . import words

ESSENTIAL, USEFUL, DETAIL = range(3)  # where room is short, columns go from the last level up
USEFUL_METRICS = ("mae", "r2", "accuracy", "severe_miss", "coverage", "width")


@dataclass(frozen=True)
class Column:
    title: str
    cells: Sequence[str]
    values: Sequence[float] | None = None  # what a column of figures sorts by
    level: int = ESSENTIAL


@dataclass(frozen=True)
class Sheet:
    standings: Standings
    title: str
    columns: Sequence[Column]  # one cell for each scored method, best first
    best: Sequence[bool]
    unscored: Sequence[Record]  # the entries that failed or were skipped
    notes: Sequence[str]
    rows: Sequence[Record]  # the scored methods' rows of the leaderboard

    def fitting(self, letters: int) -> list[Column]:
        """The essential columns, and as many useful ones as fit a line of this length."""

        def length(columns: Sequence[Column]) -> int:
            return sum(2 + max(map(len, [column.title, *column.cells])) for column in columns) - 2

        kept = [column for column in self.columns if column.level == ESSENTIAL]
        for column in self.columns:
            if column.level == USEFUL and length([*kept, column]) <= letters:
                kept.append(column)
        return kept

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
    sheets = []
    for standings in results.standings:
        table = standings.table
        scored = [rows[*table.key, method] for method in standings.methods]
        budgets = [
            table.entries[method].get("budget", results.record["study"]["budget"]) for method in standings.methods
        ]
        published = _published(standings, results.record["study"].get("parts", ()))
        columns = [
            *_score_columns(standings),
            *_published_columns(published, scored),
            *_other_columns(standings, scored, metrics),
        ]
        if len(set(budgets)) > 1:
            columns.append(Column("budget", budgets))
        sheets.append(
            Sheet(
                standings,
                words.table_label(table),
                [column for column in columns if any(column.cells)],
                [method in standings.best_group for method in standings.methods],
                [entry for method, entry in table.entries.items() if method not in standings.methods],
                list(_notes(standings, budgets, published=any(published))) if scored else [],
                scored,
            )
        )
    return sheets


def _figures(title: str, values: Sequence[float], decimals: int, level: int = ESSENTIAL) -> Column:
    return Column(title, [words.number(value, decimals) for value in values], values, level)


def interval_text(estimate: Estimate, decimals: int, *, signed: bool = False) -> str:
    low, high = (words.number(limit, decimals, signed=signed) for limit in (estimate.low, estimate.high))
    return f"{low} to {high}" if low and high else ""


def _score_columns(standings: Standings) -> Iterator[Column]:
    table, ranked, decimals = standings.table, list(standings.methods.values()), words.decimals_of(standings)
    marked = [f"{each.rank}{'*' if each.method in standings.best_group else ''}" for each in ranked]
    yield Column("rank", marked, [each.rank for each in ranked])
    yield Column("method", list(standings.methods))
    yield _figures(words.metric_label(table), [each.score.value for each in ranked], decimals)
    intervals = [interval_text(each.score, decimals) for each in ranked]
    yield Column("95% interval", intervals, [each.score.low for each in ranked])
    if not standings.testable:
        for index, tool in enumerate(table.tools):
            title = f"on {tool}" if table.task == "wear" else f"errors on {tool}"
            yield _figures(title, [each.totals.tool_errors[index] for each in ranked], decimals)

    duels = [standings.against_clock.get(method) for method in standings.methods]
    gaps = [duel.difference if duel else Estimate(np.nan) for duel in duels]
    yield Column("vs clock", [duel.verdict if duel else "" for duel in duels])
    texts = [
        f"{words.number(gap.value, decimals, signed=True)} ({interval_text(gap, decimals, signed=True)})"
        for gap in gaps
    ]
    yield Column("minus clock", [text.removesuffix(" ()") for text in texts], [gap.value for gap in gaps], DETAIL)
    tallies = [f"{duel.wins}–{duel.ties}–{duel.losses}" if duel else "" for duel in duels]
    yield Column("won–tied–lost", tallies, [duel.wins - duel.losses if duel else np.nan for duel in duels], DETAIL)


def _published(standings: Standings, parts: Sequence[Record]) -> list[Mapping[str, float]]:
    """Each method's published figures by metric, from the parts of the study that ran this table."""
    kinds = dict(zip(("datasets", "tasks", "splits"), standings.table.key, strict=True))
    own = [part["published"] for part in parts if all(name in part[kind] for kind, name in kinds.items())]
    return [
        {name: value for part in own for name, value in part.get(method, {}).items()} for method in standings.methods
    ]


def _published_columns(published: Sequence[Mapping[str, float]], rows: Sequence[Record]) -> Iterator[Column]:
    """For each published metric, our figure with the paper's beside it."""
    for place, name in enumerate(dict.fromkeys(name for figures in published for name in figures)):
        values = [figures.get(name, np.nan) for figures in published]
        ours = [row.get(name, np.nan) for row in rows]
        cells = [
            "" if np.isnan(theirs) else f"{'none' if np.isnan(our) else f'{our:.3g}'} / {theirs:g}"
            for our, theirs in zip(ours, values, strict=True)
        ]
        yield Column(f"{words.METRIC_NAMES.get(name, name)} / paper", cells, values, USEFUL if place else ESSENTIAL)


def _other_columns(
    standings: Standings, rows: Sequence[Mapping[str, float]], metrics: Sequence[str]
) -> Iterator[Column]:
    table, ranked, decimals = standings.table, list(standings.methods.values()), words.decimals_of(standings)
    yield Column("inputs", [table.entries[method]["inputs"] or "none" for method in standings.methods], level=USEFUL)

    def metric(name: str, level: int) -> Column:
        digits = decimals if name in ("mae", "width") else 3
        return _figures(words.METRIC_NAMES.get(name, name), [row[name] for row in rows], digits, level)

    useful = [name for name in metrics if name in USEFUL_METRICS or name not in LEADERBOARD]
    yield from (metric(name, USEFUL) for name in useful)
    yield _figures("SD over seeds", [each.seed_sd for each in ranked], decimals, USEFUL)
    yield _figures("SD over repeats", [each.repeat_sd for each in ranked], decimals, USEFUL)
    yield _figures("fit (s)", [row["fit_seconds"] for row in rows], 3, USEFUL)
    yield _figures("predict (ms)", [row["predict_ms"] for row in rows], 2, DETAIL)
    yield from (metric(name, DETAIL) for name in metrics if name not in (*useful, table.metric))


def _notes(standings: Standings, budgets: Sequence[str], *, published: bool) -> Iterator[str]:
    table, first = standings.table, next(iter(standings.methods.values()))
    if table.leaky:
        yield f"LEAKY: these scores say nothing about a new tool. {table.leak}".strip()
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
    if published:
        yield "The figure after a slash is the paper's own, from its data and protocol."
    if table.classes:
        shares = first.totals.rows.sum(axis=(0, 1)) / first.totals.rows.sum()
        yield (
            f"Chance level: {1 / np.count_nonzero(shares):.3f} macro-F1, by guessing in the classes' proportions; "
            f"{shares.max():.3f} accuracy, by always naming the commonest class."
        )
