"""How a network's losses fell in each stage of its training."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...scoring.table import Diagnostics, Table
from .charts import legend, method_subject, quantity
from .data import inline, part_shown, thinned
from .figure import Chart, Figure
from .theme import BLUE, VERMILION

MOST_STAGES, MOST_FITS, MOST_EPOCHS = 4, 4, 40
SIDES = {"train": "training", "validation": "held-out tools"}
COLOURS = {"training": BLUE, "held-out tools": VERMILION}


def epochs(table: Table, method: str) -> Iterator[Figure]:
    stages: dict[str, list[Diagnostics]] = {}
    for fit in table.diagnostics.get(method, ()):
        for curve in fit.get("curves", ()):
            if curve["train"]:
                stages.setdefault(curve["name"], []).append(curve)
    for name, curves in list(stages.items())[:MOST_STAGES]:
        shown = [curves[index] for index in thinned(len(curves), MOST_FITS)]
        caption = "A line for each fit. The two losses need not be on one scale."
        if chosen := [curve["epochs"] for curve in curves if "epochs" in curve]:
            caption += f" The median of the chosen epochs is {np.median(chosen):g}."
        caption += part_shown(len(shown), len(curves), "fits")
        title = f"Learning curves: {name}" if len(stages) > 1 else "Learning curves"
        yield Figure(title, method_subject(table, method), caption, _chart(shown))


def _chart(curves: Sequence[Diagnostics]) -> Chart:
    columns: dict[str, list[object]] = {"fit": [], "side": [], "epoch": [], "loss": []}
    for number, curve in enumerate(curves, 1):
        for key, side in SIDES.items():
            losses = np.array(curve[key], dtype=float)
            kept = thinned(len(losses), MOST_EPOCHS)
            columns["fit"] += [number] * len(kept)
            columns["side"] += [side] * len(kept)
            columns["epoch"] += (kept + 1).tolist()
            columns["loss"] += losses[kept].tolist()
    return {
        "data": inline(columns),
        "width": 240,
        "height": 200,
        "mark": {"type": "line", "opacity": 0.6, "point": {"size": 8}},
        "encoding": {
            "x": quantity("epoch", "epoch", axis={"tickMinStep": 1}),
            "y": quantity("loss", "loss", scale={"zero": False}),
            "column": {"field": "side", "sort": list(COLOURS), "title": None},
            "color": {"field": "side", **legend(COLOURS), "legend": None},
            "detail": {"field": "fit"},
        },
        "resolve": {"scale": {"y": "independent"}},
    }
