"""Figures that set the methods' scores side by side."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..arrays import Array
from ..scoring.across import Across
from ..scoring.intervals import ALPHA
from ..scoring.standings import Standings
from ..scoring.table import Record, Table
from . import words
from .findings import across_label
from .svg import BLUE, COLOURS, INK, LETTER, MUTED, TOP, Drawing, Figure, Scale, label_width

ROW = 20
BASELINE_COLOURS = {"clock": INK, "dummy": "#8b94a1"}
OFF_SCALE = 2  # an RMSE of more than so many times the dummy's would squash the others, and is drawn at the edge


def _colour(table: Table, method: str) -> str:
    others = [name for name in table.entries if name not in BASELINE_COLOURS]
    return COLOURS[others.index(method) % len(COLOURS)] if method in others else BASELINE_COLOURS.get(method, MUTED)


def _score_scale(every: Sequence[Standings], scores: Array, start: float, end: float) -> Scale:
    if every[0].table.task != "wear":
        return Scale.around(scores, start, end, most=1)
    dummies = [standings.methods["dummy"].score.value for standings in every if "dummy" in standings.methods]
    return Scale.around(np.append(0, np.minimum(scores, OFF_SCALE * max(dummies, default=0) or np.inf)), start, end)


def _axis_label(table: Table) -> str:
    return f"{words.metric_label(table)}, {'lower' if table.task == 'wear' else 'higher'} is better"


def _marker(drawing: Drawing, x: float, y: float, colour: str, tip: str, *, hollow: bool) -> None:
    drawing.add("circle", "", tip, cx=round(x), cy=round(y), r=4, fill="#fff" if hollow else colour, stroke=colour)


def _slopes(
    every: Sequence[Standings], series: Mapping[str, Array], steps: Sequence[tuple[str, str]], leaky: int = 0
) -> Drawing:
    """A line for each method over some steps, named at its right end. The first `leaky` steps are marked as such."""
    table, decimals = every[-1].table, words.decimals_of(every[-1])
    step = max(380 // len(steps), label_width([line for labels in steps for line in labels], 26) - 8)
    x = Scale(-0.5, len(steps) - 0.5, 62, 62 + step * len(steps))
    top = TOP + 22 * bool(leaky)
    y = _score_scale(every, np.concatenate(list(series.values())), top + max(280, 15 * len(series)), top)
    drawing = Drawing(round(x.end) + label_width(series) + 62, round(y.start) + 48)
    if leaky:
        edge = float(x(leaky - 0.5))
        drawing.rect(x.start, TOP - 8, edge - x.start, y.start - TOP + 8, "#fcebdf")
        drawing.text((x.start + edge) / 2, TOP + 4, "LEAKY", "middle", fill="#a33f00", font_weight=700)
        if leaky < len(steps):
            drawing.text((edge + x.end) / 2, TOP + 4, "CLEAN", "middle", fill=MUTED, font_weight=700)
    drawing.y_axis(x, y, _axis_label(table))
    at = x(np.arange(len(steps)))
    for position, (name, meaning) in zip(at, steps, strict=True):
        drawing.text(position, y.start + 16, name, "middle", 26, font_weight=600)
        drawing.text(position, y.start + 32, meaning, "middle", fill=MUTED, font_size=11)

    last = {method: np.flatnonzero(np.isfinite(scores))[-1] for method, scores in series.items()}
    ends = {method: float(y(series[method][index])) for method, index in last.items()}
    from_top = sorted(ends, key=ends.__getitem__)
    for method, level in zip(from_top, _apart(np.sort(list(ends.values())), 15, y.start), strict=True):
        scores, colour = series[method], _colour(table, method)
        dashes = {"stroke_dasharray": "6 5"} if method in BASELINE_COLOURS else {}
        drawing.line(at, y(scores), colour, 2, method, **dashes)
        drawing.line([at[last[method]], x.end, x.end + 14], [ends[method]] * 2 + [level], colour, opacity=0.3)
        for index in np.flatnonzero(np.isfinite(scores)).tolist():
            tip = f"{method}, {steps[index][0]}: {words.number(scores[index], decimals)}"
            _marker(drawing, at[index], float(y(scores[index])), colour, tip, hollow=scores[index] > y.high)
        drawing.dots([x.end + 18], [level], colour, 7)
        drawing.text(x.end + 26, level, f"{words.number(scores[last[method]], decimals)} {method}", letters=47)
    return drawing


def _apart(levels: Array, gap: float, bottom: float) -> Array:
    """Rising positions, moved until they are a gap apart and none is past the bottom."""
    offsets = gap * np.arange(len(levels))
    downward = np.maximum.accumulate(levels - offsets)
    upward = np.minimum.accumulate((levels - offsets)[::-1])[::-1]
    spread: Array = np.clip((downward + upward) / 2, TOP, bottom - offsets[-1]) + offsets
    return spread


def leakage_gap(splits: Sequence[Standings]) -> Figure:
    methods = dict.fromkeys(method for standings in splits for method in standings.methods)
    series = {
        method: np.array([each.methods[method].score.value if method in each.methods else np.nan for each in splits])
        for method in methods
    }
    steps = [(each.table.split, _meaning(each.table)) for each in splits]
    leaky = sum(bool(each.table.leaky) for each in splits)
    caption = (
        "The same methods on the same data, from the loosest split to the strictest. Only a clean split says what to "
        "expect of a new tool. Dashed lines are the baselines, which read no sensor; a hollow point is off the scale."
    )
    title = "The leakage gap" if leaky else "Scores by split"
    return _slopes(splits, series, steps, leaky).figure(title, words.problem_label(splits[0].table), caption)


def _meaning(table: Table) -> str:
    if table.leaky:
        return "same recordings" if table.split.startswith("mixed-windows") else "same tools"
    return words.tested_on(table) if table.unseen else "later recordings"


def against_noise(standings: Standings, robustness: pd.DataFrame) -> Figure:
    table = standings.table
    scores = robustness.pivot(index="method", columns="snr_db", values=table.metric).sort_index(axis=1, ascending=False)
    series = {name: np.append(standings.methods[name].score.value, row) for name, row in scores.iterrows()}
    steps = [("no noise", ""), *((f"{ratio:g} dB", "") for ratio in scores.columns)]
    caption = "Trained on clean signals, and tested with Gaussian noise at each signal-to-noise ratio."
    return _slopes([standings], series, steps).figure("Score against noise", words.table_label(table), caption)


def score_intervals(standings: Standings) -> Figure:
    table, ranked = standings.table, list(standings.methods.values())
    left, rows = label_width(standings.methods), Scale(0, 1, TOP + ROW * len(ranked), TOP - 6)
    scores = np.array([[each.score.low, each.score.value, each.score.high] for each in ranked])
    drawing = Drawing(max(left + 380, 480), round(rows.start) + 42)
    x = _score_scale([standings], scores.ravel(), left, drawing.width - 20)
    drawing.x_axis(x, rows, _axis_label(table))
    if "clock" in standings.methods:
        drawing.line(
            x([standings.methods["clock"].score.value] * 2), [rows.start, rows.end], INK, stroke_dasharray="3 4"
        )
    for index, (standing, (low, middle, high)) in enumerate(zip(ranked, x(scores), strict=True)):
        y, best = TOP + ROW * index + 8, standing.method in standings.best_group
        colour = BLUE if best else BASELINE_COLOURS["dummy"]
        drawing.text(left - 10, y, standing.method, "end", 40, font_weight=600 if best else 400)
        drawing.line([low, high], [y, y], colour, 2)
        tip = f"{standing.method}: {words.number(standing.score.value, words.decimals_of(standings))}"
        _marker(drawing, middle, y, colour, tip, hollow=standing.score.value > x.high)
    caption = (
        "Bars are 95% intervals over tools, cut at the edge of the scale. Methods in bold and blue cannot be told from "
        "the best. That test is paired, so it can separate methods whose bars overlap."
    )
    return drawing.figure(
        "Scores", words.table_label(table), caption if standings.testable else "Too few tools for intervals."
    )


def against_time(standings: Standings, rows: Sequence[Record]) -> Figure:
    table = standings.table
    seconds = np.fmax([row["fit_seconds"] for row in rows], 1e-3)
    scores = np.array([row[table.metric] for row in rows])
    drawing = Drawing(480, 340)
    x = Scale(10 ** np.floor(np.log10(seconds.min())), 10 ** np.ceil(np.log10(seconds.max() * 1.2)), 62, 460, True)
    y = _score_scale([standings], scores, 296, TOP)
    drawing.x_axis(x, y, "seconds for one fit, tuning included")
    drawing.y_axis(x, y, _axis_label(table))
    # The left, right and level of each dot, and of each label so far.
    taken = [(across - 4, across + 4, level) for across, level in zip(x(seconds), y(scores), strict=True)]
    for method, took, score in zip(standings.methods, seconds, scores, strict=True):
        across, level, length = float(x(took)), float(y(score)), LETTER * min(len(method), 24)
        _marker(drawing, across, level, _colour(table, method), f"{method}: {took:.3g} s", hollow=score > y.high)
        for left, right, anchor in (
            (across + 8, across + 8 + length, "start"),
            (across - 8 - length, across - 8, "end"),
        ):
            if (
                x.start < left
                and right < drawing.width
                and not any(left < end and start < right and abs(level - other) < 12 for start, end, other in taken)
            ):
                drawing.text(left if anchor == "start" else right, level, method, anchor, 24)
                taken.append((left, right, level))
                break
    return drawing.figure("Score against time", words.table_label(table), "Point at a dot for its method.")


def critical_difference(across: Across) -> Figure:
    ranking = across.ranking
    ranked, ranks = ranking.ranked, ranking.mean_ranks
    groups = [group for group in ranking.groups if len(group) > 1]
    side, half = label_width(ranked, 28) + 46, (len(ranked) + 1) // 2
    x, axis = Scale(1, len(ranked), side, side + 360), TOP + 48
    first_row = axis + 24 + 7 * len(groups)
    drawing = Drawing(2 * side + 360, first_row + ROW * half)
    reach = float(x(1 + ranking.critical_difference))
    drawing.line([x.start, x.start, reach, reach], [TOP + 14, TOP + 10, TOP + 10, TOP + 14], MUTED, 1.5)
    beyond = ", longer than the axis" * (1 + ranking.critical_difference > x.high)
    drawing.text(x.start, TOP - 2, f"critical difference {ranking.critical_difference:.2f}{beyond}", fill=MUTED)
    drawing.line([x.start, x.end], [axis, axis], INK)
    for rank in np.union1d([1], x.ticks(12, whole=True)):
        drawing.line(x([rank, rank]), [axis - 5, axis], INK)
        drawing.text(float(x(rank)), axis - 15, f"{rank:g}", "middle")
    for index, method in enumerate(ranked):
        at, on_left = float(x(ranks[method])), index < half
        level = first_row + ROW * (index if on_left else len(ranked) - 1 - index)
        end = x.start - 8 if on_left else x.end + 8
        drawing.line([at, at, end], [axis, level, level], BLUE if method in ranking.groups[0] else MUTED)
        label = f"{method} ({ranks[method]:.2f})"
        drawing.text(end + (-4 if on_left else 4), level, label, "end" if on_left else "start", 35)
    for index, group in enumerate(groups):
        drawing.line(x([ranks[group[0]], ranks[group[-1]]]) + np.array([-3, 3]), [axis + 12 + 7 * index] * 2, INK, 4)
    rule = "by Nemenyi's test" if ranking.p < ALPHA else "since Friedman's test finds no difference"
    caption = f"A bar joins methods that cannot be told apart, {rule}."
    return drawing.figure("Mean rank", across_label(across), caption)
