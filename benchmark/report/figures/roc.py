"""How a method's probabilities trade found rows against false alarms."""

from collections.abc import Iterator

import numpy as np

from ...scoring.metrics import roc_curve
from ...scoring.table import Table
from .charts import category, method_subject, quantity
from .data import inline, part_shown
from .figure import Figure
from .theme import COLOURS, FAINT

POINTS = 80


def roc(table: Table, method: str) -> Iterator[Figure]:
    scored = table.scored[method]
    truth = scored.y_true[scored.runs[0]]
    probabilities = scored.probabilities[scored.runs[0]]
    if not (table.kind.is_classification and np.isfinite(probabilities).all() and np.ptp(truth)):
        return
    present = np.unique(truth) if len(table.classes) > 2 else np.array([1])
    curves: dict[str, list[object]] = {"class": [], "alarms": [], "found": []}
    for index in present[: len(COLOURS)]:
        alarms, found = roc_curve(truth == index, probabilities[:, index])
        kept = np.unique(np.searchsorted(alarms + found, np.linspace(0, 2, POINTS)))  # evenly along the curve
        curves["class"] += [f"{table.classes[index]}: area {np.trapezoid(found, alarms):.3f}"] * len(kept)
        curves["alarms"] += alarms[kept].tolist()
        curves["found"] += found[kept].tolist()
    chance = {"type": "line", "color": FAINT, "strokeDash": [3, 4], "tooltip": None}
    chart = {
        "width": 260,
        "encoding": {"x": quantity("alarms", "false positive rate"), "y": quantity("found", "true positive rate")},
        "layer": [
            {"data": inline({"alarms": [0, 1], "found": [0, 1]}), "mark": chance},
            {
                "data": inline(curves),
                "mark": {"type": "line", "order": False},
                "encoding": {"color": category("class")},
            },
        ],
    }
    caption = "Each class against the rest, over the folds of the first seed and repeat. The dashed line is chance."
    caption += part_shown(len(COLOURS), len(present), "classes")
    yield Figure("ROC curves", method_subject(table, method), caption, chart)
