"""Empty cells, dead features, and what the clock does."""

from collections.abc import Iterator

from ..dataset import Dataset
from ..wording import counted, some
from .finding import Finding, first_few


def check(dataset: Dataset) -> Iterator[Finding]:
    yield from _features(dataset)
    yield from _rows(dataset)
    yield from _clock(dataset)


def _features(dataset: Dataset) -> Iterator[Finding]:
    features = dataset.features
    if features is None:
        return
    varies = features.max() > features.min()
    if not varies.all():
        yield Finding(f"Dead (constant or empty) features: {some(features.columns[~varies])}.")
    empty = features.isna().sum()
    if empty.any():
        yield Finding(
            f"Gaps: {counted(empty.sum(), 'empty cell')} in the features {some(empty.index[empty > 0])}. "
            "They are filled in from training rows."
        )


def _rows(dataset: Dataset) -> Iterator[Finding]:
    table = dataset.table
    settings = table[list(dataset.settings)]
    same_place = table.duplicated(["tool", "order"]) & table["order"].notna()
    doubts = {
        "Settings are empty": (settings.isna() | (settings == "")).any(axis=1),
        "Wear is negative": table["wear"] < 0,
        "The order is that of another recording of the same tool": same_place,
        "The clock runs backwards": table.groupby("tool")["clock"].diff() < 0,
    }
    for doubt, rows in doubts.items():
        if rows.any():
            names = table["recording"][rows]
            text = f"{doubt} for {counted(len(names), 'recording')}: {some(names, 3)}."
            yield Finding(text, recordings=first_few(names))


def _clock(dataset: Dataset) -> Iterator[Finding]:
    if not dataset.clock_from_first:
        return
    if dataset.own_clock:
        yield Finding(
            "The clock runs on from tool to tool, or is negative, so each tool's age is counted from its first "
            "recording. If tools paused, or had cut before, give their own cutting time as the clock."
        )
    else:
        yield Finding(
            "The order is a date, is negative, or runs on from tool to tool, so the clock counts each tool's "
            "recordings: 1, 2, 3. If they are unevenly spaced, or a tool had cut before, name its cutting time as "
            "clock: in the card."
        )
