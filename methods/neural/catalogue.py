"""The backbones that strategies can choose from, by name."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

from benchmark import BenchError, Learner, Sequences, Task, View, Windows, register_method

from .recipes import NetworkOptions, Recipe, network_search

if TYPE_CHECKING:
    from torch import nn

Options = Mapping[str, Any]
Builder = TypeVar("Builder", bound=Callable[..., Any])
CAPPED_WINDOW = 256  # samples; below `paper`, so that the cost of a step does not grow with a data set's window


@dataclass(frozen=True)
class Backbone:
    """See `register_backbone`."""

    name: str
    build: Callable[..., nn.Module]
    reads: str | Callable[[Options, str], View]
    standard: Recipe
    paper: Recipe
    scaled: bool = True
    defaults: Options = field(default_factory=dict)

    def __setstate__(self, state: Options) -> None:
        """One that was defined in a notebook reaches a worker only as a pickle, and must be found there by name."""
        vars(self).update(state)
        BACKBONES[self.name] = self

    def own(self, options: Options) -> dict[str, Any]:
        """Its own options: the defaults of `build`, replaced by those among `options`."""
        parameters = inspect.signature(self.build).parameters.values()
        return {
            each.name: options.get(each.name, each.default) for each in parameters if each.default is not each.empty
        }

    def view(self, options: Options, budget: str) -> View:
        cut = {name: options[name] or self.defaults.get(name) for name in ("window", "stride")}
        if callable(self.reads):
            return self.reads({**options, **self.own(options), **cut}, budget)
        if self.reads == "sequences":
            return Sequences(sets=tuple(options["features"]), denoise=options["denoise"], **cut)
        if budget != "paper" and cut["window"] is None:
            cut = {"window": CAPPED_WINDOW, "stride": cut["stride"] or CAPPED_WINDOW // 2}
        return Windows(denoise=options["denoise"], **cut)


BACKBONES: dict[str, Backbone] = {}


def backbone_named(name: str) -> Backbone:
    if name not in BACKBONES:
        raise BenchError(f'Unknown backbone "{name}". Choose from {", ".join(sorted(BACKBONES))}.')
    return BACKBONES[name]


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
            from .learner import NetworkLearner, Plan

            return NetworkLearner(task, Plan(backbone, options))

        method.__doc__, method.__module__ = build.__doc__, build.__module__
        register_method(
            name,
            search=search,
            view=backbone.view,
            network=True,
            defaults=defaults,
            shared_options=(build, NetworkOptions),
            together=together,
        )(method)
        BACKBONES[name] = backbone
        return build

    return register
