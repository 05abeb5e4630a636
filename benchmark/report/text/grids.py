"""Rows that are every pairing of two options of one method, laid out as a grid."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...options import parse, typed
from ...scoring.standings import Standings
from . import words
from .columns import Sheet, TextColumn, figures
from .further import further_sheet
from .notes import development_score

FEWEST_VALUES = 3  # of each option. A smaller grid is read as easily from the leaderboard


@dataclass(frozen=True)
class Grid:
    method: str
    down: str  # the option whose values are the rows
    across: str
    rows: Sequence[str]
    columns: Sequence[str]
    scores: Array  # NaN where a pairing has none
    note: str

    @property
    def title(self) -> str:
        return f"{self.method} by {self.down} and {self.across}"


def grids_of(standings: Standings) -> Iterator[Grid]:
    families: dict[tuple[str, ...], dict[str, dict[str, str]]] = {}
    for method, entry in standings.table.entries.items():
        if entry.run_as:
            spec = parse(entry.run_as)
            families.setdefault((spec.name, *spec.options), {})[method] = dict(spec.options)
    for (name, *options), members in families.items():
        values = {option: list(dict.fromkeys(own[option] for own in members.values())) for option in options}
        varied = [option for option in options if len(values[option]) > 1]
        if len(varied) != 2 or min(len(values[option]) for option in varied) < FEWEST_VALUES:
            continue
        down, across = varied
        by_pair = {(own[down], own[across]): method for method, own in members.items() if method in standings.fair}
        pairs = itertools.product(values[down], values[across])
        scores = [standings.methods[by_pair[pair]].score.value if pair in by_pair else np.nan for pair in pairs]
        if by_pair:
            shaped = np.reshape(scores, (len(values[down]), -1))
            note = _note(standings, name, list(by_pair.values()))
            yield Grid(name, typed(down), typed(across), values[down], values[across], shaped, note)


def _note(standings: Standings, name: str, methods: list[str]) -> str:
    entries = [standings.table.entries[method] for method in methods]
    sentences = [f"The leaderboard has the interval of each of these {len(methods)} scores."]
    if any(entry.warnings for entry in entries):
        sentences.append("A leak is suspected in them.")
    if any(entry.developed_here for entry in entries):
        sentences.append(development_score([name]))
    return " ".join(sentences)


def grid_sheets(standings: Standings) -> Iterator[Sheet]:
    table = standings.table
    for grid in grids_of(standings):
        columns = [TextColumn(f"{grid.down} \\ {grid.across}", grid.rows)]
        for name, scores in zip(grid.columns, grid.scores.T, strict=True):
            columns.append(figures(name, scores.tolist(), words.decimals_of(standings)))
        what = f"{words.metric_label(table)} of {grid.title}"
        yield further_sheet(table, what, what, columns, grid.note)
