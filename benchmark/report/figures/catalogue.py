"""Every kind of figure, by the name that `Results.plot` takes. A new one is a file here, and a line below.

A kind is a function that yields its figures, or none where the run lacks what it needs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ...errors import BenchError, did_you_mean
from ...scoring.standings import Standings
from ...scoring.table import Table
from ...scoring.tables import Tables
from ..text import words
from ..text.content import in_reading_order
from .confusion import confusion
from .embeddings import embeddings
from .epochs import epochs
from .figure import Figure
from .fit_times import fit_times
from .folds import folds
from .grid import grid
from .importances import own_importances, permutation_importances
from .lives import lives
from .mean_ranks import mean_ranks
from .robustness import robustness
from .roc import roc
from .savings import savings
from .scores import scores
from .skill import skill, skill_against_time
from .splits import splits
from .tool_errors import tool_errors
from .training_tools import training_tools
from .tuning import tuning

if TYPE_CHECKING:
    from ...results import Results

OF_RUN: dict[str, Callable[[Tables], Iterator[Figure]]] = {
    "skill": lambda tables: map(skill, tables.rankings),
    "skill-time": lambda tables: (figure for ranking in tables.rankings for figure in skill_against_time(ranking)),
    "splits": lambda tables: splits(tables.standings),
    "training-tools": lambda tables: training_tools(tables.standings),
    "mean-ranks": lambda tables: map(mean_ranks, tables.across),
}
OF_TABLE: dict[str, Callable[[Standings], Iterator[Figure]]] = {
    "scores": scores,
    "savings": savings,
    "grid": grid,
    "fit-times": fit_times,
    "tool-errors": tool_errors,
    "robustness": robustness,
    "folds": folds,
}
OF_METHOD: dict[str, Callable[[Table, str], Iterator[Figure]]] = {
    "lives": lives,
    "confusion": confusion,
    "roc": roc,
    "importances": permutation_importances,
    "own-importances": own_importances,
    "tuning": tuning,
    "epochs": epochs,
    "embeddings": embeddings,
}
SAVED = ("scores", "savings", "grid")  # of a table's figures, those that every run writes as files


def of_table(standings: Standings, kinds: Sequence[str] = ()) -> list[Figure]:
    return [figure for kind in kinds or OF_TABLE for figure in OF_TABLE[kind](standings)] if standings.methods else []


def of_method(table: Table, method: str, kinds: Sequence[str] = ()) -> tuple[list[Figure], str]:
    """The figures, and a sentence where some could not be drawn."""
    if method not in table.scored:  # a published row has no predictions
        return [], ""
    figures: list[Figure] = []
    trouble = ""
    for kind in kinds or OF_METHOD:
        try:
            figures += OF_METHOD[kind](table, method)
        except (AttributeError, LookupError, TypeError, ValueError) as error:  # a plugin may return any diagnostics
            trouble = f"Its diagnostics are not in a form that can be drawn: {error!r}"
    return figures, trouble


def to_save(results: Results, *, every: bool) -> Iterator[Figure]:
    """The main figures, or all."""
    for draw in OF_RUN.values():
        yield from draw(results.tables)
    for standings in results.standings:
        yield from of_table(standings, () if every else SAVED)
        if every:
            for method in standings.methods:
                yield from of_method(standings.table, method)[0]


def plot(results: Results, kind: str, wanted: Mapping[str, str | None], method: str | None) -> Figure:
    """See `Results.plot`."""
    kinds = [*OF_TABLE, *OF_METHOD, *OF_RUN]
    if kind not in kinds:
        raise BenchError(f'Unknown figure "{kind}".{did_you_mean(kind, kinds)} Choose from {", ".join(kinds)}.')
    tables = [standings for standings in in_reading_order(results) if standings.methods]
    for part, name in wanted.items():
        if name is not None:
            _check_name(part, name, [getattr(each.table.record, part) for each in tables])
            tables = [each for each in tables if getattr(each.table.record, part) == name]
    if method is not None:
        _check_name("method", method, [name for each in tables for name in each.methods])
        tables = [each for each in tables if method in each.methods]
    if kind in OF_RUN:
        figures = list(OF_RUN[kind](Tables(tables)))
    elif kind in OF_TABLE:
        figures = [figure for each in tables for figure in of_table(each, [kind])]
    else:
        figures = [figure for each in tables for figure in of_method(each.table, method or _leader(each), [kind])[0]]
    if not figures:
        raise BenchError(f'These results have no figure "{kind}". docs/outputs.md says what each figure needs.')
    return figures[0] if len(figures) == 1 else Figure.stacked(figures)


def _leader(standings: Standings) -> str:
    """The best of the rows that have predictions to draw."""
    return next((name for name in (*standings.fair, *standings.methods) if name in standings.table.scored), "")


def _check_name(part: str, name: str, known: Sequence[str]) -> None:
    if name not in known:
        choices = words.listing(dict.fromkeys(known), 8) or "none"
        raise BenchError(f'No scores for the {part} "{name}".{did_you_mean(name, known)} These have some: {choices}.')
