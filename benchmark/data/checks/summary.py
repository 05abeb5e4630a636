"""What was read, in a few lines."""

import numpy as np

from ..dataset import Dataset
from ..survey import Survey
from ..wording import counted, some


def summary(dataset: Dataset, surveys: list[Survey] | None) -> dict[str, str]:
    """Headings and their lines: tools, recordings, channels and labels."""
    table, signals = dataset.table, dataset.signals
    sizes = table["tool"].value_counts(sort=False)
    lines = {
        "tools": f"{len(sizes):,}: {some(sizes.index, 12)}",
        "recordings": f"{len(table):,}, {_span(sizes)} for each tool, {'in' if dataset.ordered else 'with no'} order",
        "conditions": f"{table['condition'].nunique():,}",
    }
    if dataset.settings:
        lines["settings"] = ", ".join(
            f"{name} ({_span(table[name]) if table[name].dtype.kind in 'fiu' else some(table[name].unique())})"
            for name in dataset.settings
        )
    if signals is not None:
        lines["channels"] = f"{len(signals.channels)} at {signals.rate:g} Hz: {some(signals.channels, 12)}"
    if surveys:
        steady = _span([survey.kept for survey in surveys])
        lines["samples"] = f"{_span([survey.samples for survey in surveys])} a recording, of which {steady} are used"
    if dataset.features is not None:
        lines["features"] = f"{dataset.features.shape[1]:,}: {some(dataset.features, 12)}"
    if "wear" in dataset.tasks:
        measured = f"{counted(table['wear'].count(), 'recording')} measured"
        lines["wear"] = f"{measured}, {_span(table['wear'])} {dataset.unit}".strip()
    for task in ("state", "fault"):
        if task in dataset.tasks:
            labels = dataset.labels(task)
            counts = (f"{name}: {(labels == index).sum():,}" for index, name in enumerate(dataset.class_names(task)))
            lines[f"{task}s"] = "; ".join(counts)
    lines["tasks"] = ", ".join(dataset.tasks) or "none, as there are no labels; `bench predict` can use it"
    return lines


def _span(values: object) -> str:
    numbers = np.asarray(values, dtype=float)
    low, high = (f"{edge.reduce(numbers):.7g}" for edge in (np.fmin, np.fmax))
    return low if low == high else f"{low} to {high}"
