"""The stack of the deep ensemble paper.

"A meta-learning strategy based on deep ensemble learning for tool condition monitoring of machining processes"
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from benchmark import BenchError, Learner, MethodName, Task, View, register_method

from .neural import Blueprint, NetworkOptions, Recipe, backbone_named, network_search, register_backbone

if TYPE_CHECKING:
    from torch import nn

DEFAULTS = {"window": 250, "stride": 25}
STANDARD = Recipe(epochs=100, patience=20, l2=1e-5, root=True, examples=8192, width=64, bfloat16=True)
PAPER = replace(STANDARD, epochs=1000, patience=50, rate=1e-4, decay="constant", examples=None, pooled=None, patch=1)


def _depth(blueprint: Blueprint, usual: int, published: int) -> int:
    """The paper adds two layers to each learner that reads a single channel."""
    return (published if blueprint.budget == "paper" else usual) + 2 * (blueprint.channels == 1)


@register_backbone("del-lstm", standard=STANDARD, paper=PAPER, defaults=DEFAULTS)
def del_lstm(blueprint: Blueprint) -> nn.Module:
    """The deep ensemble's LSTM on raw windows, alone."""
    from .neural.backbones import Recurrent

    return Recurrent(blueprint, "lstm", [blueprint.width] * _depth(blueprint, 1, 2))


@register_backbone("del-bigru", standard=STANDARD, paper=PAPER, defaults=DEFAULTS)
def del_bigru(blueprint: Blueprint) -> nn.Module:
    """The deep ensemble's bidirectional GRU on raw windows, alone."""
    from .neural.backbones import Recurrent

    return Recurrent(blueprint, "bigru", [blueprint.width // 2] * _depth(blueprint, 1, 2))


@register_backbone("del-cnn", standard=STANDARD, paper=replace(PAPER, epochs=4000, patience=200), defaults=DEFAULTS)
def del_cnn(blueprint: Blueprint) -> nn.Module:
    """The deep ensemble's convolutional network on raw windows, alone."""
    from .neural.backbones import Convolutional

    return Convolutional(blueprint, _depth(blueprint, 3, 3))


def _view(options: Mapping[str, Any], budget: str) -> View:
    view, *others = (backbone_named(name).view(options, budget) for name in options["backbone"])
    if any(other != view for other in others):
        raise BenchError(f"del: the backbones {'+'.join(options['backbone'])} read different views. Stack one kind.")
    return view


@register_method(
    "del", search=network_search, view=_view, network=True, defaults=DEFAULTS, shared_options=[NetworkOptions]
)
def deep_ensemble(
    task: Task, backbone: tuple[MethodName, ...] = ("del-lstm", "del-bigru", "del-cnn"), **options: Any
) -> Learner:
    """An LSTM, a BiGRU and a CNN on raw windows, stacked under a dense meta-learner.

    backbone: the base learners.
    """
    from .neural.learner import NetworkLearner, Plan
    from .neural.stacking import stack

    plans = [Plan(backbone_named(name), options) for name in backbone]
    return NetworkLearner(task, replace(plans[0], strategy=partial(stack, plans=plans)))
