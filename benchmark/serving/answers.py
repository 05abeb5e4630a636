"""From a prediction and its verdict to the columns that a user reads."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..data.wear import wear_states
from ..learning.learner import Prediction
from ..learning.margins import headroom
from ..learning.task import Task
from .checks.verdict import Verdict
from .life_left import LifeCurve

WIDER = 2.0  # times: the interval of a doubtful prediction
HEALTHY = 0  # the first class, and the lowest wear state
STATE = "state"
INTERVAL = ("y_low", "y_high")
LIFE = ("rul", "rul_low", "rul_high")


@dataclass(frozen=True)
class Answers:
    """Of one model. An answer is a dictionary of columns, in which NaN or None stands for no value."""

    card: Mapping[str, Any]
    task: Task
    life_curve: LifeCurve | None

    @cached_property
    def blank(self) -> dict[str, Any]:
        """Every column, in its place."""
        task = self.task
        columns: dict[str, Any] = {"y_pred": math.nan}
        if task.is_classification:
            columns |= {task.name: None} | {f"p_{index}": math.nan for index in range(len(task.classes))}
        elif self._states:
            columns[STATE] = None
        if self.card["has_interval"]:
            columns |= dict.fromkeys(INTERVAL, math.nan)
        columns["outside_range"] = ""
        if self.life_curve or self._predicts_life:
            columns |= dict.fromkeys(LIFE, math.nan)
        if self._margin is not None:
            columns["change"] = None
        return columns | {"status": "", "reason": ""}

    def of(self, prediction: Prediction | None, verdict: Verdict, outside: list[str], age: float) -> dict[str, Any]:
        """`prediction` has one row, or is None where it is withheld."""
        columns = {}
        if prediction is not None and not self.task.is_classification:
            columns = self._of_number(prediction, verdict, age)
        elif prediction is not None and verdict.sharp_rise and prediction.value[0] == HEALTHY:
            said = f'The model would call it "{self.task.classes[HEALTHY]}", which cannot be believed.'
            verdict = replace(verdict, status="withheld", reasons=(*verdict.reasons, said))
        elif prediction is not None:
            columns = self._of_class(prediction)
        if verdict.sharp_rise and self._margin is not None:
            columns["change"] = True
        judged = {"outside_range": "+".join(outside), "status": verdict.status, "reason": verdict.reason}
        return self.blank | columns | judged

    def _of_class(self, prediction: Prediction) -> dict[str, Any]:
        assert prediction.probabilities is not None
        index = int(prediction.value[0])
        shares = {f"p_{number}": share for number, share in enumerate(prediction.probabilities[0].tolist())}
        return {"y_pred": index, self.task.name: self.task.classes[index], **shares}

    def _of_number(self, prediction: Prediction, verdict: Verdict, age: float) -> dict[str, Any]:
        value = float(prediction.value[0])
        low, high = self._interval(prediction, verdict)
        columns: dict[str, Any] = {"y_pred": value}
        if prediction.low is not None:
            columns |= {"y_low": low, "y_high": high}
        if self._states:
            state = int(wear_states(prediction.value, self.task.states)[0])
            columns[STATE] = None if verdict.sharp_rise and state == HEALTHY else self._states[state]
        if self._predicts_life:
            columns |= dict(zip(LIFE, (value, low, high), strict=True))
        elif self.life_curve:
            life = self.life_curve.predict(value, np.fmin(low, value), np.fmax(high, value), age)
            columns |= dict(zip(LIFE, life, strict=True))
            if verdict.unsound:
                columns["rul_low"] = 0.0
        room = headroom(prediction.value, self.task)
        if room is not None and self._margin is not None:
            columns["change"] = bool(room[0] <= self._margin)
        return columns

    def _interval(self, prediction: Prediction, verdict: Verdict) -> tuple[float, float]:
        if prediction.low is None or prediction.high is None:
            return math.nan, math.nan
        value, low, high = (float(each[0]) for each in (prediction.value, prediction.low, prediction.high))
        if verdict.is_ok:
            return low, high
        floor = 0.0 if low >= 0 else -math.inf
        low, high = max(value - WIDER * (value - low), floor), value + WIDER * (high - value)
        if self._predicts_life:
            return 0.0 if verdict.unsound else low, min(high, self.task.cap or math.inf)
        if verdict.unsound:  # the tool may be as worn as any was
            high = max(high, self.card.get("largest_label", high))
        return low, high

    @property
    def _margin(self) -> float | None:
        margin: float | None = self.card["margin"]
        return margin

    @property
    def _predicts_life(self) -> bool:
        return bool(self.card["predicts_life"])

    @property
    def _states(self) -> list[str]:
        """Their names, for a model of wear on data that had thresholds."""
        if not (self.task.kind.from_wear and self.task.states):
            return []
        return list(self.card["dataset"]["classes"].get(STATE, ()))
