"""Figures of one method's predictions, from its first seed and repeat."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array
from ..scoring.metrics import confusion, roc_curve
from ..scoring.table import Scored, Table
from . import words
from .svg import BLUE, COLOURS, INK, MUTED, TOP, VERMILION, Drawing, Figure, Scale, ink_on, label_width, shade
from .tool_figures import evenly, part_shown

MOST_PANELS, MOST_POINTS, MOST_CLASSES = 20, 400, 24
BAND = "#cfe3f0"


def method_label(table: Table, method: str) -> str:
    return f"{method} · {words.table_label(table)}"


def prediction_figures(table: Table, method: str) -> Iterator[Figure]:
    scored = table.scored[method]
    rows, label = scored.runs[0], method_label(table, method)
    if not table.classes:
        yield (
            _wear_curves(table, scored, label)
            if np.isfinite(scored.order).all()
            else _wear_scatter(table, scored, label)
        )
        return
    yield _confusion_matrix(table, scored.y_true[rows], scored.y_pred[rows], label)
    if np.isfinite(scored.probabilities[rows]).all() and np.ptp(scored.y_true[rows]):
        yield _roc_curves(table, scored.y_true[rows], scored.probabilities[rows], label)


def _wear_range(scored: Scored) -> tuple[float, float]:
    """The same for every method of a table, so that their figures can be compared."""
    scale = Scale.around(np.append(scored.y_true, 0), 0, 1)
    return scale.low, scale.high * 1.1


def _wear_curves(table: Table, scored: Scored, label: str) -> Figure:
    first = scored.runs[0]
    first = first[np.argsort(scored.order[first], kind="stable")]
    tested = np.unique(scored.tool[first])
    tools = tested[evenly(len(tested), MOST_PANELS)]
    columns = min(len(tools), 4 if len(tools) > 6 else 3)
    width, height = 700 // columns, 112 if len(tools) > 6 else 180
    drawing = Drawing(760, TOP + 28 + height * -(-len(tools) // columns))
    banded = np.isfinite(scored.y_low).all()
    drawing.legend(
        56, TOP - 6, [("measured", INK), ("predicted", BLUE), *[("prediction interval", BAND)] * int(banded)]
    )
    low, high = _wear_range(scored)
    ticks = Scale(low, high, 0, 1).ticks(4)
    for index, tool in enumerate(tools):
        left, top = 56 + width * (index % columns), TOP + 8 + height * (index // columns)
        rows = first[scored.tool[first] == tool]
        rows = rows[evenly(len(rows), MOST_POINTS // len(tools))]
        x = Scale.around(scored.order[rows], left + 3, left + width - 13)
        y = Scale(low, high, top + height - 14, top + 4)
        drawing.rect(left, top, width - 10, height - 12, "#f6f8fa")
        for tick, level in zip(ticks, y(ticks), strict=True) if index % columns == 0 else ():
            drawing.text(left - 5, level, f"{tick:zg}", "end", fill=MUTED)
        at = x(scored.order[rows])
        if banded:
            band = np.append(scored.y_low[rows], scored.y_high[rows][::-1])
            drawing.line(np.append(at, at[::-1]), y(band), "none", fill=BAND)
        drawing.line(at, y(scored.y_pred[rows]), BLUE, 2 if np.ptp(at) else 5)
        drawing.dots(at, y(scored.y_true[rows]), INK, 4)
        drawing.text(left + 6, top + 11, table.tools[tool], letters=24, font_weight=600)
    drawing.upright(10, (TOP + drawing.height) / 2, words.with_unit("wear", table), "middle")
    drawing.text(400, drawing.height - 16, "each tool's test recordings, first to last", "middle", fill=MUTED)
    caption = "The first seed and repeat. Long lives are thinned evenly, and predictions off the scale lie at its edge."
    return drawing.figure("Wear over each tool's life", label, caption + part_shown(len(tools), len(tested), "tools"))


def _wear_scatter(table: Table, scored: Scored, label: str) -> Figure:
    rows = scored.runs[0][evenly(len(scored.runs[0]), MOST_POINTS)]
    x, y = Scale(*_wear_range(scored), 62, 460), Scale(*_wear_range(scored), 356, TOP)
    drawing = Drawing(480, 400)
    drawing.x_axis(x, y, words.with_unit("measured wear", table))
    drawing.y_axis(x, y, words.with_unit("predicted wear", table))
    drawing.line([x.start, x.end], [y.start, y.end], MUTED, stroke_dasharray="3 4")
    drawing.dots(x(scored.y_true[rows]), y(scored.y_pred[rows]), BLUE, 5, opacity=0.7)
    caption = "The first seed and repeat." + part_shown(len(rows), len(scored.runs[0]), "rows")
    return drawing.figure("Predicted against measured wear", label, caption)


def _confusion_matrix(table: Table, y_true: Array, y_pred: Array, label: str) -> Figure:
    matrix = confusion(y_true, y_pred, len(table.classes))
    shown = np.sort(np.argsort(-matrix.sum(axis=1), kind="stable")[:MOST_CLASSES])
    shares = (matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1))[np.ix_(shown, shown)]
    names, severe = [table.classes[index] for index in shown], len(table.classes) - 1
    left, cell = label_width(names, 20) + 24, int(np.clip(300 // len(names), 34, 100))
    row = min(cell, 200 // len(names) + 20)
    bottom, slanted = TOP + row * len(names), label_width(names, 20) - 18 > cell
    drawing = Drawing(max(left + cell * len(names) + 12, 480), bottom + 48 + slanted * label_width(names, 20) * 2 // 3)
    for (i, j), share in np.ndenumerate(shares):
        rows = matrix[shown[i], shown[j]]
        missed = table.task == "state" and shown[i] == severe != shown[j] and rows > 0
        outline = {"stroke": VERMILION, "stroke_width": 3} if missed else {}
        drawing.rect(left + cell * j + 2, TOP + row * i + 2, cell - 4, row - 4, shade(share), "", **outline)
        text = f"{rows} missed" if missed and cell > 70 else str(rows)
        drawing.text(left + cell * (j + 0.5), TOP + row * (i + 0.5), text, "middle", fill=ink_on(share))
    for index, name in enumerate(names):
        drawing.text(left - 6, TOP + row * (index + 0.5), name, "end", 20, fill=MUTED)
        drawing.upright(
            left + cell * (index + 0.5), bottom + 12, name, "end" if slanted else "middle", 20, -45 * slanted
        )
    drawing.upright(12, (TOP + bottom) / 2, "true", "middle")
    drawing.text(left + cell * len(names) / 2, drawing.height - 14, "predicted", "middle", fill=MUTED)
    caption = "Rows of the first seed and repeat, shaded by their share of the true class."
    if table.task == "state" and matrix[severe].any():
        misses, worn = matrix[severe, :-1].sum(), matrix[severe].sum()
        caption += f" Missed severe states are outlined: {misses} of {worn}."
    return drawing.figure("Confusion matrix", label, caption + part_shown(len(names), len(matrix), "classes"))


def _roc_curves(table: Table, y_true: Array, probabilities: Array, label: str) -> Figure:
    present = np.unique(y_true) if len(table.classes) > 2 else np.array([1])
    drawing, x, y = Drawing(480, 350), Scale(0, 1, 52, 300), Scale(0, 1, 306, TOP)
    drawing.x_axis(x, y, "false positive rate")
    drawing.y_axis(x, y, "true positive rate")
    drawing.line([x.start, x.end], [y.start, y.end], MUTED, stroke_dasharray="3 4")
    for place, (index, colour) in enumerate(zip(present, COLOURS, strict=False)):
        false, true = roc_curve(y_true == index, probabilities[:, index])
        kept = np.unique(np.searchsorted(false + true, np.linspace(0, 2, 80)))  # evenly along the curve
        drawing.line(x(false[kept]), y(true[kept]), colour, 2, table.classes[index])
        drawing.dots([x.end + 16], [TOP + 6 + 32 * place], colour, 9)
        drawing.text(x.end + 26, TOP + 6 + 32 * place, table.classes[index], letters=22)
        drawing.text(x.end + 26, TOP + 20 + 32 * place, f"area {np.trapezoid(true, false):.3f}", fill=MUTED)
    caption = "Each class against the rest, pooled over the folds of the first seed and repeat."
    return drawing.figure("ROC curves", label, caption + part_shown(len(COLOURS), len(present), "classes"))
