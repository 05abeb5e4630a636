"""Mean ranks across data sets, with the critical difference."""

import numpy as np

from ...scoring.across import Across
from ...scoring.intervals import ALPHA
from ..text.ranks import across_label, marked_across
from .charts import quantity, ranges
from .figure import Figure
from .theme import BLUE, FAINT

BEST, OTHERS = "cannot be told from the best", "worse"


def mean_ranks(across: Across) -> Figure:
    ranking = across.ranking
    ranks = np.array([ranking.mean_ranks[method] for method in ranking.ranked])
    columns = {
        "method": [marked_across(across, method) for method in ranking.ranked],
        "low": ranks - ranking.critical_difference / 2,
        "value": ranks,
        "high": ranks + ranking.critical_difference / 2,
        "kind": [BEST if method in ranking.groups[0] else OTHERS for method in ranking.ranked],
    }
    x = quantity("value", "mean rank, lower is better", scale={"domain": [1, len(ranks)], "clamp": True, "zero": False})
    caption = f"Each bar is the critical difference long, {ranking.critical_difference:.2f}, cut at the edges. "
    if ranking.p < ALPHA:
        caption += "By Nemenyi's test, methods whose bars do not overlap differ."
    else:
        caption += "Friedman's test finds no difference between the methods."
    return Figure("Mean rank", across_label(across), caption, ranges(columns, x, {BEST: BLUE, OTHERS: FAINT}, None))
