"""The scores of every pairing of two options."""

from collections.abc import Iterator

import numpy as np

from ...scoring.standings import Standings
from ..text import words
from ..text.grids import grids_of
from .charts import heat, titled
from .figure import Figure


def grid(standings: Standings) -> Iterator[Figure]:
    table = standings.table
    for each in grids_of(standings):
        labels = np.array([words.number(score, words.decimals_of(standings)) for score in each.scores.ravel().tolist()])
        losses = table.kind.sign * each.scores
        behind = losses - np.nanmin(losses)
        chart = heat(behind, labels, each.rows, each.columns, "behind the best", float(np.nanmax(behind)) or 1)
        title = f"{words.metric_label(table)} of {each.title}"
        caption = f"Darker is worse. {each.note}"
        yield Figure(title, words.table_label(table), caption, titled(chart, x=each.across, y=each.down))
