"""A t-SNE map of a network's embeddings in its largest fold. Each fold has its own network, and so its own space."""

from collections.abc import Iterator

import numpy as np

from ...scoring.table import Table
from ..text import words
from .charts import Channel, category, method_subject, quantity, tips
from .data import inline, thinned
from .figure import Figure

FEWEST_ROWS, MOST_ROWS = 5, 1000
CAPTION = "The network's embeddings of one fold's test rows. Neighbours are alike; longer distances mean little."


def embeddings(table: Table, method: str) -> Iterator[Figure]:
    embedded = [fit["embeddings"] for fit in table.diagnostics.get(method, ()) if fit.get("embeddings")]
    if not embedded:
        return
    fold = max(embedded, key=lambda each: len(each["values"]))
    scored = table.scored[method]
    known = dict(zip(scored.recording, scored.y_true, strict=True))
    truth = np.array([known.get(recording, np.nan) for recording in fold["recording"]], dtype=float)
    if len(truth) < FEWEST_ROWS:
        return
    values = np.array(fold["values"], dtype=float)
    usable = np.flatnonzero(np.isfinite(truth) & np.isfinite(values).all(axis=1))
    rows = usable[thinned(len(usable), MOST_ROWS)]
    if len(rows) < FEWEST_ROWS or not np.ptp(values[rows], axis=0).any():
        return
    from sklearn.manifold import TSNE  # slow to import, and needed only on request

    start = "pca" if values.shape[1] > 1 else "random"
    points = TSNE(perplexity=min(30, (len(rows) - 1) / 3), init=start, random_state=0).fit_transform(values[rows])
    tools = np.array(fold["tool"])[rows]
    labels = np.array(table.classes)[truth[rows].astype(int)] if table.classes else truth[rows]
    data = inline({"x": points[:, 0], "y": points[:, 1], "tool": tools, "truth": labels})

    def coloured(title: str, colour: Channel) -> Figure:
        axes = {name: quantity(name, None, axis=None, scale={"zero": False}) for name in "xy"}
        encoding = axes | {"color": colour, "tooltip": tips("tool", "truth")}
        chart = {"data": data, "width": 320, "height": 320, "mark": "circle", "encoding": encoding}
        return Figure(title, method_subject(table, method), CAPTION, chart)

    if table.classes:
        yield coloured("t-SNE by true class", category("truth"))
    else:
        name = words.with_unit(table.kind.noun, table)
        yield coloured(f"t-SNE by true {name}", quantity("truth", name, scale={"scheme": "viridis"}))
    if len(set(tools)) > 1:
        yield coloured("t-SNE by tool", category("tool", "tool"))
