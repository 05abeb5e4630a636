"""The backbones that strategies can choose from, by name."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from benchmark import BenchError, View, view_of

from .recipes import Recipe

if TYPE_CHECKING:
    from torch import nn

Options = Mapping[str, Any]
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
        self.enlist()

    @property
    def is_built_in(self) -> bool:
        return self.build.__module__.partition(".")[0] == __name__.partition(".")[0]

    def enlist(self) -> None:
        (BUILT_IN if self.is_built_in else PLUGGED_IN)[self.name] = self

    def own(self, options: Options) -> dict[str, Any]:
        """Its own options: the defaults of `build`, replaced by those among `options`."""
        parameters = inspect.signature(self.build).parameters.values()
        defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
        return {name: options.get(name, default) for name, default in defaults.items()}

    def view(self, options: Options, budget: str) -> View:
        window = options.get("window") or self.defaults.get("window")
        stride = options.get("stride") or self.defaults.get("stride")
        if self.reads == "windows" and budget != "paper" and window is None:
            window = CAPPED_WINDOW
            stride = stride or CAPPED_WINDOW // 2
        settled = {**options, **self.own(options), "window": window, "stride": stride}
        return self.reads(settled, budget) if callable(self.reads) else view_of(self.reads, settled, budget)


BUILT_IN: dict[str, Backbone] = {}
PLUGGED_IN: dict[str, Backbone] = {}
UNLISTED: dict[str, Backbone] = {}  # built-in ones that are part of one method, and no value for `backbone=`


def backbone_named(name: str, *, built_in: bool = False) -> Backbone:
    """A plugin's backbone hides a built-in one of its name, unless that one is asked for."""
    known = BUILT_IN | UNLISTED if built_in else BUILT_IN | PLUGGED_IN
    if name not in known:
        raise BenchError(f'Unknown backbone "{name}". Choose from {", ".join(sorted(known))}.')
    return known[name]
