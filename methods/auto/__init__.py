"""`auto`: a blend of many small models, weighted by how they do on held-out tools."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from benchmark import NotApplicable, register_method

if TYPE_CHECKING:
    from benchmark import Learner, Task


@register_method("auto", inputs=(), optional_inputs=("sensors", "settings", "clock", "history"))
def auto(task: Task) -> Learner:
    """A blend of small models that hold up on held-out tools. Its scores on the public data are development scores.

    It draws hundreds of Gaussian processes, each on a few features and some of the other inputs, adds extra trees,
    and averages those that best predict training tools which they did not see. Wear comes with a 90% interval from
    the same held-out errors, and a wear state is predicted through the wear. For faults, the blend is
    averaged with a logistic regression on all the inputs.
    """
    from ..gaussian import ThroughWear
    from .faults import BesideLinear
    from .learner import Auto

    if task.reduce:
        raise NotApplicable("It chooses its own features, so the option reduce does not apply.")
    if task.name == "state":
        return ThroughWear(Auto(replace(task, name="wear", classes=())), task.states)
    return BesideLinear(Auto(task), task) if task.name == "fault" else Auto(task)
