"""What a method asks of the trainer, and whether its options would change anything."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import torch

from benchmark import Array, NotApplicable, Rows, Sequences, Task, Windows

from .catalogue import CAPPED_WINDOW, Backbone
from .recipes import Blueprint, Recipe
from .trainer import Course, Trainer, supervised

BLUEPRINT_OPTIONS = ("width", "dropout", "patch")


@dataclass(frozen=True)
class Setup:
    """What to train, and how."""

    backbone: Backbone
    options: Mapping[str, Any]
    strategy: Callable[[Trainer], Course] = supervised
    schedule: Mapping[str, Any] = field(default_factory=dict)  # the strategy's changes to the backbone's recipe
    select: Callable[[Rows], Array] | None = None  # marks the training rows that it may see, or refuses them

    def recipe(self, budget: str) -> Recipe:
        recipe = replace(self.backbone.paper if budget == "paper" else self.backbone.standard, **self.schedule)
        if budget == "quick":
            recipe = recipe.quick()
        return recipe.with_options(self.options)

    def sets(self, option: str, task: Task) -> bool:
        """Whether the user gave this option."""
        return self.options.get(option, "auto") != "auto" and option not in task.searched


def refuse_unused(setups: Sequence[Setup], task: Task) -> None:
    """An option that none of these networks uses would name a row that it has not changed."""
    first = setups[0]
    names = " or ".join(setup.backbone.name for setup in setups)
    reads_sequences = isinstance(task.view, Sequences)
    if "sensors" not in task.inputs and first.backbone.reads != "sequences":
        raise NotApplicable(f"The backbone {first.backbone.name} reads signals, and its inputs have no sensors.")
    if first.recipe(task.budget).severe_cost != 1 and not (task.kind.from_wear and task.states):
        raise NotApplicable("severe-cost needs wear states, to know which one is the worst.")
    if first.sets("steps", task) and not reads_sequences:
        raise NotApplicable(f"steps changes nothing: {names} reads no sequence of features here. Leave it out.")
    for option in BLUEPRINT_OPTIONS:
        if first.sets(option, task) and not any(option in _read_by(setup, task) for setup in setups):
            raise NotApplicable(f"{option} changes nothing: {names} does not use it. Leave it out.")


def refuse_unused_on(rows: Rows, setup: Setup, task: Task) -> None:
    """The same for the options that count a row's windows, where it has one."""
    if rows.sensors is None or (rows.sensors.windowing is not None and not rows.sensors.windowing.recut):
        return
    if setup.sets("steps", task):
        raise NotApplicable("steps changes nothing: each row here is one step. Leave it out.")
    if setup.sets("windows", task) and setup.backbone.is_built_in:
        raise NotApplicable("windows changes nothing: each row here is one window. Leave it out.")


class _Watched(Blueprint):
    """Notes what is read of it."""

    read: set[str]

    def __getattribute__(self, name: str) -> Any:
        if name in BLUEPRINT_OPTIONS:
            self.read.add(name)
        return super().__getattribute__(name)


def _read_by(setup: Setup, task: Task) -> set[str]:
    """What the backbone reads of its blueprint, as it is built for and run on a made-up example."""
    view = task.view or Sequences()
    shape: tuple[int, ...] = (3, 32, 32)
    if isinstance(view, Sequences):
        shape = (4, 8)
    elif isinstance(view, Windows):
        shape = (2, view.window or CAPPED_WINDOW)
    recipe = setup.recipe(task.budget)
    blueprint = _Watched(shape, view.channel_axis, recipe.width, recipe.dropout, task.budget, recipe.patch)
    blueprint.read = set()
    try:
        module = setup.backbone.build(blueprint, **setup.backbone.own(setup.options))
    except Exception:  # a plugin's backbone may suit one shape alone, and then nothing is known
        return set(BLUEPRINT_OPTIONS)
    with contextlib.suppress(Exception):
        module(torch.zeros(2, *shape))
    return blueprint.read
