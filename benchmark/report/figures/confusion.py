"""Which classes a method takes for which."""

from collections.abc import Iterator

import numpy as np

from ...scoring import metrics
from ...scoring.table import Table
from .charts import heat, method_subject, titled
from .data import part_shown
from .figure import Figure

MOST_CLASSES = 24


def confusion(table: Table, method: str) -> Iterator[Figure]:
    if not table.kind.is_classification:
        return
    scored = table.scored[method]
    rows = scored.runs[0]
    matrix = metrics.confusion(scored.y_true[rows], scored.y_pred[rows], len(table.classes))
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    labels = matrix.astype(str).astype(object)
    caption = "Rows of the first seed and repeat, shaded by their share of the true class."
    if table.kind.from_wear and matrix[-1].any():
        labels[-1, :-1] = [f"{count} missed" if count else "0" for count in matrix[-1, :-1]]
        caption += f" Of {matrix[-1].sum()} rows in the most worn state, {matrix[-1, :-1].sum()} were called milder."
    shown = np.sort(np.argsort(-matrix.sum(axis=1), kind="stable")[:MOST_CLASSES])
    names = [table.classes[index] for index in shown]
    cells = np.ix_(shown, shown)
    chart = titled(heat(shares[cells], labels[cells], names, names, "share", 1), x="predicted", y="true")
    caption += part_shown(len(names), len(matrix), "classes")
    yield Figure("Confusion matrix", method_subject(table, method), caption, chart)
