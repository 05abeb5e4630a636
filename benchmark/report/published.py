"""A study's published figures, beside the ones measured here.

A paper's figure belongs to none of our splits, so it stands in no leaderboard: each part of a study has its own table.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..results import Results
from ..scoring.standings import Standings
from ..scoring.table import ROW_KEY, Record, Table, key_of
from . import words
from .columns import Column

NOTE = (
    "A published figure is quoted from the paper, which used its own data and protocol. It is not the paper's score "
    "under any split named here: the columns marked “ours” are our own measurements."
)


@dataclass(frozen=True)
class Rerun:
    """One part of a study, on one data set and task."""

    part: str
    published: Mapping[str, Mapping[str, float]]  # by method and metric
    splits: Sequence[Standings]
    rows: Mapping[tuple[str, ...], Record]  # of the leaderboard
    budget: str

    @property
    def table(self) -> Table:
        """The first of its tables, for what they share."""
        return self.splits[0].table

    @property
    def title(self) -> str:
        return " · ".join(filter(None, [self.part, words.problem_label(self.table)]))

    @property
    def columns(self) -> list[Column]:
        """A row for each published figure, and a column for each split."""
        pairs = [(method, metric) for metric in self._metrics for method in self._methods(metric)]
        theirs = [self.published[method][metric] for method, metric in pairs]
        columns = [
            Column("method", [method for method, _ in pairs]),
            Column("metric", [words.metric_label(self.table, metric) for _, metric in pairs]),
            Column("published", [f"{value:g}" for value in theirs], theirs),
        ]
        for split in self.splits:
            cells = [self._text(split, *pair) or "none" for pair in pairs]
            values = [self._value(split, *pair) for pair in pairs]
            columns.append(Column(f"ours: {words.split_label(split.table)}", cells, values))
        return columns

    def sentences(self) -> Iterator[str]:
        """The method that the paper found best by the ranking metric, with our figures for it."""
        metric = self._metrics[0]
        sign = self.table.sign if metric == self.table.metric else 0  # by any other metric, the first that is listed
        method = min(self._methods(metric), key=lambda name: sign * self.published[name][metric])
        ours = [f"{text} {_under(split.table)}" for split in self.splits if (text := self._text(split, method, metric))]
        if ours:
            source = f" ({self.part})" if self.part else ""
            yield (
                f"The paper reports {self.published[method][metric]:g} as the {words.metric_label(self.table, metric)} "
                f"of {method}, from its own data and protocol{source}; at the {self.budget} budget we measure "
                f"{words.listing(ours)}."
            )

    @property
    def _metrics(self) -> list[str]:
        """The ranking metric first."""
        names = dict.fromkeys(itertools.chain(*self.published.values()))
        return sorted(names, key=lambda name: name != self.table.metric)

    def _methods(self, metric: str) -> list[str]:
        return [method for method, figures in self.published.items() if metric in figures]

    def _value(self, split: Standings, method: str, metric: str) -> float:
        return float(self.rows.get((*split.table.key, method), {}).get(metric, np.nan))

    def _text(self, split: Standings, method: str, metric: str) -> str:
        return words.number(self._value(split, method, metric), words.decimals_of(split, metric))


def _under(table: Table) -> str:
    return f"under the leaky {table.split}" if table.leaky else f"on {words.tested_on(table)} ({table.split})"


def reruns_of(results: Results) -> list[Rerun]:
    study = results.legacy["study"]
    parts = [part for part in study.get("parts", ()) if part["published"] and not part["left_out"]]
    rows = {key_of(row, ROW_KEY): row for row in results.leaderboard.to_dict("records")} if parts else {}
    scored = {standings.table.key: standings for standings in results.standings if standings.methods}
    return [
        Rerun(part["name"], part["published"], splits, rows, study["budget"])
        for part in parts
        for dataset, task in itertools.product(part["datasets"], part["tasks"])
        if (splits := [scored[key] for split in part["splits"] if (key := (dataset, task, split)) in scored])
    ]
