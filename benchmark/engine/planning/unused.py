"""Finds a common option that nothing would use. Its row is skipped, or it would pass for an ablation that never ran."""

from __future__ import annotations

import numpy as np

from ...data.dataset import Dataset
from ...errors import NotApplicable
from ...learning.task import Task
from ...learning.views import Sequences, View
from ...options import typed
from ..caching.requests import Request
from .choices import MethodChoice

OF_VIEWS = ("features", "denoise", "window", "stride", "channels")


def require_used(method: MethodChoice, dataset: Dataset, task: Task, asked: dict[Request, View]) -> None:
    """Raise `NotApplicable` for the first option that was set, and can change nothing in this table.

    asked: its requests, each with the view as the method built it.
    """
    reasons = {option: _unused_by_views(option, method, asked) for option in OF_VIEWS}
    reasons["inputs"] = _unused_inputs(method, task)
    if not any(isinstance(view, Sequences) for view in asked.values()):
        reasons["reduce"] = reasons["lasso_alpha"] = "it reads no features"
    elif method.common.reduce != "lasso":
        reasons["lasso_alpha"] = "it is for reduce=lasso"
    if not can_interpolate(dataset, task):
        reasons["interpolate"] = "no missing wear lies between two measurements, or the labels are not wear"
    if not (task.kind.trend and dataset.ordered):
        reasons["monotone"] = "the labels do not rise or fall over a life"
    for option, reason in reasons.items():
        if reason and option in method.given:
            raise NotApplicable(f'The option "{typed(option)}" would change nothing, since {reason}. Leave it out.')


def can_interpolate(dataset: Dataset, task: Task) -> bool:
    """Whether some recording's label could be made from its tool's measurements on either side."""
    if not (task.kind.from_wear and dataset.ordered):
        return False
    wear = dataset.table["wear"]
    by_tool = wear.groupby(dataset.table["tool"])
    return bool(np.any(wear.isna() & by_tool.ffill().notna() & by_tool.bfill().notna()))


def _unused_by_views(option: str, method: MethodChoice, asked: dict[Request, View]) -> str:
    if any(option in request.uses and _honours(view, option, method) for request, view in asked.items()):
        return ""
    if not asked:
        return "it reads no sensor"
    request = next(iter(asked))
    if request.windowing is None:
        return "the data set has ready-made features, and no raw signals"
    if request.windowing.recut and option in ("window", "stride"):
        return "the split cuts the windows"
    return f"what it reads ({type(request.view).__name__.lower()}) does not depend on it"


def _honours(view: View, option: str, method: MethodChoice) -> bool:
    """A method that builds its own view may have left the option out."""
    if option == "denoise":
        return view.denoise == method.common.denoise
    return option not in ("window", "stride") or getattr(view, option) is not None


def _unused_inputs(method: MethodChoice, task: Task) -> str:
    own = {*method.entry.inputs, *method.entry.optional_inputs}
    if method.entry.baseline and (foreign := [name for name in task.inputs if name not in own]):
        return f"this baseline never reads the input {foreign[0]}"
    return ""
