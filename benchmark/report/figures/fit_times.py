"""Each method's score against the time that it takes to train."""

from collections.abc import Iterator

import numpy as np

from ...scoring.standings import Standings
from ..text import words
from .charts import by_method, quantity, score_axis, tips
from .data import inline
from .figure import Figure

SHORTEST = 1e-3  # seconds: a logarithmic axis has no 0


def fit_times(standings: Standings) -> Iterator[Figure]:
    table = standings.table
    costs = standings.costs
    methods = [method for method in standings.methods if np.isfinite(costs[method].fit_seconds)]
    if not methods:
        return
    scores = np.array([standings.methods[method].score.value for method in methods])
    columns = {
        "method": [words.method_label(table, method) for method in methods],
        "seconds": [max(costs[method].fit_seconds, SHORTEST) for method in methods],
        "score": scores,
    }
    chart = {
        "data": inline(columns),
        "width": 360,
        "mark": {"type": "point", "filled": True, "size": 90, "opacity": 0.9},
        "encoding": {
            "x": quantity("seconds", "seconds for one fit, tuning included", scale={"type": "log"}),
            "y": score_axis([standings], "score", scores),
            **by_method(table, methods),
            "tooltip": tips("method", "seconds", "score"),
        },
    }
    yield Figure("Score against time", words.table_label(table), "", chart)
