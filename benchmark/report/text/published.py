"""A study's published figures, beside the ones measured here.

A paper's figure belongs to none of our splits, so it stands in no leaderboard: each part of a study has its own table.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ...records import ROW_KEY
from ...scoring.standings import Standings
from ...scoring.table import Table
from . import words
from .columns import Sheet, TextColumn, names

if TYPE_CHECKING:
    from ...results import Results

NOTE = (
    "A published figure is quoted from the paper, which used its own data and protocol. It is not the paper's score "
    "under any split named here: the columns marked “ours” are our own measurements."
)


@dataclass(frozen=True)
class Rerun:
    """One part of a study, on one data set and task."""

    part: str
    published: Mapping[str, Mapping[str, float]]  # by method and metric
    quoted: Mapping[str, Mapping[str, float]]  # the same, of rivals that were not run here
    splits: Sequence[Standings]
    rows: Mapping[tuple[str, ...], Mapping[str, Any]]  # of the leaderboard
    budget: str

    @property
    def table(self) -> Table:
        """The first of its tables, for what they share."""
        return self.splits[0].table

    @property
    def sheet(self) -> Sheet:
        """A row for each published figure, and a column for each split."""
        every = {**self.published, **self.quoted}
        pairs = [(method, metric) for metric in self._metrics for method in every if metric in every[method]]
        theirs = [every[method][metric] for method, metric in pairs]
        columns = [
            names(method for method, _ in pairs),
            TextColumn("metric", [words.metric_label(self.table, metric) for _, metric in pairs]),
            TextColumn("published", [f"{value:g}" for value in theirs], theirs),
        ]
        for split in self.splits:
            cells = [self._text(split, *pair) or ("not run" if pair[0] in self.quoted else "none") for pair in pairs]
            values = [self._value(split, *pair) for pair in pairs]
            columns.append(TextColumn(f"ours: {words.split_label(split.table)}", cells, values))
        subject = " · ".join(filter(None, [self.part, words.problem_label(self.table)]))
        dataset = words.dataset_label(self.table.record.dataset, self.table.data)
        part = f" ({self.part})" if self.part else ""
        caption = f"Published figures beside ours, for the {self.table.kind.noun} in the data set {dataset}{part}."
        return Sheet("", subject, caption, columns, [NOTE])

    def sentences(self) -> Iterator[str]:
        """The method that the paper found best by the ranking metric, with our figures for it."""
        metric = next((metric for metric in self._metrics if self._methods(metric)), None)
        if metric is None:
            return
        kind = self.table.kind
        sign = kind.sign if metric == kind.metric else 0  # by any other metric, the first that is listed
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
        metrics = dict.fromkeys(itertools.chain(*self.published.values(), *self.quoted.values()))
        return sorted(metrics, key=lambda name: name != self.table.kind.metric)

    def _methods(self, metric: str) -> list[str]:
        return [method for method, figures in self.published.items() if metric in figures]

    def _value(self, split: Standings, method: str, metric: str) -> float:
        return float(self.rows.get((*split.table.record.key, method), {}).get(metric, np.nan))

    def _text(self, split: Standings, method: str, metric: str) -> str:
        text = words.number(self._value(split, method, metric), words.decimals_of(split, metric))
        mark = split.table.mark_of(method) if text else ""
        return f"{text} ({mark})" if mark else text


def _under(table: Table) -> str:
    if table.record.leaky:
        return f"under the leaky {table.record.split}"
    return f"on {words.tested_on(table)} under {table.record.split}"


def reruns_of(results: Results) -> list[Rerun]:
    study = results.record.study
    parts = [part for part in study.parts if (part.published or part.quoted) and not part.left_out]
    rows = results.leaderboard.set_index(ROW_KEY).to_dict("index") if parts else {}
    scored = {standings.table.record.key: standings for standings in results.standings if standings.methods}
    reruns = []
    for part in parts:
        for dataset, task in itertools.product(part.datasets, part.tasks):
            keys = [(dataset, task, split) for split in part.splits]
            if splits := [scored[key] for key in keys if key in scored]:
                reruns.append(Rerun(part.name, part.published, part.quoted, splits, rows, study.budget))
    return reruns
