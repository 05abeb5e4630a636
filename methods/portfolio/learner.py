"""Fits each member, and weighs it by its predictions on held-out training tools."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from benchmark import (
    Array,
    HeldOut,
    Learner,
    Prediction,
    Rows,
    Task,
    fit_learner,
    held_out,
    part,
    predict_with,
    tool_weights,
)

from ..sampling import FORWARD_FOLDS, class_counts, label_weights, reweighted, with_fewer_labels
from .weights import Caution, error_products

BLOCKS = 20  # of more groups, several are weighted as one
# Macro-F1 counts classes alike, so probabilities are divided by a power of each class's share.
USUAL_POWER = 1 / 3
OTHER_POWERS = (0.0, 2 / 3, -1 / 3)
CLEAR_GAIN = 0.03  # in held-out macro-F1, which another power needs


@dataclass(frozen=True)
class Member:
    """A method in a portfolio."""

    name: str
    make: Callable[[Task], Any]
    task: Task
    share: float = 1.0  # of the even blend, relative to the others'
    plain: bool = False  # the portfolio falls back on these, unless the others are shown to add something
    most_labels: int | None = None  # it learns from no more rows than this


@part("portfolio", keeps=("task", "learners", "gains", "weights", "class_gains"))
class Portfolio:
    """A weighted mean of its members' numbers, or of their probabilities.

    members: takes the task and the training rows.
    folds: for the members that must be fitted again to hold tools out.
    favour_rare: false for a portfolio inside another, which does it once for all.
    """

    def __init__(
        self,
        task: Task,
        members: Callable[[Task, Rows], Sequence[Member]],
        *,
        caution: Caution,
        folds: int,
        favour_rare: bool = True,
    ) -> None:
        self.task = task
        self.members = members
        self.caution = caution
        self.folds = folds
        self.favour_rare = favour_rare

    def fit_rows(self, rows: Rows) -> Mapping[str, Any]:
        self.class_gains = self._class_gains(rows, USUAL_POWER)
        fits = [self._fit(member, rows) for member in self.members(self.task, rows)]
        weights = self._weigh(fits, rows)
        kept = [fits[index] for index in np.flatnonzero(weights)]
        self.learners = [fit.learner for fit in kept]
        self.gains = [fit.gains for fit in kept]
        self.weights = weights[weights > 0]
        return _account(fits, weights)

    def held_out_rows(self, rows: Rows) -> HeldOut | None:
        """Each group's blend has weights that were chosen without that group."""
        return self.held

    def predict_rows(self, rows: Rows) -> Prediction:
        return self.predict_at(rows, np.arange(len(rows)))

    def predict_at(self, rows: Rows, positions: Array) -> Prediction:
        predictions = [predict_at(learner, rows, self.task, positions) for learner in self.learners]
        each = np.array([_outputs(*pair) for pair in zip(predictions, self.gains, strict=True)])
        return self._prediction(np.tensordot(self.weights, each, 1))

    def _fit(self, member: Member, rows: Rows) -> _Fit:
        seen = rows if member.most_labels is None else with_fewer_labels(rows, member.most_labels)
        task = replace(member.task, size=int(seen.labelled.sum()))
        learner, diagnostics = fit_learner(member.make, seen, task)
        folds = FORWARD_FOLDS if rows.forward else self.folds
        held = held_out(member.make, seen, replace(task, tuning=True), folds=folds, fitted=learner)
        gains = class_counts(rows.y, task) / class_counts(seen.y, task) if task.is_classification else None
        return _Fit(member, learner, diagnostics, held, gains)

    def _weigh(self, fits: list[_Fit], rows: Rows) -> Array:
        """The members' weights. Also makes the blend's own held-out predictions."""
        self.held: HeldOut | None = None
        shares = np.array([fit.member.share for fit in fits])
        # A constant guess has a poorer macro-F1 than a random one, so for classes it is nothing to fall back on.
        plain = np.array([fit.member.plain and not self.task.is_classification for fit in fits])
        choose = partial(self.caution.weights, shares=shares, plain=plain, seed=self.task.seed)
        helds = [fit.held for fit in fits if fit.held is not None]
        scored = np.all([held.scored(rows) for held in helds], axis=0)
        if len(helds) < len(fits) or not scored.any():
            return choose(np.empty(0))
        each = np.array([_outputs(held.prediction, fit.gains) for held, fit in zip(helds, fits, strict=True)])
        block = np.unique(rows.first if rows.forward else rows.group, return_inverse=True)[1] % BLOCKS
        errors = self._errors(each, rows, scored) * np.sqrt(self._emphasis(rows, scored))[:, None]
        products = error_products(errors, block[scored])
        blocks = np.unique(block[scored])
        without = np.array([choose(products[blocks != number]) for number in range(block.max() + 1)])
        blended = np.einsum("rm,mrk->rk", without[block], each)
        if self.task.is_classification:
            self.class_gains = self._best_class_gains(rows, blended, scored)
        known = ~np.isnan(blended).any(axis=1)
        prediction = self._prediction(blended)
        prediction = replace(prediction, value=np.where(known, prediction.value, np.nan))
        self.held = HeldOut(prediction, np.where(known, helds[0].fold, -1))
        return choose(products)

    def _errors(self, each: Array, rows: Rows, scored: Array) -> Array:
        """Members × scored rows × outputs."""
        if self.task.is_classification:
            return np.asarray(each[:, scored] - np.eye(len(self.task.classes))[rows.y[scored].astype(int)])
        return np.asarray(each[:, scored] - rows.y[scored, None])

    def _emphasis(self, rows: Rows, scored: Array) -> Array:
        """How much each scored row's error counts."""
        emphasis = tool_weights(rows.first[scored]) * label_weights(rows)[scored]
        if self.task.is_classification:
            emphasis *= class_counts(rows.y, self.task)[rows.y[scored].astype(int)] ** -USUAL_POWER
        return np.asarray(emphasis)

    def _class_gains(self, rows: Rows, power: float) -> Array | None:
        if not self.task.is_classification:
            return None
        return np.asarray(class_counts(rows.y, self.task) ** (-power if self.favour_rare else 0.0))

    def _best_class_gains(self, rows: Rows, blended: Array, scored: Array) -> Array | None:
        def loss(power: float) -> float:
            predicted = (blended[scored] * self._class_gains(rows, power)).argmax(axis=1).astype(float)
            return self.task.kind.loss(rows.y[scored], predicted) + (0 if power == USUAL_POWER else CLEAR_GAIN)

        return self._class_gains(rows, min((USUAL_POWER, *OTHER_POWERS), key=loss))

    def _prediction(self, outputs: Array) -> Prediction:
        if self.class_gains is None:
            return Prediction(outputs[:, 0])
        return Prediction.of_classes(reweighted(outputs, self.class_gains))


@dataclass(frozen=True)
class _Fit:
    member: Member
    learner: Learner
    diagnostics: Mapping[str, Any]
    held: HeldOut | None
    gains: Array | None  # of each class, for a member that learnt from a balanced sample


def predict_at(learner: Any, rows: Rows, task: Task, positions: Array) -> Prediction:
    """For some of the rows, by the learner's short cut if it has one."""
    if hasattr(learner, "predict_at"):
        return predict_with(learner, rows, task, positions)
    return predict_with(learner, rows, task).take(positions)


def _outputs(prediction: Prediction, gains: Array | None) -> Array:
    """Rows × (the number, or each class's probability)."""
    if prediction.probabilities is None or gains is None:
        return prediction.value[:, None]
    return reweighted(prediction.probabilities, gains)


def _account(fits: list[_Fit], weights: Array) -> dict[str, Any]:
    """Each member's weight, and how much of the blend rests on each input."""
    members: dict[str, float] = {}
    importances: dict[str, float] = {}
    for fit, weight in zip(fits, weights.tolist(), strict=True):
        members[fit.member.name] = round(weight, 4)
        for name, share in fit.diagnostics.get("importances", {}).items():
            importances[name] = round(importances.get(name, 0) + weight * share, 5)
    importances = {name: share for name, share in importances.items() if share}
    return {"members": members} | ({"importances": importances} if importances else {})
