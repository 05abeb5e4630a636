"""Each method's score, with its interval."""

from collections.abc import Iterator

import numpy as np

from ...scoring.standings import Standings
from ..text import words
from .charts import ranges, score_axis
from .figure import Figure
from .theme import BLUE, FAINT

BEST, OTHERS = "the best, or close to it", "the others"


def scores(standings: Standings) -> Iterator[Figure]:
    table = standings.table
    limits = np.array([[each.score.low, each.score.value, each.score.high] for each in standings.methods.values()])
    columns = {
        "method": [words.method_label(table, method) for method in standings.methods],
        **dict(zip(("low", "value", "high"), limits.T, strict=True)),
        "kind": [BEST if method in standings.best_group else OTHERS for method in standings.methods],
    }
    colours = {BEST: BLUE, OTHERS: FAINT}
    caption = "Bars are 95% intervals over tools. Verdicts are paired, so they can part methods whose bars overlap."
    if not standings.testable:
        columns["kind"] = ["score"] * len(limits)
        colours = {"score": BLUE}
        caption = "Too few tools for intervals."
    clock = None
    if table.clock:
        clock = standings.methods[table.clock].score.value
        caption += " The dashed line is the clock."
    chart = ranges(columns, score_axis([standings], "value", limits.ravel()), colours, clock)
    yield Figure("Scores", words.table_label(table), caption, chart)
