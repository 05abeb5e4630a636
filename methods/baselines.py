"""The two baselines that every table has."""

from __future__ import annotations

from typing import TYPE_CHECKING

from benchmark import register_method

if TYPE_CHECKING:
    from benchmark import Learner, Task


@register_method("dummy", inputs=(), defaults={"interpolate": False}, baseline=True)
def dummy(task: Task) -> Learner:
    """The training mean, or the most frequent training class."""
    from .average import Average

    return Average(task)


@register_method(
    "clock",
    inputs="clock",
    optional_inputs="settings",
    baseline=True,
    developed_on=("nasa", "vicomtech", "ksf", "phm2010", "phm2010-features", "femto"),
)
def clock(task: Task) -> Learner:
    """The best that a tool's age and settings can do without a sensor: what a sensor method has to beat.

    It blends the mean, the age alone and the age with settings, as held-out training tools favour each. It predicts
    a wear state through the wear, and the life left from the training tools' lives, censored ones included.
    """
    from .clock.learner import Clock
    from .through_wear import for_task

    return for_task(Clock, task)
