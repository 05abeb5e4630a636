"""`auto`: a portfolio of the other methods, weighted by how they do on held-out tools."""

from __future__ import annotations

from typing import TYPE_CHECKING

from benchmark import MethodName, NotApplicable, register_method

from ..kernels import DEVELOPMENT_SETS
from . import guests

if TYPE_CHECKING:
    from benchmark import Learner, Task


@register_method(
    "auto",
    inputs=(),
    optional_inputs=("sensors", "settings", "clock", "history"),
    view=guests.view,
    pooled=True,
    defaults={"features": ("default", "rocket")},
    developed_on=(*DEVELOPMENT_SETS, "ksf"),  # its member `clock` was designed with ksf in view
)
def auto(task: Task, with_: tuple[MethodName, ...] = ()) -> Learner:
    """A blend of several kinds of method, weighted by their errors on held-out tools.

    Its members are `clock`, `gp-ensemble`, `extra-trees`, `gb`, `svm` and `linear`, on several forms of the features.
    With few tools it stays near an even blend, and where sensors add nothing it falls back to the clock or the mean.
    `with=a+b` adds other methods, such as a plugin's. A wear state is predicted through the wear.
    """
    from ..through_wear import for_task
    from .members import portfolio

    if task.reduce:
        raise NotApplicable("It chooses its own features, so the option reduce does not apply.")
    return for_task(lambda task: portfolio(task, with_), task)
