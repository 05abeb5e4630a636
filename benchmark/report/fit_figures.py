"""Figures of what happened inside one method's fits: tuning, training, and what it relied on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from ..arrays import Array
from ..scoring.table import Record, Table
from . import words
from .prediction_figures import method_label
from .svg import BLUE, COLOURS, MUTED, TOP, VERMILION, Drawing, Figure, Scale, label_width, shade
from .tool_figures import evenly, part_shown

MOST_FITS, MOST_STEPS, MOST_BARS, MOST_STAGES = 8, 40, 10, 4
FEWEST_EMBEDDED, MOST_EMBEDDED = 5, 1000


def fit_figures(table: Table, method: str, fits: Sequence[Record]) -> Iterator[Figure]:
    """The figures that the diagnostics of these fits allow."""
    label = method_label(table, method)
    if weights := [fit["importances"] for fit in fits if sum(fit.get("importances", {}).values()) > 0]:
        yield _importances(weights, label)
    if searches := [fit["tuning"] for fit in fits if any(trial["loss"] is not None for trial in fit.get("tuning", ()))]:
        yield _tuning(searches, label)
    stages: dict[str, list[Record]] = defaultdict(list)
    for fit in fits:
        for curve in fit.get("curves", ()):
            stages[curve["name"]] += [curve] if curve["train"] else []
    for name, curves in list(stages.items())[:MOST_STAGES]:
        if curves:
            yield _learning(curves, f"Learning curves: {name}" if len(stages) > 1 else "Learning curves", label)


def _importances(fits: Sequence[Mapping[str, float]], label: str) -> Figure:
    features: dict[str, float] = defaultdict(float)
    channels: dict[str, float] = defaultdict(float)
    for weights in fits:
        total = sum(weights.values()) * len(fits)
        for name, weight in weights.items():
            features[name] += weight / total
    for name, share in features.items():
        channels[name.removeprefix("history__").rpartition("__")[0] or name.removeprefix("history__")] += share
    lists = (
        {"channels and settings": channels, "features": features}
        if channels.keys() != features.keys()
        else {"features": features}
    )
    tops = {title: sorted(shares.items(), key=lambda item: -item[1])[:MOST_BARS] for title, shares in lists.items()}
    left = max(label_width((name for top in tops.values() for name, _ in top), 34), 150)
    drawing = Drawing(480, TOP + sum(26 + 17 * len(top) for top in tops.values()))
    y = TOP
    for title, top in tops.items():
        drawing.text(left - 8, y, title, "end", font_weight=600)
        for name, share in top:
            y += 17
            length = (430 - left) * share / top[0][1]
            drawing.text(left - 8, y, name, "end", 34)
            drawing.rect(left, y - 6, length, 12, BLUE)
            drawing.text(left + length + 5, y, f"{share:.0%}", fill=MUTED)
        y += 26
    caption = "Shares of the model's own importances, averaged over folds. Correlated features split their credit."
    return drawing.figure("What mattered", label, caption)


def _lines(series: Sequence[tuple[Array, str]], across: str, up: str) -> Drawing:
    """Faint lines of values against their count from 1, each in its colour."""
    drawing = Drawing(480, 300)
    x = Scale(1, max(2, *(len(values) for values, _ in series)), 62, 460)
    every = np.ma.masked_invalid(np.concatenate([values for values, _ in series])).compressed()
    # The first steps can be far worse than the rest, and would flatten it.
    y = Scale.around([every.min(), np.quantile(every, 0.98)] if len(every) else [], 256, TOP + 10)
    drawing.x_axis(x, y, across, x.ticks(7, whole=True))
    drawing.y_axis(x, y, up)
    for values, colour in series:
        kept = evenly(len(values), MOST_STEPS)
        drawing.line(x(kept + 1), y(values[kept]), colour, 1.5 if len(values) > 1 else 5, opacity=0.6)
    return drawing


def _tuning(searches: Sequence[Sequence[Record]], label: str) -> Figure:
    shown = [searches[index] for index in evenly(len(searches), MOST_FITS)]
    losses = [np.array([trial["loss"] for trial in search], dtype=float) for search in shown]
    drawing = _lines([(np.fmin.accumulate(each), BLUE) for each in losses], "trial", "best loss on the inner folds")
    caption = "A line for each fold. Lines that still fall at the right call for more trials."
    return drawing.figure("Tuning history", label, caption + part_shown(len(shown), len(searches), "folds"))


def _learning(curves: Sequence[Record], title: str, label: str) -> Figure:
    shown = [curves[index] for index in evenly(len(curves), MOST_FITS // 2)]
    sides = (("train", BLUE), ("validation", VERMILION))
    drawing = _lines(
        [(np.array(curve[side], float), colour) for curve in shown for side, colour in sides], "epoch", "loss"
    )
    drawing.legend(62, TOP - 4, [("training", BLUE), ("validation", VERMILION)])
    caption = "A pair of lines for each fit." + part_shown(len(shown), len(curves), "fits")
    return drawing.figure(title, label, caption)


def embedding_figures(
    table: Table, method: str, embedded: Sequence[Record], predictions: pd.DataFrame
) -> Iterator[Figure]:
    """A t-SNE map of the largest fold. Each fold has its own network, so their embeddings share no space."""
    fold = max(embedded, key=lambda each: len(each["values"]))
    truth = pd.Series(fold["recording"]).map(predictions.groupby("recording")["y_true"].first()).to_numpy(float)
    values = np.array(fold["values"], dtype=float)
    if len(truth) < FEWEST_EMBEDDED:
        return
    usable = np.flatnonzero(np.isfinite(truth) & np.isfinite(values).all(axis=1))
    rows = usable[evenly(len(usable), MOST_EMBEDDED)]
    if len(rows) < FEWEST_EMBEDDED or not np.ptp(values[rows], axis=0).any():
        return
    from sklearn.manifold import TSNE  # slow to import, and needed only on request

    start = "pca" if values.shape[1] > 1 else "random"
    points = TSNE(perplexity=min(30, (len(rows) - 1) / 3), init=start, random_state=0).fit_transform(values[rows])
    truth, tools = truth[rows], np.array(fold["tool"])[rows]
    if table.classes:
        by_truth = {table.classes[int(index)]: truth == index for index in np.unique(truth)}
        colours = list(COLOURS)
    else:
        edges = np.unique(np.quantile(truth, [0, 0.25, 0.5, 0.75]))
        by_truth = {f"from {edge:.3g}": np.digitize(truth, edges) == index + 1 for index, edge in enumerate(edges)}
        colours = [shade(share) for share in np.linspace(0.25, 1, len(edges))]
    label = method_label(table, method)
    yield _map(
        points,
        by_truth,
        colours,
        f"t-SNE by true {'class' if table.classes else words.with_unit('wear', table)}",
        label,
    )
    if len(set(tools)) > 1:
        yield _map(points, {tool: tools == tool for tool in dict.fromkeys(tools)}, COLOURS, "t-SNE by tool", label)


def _map(points: Array, groups: Mapping[str, Array], colours: Sequence[str], title: str, label: str) -> Figure:
    drawing, x, y = Drawing(480, 370), Scale.around(points[:, 0], 10, 320), Scale.around(points[:, 1], 360, TOP - 8)
    drawing.rect(x.start, y.end, x.end - x.start, y.start - y.end, "#f6f8fa")
    for index, (name, rows) in enumerate(groups.items()):
        colour = colours[index] if index < len(colours) else MUTED
        drawing.dots(x(points[rows, 0]), y(points[rows, 1]), colour, 6, name, opacity=0.85)
        if index <= len(colours):
            drawing.dots([336], [TOP + 18 * index], colour, 9)
            drawing.text(346, TOP + 18 * index, name if index < len(colours) else "others", letters=20)
    caption = "The network's embeddings of one fold's test rows. Neighbours are alike; longer distances mean little."
    return drawing.figure(title, label, caption)
