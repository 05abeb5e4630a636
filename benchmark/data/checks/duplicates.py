"""Recordings that are copies of one another."""

import numpy as np

from ...arrays import Array
from ..dataset import Dataset
from ..survey import Survey, feature_digests


def duplicates(dataset: Dataset, surveys: list[Survey] | None) -> Array:
    """A text for each recording, equal for copies and near copies; empty where it holds too little to tell."""
    if surveys is not None:
        return np.array([survey.digest for survey in surveys])
    if dataset.features is None:
        return np.full(len(dataset.table), "")
    return np.array(feature_digests(dataset.features.to_numpy(float)))


def copies_between(
    one: tuple[Dataset, list[Survey] | None], other: tuple[Dataset, list[Survey] | None]
) -> tuple[Array, Array]:
    """Pairs of positions, in one data set and in the other, of recordings with the same origin or content."""
    import pandas as pd

    def marks(dataset: Dataset, surveys: list[Survey] | None) -> pd.DataFrame:
        found = pd.concat([pd.Series(dataset.origins), pd.Series(duplicates(dataset, surveys))])
        return found[found != ""].rename("mark").reset_index()

    pairs = marks(*one).merge(marks(*other), on="mark")[["index_x", "index_y"]].drop_duplicates()
    return pairs["index_x"].to_numpy(), pairs["index_y"].to_numpy()
