"""The methods that `with=` adds to the portfolio."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from benchmark import NotApplicable, method_named

if TYPE_CHECKING:
    from benchmark import MethodEntry, Task, View


def view(options: Mapping[str, Any], budget: str) -> View:
    """That of the guests, if they take sensors in another form than features. `auto` gets the features as well."""
    from benchmark import Features, view_of

    views = {_view_of(method_named(name), options, budget) for name in options["with_"]}
    others = [each for each in views if not isinstance(each, Features)]
    if len(others) > 1:
        names = " and ".join(options["with_"])
        raise NotApplicable(f"{names} take sensors in different forms, and auto has room for one beside the features.")
    return others[0] if others else view_of("features", options, budget)


def guest_task(entry: MethodEntry, task: Task) -> Task:
    """The guest's task: it sees the inputs that it would see alone."""
    from benchmark import Features

    if entry.function.__module__ == __package__:
        raise NotApplicable("The option with= takes other methods than auto itself.")
    if not entry.does(task.kind):
        raise NotApplicable(f"{entry.name} does not do the {task.name} task, which auto's members do here.")
    if entry.side_data and entry.side_data(_defaults(entry)):
        raise NotApplicable(f"{entry.name} needs another data set, which auto does not give its members.")
    if lacking := [name for name in entry.inputs if name not in task.inputs]:
        raise NotApplicable(f'{entry.name} needs the input "{lacking[0]}", which auto does not have here.')
    inputs = tuple(name for name in task.inputs if name in (*entry.inputs, *entry.optional_inputs))
    own_view = Features() if entry.view == "features" else task.view
    reduce = entry.defaults.get("reduce")
    return replace(task, inputs=inputs, view=own_view if "sensors" in inputs else None, reduce=reduce)


def _view_of(entry: MethodEntry, options: Mapping[str, Any], budget: str) -> View:
    from benchmark import view_of

    if callable(entry.view):
        return entry.view({**options, **_defaults(entry)}, budget)
    return view_of(entry.view, {**options, **entry.defaults}, budget)


def _defaults(entry: MethodEntry) -> dict[str, Any]:
    """Of the guest's options."""
    functions = (*entry.shared_options, entry.function)
    parameters = (each for function in functions for each in inspect.signature(function).parameters.values())
    return {**entry.defaults, **{each.name: each.default for each in parameters if each.default is not each.empty}}
