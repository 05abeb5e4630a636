"""Scores with noise, and with a sensor lost or drifted."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...scoring.standings import Standings
from ..text import words
from ..text.further import NOISE, scores_by_fault
from .charts import category, heat, slopes
from .figure import Chart, Figure


def robustness(standings: Standings) -> Iterator[Figure]:
    for name, caption, scores in scores_by_fault(standings):
        if name == NOISE:
            series = {method: row.tolist() for method, row in scores.iterrows()}
            chart = slopes([standings], series, list(scores.columns), category("step", axis={"labelAngle": 0}))
        else:
            chart = _grid(standings, scores)
            caption += f" Each cell has the {words.metric_label(standings.table)}."
        yield Figure(f"Score against {name}", words.table_label(standings.table), caption, chart)


def _grid(standings: Standings, scores: pd.DataFrame) -> Chart:
    """Shaded by how much worse each score is than the first of its row, which has no fault."""
    values = scores.to_numpy()
    loss = np.nan_to_num(standings.table.kind.sign * (values - values[:, :1])).clip(min=0)
    labels = np.array([words.number(value, words.decimals_of(standings)) for value in values.ravel().tolist()])
    methods = [words.method_label(standings.table, method) for method in scores.index]
    return heat(loss, labels, methods, list(scores.columns), "worse by", float(np.quantile(loss, 0.98)) or 1.0)
