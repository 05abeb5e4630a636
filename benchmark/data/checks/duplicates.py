"""Recordings that are copies of one another, exactly, with fewer digits, trimmed or rescaled."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...arrays import Array
from ..dataset import Dataset
from ..survey import Survey, content_digest, row_digests
from ..wording import some
from .finding import Finding, first_few
from .rounding import rounded_copies

Surveyed = tuple[Dataset, list[Survey] | None]
TELLING_COLUMNS = 64  # whether a row could equal another by chance is judged on this many


def check(dataset: Dataset, contents: Array) -> Iterator[Finding]:
    """These are notes: whether a copy leaks depends on the folds, and the audit of each split decides that."""
    table = dataset.table[["recording", "tool"]].assign(content=contents)
    copies = table[(table["content"] != "") & table["content"].duplicated(keep=False)]
    across_tools = copies.groupby("content")["tool"].transform("nunique") > 1
    texts = {
        "Duplicated under different tools: {}. A split that trains on one copy and tests on another is leaky. "
        "Remove the copies.": copies[across_tools],
        "Duplicated within a tool: {}. Check that each row names its own recording.": copies[~across_tools],
    }
    for text, found in texts.items():
        if len(found):
            groups = found.groupby("content", sort=False)["recording"].agg(list)
            named = some(" = ".join(group[:3]) for group in groups)
            yield Finding(text.format(named), recordings=first_few(name for group in groups for name in group[:2]))


def duplicates(dataset: Dataset, surveys: list[Survey] | None) -> Array:
    """A text for each recording, equal for copies and near copies; empty where it holds too little to tell."""
    tools = dataset.table["tool"].to_numpy(str)
    if surveys is not None:
        return _of_signals(surveys, tools)
    if dataset.features is None:
        return np.full(len(tools), "")
    features = dataset.features.to_numpy(float)
    return _contents(feature_digests(features), features, tools)


def copies_between(one: Surveyed, other: Surveyed) -> tuple[Array, Array]:
    """Pairs of positions, in one data set and in the other, of recordings with the same origin or content."""
    count = len(one[0].table)
    marks = pd.concat([pd.Series(np.r_[one[0].origins, other[0].origins]), pd.Series(_joint_contents(one, other))])
    marks = marks[marks != ""].rename_axis("row").reset_index(name="mark")
    pairs = marks[marks["row"] < count].merge(marks[marks["row"] >= count], on="mark", suffixes=("", "_other"))
    pairs = pairs.drop_duplicates(["row", "row_other"])
    return pairs["row"].to_numpy(), pairs["row_other"].to_numpy() - count


def feature_digests(features: Array) -> list[str]:
    """A digest for each row of ready-made features; empty for a row that could equal another by chance."""
    telling = features[:, :TELLING_COLUMNS]
    known = np.where(np.isfinite(telling), np.abs(telling), 0)
    mantissa = known / 10 ** np.floor(np.log10(np.maximum(known, 1e-300)))

    # Small counts and codes repeat by nature. A fraction is some evidence, and so are over three, and five, digits.
    over_three_digits = np.abs(mantissa - mantissa.round(2)) > 1e-9
    over_five_digits = np.abs(mantissa - mantissa.round(4)) > 1e-9
    evidence = ((known != known.round()) | over_three_digits).sum(axis=1) + over_five_digits.sum(axis=1)
    return [digest if enough else "" for digest, enough in zip(row_digests(features), evidence >= 3, strict=True)]


def _joint_contents(one: Surveyed, other: Surveyed) -> Array:
    """As `duplicates`, for two data sets end to end. Ready-made features are compared on the columns that both have."""
    (first, first_surveys), (second, second_surveys) = one, other
    tools = np.r_["1" + first.table["tool"].to_numpy(object), "2" + second.table["tool"].to_numpy(object)].astype(str)
    if first_surveys is not None and second_surveys is not None:
        surveys = first_surveys + second_surveys
        return _of_signals(surveys, tools)
    if first.features is not None and second.features is not None:
        shared = pd.concat([first.features, second.features], join="inner").to_numpy(float)
        if shared.size:
            return _contents(feature_digests(shared), shared, tools)
    return np.concatenate([duplicates(*one), duplicates(*other)])


def _of_signals(surveys: list[Survey], tools: Array) -> Array:
    """Within a tool, recordings may overlap on purpose. Across tools, a shared landmark shows a copy."""
    marked = pd.DataFrame({"landmark": [survey.landmark for survey in surveys], "tool": tools}).reset_index()
    marked = marked[marked["landmark"] != ""]
    first = marked.groupby("landmark").transform("first")
    trimmed = np.c_[first["index"], marked["index"]][first["tool"] != marked["tool"]].astype(int)
    return _contents([survey.digest for survey in surveys], np.array([each.sketch for each in surveys]), tools, trimmed)


def _contents(digests: list[str], values: Array, tools: Array, known: Array | None = None) -> Array:
    """The digests, with one for all the rows that are roundings of each other, or are `known` as pairs."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    contents = np.array(digests, dtype="U32")
    pairs = rounded_copies(values, tools)
    if known is not None:
        pairs = np.r_[pairs, known]
    if not len(pairs):
        return contents
    for row in np.unique(pairs):
        contents[row] = contents[row] or content_digest(values[row])
    distinct, kind = np.unique(contents, return_inverse=True)
    links = coo_array((np.ones(len(pairs)), tuple(kind[pairs].T)), shape=(len(distinct), len(distinct)))
    _, family = connected_components(links, directed=False)
    _, eldest = np.unique(family, return_index=True)
    merged: Array = distinct[eldest[family[kind]]]
    return merged
