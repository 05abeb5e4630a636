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
