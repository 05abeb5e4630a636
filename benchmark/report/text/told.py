"""Further tables on what the methods told of their training, in their fits' diagnostics."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from ...scoring.standings import Standings
from ...scoring.table import Table
from . import words
from .columns import Sheet, TextColumn, figures, shares
from .further import further_sheet, marked_names

MOST_KEPT = 30
LEAST_WEIGHT = 0.01


def _told(table: Table, method: str, key: str, form: type) -> list[Any]:
    """What a method's fits gave under one key of their diagnostics. A plugin's may have any form."""
    return [fit[key] for fit in table.diagnostics.get(method, ()) if isinstance(fit.get(key), form)]


def _told_numbers(standings: Standings, key: str) -> dict[tuple[str, str], list[float]]:
    """The numbers that the fits gave by name under one key, by method and name."""
    numbers: dict[tuple[str, str], list[float]] = {}
    for method in standings.methods:
        for by_name in _told(standings.table, method, key, dict):
            for name, value in by_name.items():
                if isinstance(value, int | float):
                    numbers.setdefault((method, name), []).append(value)
    return numbers


def _long_columns(table: Table, rows: Collection[tuple[str, str]], title: str) -> list[TextColumn]:
    return [marked_names(table, (method for method, _ in rows)), TextColumn(title, [name for _, name in rows])]


def held_out_scores(standings: Standings) -> Iterator[Sheet]:
    table = standings.table
    scores = _told_numbers(standings, "held_out")
    if not scores:
        return
    columns = [
        *_long_columns(table, scores, "part"),
        TextColumn("metric", [next(iter(_told(table, method, "held_out_metric", str)), "") for method, _ in scores]),
        figures("score", [float(np.mean(own)) for own in scores.values()], words.decimals_of(standings)),
    ]
    note = "Means over the folds, measured inside training. They are not scores on the tested tools."
    yield further_sheet(table, "on held-out training tools", "Scores of each method's parts in training", columns, note)


def chosen_members(standings: Standings) -> Iterator[Sheet]:
    table = standings.table
    # A fold that does not name a member gave it no weight.
    means = {row: sum(own) / len(table.diagnostics[row[0]]) for row, own in _told_numbers(standings, "members").items()}
    chosen = [row for row, weight in means.items() if weight >= LEAST_WEIGHT]
    chosen.sort(key=lambda row: (standings.methods[row[0]].rank, row[0], -means[row]))
    if chosen:
        columns = [*_long_columns(table, chosen, "member"), shares("weight", [means[row] for row in chosen])]
        note = f"Means over the folds, from {LEAST_WEIGHT:.0%} up. Each fold chose on its own training tools."
        yield further_sheet(table, "what each blend chose", "The weights of each blend's members", columns, note)


def kept_features(standings: Standings) -> Iterator[Sheet]:
    table = standings.table
    rows: list[tuple[str, str]] = []
    counts: list[tuple[int, int]] = []
    notes = []
    for method in standings.methods:
        fits = _told(table, method, "kept", list)
        kept = Counter(str(name) for fit in fits for name in fit)
        for name, count in kept.most_common(MOST_KEPT):
            rows.append((method, name))
            counts.append((count, len(fits)))
        if len(kept) > MOST_KEPT:
            notes.append(f"{method} kept {len(kept) - MOST_KEPT} more in fewer folds: fits.parquet has them all.")
    if rows:
        folds = TextColumn(
            "kept in folds", [f"{count} of {fits}" for count, fits in counts], [count for count, _ in counts]
        )
        columns = [*_long_columns(table, rows, "feature"), folds]
        yield further_sheet(table, "features that the lasso kept", "The features that the lasso kept", columns, *notes)


OF_TRAINING = (chosen_members, held_out_scores, kept_features)  # the terminal leaves these out
