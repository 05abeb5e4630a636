"""Each method's skill over a task's data sets: with its interval, and against the time that it takes."""

import math
from collections.abc import Iterator

import numpy as np

from ...arrays import Array
from ...scoring.overall import Overall
from ..text import words
from ..text.overall import datasets_of, overall_label, skilled_label
from .charts import Channel, legend, quantity, ranges, tips
from .data import inline
from .figure import Figure
from .fit_times import SHORTEST
from .theme import BLUE, INK, VERMILION

LOWEST = -1.0  # twice the baseline's error. Worse would squash the others, and is drawn at the edge
PUBLISHED = "published"
KEY_ROWS = 32  # that fit beside the figure, in one column


def skill(overall: Overall) -> Figure:
    limits = np.array([[own.skill.low, own.skill.value, own.skill.high] for own in overall.methods.values()])
    kinds, colours = _kinds(overall)
    columns = {
        "method": [skilled_label(method, own) for method, own in overall.methods.items()],
        **dict(zip(("low", "value", "high"), limits.T, strict=True)),
        "kind": kinds,
    }
    over = "data sets and their tools" if len(overall.pool.families) > 1 else "the tools of one data set"
    caption = (
        f"The share of the baseline's error that a method removes, on {datasets_of(overall.pool)}. Bars are 95% "
        f"intervals over {over}."
    )
    return Figure("Skill", overall_label(overall), caption, ranges(columns, _axis("value", limits), colours, 0))


def skill_against_time(overall: Overall) -> Iterator[Figure]:
    rows = list(overall.methods.values())
    seconds = np.maximum([own.fit_seconds for own in rows], SHORTEST)
    if np.isnan(seconds).all():
        return
    values = np.array([own.skill.value for own in rows])
    kinds, colours = _kinds(overall)
    names = [f"{place} {skilled_label(*row)}" for place, row in enumerate(overall.methods.items(), 1)]
    quickest_so_far = seconds == np.fmin.accumulate(seconds)
    columns = {"method": names, "place": np.arange(1, len(rows) + 1), "seconds": seconds, "skill": values}
    scale, axis = {"type": "log", "padding": 15}, {"tickCount": 4, "labelOverlap": True, "labelSeparation": 6}
    x = quantity("seconds", "seconds for one fit, tuning included", scale=scale, axis=axis)
    # The key is a legend with no symbols: each dot carries its number, since twenty colours can't be told apart.
    key = {"title": None, "symbolSize": 0, "labelOffset": 0, "columns": math.ceil(len(rows) / KEY_ROWS)}
    keyed = {"field": "method", "type": "nominal", "sort": None, "scale": {"range": ["circle"]}, "legend": key}
    dots = {
        "color": {"field": "kind", **legend(colours)},
        "shape": keyed,
        "tooltip": tips("method", "seconds", "skill"),
    }
    chart = {
        "data": inline(columns | {"kind": kinds, "frontier": quickest_so_far}),
        "width": 420,
        "height": 340,
        "encoding": {"x": x, "y": _axis("skill", values)},
        "layer": [
            {
                "transform": [{"filter": "datum.frontier"}],
                "mark": {"type": "line", "interpolate": "step-after", "color": INK, "strokeWidth": 1, "tooltip": None},
            },
            {"mark": {"type": "point", "filled": True, "size": 260, "opacity": 0.9}, "encoding": dots},
            {
                "mark": {"type": "text", "color": "#fff", "fontSize": 10, "tooltip": None},
                "encoding": {"text": {"field": "place"}},
            },
        ],
    }
    caption = (
        f"On {datasets_of(overall.pool)}. Up and to the left is better. The line is the best skill for so much time."
    )
    if PUBLISHED in colours:
        caption += " The published times are from another machine."
    yield Figure("Skill against time", overall_label(overall), caption, chart)


def _kinds(overall: Overall) -> tuple[list[str], dict[str, str]]:
    """What sets each row's colour, and the colours."""
    published = [own.published for own in overall.methods.values()]
    if not any(published):
        return ["skill"] * len(published), {"skill": BLUE}
    return [PUBLISHED if each else words.RUN_HERE for each in published], {words.RUN_HERE: VERMILION, PUBLISHED: BLUE}


def _axis(field: str, values: Array) -> Channel:
    lowest, highest = min(float(np.nanmin(values)), 0), max(float(np.nanmax(values)), 0.05)
    title = "skill, higher is better" + (f" (cut off at {LOWEST:.0%})" if lowest < LOWEST else "")
    scale = {"domain": [max(lowest, LOWEST), highest], "clamp": True, "nice": True}
    return quantity(field, title, scale=scale, axis={"format": "%"})
