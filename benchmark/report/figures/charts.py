"""Pieces of Vega-Lite that several figures share. A user's names go into data and titles, never into an expression."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...arrays import Array
from ...scoring.standings import Standings
from ...scoring.table import Table
from ..text import words
from .data import inline
from .figure import Chart
from .theme import COLOURS, FAINT, INK

Channel = dict[str, Any]
SHAPES = ["circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "triangle-right"]
OFF_SCALE = 2  # an RMSE of more than so many times a constant's would squash the others, and is drawn at the edge
ROW = 20
LEGEND_ROWS = 24


def quantity(field: str, title: str | None, **more: Any) -> Channel:
    return {"field": field, "type": "quantitative", "title": _safe(title), **more}


def category(field: str, title: str | None = None, **more: Any) -> Channel:
    """Names, in the order of the data."""
    return {"field": field, "type": "nominal", "title": _safe(title), "sort": None, **more}


def _safe(title: str | None) -> str | None:
    """Vega-Lite pastes a channel's title into an expression, and does not escape a backslash there."""
    return title and words.printable(title).replace("\\", "\N{SET MINUS}")


def tips(*fields: str) -> list[Channel]:
    return [{"field": field} for field in fields]


def legend(colours: Mapping[str, str]) -> Channel:
    """The scale and legend of a colour channel whose values are these names."""
    scale = {"domain": list(map(words.printable, colours)), "range": list(colours.values())}
    return {"type": "nominal", "scale": scale, "legend": {"title": None, "orient": "top", "symbolOpacity": 1}}


def score_axis(every: Sequence[Standings], field: str, scores: Array) -> Channel:
    table = every[0].table
    better = "higher" if table.kind.is_classification else "lower"
    title = f"{words.metric_label(table)}, {better} is better"
    if table.kind.is_classification:
        return quantity(field, title, scale={"zero": False})
    constants = [each.methods[each.table.constant].score.value for each in every if each.table.constant]
    top = float(np.max(scores[np.isfinite(scores)], initial=0))
    if constants and top > OFF_SCALE * max(constants) > 0:
        top = OFF_SCALE * max(constants)
        title += f" (cut off at {top:.3g})"
        return quantity(field, title, scale={"domain": [0, top], "clamp": True})
    return quantity(field, title, scale={"domain": [0, top or 1], "nice": True})


def by_method(table: Table, methods: Sequence[str]) -> dict[str, Channel]:
    """A colour and a shape for each method, with one legend that names them all. Baselines are black and grey."""
    baselines = {table.clock: INK, table.constant: FAINT}
    others = (name for name in dict.fromkeys([*table.entries, *methods]) if name not in baselines)
    places = {method: place for place, method in enumerate(others)}
    colours = [baselines.get(method) or COLOURS[places[method] % len(COLOURS)] for method in methods]
    shapes = [SHAPES[places.get(method, 0) % len(SHAPES)] for method in methods]
    domain = [words.printable(words.method_label(table, method)) for method in methods]
    key = {"columns": math.ceil(len(methods) / LEGEND_ROWS), "symbolOpacity": 1}
    return {
        "color": category("method", scale={"domain": domain, "range": colours}, legend=key),
        "shape": category("method", scale={"domain": domain, "range": shapes}, legend=key),
    }


def slopes(
    every: Sequence[Standings], scores: Mapping[str, Sequence[float]], steps: Sequence[Any], x: Channel
) -> Chart:
    """A line for each method over some steps. `x` encodes the field "step"."""
    table = every[-1].table
    values = np.array(list(scores.values()), dtype=float).ravel()
    methods = [words.method_label(table, method) for method in scores]
    columns = {"method": np.repeat(methods, len(steps)), "step": np.tile(steps, len(methods)), "score": values}
    marks = by_method(table, list(scores))
    return {
        "data": inline(columns),
        "width": max(360, 130 * len(steps)) if x["type"] == "nominal" else 420,
        "height": 300,
        "encoding": {"x": x, "y": score_axis(every, "score", values), "color": marks["color"]},
        "layer": [
            {"mark": {"type": "line", "strokeWidth": 1.5, "tooltip": None}},
            {
                "mark": {"type": "point", "filled": True, "size": 70, "opacity": 1},
                "encoding": {"shape": marks["shape"], "tooltip": tips("method", "step", "score")},
            },
        ],
    }


def heat(values: Array, labels: Array, rows: Sequence[str], columns: Sequence[str], title: str, top: float) -> Chart:
    """A grid of rows × columns that is darkest at `top`. Each cell shows its label, where the grid has room."""
    cells = {
        "row": np.repeat(rows, len(columns)),
        "column": np.tile(columns, len(rows)),
        "value": values.ravel(),
        "label": labels.ravel(),
        "dark": values.ravel() > top / 2,
    }
    wide = max(7 * max(map(len, cells["label"])) + 10, 320 // len(columns))
    labelled = wide * len(columns) <= 800
    step = min(wide, 110) if labelled else 18
    slant = -45 if 6.5 * max(map(len, columns)) > step else 0
    shade = quantity("value", title, scale={"domain": [0, top], "clamp": True, "scheme": "blues"})
    ink = {"condition": {"test": "datum.dark", "value": "#fff"}, "value": INK}
    text = {"mark": {"type": "text", "fontSize": 11}, "encoding": {"text": {"field": "label"}, "color": ink}}
    return {
        "data": inline(cells),
        "width": {"step": step},
        "height": {"step": max(ROW, min(120 // len(rows), 44))},
        "encoding": {
            "x": category("column", axis={"labelAngle": slant}),
            "y": category("row"),
            "tooltip": tips("row", "column", "label"),
        },
        "layer": [
            {"mark": {"type": "rect", "stroke": "#fff"}, "encoding": {"color": shade}},
            *([text] if labelled else []),
        ],
    }


def titled(chart: Chart, *, x: str | None = None, y: str | None = None) -> Chart:
    """The chart with these titles on its axes."""
    encoding = dict(chart["encoding"])
    return {**chart, "encoding": encoding | {"x": encoding["x"] | {"title": x}, "y": encoding["y"] | {"title": y}}}


def bars(names: Sequence[str], values: Sequence[float], title: str, form: str = "~r") -> Chart:
    return {
        "data": inline({"name": names, "value": values}),
        "width": 300,
        "height": {"step": 17},
        "mark": "bar",
        "encoding": {"x": quantity("value", title, axis={"format": form, "tickCount": 5}), "y": category("name")},
    }


def ranges(columns: Mapping[str, Any], x: Channel, colours: Mapping[str, str], mark: float | None) -> Chart:
    """A row for each "method": a dot at "value" on a bar from "low" to "high", coloured by "kind".

    `x` encodes "value". A dashed line stands at `mark`.
    """
    colour = {"field": "kind", **legend(colours)}
    rows = {"y": category("method"), "color": colour, "tooltip": tips("method", "value", "low", "high")}
    layers: list[Chart] = [
        {
            "mark": {"type": "rule", "strokeWidth": 2},
            "encoding": rows | {"x": x | {"field": "low"}, "x2": {"field": "high"}},
        },
        {"mark": {"type": "point", "filled": True, "size": 70, "opacity": 1}, "encoding": rows | {"x": x}},
    ]
    if mark is not None:
        dashed = {"type": "rule", "strokeDash": [3, 4], "color": INK, "tooltip": None}
        layers.append({"data": inline({"value": [mark]}), "mark": dashed, "encoding": {"x": x}})
    return {"data": inline(columns), "width": 380, "height": {"step": ROW}, "layer": layers}


def method_subject(table: Table, method: str) -> str:
    return f"{words.method_label(table, method)} · {words.table_label(table)}"
