"""The interface of a method that takes whole rows, and what it returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ..arrays import Array

if TYPE_CHECKING:
    from .rows import Rows


@dataclass(frozen=True)
class Prediction:
    """One prediction a row."""

    value: Array  # wear in the data set's unit, or the class index
    probabilities: Array | None = None  # rows × every class of the task
    low: Array | None = None  # a 90% prediction interval
    high: Array | None = None
    embeddings: Array | None = None  # rows × anything, for the report's t-SNE

    @classmethod
    def of_classes(cls, probabilities: Array) -> Prediction:
        return cls(probabilities.argmax(axis=1).astype(float), probabilities)

    def take(self, rows: Array) -> Prediction:
        return Prediction(**{name: part[rows] for name, part in vars(self).items() if part is not None})


class Learner(Protocol):
    """A method that needs more than X and y: tools, order, domains, or folds of its own."""

    def fit_rows(self, rows: Rows) -> Mapping[str, Any] | None:
        """Learn from training rows, some of which may be unlabelled. May return diagnostics, fit for JSON."""

    def predict_rows(self, rows: Rows) -> Prediction:
        """Predict each row, from that row and the earlier rows of its tool alone."""


def pool(values: Array, owner: Array) -> Array:
    """The mean of each row's examples. `owner` rises, and names every row."""
    begins = np.flatnonzero(np.r_[True, np.diff(owner) > 0])
    counts = np.diff(np.r_[begins, len(owner)]).reshape(-1, *[1] * (values.ndim - 1))
    pooled: Array = np.add.reduceat(values.astype(float), begins, axis=0) / counts
    return pooled
