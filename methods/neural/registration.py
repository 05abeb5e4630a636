"""Makes a backbone a method."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from benchmark import BenchError, Learner, Task, View, register_method

from .catalogue import Backbone, Options
from .recipes import DEVELOPED_ON, NetworkOptions, Recipe, network_search

Builder = TypeVar("Builder", bound=Callable[..., Any])


def register_backbone(
    name: str,
    *,
    view: str | Callable[[Options, str], View] = "windows",
    standard: Recipe | None = None,
    paper: Recipe | None = None,
    scaled: bool = True,
    defaults: Options | None = None,
    search: Callable[[Any], Options] = network_search,
    together: int = 1,
) -> Callable[[Builder], Builder]:
    """Register `build(blueprint, **options)`, an `nn.Module` class or a function that returns one.

    It becomes a method of that name, and a value for `backbone=`. The module turns a batch into batch × features.
    It may return `(features, loss)` instead, and the loss is added in training.

    view: `windows`, `sequences`, or `view(options, budget)` that returns a `View`.
    standard, paper: its recipes. `quick` follows from `standard`, and so does `paper` unless it is given.
    scaled: each channel is standardised first. Turn it off for pretrained weights, which bring their own scaling.
    defaults, search, together: as in `register_method`. Only stacks of LSTMs gain from `together`.
    """
    if not callable(view) and view not in ("windows", "sequences"):
        raise BenchError(f'The backbone "{name}" asks for the view "{view}". Give windows, sequences or a function.')
    capped = standard or Recipe()
    full = paper or replace(capped, examples=None, pooled=None)

    def register(build: Builder) -> Builder:
        backbone = Backbone(name, build, view, capped, full, scaled, defaults or {})

        def method(task: Task, **options: Any) -> Learner:
            from .learner import NetworkLearner
            from .setup import Setup

            return NetworkLearner(task, Setup(backbone, options))

        method.__doc__ = build.__doc__
        method.__module__ = build.__module__
        register_method(
            name,
            search=search,
            view=backbone.view,
            network=True,
            developed_on=DEVELOPED_ON,
            defaults=defaults,
            shared_options=(build, NetworkOptions),
            together=together,
        )(method)
        backbone.enlist()
        return build

    return register
