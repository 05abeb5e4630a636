"""A method's errors, summed for each tool: every interval and test starts from these."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from .intervals import influence_of
from .metrics import macro_average
from .paired import Score
from .table import Scored, Summed

LEAST_FREEDOM = 4


@dataclass(frozen=True)
class ToolTotals:
    """Sums as runs × tools × classes, where a number counts as one class. Folds, windows and seeds add no units."""

    rows: Array
    loss: Array  # squared error, or misclassified rows by their true class
    predicted: Array | None  # rows by their predicted class; None for numbers

    @classmethod
    def of(cls, scored: Scored | Summed, tools: int, classes: int) -> ToolTotals:
        shape = (len(scored.runs), tools, max(classes, 1))

        def total(by_class: Array | int, weights: Array | None = None) -> Array:
            cell = (scored.run * tools + scored.tool) * shape[2] + by_class
            return np.bincount(cell, weights, minlength=np.prod(shape)).reshape(shape)

        if isinstance(scored, Summed):
            predicted = total(scored.label, scored.predicted) if classes else None
            return cls(total(scored.label, scored.rows), total(scored.label, scored.loss), predicted)
        if not classes:
            return cls(total(0), total(0, (scored.y_true - scored.y_pred) ** 2), None)
        return cls(total(scored.y_true), total(scored.y_true, scored.y_true != scored.y_pred), total(scored.y_pred))

    @cached_property
    def tool_errors(self) -> Array:
        """Each tool's RMSE or error rate, over all runs."""
        mean: Array = self.loss.sum(axis=(0, 2)) / self.rows.sum(axis=(0, 2))
        return np.sqrt(mean) if self.predicted is None else mean

    @cached_property
    def by_class(self) -> tuple[Array, Array, Array]:
        """Each class's rows in one run, and its precision and recall over all runs; NaN for 0/0."""
        assert self.predicted is not None
        rows = self.rows.sum(axis=(0, 1))
        right = rows - self.loss.sum(axis=(0, 1))
        with np.errstate(invalid="ignore"):
            return rows / len(self.rows), right / self.predicted.sum(axis=(0, 1)), right / rows

    @cached_property
    def run_scores(self) -> Array:
        """The ranking metric of each run."""
        predicted = None if self.predicted is None else self.predicted.sum(axis=1)
        return _ranking_metric(self.rows.sum(axis=1), self.loss.sum(axis=1), predicted)

    @cached_property
    def score(self) -> Score:
        influence = np.zeros(1)
        if self.rows.shape[1] > 1:
            predicted = None if self.predicted is None else without_each_tool(self.predicted)
            with np.errstate(invalid="ignore"):  # a single draw may have tested one tool alone
                without = _ranking_metric(without_each_tool(self.rows), without_each_tool(self.loss), predicted)
            influence = influence_of(np.nanmean(without, axis=0))
        value = float(self.run_scores.mean())
        if self.predicted is None:
            return Score(value, influence, is_error=True)
        return Score(value, influence, is_error=False, freedom=self._class_freedom)

    def resampled(self, counts: Array) -> Array:
        """The ranking metric in each draw of the tools. `counts` is draws × tools: how often each was drawn."""
        predicted = None if self.predicted is None else counts @ self.predicted
        with np.errstate(invalid="ignore"):
            by_run = _ranking_metric(counts @ self.rows, counts @ self.loss, predicted)
        # A run that tested few tools may have none in a draw.
        scores: Array = np.where(np.isnan(by_run), self.run_scores[:, None], by_run).mean(axis=0)
        return scores

    @property
    def _class_freedom(self) -> float:
        """Satterthwaite's degrees of freedom, from each tool's weight. A rare class gives its few tools a large one."""
        rows = self.rows.sum(axis=0)
        weights = (rows / np.maximum(rows.sum(axis=0), 1)).sum(axis=1)
        return max(float(np.sum(weights**2) ** 2 / np.sum(weights**4)) - 1, LEAST_FREEDOM)


def _ranking_metric(rows: Array, loss: Array, predicted: Array | None) -> Array:
    """The RMSE or macro-F1, from sums whose last axis is the classes."""
    if predicted is None:
        return np.sqrt(loss / rows)[..., 0]
    return macro_average(2 * (rows - loss), rows + predicted, rows + predicted)


def without_each_tool(totals: Array) -> Array:
    """From sums as runs × tools, the sum over all the other tools."""
    rest: Array = totals.sum(axis=1, keepdims=True) - totals
    return rest
