"""A method's predictions over each tool's life, or against the truth where recordings have no order."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...arrays import Array
from ...scoring.table import Scored, Table
from ..text import words
from .charts import Channel, category, legend, method_subject, quantity, tips
from .data import inline, part_shown, thinned
from .figure import Chart, Figure
from .theme import BLUE, FAINT, INK, MUTED, PALE, VERMILION

MOST_PANELS, MOST_POINTS = 20, 600
DIGITS = 3  # finer than a panel can show, and these figures are most of a large page
FIRST_RUN = "The first seed and repeat."


def lives(table: Table, method: str) -> Iterator[Figure]:
    if table.kind.is_classification:
        return
    scored = table.scored[method]
    draw = _over_life if np.isfinite(scored.order).all() else _against_truth
    title, caption, chart = draw(table, scored)
    yield Figure(title, method_subject(table, method), caption, chart)


def _thresholds(table: Table) -> dict[str, list[float]]:
    if not table.kind.from_wear:
        return {}
    limits = [] if table.data.limit is None else [table.data.limit]
    found = {"wear limit": limits, "state threshold": [edge for edge in table.data.states if edge not in limits]}
    return {name: levels for name, levels in found.items() if levels}


def _scale(table: Table, scored: Scored) -> dict[str, Any]:
    """The same for every method of a table, so that their figures can be compared."""
    shown = [0, scored.y_true.min(), 1.15 * scored.y_true.max(), *_thresholds(table).get("wear limit", ())]
    return {"domain": [float(min(shown)), float(max(shown)) or 1], "clamp": True, "nice": True}


def _shown_rows(scored: Scored, tools: Array) -> Array:
    first = scored.runs[0]
    first = first[np.argsort(scored.order[first], kind="stable")]
    by_tool = [first[scored.tool[first] == tool] for tool in tools]
    return np.concatenate([rows[thinned(len(rows), MOST_POINTS // len(tools))] for rows in by_tool])


def _over_life(table: Table, scored: Scored) -> tuple[str, str, Chart]:
    tested = np.unique(scored.tool[scored.runs[0]])
    tools = tested[thinned(len(tested), MOST_PANELS)]
    rows = _shown_rows(scored, tools)
    columns = {
        "tool": np.array(table.tools)[scored.tool[rows]],
        "place": scored.tool[rows],
        "order": scored.order[rows],
        "measured": scored.y_true[rows],
        "predicted": scored.y_pred[rows],
        "low": scored.y_low[rows],
        "high": scored.y_high[rows],
    }
    across = min(len(tools), 4 if len(tools) > 6 else 3)
    chart = {
        "data": inline(columns, DIGITS),
        "facet": category("tool", "tool", sort={"field": "place", "op": "min"}, header={"titleColor": MUTED}),
        "columns": across,
        "spacing": 12,
        "resolve": {"scale": {"x": "independent"}},
        "spec": {"width": 760 // max(across, 2), "height": 150 if across > 3 else 190, "layer": _panel(table, scored)},
    }
    caption = f"{FIRST_RUN} Long lives are thinned evenly, and predictions off the scale lie at its edge."
    title = f"{table.kind.noun[:1].upper()}{table.kind.noun[1:]} over each tool's life"
    return title, caption + part_shown(len(tools), len(tested), "tools"), chart


def _panel(table: Table, scored: Scored) -> list[Chart]:
    banded = bool(np.isfinite(scored.y_low).any())
    thresholds = _thresholds(table)
    colours = {"measured": INK, "predicted": BLUE, "prediction interval": PALE}
    if not banded:
        del colours["prediction interval"]
    colours |= {name: VERMILION if name == "wear limit" else FAINT for name in thresholds}
    axis: Channel = {"tickCount": 5, "tickMinStep": 1, "grid": False, "labelOverlap": True}
    if not (scored.order % 1).any():
        axis["labelExpr"] = "datum.value % 1 ? '' : datum.label"
    x = quantity("order", "cut (order)", scale={"zero": False, "nice": False, "padding": 5}, axis=axis)
    y = quantity("", words.with_unit(table.kind.noun, table), scale=_scale(table, scored), axis={"tickCount": 7})

    def layer(name: str, mark: Channel, field: str, **more: Channel) -> Chart:
        encoding = {"x": x, "y": y | {"field": field}, "color": {"datum": name, **legend(colours)}, **more}
        return {"mark": mark, "encoding": encoding | {"tooltip": tips("tool", "order", "measured", "predicted")}}

    def rule(name: str, level: float) -> Chart:
        return {
            "transform": [{"aggregate": [{"op": "count", "as": "rows"}]}],  # once, and not for each row
            "mark": {"type": "rule", "strokeDash": [4, 3], "tooltip": None},
            "encoding": {"y": {"datum": level, "type": "quantitative"}, "color": {"datum": name, **legend(colours)}},
        }

    top = y["scale"]["domain"][1]
    return [
        *([layer("prediction interval", {"type": "area"}, "low", y2={"field": "high"})] if banded else []),
        layer("predicted", {"type": "line", "point": {"size": 12}}, "predicted"),
        layer("measured", {"type": "circle", "size": 16, "opacity": 1}, "measured"),
        *(rule(name, level) for name, levels in thresholds.items() for level in levels if level <= top),
    ]


def _against_truth(table: Table, scored: Scored) -> tuple[str, str, Chart]:
    rows = scored.runs[0][thinned(len(scored.runs[0]), MOST_POINTS)]
    scale = _scale(table, scored)
    noun = table.kind.noun
    axes = {
        "x": quantity("measured", words.with_unit(f"measured {noun}", table), scale=scale),
        "y": quantity("predicted", words.with_unit(f"predicted {noun}", table), scale=scale),
    }
    points = {"tool": np.array(table.tools)[scored.tool[rows]], "measured": scored.y_true[rows]}
    diagonal = dict.fromkeys(("measured", "predicted"), scale["domain"])
    layers = [
        {"data": inline(diagonal), "mark": {"type": "line", "color": FAINT, "strokeDash": [3, 4], "tooltip": None}},
        {
            "data": inline(points | {"predicted": scored.y_pred[rows]}),
            "mark": "circle",
            "encoding": {"tooltip": tips("tool", "measured", "predicted")},
        },
    ]
    caption = f"{FIRST_RUN} The dashed line is a perfect prediction." + part_shown(
        len(rows), len(scored.runs[0]), "rows"
    )
    return (
        f"Predicted against measured {noun}",
        caption,
        {"height": 340, "width": 340, "encoding": axes, "layer": layers},
    )
