"""Draws designs, and keeps a blend of those that predict held-out tools best."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmark import Array, Prediction, Rows, Scaler, Tabular, TargetScale, Task, part

from ..clock.rates import log_age, run_in
from ..gaussian.algebra import chunks
from ..lenses import feature_names
from ..portfolio.weights import bagged_weights, error_products
from ..sampling import class_counts, fold_numbers, label_weights, reweighted, sample
from .designs import Design, Layout, Sample, SmallProcess


@dataclass(frozen=True)
class Effort:
    """What a budget allows. Above these numbers of rows, evenly spaced ones are used."""

    designs: int
    offered: int  # designs that a bag may pick from
    search_rows: int
    kept: int  # designs in the blend, which bounds the time of a prediction
    rows: int


QUICK = Effort(designs=16, offered=8, search_rows=100, kept=8, rows=200)
TRIAL = Effort(designs=80, offered=16, search_rows=160, kept=20, rows=240)
FULL = Effort(designs=400, offered=32, search_rows=200, kept=48, rows=600)


SAVED = ("tabular", "run_in", "log_age", "scale", "classes", "present", "gains", "processes", "weights")


@part("gp-ensemble", keeps=SAVED)
class Ensemble:
    """Learns numbers, or classes through their indicators. The features come ranked, the most promising first."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.classes = len(task.classes)

    def fit_rows(self, rows: Rows) -> Mapping[str, Any]:
        effort = QUICK if self.task.budget == "quick" else TRIAL if self.task.tuning else FULL
        layout = self._prepare(rows)
        rng = np.random.default_rng(self.task.seed)
        designs = [Design.draw(layout, rng, of_numbers=not self.classes) for _ in range(effort.designs)]
        weights = self._search(designs, rows, effort)
        best = np.argsort(-weights, kind="stable")[: effort.kept]
        best = best[weights[best] > 0]
        used = sample(rows, effort.rows)
        training = self._sample(rows, used)
        if self.classes:
            self.gains = class_counts(rows.y, self.task) / class_counts(rows.y[used], self.task)
        self.processes = [SmallProcess.fit(designs[index], training)[0] for index in best]
        self.weights = weights[best] / weights[best].sum()
        return {"importances": self._importances()}

    def predict_rows(self, rows: Rows) -> Prediction:
        return self.predict_at(rows, np.arange(len(rows)))

    def predict_at(self, rows: Rows, positions: Array) -> Prediction:
        x = self._columns(rows, positions)
        each = np.hstack([[process.predict(x[some]) for process in self.processes] for some in chunks(len(x))])
        blended = np.tensordot(self.weights, each, 1)
        if not self.classes:
            return Prediction(self.scale.undo(blended[:, 0]))
        scores = np.zeros((len(x), self.classes))
        scores[:, self.present] = blended + 1e-9
        return Prediction.of_classes(reweighted(scores, self.gains))

    def _prepare(self, rows: Rows) -> Layout:
        y = rows.y[rows.labelled]
        if self.classes:
            self.present = np.unique(y).astype(int)
        else:
            floor = min(float(y.min()), 0.0)
            self.scale = TargetScale(floor, float(y.mean()) - floor)
        inputs = self.task.inputs
        self.tabular = Tabular.fit(rows, self.task)
        self.run_in = run_in(rows) if "clock" in inputs else None
        if self.run_in is not None:
            self.log_age = Scaler.fit(log_age(rows, self.run_in)[rows.labelled, None], ["clock"])
        forms = ["level"] if "sensors" in inputs else []
        forms += self.tabular.forms if "history" in inputs else ()
        signal = np.arange(len(forms) * len(feature_names(rows))).reshape(len(forms), -1)
        context = np.arange(signal.size, len(self._names))
        ages = 0 if self.run_in is None else 2  # they are the last columns
        settings, clock = np.split(context, [len(context) - ages])
        return Layout(dict(zip(forms, signal, strict=True)), clock, settings)

    @property
    def _names(self) -> tuple[str, ...]:
        return self.tabular.names if self.run_in is None else self.tabular.names + self.log_age.names

    def _columns(self, rows: Rows, positions: Array) -> Array:
        x = self.tabular.apply(rows, positions)
        if self.run_in is None:
            return x
        return np.hstack([x, self.log_age.apply(log_age(rows, self.run_in)[positions, None])])

    def _sample(self, rows: Rows, positions: Array) -> Sample:
        y = rows.y[positions][:, None]
        targets = (y == self.present).astype(float) if self.classes else self.scale.apply(y)
        tool = rows.first[positions]
        fold = fold_numbers(rows, self.task)[positions]
        # A tool's own departure must not reach across folds, since no prediction can draw on it.
        same_tool = (tool[:, None] == tool) & (fold[:, None] == fold)
        return Sample(self._columns(rows, positions), targets, same_tool, label_weights(rows)[positions] ** -0.5)

    def _search(self, designs: list[Design], rows: Rows, effort: Effort) -> Array:
        """Each design's weight. With nothing to hold out, they count alike."""
        positions = sample(rows, effort.search_rows)
        fold = fold_numbers(rows, self.task)[positions]
        scored = rows.measured[positions] & (fold >= 0)
        if not scored.any():
            return np.ones(len(designs))
        training = self._sample(rows, positions)
        helds = [np.flatnonzero(fold == number) for number in np.unique(fold[scored])]
        unseen = np.array([SmallProcess.fit(design, training, helds)[1] for design in designs])
        errors = (unseen - training.targets) / training.doubt[:, None]
        products = error_products(errors[:, scored], fold[scored])
        return bagged_weights(products, self.task.seed, effort.offered)

    def _importances(self) -> dict[str, float]:
        """How much of the blend's weight rests on each column. A process shares its own evenly among its columns."""
        names = self._names
        shares = dict.fromkeys(names, 0.0)
        for weight, process in zip(self.weights.tolist(), self.processes, strict=True):
            columns = process.design.columns
            for column in columns:
                shares[names[column]] += weight / len(columns)
        return {name: round(share, 5) for name, share in shares.items() if share}
