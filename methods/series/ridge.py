"""MiniRocket's features under a ridge model, whose penalty is chosen on held-out training tools."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from benchmark import (
    Array,
    HeldOut,
    NotApplicable,
    Prediction,
    Rows,
    Scaler,
    Tabular,
    TargetScale,
    Task,
    evenly,
    held_out,
    inner_folds,
    part,
    pool,
)

from .convolutions import fit_dilations, transform

MOST_EXAMPLES = {"quick": 500, "standard": 3000, "paper": 10_000}  # the time grows with their cube
ALPHAS = np.logspace(-3, 6, 19)
PLAIN_ALPHA = 1000.0  # where nothing can be held out
CHUNK = 64  # rows predicted at a time
SHARPNESS = 4  # turns scores that aim at 0 and 1 into probabilities, before they are calibrated


@dataclass(frozen=True)
class _Examples:
    """Training windows, as the products of their features with each other."""

    products: Array
    owner: Array  # the row of each
    targets: Array  # examples × outputs; NaN for an unlabelled row
    weights: Array

    def solve(self, among: Array, alphas: Array) -> tuple[Array, Array, Array]:
        """The labelled examples `among`, and for each penalty their coefficients and the intercept."""
        used = np.flatnonzero(among & ~np.isnan(self.targets[:, 0]))
        products, share = self.products[np.ix_(used, used)], self.weights[used] / self.weights[used].sum()
        centre, mean, root = products @ share, share @ self.targets[used], np.sqrt(self.weights[used])[:, None]
        centred = (products - centre - centre[:, None] + centre @ share) * root * root.T
        scaled = (self.targets[used] - mean) * root
        if len(alphas) == 1:
            coefficients = root * np.linalg.solve(centred + alphas[0] * np.eye(len(used)), scaled)[None]
        else:
            values, vectors = np.linalg.eigh(centred)
            shrunk = (vectors.T @ scaled) / (np.maximum(values, 0) + alphas[:, None])[..., None]
            coefficients = root * (vectors @ shrunk)
        coefficients -= share[:, None] * coefficients.sum(axis=1, keepdims=True)
        return used, coefficients, mean - centre @ coefficients


@part("minirocket", keeps=("task", "channels", "beside", "dilations", "scaler", "scale", "slopes", "intercept"))
class MiniRocket:
    """The other inputs join each window's features."""

    def __init__(self, task: Task, features: int, alpha: float | None) -> None:
        if task.view is None:
            raise NotApplicable("It needs sensors among its inputs.")
        self.task = task
        self.features = features
        self.alpha = alpha

    def fit_rows(self, rows: Rows) -> dict[str, float]:
        assert rows.sensors is not None
        self.channels = Scaler.of_channels(rows, self.task)
        self.beside = Tabular.fit(rows, self.task, [name for name in self.task.inputs if name != "sensors"])
        index, owner = rows.sensors.slide(1)
        self.is_whole = len(index) <= MOST_EXAMPLES[self.task.budget]
        if not self.is_whole:
            labelled = np.flatnonzero(rows.labelled[owner])
            kept = labelled[evenly(len(labelled), MOST_EXAMPLES[self.task.budget])]
            index, owner = index[kept], owner[kept]
        windows = self._scaled(rows.sensors.values[index])
        self.dilations = fit_dilations(windows, self.features, np.random.default_rng(self.task.seed))
        x = np.hstack([transform(self.dilations, windows), self.beside.apply(rows)[owner]])
        self.scaler = Scaler.fit(x, ())
        x = self.scaler.apply(x)

        weights = np.ones(len(owner)) if rows.weights is None else rows.weights[owner]
        examples = _Examples(x @ x.T, owner, self._targets(rows)[owner], weights)
        alpha = self._choose_alpha(rows, examples)
        used, coefficients, intercepts = examples.solve(np.ones(len(owner), bool), np.array([alpha]))
        self.slopes, self.intercept = x[used].T @ coefficients[0], intercepts[0]
        return {"alpha": alpha}

    def held_out_rows(self, rows: Rows) -> HeldOut | None:
        if self.is_whole:
            return self.held
        return held_out(lambda task: MiniRocket(task, self.features, self.alpha), rows, replace(self.task, tuning=True))

    def predict_rows(self, rows: Rows) -> Prediction:
        return self.predict_at(rows, np.arange(len(rows)))

    def predict_at(self, rows: Rows, positions: Array) -> Prediction:
        assert rows.sensors is not None
        scores, owners = [], []
        beside = self.beside.apply(rows, positions)
        for first in range(0, len(positions), CHUNK):
            windows, owner = rows.sensors.take(positions[first : first + CHUNK]).items()
            x = np.hstack([transform(self.dilations, self._scaled(windows)), beside[first + owner]])
            scores.append(self.scaler.apply(x) @ self.slopes + self.intercept)
            owners.append(first + owner)
        return self._prediction(np.vstack(scores), np.concatenate(owners))

    def _scaled(self, windows: Array) -> Array:
        return np.ascontiguousarray(self.channels.apply(windows.swapaxes(1, 2)).swapaxes(1, 2), np.float32)

    def _targets(self, rows: Rows) -> Array:
        if not self.task.is_classification:
            self.scale = TargetScale.fit(rows.y)
            return self.scale.apply(rows.y)[:, None]
        return np.where(rows.labelled[:, None], rows.y[:, None] == np.arange(len(self.task.classes)), np.nan)

    def _prediction(self, scores: Array, owner: Array) -> Prediction:
        if not self.task.is_classification:
            return Prediction(self.scale.undo(pool(scores[:, 0], owner)))
        odds = np.exp(SHARPNESS * (scores - scores.max(axis=1, keepdims=True)))
        return Prediction.of_windows(odds / odds.sum(axis=1, keepdims=True), owner)

    def _choose_alpha(self, rows: Rows, examples: _Examples) -> float:
        """Leaving out one window at a time, as is usual, would reward a model for recognising the recording."""
        alphas = ALPHAS if self.alpha is None else np.array([self.alpha])
        errors, folds = np.zeros(len(alphas)), []
        for fold in inner_folds(rows, self.task):
            held = np.isin(examples.owner, fold.held)
            if not held.any() or np.isnan(examples.targets[~held]).all():
                continue
            used, coefficients, intercepts = examples.solve(~held, alphas)
            scores = examples.products[np.ix_(held, used)] @ coefficients + intercepts[:, None]
            misses = pool(np.hstack(scores - examples.targets[held]), examples.owner[held])
            errors += np.nansum(misses**2, axis=0).reshape(len(alphas), -1).sum(axis=1)
            folds.append((scores, examples.owner[held]))
        if not folds:
            self.held = None
            return self.alpha or PLAIN_ALPHA
        best = int(errors.argmin())
        predicted = [(np.unique(owner), self._prediction(scores[best], owner)) for scores, owner in folds]
        self.held = HeldOut.of(len(rows), predicted)
        return float(alphas[best])
