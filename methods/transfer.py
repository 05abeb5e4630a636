"""The networks and strategies of the transfer paper.

"Cross-Condition Tool Wear State Monitoring via Multi-Source Sensor Signal Fusion and Supervised Transfer Learning"
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from benchmark import Learner, MethodName, NonNegative, NotApplicable, Task, View, register_method

from .neural import DEVELOPED_ON, Blueprint, NetworkOptions, Recipe, backbone_named, network_search, register_backbone

if TYPE_CHECKING:
    from torch import nn

Options = Mapping[str, Any]
Method = Callable[..., Learner]

# The first stage, as published, whatever the backbone. The later stages follow from it.
SCHEDULE: dict[str, Any] = {
    "epochs": 50,
    "patience": 10,
    "batch": 64,
    "rate": 1e-3,
    "decay": "plateau",
    "balance": "weights",
}
STANDARD = Recipe(**SCHEDULE, width=16, bfloat16=True)
PAPER = replace(STANDARD, width=64, patch=1, examples=None, pooled=None)


@register_backbone("multiscale", standard=STANDARD, paper=PAPER)
def multiscale(blueprint: Blueprint) -> nn.Module:
    """Parallel convolutions, a BiLSTM and attention on raw windows: the transfer paper's network, trained plainly."""
    from .neural.backbones import MultiScale

    return MultiScale(blueprint)


@register_backbone("cnn-lstm", standard=replace(STANDARD, width=32), paper=replace(PAPER, patch=2))
def cnn_lstm(blueprint: Blueprint) -> nn.Module:
    """A convolution and an LSTM on raw windows."""
    from .neural.backbones import ConvolutionalLSTM

    return ConvolutionalLSTM(blueprint)


def _view(options: Options, budget: str) -> View:
    return backbone_named(options["backbone"]).view(options, budget)


def _search_with_alignment(low: float, high: float) -> Callable[[Any], dict[str, Any]]:
    def search(trial: Any) -> dict[str, Any]:
        return network_search(trial) | {"alignment": trial.suggest_float("alignment", low, high, log=True)}

    return search


def register_strategy(name: str, search: Callable[[Any], Options] = network_search) -> Callable[[Method], Method]:
    """A method that trains any backbone. Its rows say which one they have."""

    def register(method: Method) -> Method:
        summary = (method.__doc__ or "").partition("\n")[0]
        return register_method(
            name,
            search=search,
            view=_view,
            network=True,
            developed_on=DEVELOPED_ON,
            shared_options=[NetworkOptions],
            describe=lambda options: f"{summary} The backbone is {options['backbone']}.",
        )(method)

    return register


def _learner(task: Task, strategy: str, backbone: str, options: Options, **own: float) -> Learner:
    from .neural.adaptation import STRATEGIES
    from .neural.learner import NetworkLearner
    from .neural.setup import Setup

    train, select = STRATEGIES[strategy]
    setup = Setup(backbone_named(backbone), options, partial(train, **own), SCHEDULE, partial(select, task))
    return NetworkLearner(task, setup)


@register_strategy("source-only")
def source_only(task: Task, backbone: MethodName = "multiscale", **options: Any) -> Learner:
    """Train on the other conditions, and never see the target."""
    return _learner(task, "source-only", backbone, options)


@register_strategy("target-only")
def target_only(task: Task, backbone: MethodName = "multiscale", **options: Any) -> Learner:
    """Train on the target's labelled recordings alone."""
    return _learner(task, "target-only", backbone, options)


@register_strategy("finetune")
def finetune(task: Task, backbone: MethodName = "multiscale", **options: Any) -> Learner:
    """Train on the other conditions, then on the target at a lower rate."""
    return _learner(task, "finetune", backbone, options)


@register_strategy("progressive")
def progressive(task: Task, backbone: MethodName = "multiscale", **options: Any) -> Learner:
    """Train on the other conditions, then on the target, then on both: the transfer paper's method."""
    return _learner(task, "progressive", backbone, options)


@register_strategy("dann", search=_search_with_alignment(0.03, 3))
def dann(task: Task, backbone: MethodName = "multiscale", alignment: NonNegative = 1.0, **options: Any) -> Learner:
    """Learn features from which a critic can't tell the domain, then fine-tune on any target labels.

    alignment: the final strength of the reversed gradient.
    """
    return _learner(task, "dann", backbone, options, alignment=alignment)


@register_strategy("coral", search=_search_with_alignment(1, 1000))
def coral(task: Task, backbone: MethodName = "multiscale", alignment: NonNegative = 100.0, **options: Any) -> Learner:
    """Learn features with the same covariance in both domains, then fine-tune on any target labels.

    alignment: the final weight of the CORAL loss.
    """
    if options.get("batch") == 1:
        raise NotApplicable("A batch of one has no covariance, so coral would align nothing. Give batch=2 or more.")
    return _learner(task, "coral", backbone, options, alignment=alignment)
