"""The mean label along one index, such as a tool's age, among the tools that were still running there."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchmark import Array, HeldOut, Prediction, Rows, Task, part

from ..gaussian.algebra import matern
from ..sampling import fold_numbers, held_positions, label_weights
from .rates import Rates, log_age, run_in

KNOTS = 80
LENGTH = 2.5  # in standard deviations of the index
STIFFNESS = (0.3, 0.03, 0.003)  # the variance of a tool's departure from the curve, over that of the curve


@part("clock-curve", keeps=("run_in", "rates", "curve", "classified"))
class CurveLearner:
    """A smooth curve over the logarithm of age, or with `by_settings`, over the wear that age and settings imply.

    Tools are taken out when worn, so the oldest are those that wear slowly, and the curve levels off. A model of
    each tool's own wear would go on rising there.
    """

    def __init__(self, task: Task, *, by_settings: bool = False) -> None:
        self.task = task
        self.by_settings = by_settings
        self.classified = task.is_classification

    def fit_rows(self, rows: Rows) -> None:
        self.run_in = run_in(rows)
        self.rates = None
        index = log_age(rows, self.run_in)
        if self.by_settings:
            self.rates, index = Rates.fit(rows, self.task)
        y = np.nan_to_num(rows.y)
        targets = np.eye(len(self.task.classes))[y.astype(int)] if self.classified else y[:, None]
        weights = label_weights(rows) * len(np.unique(rows.first)) / rows.labelled.sum()
        tally = _Tally.of(index, targets, weights, fold_numbers(rows, self.task))
        helds = held_positions(rows, self.task)

        def error(curves: list[Curve]) -> float:
            pairs = zip(helds, curves[:-1], strict=True)
            return sum(
                weights[held] @ np.square(curve(index[held]) - targets[held]).sum(axis=1) for held, curve in pairs
            )

        *without, self.curve = min((tally.curves(stiffness) for stiffness in STIFFNESS), key=error)
        folds = [(held, self._prediction(curve(index[held]))) for held, curve in zip(helds, without, strict=True)]
        self.held = HeldOut.of(len(rows), folds) if folds else None

    def held_out_rows(self, rows: Rows) -> HeldOut | None:
        return self.held

    def predict_rows(self, rows: Rows) -> Prediction:
        return self._prediction(self.curve(self.rates(rows) if self.rates else log_age(rows, self.run_in)))

    def _prediction(self, values: Array) -> Prediction:
        if not self.classified:
            return Prediction(values[:, 0])
        shares = np.maximum(values, 0)
        return Prediction.of_classes(shares / shares.sum(axis=1, keepdims=True))


@part("curve")
@dataclass(frozen=True)
class Curve:
    """Straight between its knots, and level beyond them."""

    knots: Array
    values: Array  # knots × targets

    def __call__(self, index: Array) -> Array:
        return np.column_stack([np.interp(index, self.knots, column) for column in self.values.T])


@dataclass(frozen=True)
class _Tally:
    """The rows nearest to each knot: without each fold in turn, and last with all of them."""

    knots: Array
    prior: Array  # the covariance of the curve between the knots
    counts: Array  # (folds + 1) × knots
    sums: Array  # (folds + 1) × knots × targets

    @classmethod
    def of(cls, index: Array, targets: Array, weights: Array, fold: Array) -> _Tally:
        labelled = index[weights > 0]
        knots = np.linspace(labelled.min(), labelled.max(), KNOTS)
        nearest = np.searchsorted((knots[1:] + knots[:-1]) / 2, index)
        cells = np.zeros((fold.max() + 2, KNOTS, 1 + targets.shape[1]))  # rows of no fold go last
        np.add.at(cells, (fold, nearest), np.c_[weights, weights[:, None] * targets])
        total = cells.sum(axis=0, keepdims=True)
        cells = np.concatenate([total - cells[:-1], total])
        apart = np.abs(knots[:, None] - knots) / (labelled.std() or 1)
        return cls(knots, matern(apart / LENGTH, 2.5), cells[..., 0], cells[..., 1:])

    def curves(self, stiffness: float) -> list[Curve]:
        """The posterior means of a Gaussian process around the mean label."""
        counts = self.counts[..., None]
        means = self.sums.sum(axis=1, keepdims=True) / counts.sum(axis=1, keepdims=True)
        weights = np.linalg.solve(counts * self.prior + stiffness * np.eye(KNOTS), self.sums - counts * means)
        return [Curve(self.knots, values) for values in means + self.prior @ weights]
