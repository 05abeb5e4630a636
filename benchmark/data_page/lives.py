"""Figures of whole lives: each tool's labels, and each sensor's level."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.survey import Survey
from ..errors import BenchError
from ..grouping import evenly
from ..report.figures.data import inline, part_shown
from ..report.figures.figure import Chart, Figure
from ..report.figures.theme import COLOURS, FAINT, VERMILION

MOST_TOOLS = 40
MOST_CURVES = 200  # in the overview
MOST_POINTS = 10_000
MOST_LEVEL_POINTS = 1500  # in each panel of levels
MOST_PANELS = 24
MOST_FEATURES = 12
FEW_POINTS = 400  # up to this many, each is marked


def subject(dataset: Dataset) -> str:
    return f"{dataset.name} (simulated)" if dataset.simulated else dataset.name


def overview(dataset: Dataset) -> Figure:
    """The labels of the data set's tools: their wear, or else their life left, or else their classes."""
    figures = label_figures(dataset)
    if not figures:
        raise BenchError(f"{dataset.name} has no labels to draw. Name its wear, label or rul under columns.")
    return figures[0]


def label_figures(dataset: Dataset) -> list[Figure]:
    table = dataset.table
    figures = []
    if table["wear"].notna().any():
        figures.append(_wear(dataset))
    elif not dataset.why_no_life():
        chart, shown = _curves(dataset, dataset.life_left()[0], _with_unit("life left", dataset.clock_unit))
        figures.append(Figure("Life left", subject(dataset), f"One line for each tool that ended.{shown}", chart))
    if (table["label"] != "").any():
        figures.append(_classes(dataset))
    return figures


def levels(dataset: Dataset, surveys: list[Survey] | None) -> list[Figure]:
    """Each channel's spread and mean over life, or some of the ready-made features."""
    if surveys:
        statistics = {
            "Spread of each channel": ("standard deviation", [survey.spread for survey in surveys]),
            "Mean of each channel": ("mean", [survey.mean for survey in surveys]),
        }
        return [
            _panels(dataset, title, pd.DataFrame(values, columns=dataset.channels), f"The {what} of the used part.")
            for title, (what, values) in statistics.items()
        ]
    if dataset.features is None or dataset.features.empty:
        return []
    count = dataset.features.shape[1]
    chosen = dataset.features.iloc[:, evenly(count, MOST_FEATURES, ends=True)]
    return [_panels(dataset, "Features", chosen, f"As they were read.{part_shown(chosen.shape[1], count, 'features')}")]


def _wear(dataset: Dataset) -> Figure:
    chart, shown = _curves(dataset, dataset.table["wear"].to_numpy(), _with_unit("wear", dataset.unit))
    layers = [chart]
    caption = "One line for each tool, through its measurements."
    if dataset.states:
        layers.append(_rules(dataset.states, {"color": FAINT, "strokeDash": [2, 3]}))
        caption += " Dotted lines part the states."
    if dataset.limit is not None:
        layers.append(_rules([dataset.limit], {"color": VERMILION, "strokeDash": [7, 4]}))
        caption += f" The dashed line is the limit, {dataset.limit:g}."
    size = {"width": 640, "height": 320}
    return Figure("Wear over life", subject(dataset), caption + shown, {"layer": [each | size for each in layers]})


def _rules(heights: Any, style: dict[str, Any]) -> dict[str, Any]:
    return {
        "data": {"values": [{"value": float(height)} for height in heights]},
        "mark": {"type": "rule", **style},
        "encoding": {"y": {"field": "value", "type": "quantitative"}},
    }


def _curves(dataset: Dataset, values: Array, title: str) -> tuple[dict[str, Any], str]:
    """A line for each tool, and a sentence on any that are left out."""
    rows, shown = _thinned(dataset, np.isfinite(values), MOST_CURVES, MOST_POINTS)
    frame = _places(dataset, rows).assign(value=values[rows], recording=dataset.table["recording"].iloc[rows])
    chart = {"data": inline(frame), "width": 640, "height": 320, **_lines(dataset, frame, title)}
    chart["encoding"]["tooltip"] = [{"field": name} for name in ("recording", "tool", "clock", "value")]
    return chart, shown


def _panels(dataset: Dataset, title: str, values: pd.DataFrame, caption: str) -> Figure:
    rows, shown = _thinned(dataset, np.ones(len(values), bool), MOST_TOOLS, MOST_LEVEL_POINTS)
    places = _places(dataset, rows)
    # The panels share one table, in which each has a column.
    kept = values.iloc[rows, :MOST_PANELS]
    fields = [f"v{number}" for number in range(kept.shape[1])]
    frame = pd.concat([places, kept.set_axis(fields, axis=1).set_axis(places.index)], axis=1)
    panels = []
    for field, name in zip(fields, kept, strict=True):
        panel = _lines(dataset, places, None)
        panel["encoding"]["y"] |= {"field": field, "scale": {"zero": False}}
        panels.append({"title": {"text": str(name), "fontSize": 12, "offset": 4}, "width": 240, "height": 130, **panel})
    chart: Chart = {"data": inline(frame), "concat": panels, "columns": 3}
    left_out = part_shown(len(fields), values.shape[1], "channels")
    return Figure(title, subject(dataset), f"{caption} One line for each tool.{shown}{left_out}", chart)


def _lines(dataset: Dataset, frame: pd.DataFrame, title: str | None) -> dict[str, Any]:
    tools = list(frame["tool"].unique())
    colour: dict[str, Any] = {"field": "tool", "type": "nominal", "sort": tools}
    if len(tools) > len(COLOURS):
        colour["scale"] = {"scheme": "tableau20"}
    if len(tools) > 2 * len(COLOURS):
        colour["legend"] = None  # colours repeat, so only the tooltips name the tools
    mark = {"type": "line", "strokeWidth": 1.3, "point": {"size": 16} if len(frame) <= FEW_POINTS else "transparent"}
    ticks = {"tickMinStep": 1} if (frame["clock"] % 1 == 0).all() else {}
    encoding = {
        "x": {"field": "clock", "type": "quantitative", "title": _clock_title(dataset), "axis": ticks},
        "y": {"field": "value", "type": "quantitative", "title": title, "axis": {"format": ".6~g"}},
        "color": colour,
    }
    return {"mark": mark, "encoding": encoding}


def _classes(dataset: Dataset) -> Figure:
    table = dataset.table
    tools = table["tool"].unique()
    chosen = list(tools[evenly(len(tools), MOST_TOOLS, ends=True)])
    labels = table["label"].replace("", "(no label)")
    counts = table.assign(label=labels)[table["tool"].isin(chosen)].groupby(["tool", "label"]).size()
    chart = {
        "data": inline(counts.reset_index(name="recordings")),
        "mark": "bar",
        "width": 420,
        "height": {"step": 16},
        "encoding": {
            "x": {"field": "recordings", "type": "quantitative", "axis": {"tickMinStep": 1}},
            "y": {"field": "tool", "type": "nominal", "sort": chosen},
            "color": {"field": "label", "type": "nominal", "sort": list(dataset.classes), "title": "class"},
        },
    }
    caption = "The recordings of each tool, by class." + part_shown(len(chosen), len(tools), "tools")
    return Figure("Classes", subject(dataset), caption, chart)


def _thinned(dataset: Dataset, among: Array, most_tools: int, most: int) -> tuple[Array, str]:
    """The positions of at most so many rows, from some of the tools; and a sentence on what is left out."""
    rows = np.flatnonzero(among)
    lives = list(pd.Series(rows).groupby(dataset.table["tool"].to_numpy()[rows], sort=False).indices.values())
    chosen = [rows[lives[tool]] for tool in evenly(len(lives), most_tools, ends=True)]
    if sum(map(len, chosen)) > most:
        most //= len(chosen)
    kept = np.sort(np.concatenate([life[evenly(len(life), most, ends=True)] for life in chosen]))
    shown = part_shown(len(chosen), len(lives), "tools")
    if len(kept) < sum(map(len, chosen)):
        shown += " Long lives are thinned."
    return kept, shown


def _places(dataset: Dataset, rows: Array) -> pd.DataFrame:
    table = dataset.table
    clock = table["clock"] if dataset.ordered else table.groupby("tool").cumcount() + 1
    return pd.DataFrame({"tool": table["tool"], "clock": clock}).iloc[rows]


def _clock_title(dataset: Dataset) -> str:
    if not dataset.ordered:
        return "recording, in no order"
    return _with_unit("clock", dataset.clock_unit) if dataset.own_clock or dataset.clock_unit else "cut"


def _with_unit(name: str, unit: str) -> str:
    """An axis's title. Vega-Lite pastes it into code, and does not escape a backslash."""
    unit = " ".join(unit.replace("\\", " ").split())
    return f"{name} ({unit})" if unit else name
