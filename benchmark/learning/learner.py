"""The interface of a method that takes whole rows, and what it returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ..arrays import Array
from .rows import Rows


@dataclass(frozen=True)
class Prediction:
    """One prediction a row."""

    value: Array  # a number in the task's unit, or the class index
    probabilities: Array | None = None  # rows × every class of the task
    low: Array | None = None  # a 90% prediction interval
    high: Array | None = None
    embeddings: Array | None = None  # rows × anything, for the report's t-SNE
    peaks: Array | None = None  # rows × 2 × classes: see `of_windows`

    @classmethod
    def of_classes(cls, probabilities: Array) -> Prediction:
        return cls(probabilities.argmax(axis=1).astype(float), probabilities)

    @classmethod
    def of_windows(cls, probabilities: Array, owner: Array, loudness: Array | None = None) -> Prediction:
        """Each row's class from its windows' probabilities. `owner` rises, and names every row.

        It is their mean, unless held-out tools show that a fault lies in the `peaks`, as a short event does. Those
        are each class's highest probability in any window, and its probability in the window that stands out most.
        `loudness` (windows × channels) says which that is.
        """
        mean = pool(probabilities, owner)
        highest = np.maximum.reduceat(probabilities.astype(float), _begins(owner), axis=0)
        loudest = mean if loudness is None else probabilities[_standing_out(loudness, owner)]
        peaks = np.stack([highest, loudest], axis=1)
        return cls(mean.argmax(axis=1).astype(float), mean, peaks=peaks)

    def take(self, rows: Array) -> Prediction:
        return Prediction(**{name: part[rows] for name, part in vars(self).items() if part is not None})


@dataclass(frozen=True)
class HeldOut:
    """Predictions for training rows, each by a fit that saw nothing of that row's group. It has one entry a row."""

    prediction: Prediction  # NaN for a row that was never held out
    fold: Array  # the inner fold that held the row out, or -1
    diagnostics: tuple[Mapping[str, Any], ...] = ()  # of each inner fit

    @classmethod
    def of(cls, count: int, folds: Sequence[tuple[Array, Prediction]]) -> HeldOut:
        """For `count` rows, from each fold's positions and its predictions for them. There is at least one fold."""
        fold = np.full(count, -1)
        for number, (positions, _) in enumerate(folds):
            fold[positions] = number
        gathered = {}
        for name in ("value", "probabilities", "low", "high", "peaks"):
            pieces = [(positions, getattr(prediction, name)) for positions, prediction in folds]
            if all(piece is not None for _, piece in pieces):
                gathered[name] = np.full((count, *np.shape(pieces[0][1])[1:]), np.nan)
                for positions, piece in pieces:
                    gathered[name][positions] = piece
        return cls(Prediction(**gathered), fold)

    def scored(self, rows: Rows) -> Array:
        """Marks the rows that were held out and have a measured label."""
        return np.asarray((self.fold >= 0) & rows.measured)


class Learner(Protocol):
    """A method that needs more than X and y: tools, order, domains, or folds of its own.

    It may also have any of these:

    held_out_rows(rows) -> HeldOut | None
        Called once, just after `fit_rows` and with the same rows: its own held-out predictions, in place of three
        more fits. None says that it has none, and so gives no interval but its own.
    condition(rows, prediction) -> Prediction
        Its own correction of a prediction by `rows.inspected`, in place of the common one. Each row may use the
        inspections of its tool's earlier rows alone. `predict_rows` is never shown an inspection.
    predict_at(rows, positions) -> Prediction
        What `predict_rows(rows).take(positions)` gives, where that can be had for less.
    """

    def fit_rows(self, rows: Rows) -> Mapping[str, Any] | None:
        """Learn from training rows, some of which may be unlabelled. May return diagnostics, fit for JSON."""

    def predict_rows(self, rows: Rows) -> Prediction:
        """Predict each row, from that row and the earlier rows of its tool alone."""


def softmax(scores: Array) -> Array:
    """The probabilities for which these are the log odds. Both are rows × classes."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def pool(values: Array, owner: Array) -> Array:
    """The mean of each row's examples. `owner` rises, and names every row."""
    begins = _begins(owner)
    counts = np.diff(np.r_[begins, len(owner)])
    totals = np.add.reduceat(values.astype(float), begins, axis=0)
    pooled: Array = (totals.T / counts).T
    return pooled


def _standing_out(loudness: Array, owner: Array) -> Array:
    """For each row, the example that is furthest above the row's mean in some channel."""
    excess = (loudness - pool(loudness, owner)[owner]).max(axis=1)
    return np.asarray(np.lexsort((-excess, owner))[_begins(owner)])


def _begins(owner: Array) -> Array:
    return np.flatnonzero(np.r_[True, np.diff(owner) > 0])
