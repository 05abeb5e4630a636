"""A method's errors, summed for each tool: every interval and test starts from these."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from .metrics import macro_average
from .table import Scored


@dataclass(frozen=True)
class ToolTotals:
    """Sums as runs × tools × classes, where wear counts as one class. Folds, windows and seeds add no units."""

    rows: Array
    loss: Array  # squared error, or misclassified rows by their true class
    predicted: Array | None  # rows by their predicted class; None for wear

    @classmethod
    def of(cls, scored: Scored, tools: int, classes: int) -> ToolTotals:
        shape = (len(scored.runs), tools, max(classes, 1))

        def total(by_class: Array | int, weights: Array | None = None) -> Array:
            cell = (scored.run * tools + scored.tool) * shape[2] + by_class
            return np.bincount(cell, weights, minlength=np.prod(shape)).reshape(shape)

        if not classes:
            return cls(total(0), total(0, (scored.y_true - scored.y_pred) ** 2), None)
        return cls(total(scored.y_true), total(scored.y_true, scored.y_true != scored.y_pred), total(scored.y_pred))

    @cached_property
    def tool_errors(self) -> Array:
        """Each tool's RMSE or error rate, over all runs."""
        mean: Array = self.loss.sum(axis=(0, 2)) / self.rows.sum(axis=(0, 2))
        return np.sqrt(mean) if self.predicted is None else mean

    @cached_property
    def influence(self) -> Array:
        """How far each tool moves the ranking metric: the jackknife's centred pseudo-values, over their number."""
        rows, loss = _without_each_tool(self.rows), _without_each_tool(self.loss)
        with np.errstate(invalid="ignore"):  # a single draw may have tested one tool alone
            if self.predicted is None:
                scores = np.sqrt(loss / rows)[..., 0]
            else:
                either = rows + _without_each_tool(self.predicted)
                scores = macro_average(2 * (rows - loss), either, either)
        without = np.nanmean(scores, axis=0)
        influence: Array = (without.mean() - without) * (1 - 1 / len(without))
        return influence


def _without_each_tool(totals: Array) -> Array:
    rest: Array = totals.sum(axis=1, keepdims=True) - totals
    return rest
