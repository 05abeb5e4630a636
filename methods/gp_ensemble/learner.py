"""Draws designs, and keeps a blend of those that predict held-out tools best."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmark import Array, Prediction, Rows, Scaler, Tabular, TargetScale, Task, part

from ..clock.rates import log_age, run_in
from ..gaussian.algebra import chunks
from ..lenses.through import feature_names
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
TRIAL = Effort(designs=64, offered=16, search_rows=160, kept=16, rows=240)
FULL = Effort(designs=400, offered=32, search_rows=180, kept=40, rows=600)

REACH = 2.0  # standard deviations beyond its training range, at which a feature is clipped
LONG_LIFE = 20  # recordings: in shorter lives a feature's drift mostly counts them
# A tool that outlives the training tools wears more slowly than they did, so the clock would overstate its wear.
# Between these shares of the oldest training age, the designs that have no clock take over.
OUTLIVING = (0.7, 1.2)

COLUMNS = ("tabular", "run_in", "log_age", "bounds", "oldest")
SAVED = (*COLUMNS, "scale", "classes", "present", "gains", "processes", "weights")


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
        best = np.flatnonzero(weights.any(axis=0))
        used = sample(rows, effort.rows)
        training = self._sample(rows, used)
        if self.classes:
            self.gains = class_counts(rows.y, self.task) / class_counts(rows.y[used], self.task)
        self.processes = [SmallProcess.fit(designs[index], training)[0] for index in best]
        self.weights = weights[:, best]
        return {"importances": self._importances()}

    def predict_rows(self, rows: Rows) -> Prediction:
        return self.predict_at(rows, np.arange(len(rows)))

    def predict_at(self, rows: Rows, positions: Array) -> Prediction:
        x = self._columns(rows, positions)
        outliving = np.zeros(len(x))
        if self.oldest and rows.clock is not None:
            outliving = np.interp(rows.clock[positions] / self.oldest, OUTLIVING, [0, 1])
        weights = np.c_[1 - outliving, outliving] @ self.weights
        blended = np.vstack([self._blend(x[some], weights[some]) for some in chunks(len(x))])
        if not self.classes:
            return Prediction(self.scale.undo(blended[:, 0]))
        scores = np.zeros((len(x), self.classes))
        scores[:, self.present] = blended + 1e-9
        return Prediction.of_classes(reweighted(scores, self.gains))

    def _blend(self, x: Array, weights: Array) -> Array:
        """`weights` is rows × processes."""
        wanted = np.flatnonzero(weights.any(axis=0))
        return np.asarray(sum(weights[:, [index]] * self.processes[index].predict(x) for index in wanted))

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
        self.oldest = None
        if self.run_in is not None and rows.clock is not None:
            self.log_age = Scaler.fit(log_age(rows, self.run_in)[rows.labelled, None], ["clock"])
            if not rows.forward:
                self.oldest = max(float(rows.clock[rows.labelled].max()), 0)
        forms = ["level"] if "sensors" in inputs else []
        forms += self.tabular.forms if "history" in inputs else ()
        signal = np.arange(len(forms) * len(feature_names(rows))).reshape(len(forms), -1)
        context = np.arange(signal.size, len(self._names))
        ages = 0 if self.run_in is None else 2  # they are the last columns
        settings, clock = np.split(context, [len(context) - ages])
        self.bounds = np.full((2, len(self.tabular.names)), [[-np.inf], [np.inf]])
        seen = self.tabular.apply(rows, np.flatnonzero(rows.labelled))[:, : signal.size]
        self.bounds[:, : signal.size] = seen.min(axis=0) - REACH, seen.max(axis=0) + REACH
        by_form = dict(zip(forms, signal, strict=True))
        if np.median([len(life) for life in rows.lives()]) < LONG_LIFE:
            by_form.pop("drift", None)
        return Layout(by_form, clock, settings)

    @property
    def _names(self) -> tuple[str, ...]:
        return self.tabular.names if self.run_in is None else self.tabular.names + self.log_age.names

    def _columns(self, rows: Rows, positions: Array) -> Array:
        x: Array = np.clip(self.tabular.apply(rows, positions), *self.bounds)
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
        """2 × designs: their weights for a tool of a usual age, and for one that outlives the training tools."""
        products = self._held_out_products(designs, rows, effort)

        def weights(among: Array, kept: int) -> Array:
            found = among.astype(float)  # with nothing to hold out, they count alike
            if products is not None:
                found[among] = bagged_weights(products[:, among][:, :, among], self.task.seed, effort.offered)
            found[np.argsort(-found, kind="stable")[kept:]] = 0
            return np.asarray(found / found.sum())

        usual = weights(np.ones(len(designs), bool), effort.kept)
        clockless = np.array([not len(design.clock) for design in designs])
        return np.array([usual, weights(clockless, effort.kept // 2) if self.oldest and clockless.any() else usual])

    def _held_out_products(self, designs: list[Design], rows: Rows, effort: Effort) -> Array | None:
        positions = sample(rows, effort.search_rows)
        fold = fold_numbers(rows, self.task)[positions]
        scored = rows.measured[positions] & (fold >= 0)
        if not scored.any():
            return None
        training = self._sample(rows, positions)
        helds = [np.flatnonzero(fold == number) for number in np.unique(fold[scored])]
        unseen = np.array([SmallProcess.fit(design, training, helds)[1] for design in designs])
        errors = (unseen - training.targets) / training.doubt[:, None]
        return error_products(errors[:, scored], fold[scored])

    def _importances(self) -> dict[str, float]:
        """How much of the blend's weight rests on each column. A process shares its own evenly among its columns."""
        names = self._names
        shares = dict.fromkeys(names, 0.0)
        for weight, process in zip(self.weights[0].tolist(), self.processes, strict=True):
            columns = process.design.columns
            for column in columns:
                shares[names[column]] += weight / len(columns)
        return {name: round(share, 5) for name, share in shares.items() if share}
