"""The networks of the distillation paper.

"Research on the Prediction Method for the Wear State of Aerospace Titanium Alloy Cutting Tools Based on Knowledge
Distillation"
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from benchmark import BenchError, DatasetName, Learner, MethodName, NonNegative, Positive, Task, View, register_method

from .neural import Blueprint, NetworkOptions, Recipe, backbone_named, network_search, register_backbone

if TYPE_CHECKING:
    from torch import nn

Encoder = Literal["rnn", "gru", "lstm", "birnn", "bigru", "bilstm", "cnn", "transformer"]
Decoder = Literal[Encoder, "fc"]

DEFAULTS = {"features": ("kd",), "denoise": True, "reduce": "pca"}
STANDARD = Recipe(batch=32, rate=1e-3, decay="constant", examples=1024)
PAPER = replace(STANDARD, epochs=100, batch=4, rate=5e-4, examples=None, pooled=None, width=64)
OWN_FOLD = "fold"


def _search(trial: Any) -> dict[str, Any]:
    return {
        "rate": trial.suggest_categorical("rate", [1e-4, 5e-4, 1e-3]),
        "width": trial.suggest_categorical("width", [16, 32, 64, 128]),
    }


def _search_with_weights(trial: Any) -> dict[str, Any]:
    shares = {name: trial.suggest_float(name, 0.05, 1) for name in ("feature_weight", "response_weight")}
    return _search(trial) | shares


@register_backbone("encdec", view="sequences", standard=STANDARD, paper=PAPER, defaults=DEFAULTS, search=_search)
def encdec(blueprint: Blueprint, encoder: Encoder = "bigru", decoder: Decoder = "gru") -> nn.Module:
    """Any of eight encoders under any of nine decoders, on sequences of window features."""
    from .neural.backbones import EncoderDecoder

    return EncoderDecoder(blueprint, encoder, decoder)


@register_backbone(
    "pcnn-bilstm", view="sequences", standard=STANDARD, paper=PAPER, defaults=DEFAULTS, search=network_search
)
def pcnn_bilstm(blueprint: Blueprint) -> nn.Module:
    """Parallel convolutions and a BiLSTM with a residual path, on sequences of window features."""
    from .neural.backbones import ParallelResidual

    return ParallelResidual(blueprint)


def _view(options: Mapping[str, Any], budget: str) -> View:
    if not options["label_weight"] + options["feature_weight"] + options["response_weight"]:
        raise BenchError("kd: label-weight, feature-weight and response-weight are all 0. Raise one of them.")
    return backbone_named(options["backbone"]).view(options, budget)


@register_method(
    "kd",
    search=_search_with_weights,
    view=_view,
    network=True,
    defaults=DEFAULTS,
    side_data=lambda options: None if options["teacher"] == OWN_FOLD else options["teacher"],
    shared_options=[NetworkOptions],
)
def kd(
    task: Task,
    teacher: DatasetName | None = OWN_FOLD,
    encoder: Encoder = "transformer",
    decoder: Decoder = "bigru",
    label_weight: NonNegative = 0.5,
    feature_weight: NonNegative = 0.25,
    response_weight: NonNegative = 0.25,
    temperature: Positive = 1.0,
    backbone: MethodName = "encdec",
    **options: Any,
) -> Learner:
    """A Transformer student, guided by a BiGRU-GRU teacher's encoder outputs and predictions.

    teacher: what the teacher is trained on: `fold` (the training rows), a data set's name or card, or `none`.
    label-weight, feature-weight, response-weight: the shares of the three losses. They are scaled to sum to 1.
    backbone: the student. `encoder` and `decoder` are those of `encdec`.
    """
    from .neural.learner import NetworkLearner, Plan
    from .neural.teaching import distil

    student = Plan(backbone_named(backbone), options | {"encoder": encoder, "decoder": decoder})
    if teacher is None:
        return NetworkLearner(task, student)
    weights = (label_weight, feature_weight, response_weight)
    strategy = partial(distil, teacher=Plan(backbone_named("encdec"), {}), weights=weights, temperature=temperature)
    return NetworkLearner(task, replace(student, strategy=strategy))
