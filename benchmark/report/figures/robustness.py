"""Scores with noise, and with a sensor lost or drifted."""

from collections.abc import Iterator

from ...scoring.standings import Standings
from ..text import words
from ..text.further import scores_by_fault
from .charts import category, slopes
from .figure import Figure

MOST_UPRIGHT = 6  # steps whose names fit side by side


def robustness(standings: Standings) -> Iterator[Figure]:
    for name, caption, scores in scores_by_fault(standings):
        series = {method: row.tolist() for method, row in scores.iterrows()}
        crowded = len(scores.columns) > MOST_UPRIGHT
        x = category("step", axis={"labelAngle": -45 if crowded else 0})
        chart = slopes([standings], series, list(scores.columns), x)
        if crowded:
            chart = {**chart, "width": {"step": 40}}
        yield Figure(f"Score against {name}", words.table_label(standings.table), caption, chart)
