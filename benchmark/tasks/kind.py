"""A task as an object. All else asks it what it is like, and nothing compares its name."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from .. import registry
from ..arrays import Array
from ..registry import Function, TaskEntry

Output = Literal["numbers", "classes"]
Trend = Literal["rises", "falls"]


@dataclass(frozen=True)
class Labels:
    """What a data set gives a task to learn."""

    values: Array  # for each recording, a number or a class index; NaN where it has none
    classes: tuple[str, ...] = ()  # in index order
    unit: str = ""
    at_least: Array | None = None  # a lower bound, for the rows whose value is censored; NaN for the others


@dataclass(frozen=True)
class TaskKind:
    """See `register_task`. It is plain data, so it travels to workers and is stored with results and models."""

    name: str
    noun: str
    output: Output = "numbers"
    from_wear: bool = False
    from_end: bool = False
    trend: Trend | None = None

    @property
    def is_classification(self) -> bool:
        return self.output == "classes"

    @property
    def metric(self) -> str:
        """The name of the metric that ranks it."""
        return "macro_f1" if self.is_classification else "rmse"

    @property
    def sign(self) -> int:
        """What turns the ranking metric into something to lower."""
        return -1 if self.is_classification else 1

    def loss(self, truth: Array, predicted: Array) -> float:
        """What tuning lowers: the RMSE, or 1 − macro-F1."""
        score = float(registry.metrics[self.metric].function(truth, predicted))
        return 1 - score if self.is_classification else score


def register_task(
    name: str,
    *,
    noun: str = "",
    output: Output = "numbers",
    from_wear: bool = False,
    from_end: bool = False,
    trend: Trend | None = None,
) -> Callable[[Function], Function]:
    """Register `function(dataset)`, which returns `Labels`, or raises `NotApplicable` with what the data set lacks.

    noun: what it predicts, as it stands in a sentence. By default, its name.
    output: "numbers", ranked by RMSE, or "classes", ranked by macro-F1.
    from_wear: its labels are the wear or its states, so they can be interpolated, and an inspection reveals one.
    from_end: its labels depend on when a tool's life ends, so each of them tells of that tool's future. Numbers are
        taken as the time that is left: predictions stay between 0 and the cap, and tools are replayed on them.
    trend: the way in which its labels move over a tool's life, if they keep to one.
    """
    registry.choose("output", [output], registry.OUTPUTS)
    kind = TaskKind(name, noun or name, output, from_wear, from_end, trend)
    return registry.tasks.decorator(lambda function: TaskEntry(name, function, kind))
