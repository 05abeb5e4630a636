"""What a careful analyst would want to know about a data set, as sentences."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...arrays import Array
from ..dataset import Dataset, as_text
from ..survey import Survey, feature_digests
from ..wording import counted, some

CLIPPED_SHARE, CLIPPED_SAMPLES = 0.005, 10  # fewer samples than either can share an extreme value by chance
ON_A_LINE = 0.02  # the bend, as a share of the step, that rounding can put in a straight line
GIVEAWAY_CORRELATION = 0.985  # no real sensor follows wear this closely across tools
RESCALED_CORRELATION = 0.9999  # nor is any a straight line of wear within every tool
ENOUGH_ROWS = 12  # below this, such patterns arise by chance


def findings(dataset: Dataset, surveys: list[Survey] | None) -> list[str]:
    """What is odd in the data itself. What was odd about reading it is in `dataset.notes`."""
    return [
        *_duplicates(dataset, surveys),
        *_giveaways(dataset),
        *_channels(dataset, surveys),
        *_features(dataset),
        *_table(dataset),
        *_like_names(dataset),
        *_falling_wear(dataset),
        *_interpolated_wear(dataset),
        *_lonely_classes(dataset),
    ]


def _duplicates(dataset: Dataset, surveys: list[Survey] | None) -> Iterator[str]:
    digests = [survey.digest for survey in surveys or ()]
    if not digests and dataset.features is not None:
        digests = feature_digests(dataset.features.to_numpy(dtype=float))
    copies = defaultdict(list)
    for row, digest in enumerate(digests):
        copies[digest].append(row)
    names, tools = dataset.table["recording"].to_numpy(), dataset.table["tool"].to_numpy()
    across: list[str] = []
    within: list[str] = []
    for digest, rows in copies.items():
        if digest and len(rows) > 1:
            (across if len(set(tools[rows])) > 1 else within).append(" = ".join(names[rows[:3]]))
    if across:
        yield (
            f"Duplicated under different tools: {some(across)}. "
            "A split that trains on one copy and tests on another is leaky. Remove the copies."
        )
    if within:
        yield f"Duplicated within a tool: {some(within)}. Check that each row names its own recording."


def _channels(dataset: Dataset, surveys: list[Survey] | None) -> Iterator[str]:
    if not surveys or dataset.signals is None:
        return
    names, channels = dataset.table["recording"].to_numpy(), np.array(dataset.signals.channels)
    samples = np.array([[survey.samples] for survey in surveys])
    clipped = np.array([survey.clipped for survey in surveys])
    faults = {
        "Dead (constant)": np.array([survey.dead for survey in surveys]),
        "Clipped (held at an extreme value)": (clipped >= CLIPPED_SHARE) & (clipped * samples >= CLIPPED_SAMPLES),
        "Gaps (missing samples, filled in)": np.array([survey.gaps for survey in surveys]) > 0,
    }
    for fault, found in faults.items():
        if found.any():
            counts = found.sum(axis=0)
            worst = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
            where = some([f"{channels[index]} in {counts[index]}" for index in worst])
            examples = some(names[found.any(axis=1)], 3)
            yield f"{fault}: {where} of the {counted(len(names), 'recording')}. See {examples}."


def _features(dataset: Dataset) -> Iterator[str]:
    if (features := dataset.features) is None:
        return
    if len(constant := features.columns[~(features.max() > features.min())]):
        yield f"Dead (constant or empty) features: {some(constant)}."
    if (empty := features.isna().sum()).any():
        yield (
            f"Gaps: {counted(empty.sum(), 'empty cell')} in the features {some(empty.index[empty > 0])}. "
            "They are filled in from training rows."
        )


def _table(dataset: Dataset) -> Iterator[str]:
    table = dataset.table
    settings = table[list(dataset.settings)]
    doubts = {
        "Settings are empty": (settings.isna() | (settings == "")).any(axis=1),
        "Wear is negative": table["wear"] < 0,
        "The order is that of another recording of the same tool": table.duplicated(["tool", "order"])
        & dataset.ordered,
        "The clock runs backwards": table.groupby("tool")["clock"].diff() < 0,
    }
    for doubt, rows in doubts.items():
        if rows.any():
            yield f"{doubt} for {counted(rows.sum(), 'recording')}: {some(table['recording'][rows], 3)}."


def _like_names(dataset: Dataset) -> Iterator[str]:
    texts = [name for name in dataset.settings if dataset.table[name].dtype.kind not in "fiub"]
    for column in ("tool", "label", *texts):
        spellings = defaultdict(list)
        for name in as_text(dataset.table[column]).unique():
            parts = re.findall(r"^-(?=\d)|\d+|[^\W\d_]", name.casefold())
            spellings[tuple(part.lstrip("0") for part in parts)].append(f'"{name}"')
        if alike := [" and ".join(names[:3]) for parts, names in spellings.items() if parts and names[1:]]:
            risk = ", or one tool will be on both sides of a split" * (column == "tool")
            yield f"Nearly the same name under {column}: {some(alike)}. If they are the same, spell them alike{risk}."


def _wear_curves(dataset: Dataset) -> Iterator[tuple[str, Array, Array, Array]]:
    """Each tool, with the order, clock and wear of its measurements."""
    if dataset.ordered:
        measured = dataset.table.dropna(subset="wear").drop_duplicates(["tool", "order"])
        order, clock, wear = measured[["order", "clock", "wear"]].to_numpy().T
        for tool, rows in measured.groupby("tool", sort=False).indices.items():
            yield tool, order[rows], clock[rows], wear[rows]


def _falling_wear(dataset: Dataset) -> Iterator[str]:
    falls = []
    for tool, order, _, wear in _wear_curves(dataset):
        drops = wear[:-1] - wear[1:]
        if (drops > 1e-9 * np.abs(wear).max()).any():
            falls.append((drops.max(), tool, order[drops.argmax() + 1]))
    if falls:
        drop, tool, at = max(falls)
        yield (
            f"Wear falls within {counted(len(falls), 'tool')} ({some([fall[1] for fall in falls])}), most by "
            f"{f'{drop:.3g} {dataset.unit}'.strip()} in tool {tool} at order {at:.15g}. "
            "A small fall is measuring error; a large one may be a tool change, a typing error or a wrong order."
        )


def _interpolated_wear(dataset: Dataset) -> Iterator[str]:
    inner = straight = 0
    for _, order, clock, wear in _wear_curves(dataset):
        inner += max(len(wear) - 2, 0)
        straight += max(_on_a_line(order, wear), _on_a_line(clock, wear))
    if inner >= ENOUGH_ROWS and straight > inner / 2:
        yield (
            f"The wear labels look interpolated or smoothed: {straight / inner:.0%} lie on the straight line between "
            "their neighbours. They are scored as given, so an error here is not an error against a measurement."
        )


def _on_a_line(time: Array, wear: Array) -> int:
    with np.errstate(divide="ignore", invalid="ignore"):
        slopes = np.diff(wear) / np.diff(time)
        return int((np.abs(np.diff(slopes)) < ON_A_LINE * np.abs(slopes[1:])).sum())


def _giveaways(dataset: Dataset) -> Iterator[str]:
    table = dataset.table
    inputs = table[list(dataset.settings)].select_dtypes("number")
    if dataset.features is not None:
        inputs = pd.concat([dataset.features, inputs.drop(columns=list(dataset.features), errors="ignore")], axis=1)
    advice = "If it was derived from the label, or is not known when predicting, leave it out."
    measured = table["wear"].notna()
    if table["wear"].nunique() > 2:
        known = inputs[measured]
        known = known.loc[:, (known.count() >= ENOUGH_ROWS) & (known.max() > known.min())]
        with np.errstate(divide="ignore", invalid="ignore"):
            agreement = known.rank().corrwith(table["wear"][measured].rank()).abs()
        if len(close := agreement[agreement >= GIVEAWAY_CORRELATION].sort_values(ascending=False)):
            named = some([f"{name} (rank correlation {value:.3f})" for name, value in close.items()])
            yield f"May give the wear away: {named}. {advice}"
        if len(rescaled := _rescaled(known.drop(columns=close.index), table[measured])):
            yield f"May give the wear away, as it is a straight line of it within each tool: {some(rescaled)}. {advice}"
    labelled = table["label"] != ""
    if table["label"][labelled].nunique() > 1 and labelled.sum() >= ENOUGH_ROWS:
        by_class = inputs[labelled].groupby(table["label"][labelled])
        low, high = np.sort(by_class.min().to_numpy(float), axis=0), np.sort(by_class.max().to_numpy(float), axis=0)
        if len(apart := inputs.columns[(low[1:] > high[:-1]).all(axis=0)]):
            yield f"May give the fault away, as it alone separates all classes: {some(apart)}. {advice}"


def _rescaled(inputs: pd.DataFrame, table: pd.DataFrame) -> pd.Index:
    """The inputs that are the wear on each tool's own scale, as cuts left are to the share of life left."""
    lives = [life["wear"] for _, life in table.groupby("tool") if life["wear"].nunique() > 3]
    rescaled = inputs.columns if sum(map(len, lives)) >= ENOUGH_ROWS else inputs.columns[:0]
    with np.errstate(divide="ignore", invalid="ignore"):
        for wear in lives:
            own = inputs.loc[wear.index, rescaled]
            own = own.loc[:, own.count() > 3]
            rescaled = own.columns[own.corrwith(wear).abs() >= RESCALED_CORRELATION]
    return rescaled


def _lonely_classes(dataset: Dataset) -> Iterator[str]:
    tools = dataset.table[dataset.table["label"] != ""].groupby("label")["tool"].nunique()
    if len(lonely := tools.index[tools == 1]):
        yield f"Only one tool has the class {some(lonely)}: when that tool is tested, training has no example of it."
