"""The stack of the deep ensemble paper.

"A meta-learning strategy based on deep ensemble learning for tool condition monitoring of machining processes"
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from benchmark import BenchError, Learner, MethodName, NotApplicable, Task, View, register_method

from .neural import DEVELOPED_ON, Blueprint, NetworkOptions, Recipe, backbone_named, network_search, register_backbone

if TYPE_CHECKING:
    from torch import nn

DEFAULTS = {"window": 250, "stride": 25}
COMMON = Recipe(l2=1e-5, root=True, width=64, bfloat16=True)
# While the rate is high, an error that is still falling can stay above its best for over ten epochs.
STANDARD = replace(COMMON, epochs=100, patience=10, growing_patience=True, examples=8192)
PAPER = replace(COMMON, epochs=1000, patience=50, rate=1e-4, decay="constant", examples=None, pooled=None, patch=1)


def _depth(blueprint: Blueprint, usual: int, published: int) -> int:
    """The paper adds two layers to each learner that reads a single channel."""
    depth = published if blueprint.budget == "paper" else usual
    return depth + 2 if blueprint.channels == 1 else depth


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


def _describe(options: Mapping[str, Any]) -> str:
    learners = ", ".join(options["backbone"])
    if options["combine"] == "mean" or options["patience"] is None:
        return f"The plain mean of {learners}."
    return f"{learners}, stacked under a dense meta-learner."


@register_method(
    "del",
    search=network_search,
    view=_view,
    network=True,
    developed_on=DEVELOPED_ON,
    defaults=DEFAULTS,
    shared_options=[NetworkOptions],
    describe=_describe,
)
def deep_ensemble(
    task: Task,
    backbone: tuple[MethodName, ...] = ("del-lstm", "del-bigru", "del-cnn"),
    combine: Literal["stack", "mean"] = "stack",
    **options: Any,
) -> Learner:
    """An LSTM, a BiGRU and a CNN on raw windows, stacked under a dense meta-learner.

    backbone: the base learners.
    combine: `mean` leaves the meta-learner out.
    """
    from .neural.setup import Setup
    from .neural.stacking import StackLearner

    if combine == "mean" and options.get("patience", "auto") is None:
        raise NotApplicable("combine changes nothing: with patience=none there is no meta-learner. Leave it out.")
    setups = [Setup(backbone_named(name), options) for name in backbone]
    return StackLearner(task, setups, plain_mean=combine == "mean")
