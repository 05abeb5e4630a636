"""Figures with a column for each tool: where methods err, and how a split divides the tools."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..arrays import Array
from ..data.dataset import natural
from ..scoring.standings import Standings
from ..scoring.table import Table
from . import words
from .svg import ORANGE, TOP, Drawing, Figure, ink_on, label_width, shade

MOST_TOOLS, MOST_FOLDS = 40, 32
TRAINING = "#b9d5e8"


def evenly(count: int, most: int) -> Array:
    """The positions of at most so many items, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def part_shown(shown: int, count: int, noun: str) -> str:
    return f" {shown} of the {count:,} {noun} are shown." if shown < count else ""


def _grid(rows: Sequence[str], tools: Sequence[str], cell: float, row: int, top: int) -> tuple[Drawing, int]:
    """A drawing with the names of the rows and the tools, and where its cells start."""
    left, bottom = max(label_width(rows), 48), top + row * len(rows)
    slanted = label_width(tools) - 14 > cell
    drawing = Drawing(max(round(left + cell * len(tools)) + 10, 480), bottom + 24 + slanted * label_width(tools, 16))
    for index, name in enumerate(rows):
        drawing.text(left - 8, top + row * (index + 0.5), name, "end", 40)
    for index, tool in enumerate(tools):
        angle, anchor = (-60, "end") if slanted else (0, "middle")
        drawing.upright(left + cell * (index + 0.5), bottom + 11, tool, anchor, 16, angle)
    return drawing, left


def heat_map(standings: Standings) -> Figure:
    table = standings.table
    errors = np.array([standing.totals.tool_errors for standing in standings.methods.values()])
    hardest = np.sort(np.argsort(-np.median(errors, axis=0), kind="stable")[:MOST_TOOLS])
    errors, tools = errors[:, hardest], [table.tools[index] for index in hardest]
    darkest = float(np.quantile(errors, 0.95) if table.task == "wear" else errors.max()) or 1.0
    decimals = max(words.decimals_for(darkest) - 1, 0) if table.task == "wear" else 2
    cell = (
        max(label_width([words.number(darkest, decimals)]) - 6, min(380 // len(tools), 70)) if len(tools) <= 24 else 20
    )
    drawing, left = _grid(list(standings.methods), tools, cell, 20, TOP - 6)
    for (row, column), error in np.ndenumerate(errors):
        x, y, share = left + cell * column, TOP - 6 + 20 * row, min(error / darkest, 1)
        label = words.number(error, decimals)
        fits = label_width([label]) - 12 <= cell
        drawing.rect(x, y, cell - 1, 19, shade(share), "" if fits else f"{tools[column]}: {label}")
        if fits:
            drawing.text(x + cell / 2, y + 9, label, "middle", fill=ink_on(share), font_size=11)
    name = words.metric_label(table) if table.task == "wear" else "Error rate"
    caption = "Darker is worse. A dark column is a tool that no method understands."
    caption += part_shown(len(tools), len(table.tools), "tools, the hardest,")
    return drawing.figure(f"{name} on each tool", words.table_label(table), caption)


def fold_map(table: Table, folds: pd.DataFrame) -> Figure:
    first = folds[folds["repeat"] == folds["repeat"].min()]
    every_fold, every_tool = list(first["fold"].unique()), sorted(first["tool"].unique(), key=natural)
    names = [every_fold[index] for index in evenly(len(every_fold), MOST_FOLDS)]
    tools = [every_tool[index] for index in evenly(len(every_tool), MOST_TOOLS)]
    cell = float(np.clip(400 // len(tools), 16, 70))
    drawing, left = _grid(names, tools, cell, 16, TOP + 12)
    drawing.legend(left, TOP - 2, [("training rows", TRAINING), ("test rows", ORANGE)])
    for fold, tool, train, test in first[["fold", "tool", "train", "test"]].itertuples(index=False):
        if fold in names and tool in tools:
            x, y = left + cell * tools.index(tool), TOP + 12 + 16 * names.index(fold)
            trained = (cell - 2) * train / (train + test)
            if train:
                drawing.rect(x, y, trained, 14, TRAINING)
            if test:
                drawing.rect(x + trained, y, cell - 2 - trained, 14, ORANGE, f"{tool}: {train} training, {test} test")
    caption = "A row for each fold of the first repeat, and a column for each tool. "
    caption += (
        "No fold trains on a tool that it tests." if table.unseen else "A cell of two colours is a tool on both sides."
    )
    caption += part_shown(len(names), len(every_fold), "folds") + part_shown(len(tools), len(every_tool), "tools")
    return drawing.figure("The folds", words.table_label(table), caption)
