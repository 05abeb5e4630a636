"""How a split divides the tools."""

from collections.abc import Iterator

import numpy as np

from ...data.names import natural
from ...scoring.standings import Standings
from ..text import words
from .charts import category, legend, tips
from .data import inline, part_shown, thinned
from .figure import Figure
from .theme import ORANGE, PALE, VERMILION

MOST_TOOLS, MOST_FOLDS = 40, 32
SIDES = {"training": PALE, "test": ORANGE, "both": VERMILION}


def folds(standings: Standings) -> Iterator[Figure]:
    table = standings.table
    if table.folds.empty:
        return
    first = table.folds[table.folds["repeat"] == table.folds["repeat"].min()]
    every_fold = first["fold"].unique()
    every_tool = sorted(first["tool"].unique(), key=natural)
    names = [every_fold[index] for index in thinned(len(every_fold), MOST_FOLDS)]
    tools = [every_tool[index] for index in thinned(len(every_tool), MOST_TOOLS)]
    rows = first[first["fold"].isin(names) & first["tool"].isin(tools)]
    side = np.select([rows["test"] == 0, rows["train"] == 0], ["training", "test"], "both")
    order = {"domain": list(map(words.printable, tools))}
    chart = {
        "data": inline({**rows[["fold", "tool", "train", "test"]], "side": side}),
        "width": {"step": int(np.clip(400 // len(tools), 16, 60))},
        "height": {"step": 16},
        "mark": {"type": "rect", "stroke": "#fff"},
        "encoding": {
            "x": category("tool", "tool", scale=order, axis={"labelAngle": -45}),
            "y": category("fold", "fold"),
            "color": {"field": "side", **legend(SIDES)},
            "tooltip": tips("fold", "tool", "train", "test"),
        },
    }
    caption = "Where each tool's rows went in each fold of the first repeat."
    caption += part_shown(len(names), len(every_fold), "folds") + part_shown(len(tools), len(every_tool), "tools")
    yield Figure("The folds", words.table_label(table), caption, chart)
