"""A fitted method, with all that its predictions on held-out training tools add to it."""

from __future__ import annotations

import functools
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..arrays import Array
from .calibration import Calibration
from .held_out import held_out
from .inspections import LifeCorrection, Rehearsal, WearCorrection, can_be_inspected
from .intervals import Interval
from .learner import HeldOut, Learner, Prediction
from .margins import Lives, Tradeoff, headroom
from .parts import part
from .rows import Rows
from .short_events import EventVote
from .task import Task
from .training import Make, bounded, checked, fit_learners, make_learner, predict_with


@part("model")
@dataclass(frozen=True)
class Model:
    """A method after training. Each addition is None where it does not apply, or nothing could be held out."""

    task: Task
    learner: Learner
    diagnostics: Mapping[str, Any] = field(default_factory=dict)
    interval: Interval | None = None
    informed_interval: Interval | None = None  # for rows after an inspection
    verdict: EventVote | None = None
    calibration: Calibration | None = None
    correction: WearCorrection | LifeCorrection | None = None
    tradeoff: Tradeoff | None = None  # gives the safety margin

    @classmethod
    def fit(cls, method: Callable[..., Any], options: Mapping[str, Any], task: Task, rows: Rows) -> Model:
        return cls.fit_together(method, [(options, task, rows, None)])[0]

    @classmethod
    def fit_together(
        cls, method: Callable[..., Any], fits: Sequence[tuple[Mapping[str, Any], Task, Rows, HeldOut | None]]
    ) -> list[Model]:
        """Fit several models, side by side where their learners can.

        Each has its options, its task, its rows, and the held-out predictions that its search left, if any.
        """
        wanted, held_outs = [], []
        for options, task, rows, searched in fits:
            make = functools.partial(method, **options)
            wanted.append((make, rows, task))
            # Before the real fit, in case the method hands out one and the same estimator each time.
            held_outs.append(searched or _by_refitting(make, rows, task))
        models = []
        for index, (learner, diagnostics) in enumerate(fit_learners(wanted)):
            _, rows, task = wanted[index]
            held = learner.held_out_rows(rows) if hasattr(learner, "held_out_rows") else held_outs[index]
            models.append(cls(task, learner, diagnostics)._taught(rows, held))
        return models

    def predict(self, rows: Rows) -> Prediction:
        """Predict each row, with its interval or its calibrated probabilities, and corrected by `rows.inspected`."""
        return self._finished(predict_with(self.learner, rows, self.task), rows)

    def predict_last(self, rows: Rows) -> Prediction:
        """What `predict` gives for the last row. Where the learner allows, the earlier rows are not predicted again."""
        last = np.array([len(rows) - 1])
        if self.task.monotone or not hasattr(self.learner, "predict_at"):
            return self.predict(rows).take(last)
        needed = np.union1d(np.flatnonzero(~np.isnan(rows.inspected)), last)
        some = predict_with(self.learner, rows, self.task, needed)
        padded = some.take(np.searchsorted(needed, np.arange(len(rows))))
        return self._finished(padded, rows).take(last)

    def _finished(self, prediction: Prediction, rows: Rows) -> Prediction:
        if self.verdict:
            prediction = self.verdict.apply(prediction)
        prediction = bounded(prediction, rows, self.task)
        if (rows.last_inspection >= 0).any():
            prediction = self._corrected(prediction, rows)
        if self.task.is_classification:
            return self._calibrated(prediction, rows)
        return self._with_interval(prediction, rows)

    def _calibrated(self, prediction: Prediction, rows: Rows) -> Prediction:
        """After an inspection, the probabilities are the correction's."""
        if self.calibration is None or prediction.probabilities is None:
            return prediction
        calibrated = self.calibration.apply(prediction.probabilities)
        after = rows.last_inspection >= 0
        calibrated[after] = prediction.probabilities[after]
        return replace(prediction, probabilities=calibrated)

    def _with_interval(self, prediction: Prediction, rows: Rows) -> Prediction:
        if self.interval is None:
            return prediction
        half_width = self.interval.half_width(prediction)
        if self.informed_interval:
            informed = self.informed_interval.half_width(prediction, rows.since_inspection)
            half_width = np.where(rows.last_inspection >= 0, np.minimum(half_width, informed), half_width)
        return bounded(self.interval.around(prediction, half_width), rows, self.task)

    def _corrected(self, prediction: Prediction, rows: Rows) -> Prediction:
        if hasattr(self.learner, "condition"):
            prediction = checked(self.learner.condition(rows, prediction), len(rows), self.task)
        elif self.correction:
            prediction = self.correction.apply(rows, prediction, self.task)
        return bounded(prediction, rows, self.task)

    def _taught(self, rows: Rows, held: HeldOut | None) -> Model:
        """With all that the held-out predictions show."""
        from_wear = self.task.kind.from_wear
        if held is None or not held.scored(rows).any():
            shifts = from_wear and can_be_inspected(rows, self.task)
            return replace(self, correction=WearCorrection.plain(rows, self.task)) if shifts else self
        was_held = held.fold >= 0
        unseen = rows.take(was_held)
        prediction = checked(held.prediction.take(was_held), len(unseen), self.task)
        prediction = bounded(prediction, unseen, self.task)
        model = self
        if can_be_inspected(unseen, self.task) and not hasattr(self.learner, "condition"):
            correction = WearCorrection if from_wear else LifeCorrection
            model = replace(self, correction=correction.fit(unseen, prediction, self.task))
        if not self.task.is_classification:
            return model._taught_numbers(unseen, prediction)
        scored = held.scored(rows) & _class_was_trained(rows, held)
        return model._taught_classes(rows, prediction.take(scored[was_held]), scored) if scored.any() else model

    def _taught_classes(self, rows: Rows, held: Prediction, scored: Array) -> Model:
        assert held.probabilities is not None
        trained = np.isin(np.arange(len(self.task.classes)), rows.y)
        if held.peaks is not None and not self.task.kind.from_wear:
            verdict = EventVote.fit(rows.y[scored], held, rows.group[scored], trained)
            if verdict:
                return replace(self, verdict=verdict)  # its probabilities are fitted to held-out tools already
        calibration = Calibration.fit(rows.y[scored], held.probabilities, rows.first[scored], trained)
        return replace(self, calibration=calibration)

    def _taught_numbers(self, rows: Rows, held: Prediction) -> Model:
        measured = rows.measured
        interval = Interval.fit(rows.y[measured], held.take(measured), rows.first[measured])
        informed_interval, acted_on = None, held.value
        if can_be_inspected(rows, self.task):
            rehearsal = Rehearsal.of(rows, self.task)
            corrected = np.array([self._corrected(held, each).value for each in rehearsal.schedules])
            if len(row := rehearsal.row):
                informed = Prediction(corrected[rehearsal.schedule, row])
                informed_interval = Interval.fit(rows.y[row], informed, rows.first[row], rehearsal.since)
            if self.task.inspect:
                acted_on = corrected[0]
        lives, room = Lives.of(rows), headroom(acted_on, self.task)
        tradeoff = None if lives is None or room is None else Tradeoff.fit(lives, room)
        return replace(self, interval=interval, informed_interval=informed_interval, tradeoff=tradeoff)


def _by_refitting(make: Make, rows: Rows, task: Task) -> HeldOut | None:
    """Held-out predictions by a stand-in, unless the learner has its own."""
    if hasattr(make_learner(make, rows, task), "held_out_rows"):
        return None
    try:
        return held_out(make, rows, replace(task, tuning=True))
    except (Exception, SystemExit):  # a method may need more rows than an inner fold has; it then gives no interval
        traceback.print_exc()
        return None


def _class_was_trained(rows: Rows, held: HeldOut) -> Array:
    """Marks the rows whose class also occurs outside their fold. No fit could have named the others."""
    known = np.zeros(len(rows), bool)
    for number in np.unique(held.fold):
        inside = held.fold == number
        known[inside] = np.isin(rows.y[inside], rows.y[~inside])
    return known
