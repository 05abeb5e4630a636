"""How the search went in each fold."""

from collections.abc import Iterator

import numpy as np

from ...scoring.table import Table
from .charts import method_subject, quantity
from .data import inline, part_shown, thinned
from .figure import Figure

MOST_FOLDS, MOST_TRIALS = 8, 40


def tuning(table: Table, method: str) -> Iterator[Figure]:
    told = (fit.get("tuning", ()) for fit in table.diagnostics.get(method, ()))
    searches = [search for search in told if any(trial["loss"] is not None for trial in search)]
    if not searches:
        return
    shown = thinned(len(searches), MOST_FOLDS)
    columns: dict[str, list[float]] = {"fold": [], "trial": [], "loss": []}
    for index in shown:
        best = np.fmin.accumulate(np.array([trial["loss"] for trial in searches[index]], dtype=float))
        kept = thinned(len(best), MOST_TRIALS)
        columns["fold"] += [index + 1] * len(kept)
        columns["trial"] += (kept + 1).tolist()
        columns["loss"] += best[kept].tolist()
    chart = {
        "data": inline(columns),
        "mark": {"type": "line", "opacity": 0.6, "point": {"size": 8}},
        "encoding": {
            "x": quantity("trial", "trial", axis={"tickMinStep": 1}),
            "y": quantity("loss", "best loss on the inner folds", scale={"zero": False}),
            "detail": {"field": "fold"},
        },
    }
    caption = "A line for each fold. Lines that still fall at the right call for more trials."
    caption += part_shown(len(shown), len(searches), "folds")
    yield Figure("Tuning history", method_subject(table, method), caption, chart)
