"""The networks of the distillation paper.

"Research on the Prediction Method for the Wear State of Aerospace Titanium Alloy Cutting Tools Based on Knowledge
Distillation"
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from benchmark import (
    BenchError,
    DatasetName,
    Learner,
    MethodName,
    NonNegative,
    NotApplicable,
    Positive,
    Task,
    View,
    register_method,
)

from .neural import DEVELOPED_ON, Blueprint, NetworkOptions, Recipe, backbone_named, network_search, register_backbone

if TYPE_CHECKING:
    from torch import nn

Encoder = Literal["rnn", "gru", "lstm", "birnn", "bigru", "bilstm", "cnn", "transformer"]
Decoder = Literal[Encoder, "fc"]

DEFAULTS = {"features": ("kd",), "denoise": True, "reduce": "pca"}
STANDARD = Recipe(batch=32, rate=1e-3, decay="constant", examples=1024)
PAPER = replace(STANDARD, epochs=100, batch=4, rate=5e-4, examples=None, pooled=None, width=64)
RATES = (1e-4, 5e-4, 1e-3)  # the paper chooses among these
OWN_FOLD = "fold"
UNTRAINED = "untrained"
STUDENT = {"encoder": "transformer", "decoder": "bigru"}
TEACHING = {"label_weight": 0.5, "feature_weight": 0.25, "response_weight": 0.25, "temperature": 1.0}


def _search(trial: Any) -> dict[str, Any]:
    """The first three trials are the paper's search: each of its rates, with all else as it is."""
    if trial.number < len(RATES):
        return {"rate": RATES[trial.number], "width": "auto"}
    return {
        "rate": trial.suggest_categorical("rate", RATES),
        "width": trial.suggest_categorical("width", [16, 32, 64, 128]),
    }


def _search_with_weights(trial: Any) -> dict[str, Any]:
    if trial.number < len(RATES):
        return _search(trial)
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


def _side_data(options: Mapping[str, Any]) -> str | None:
    return None if options["teacher"] in (OWN_FOLD, UNTRAINED) else options["teacher"]


def _describe(options: Mapping[str, Any]) -> str:
    is_encdec = options["backbone"] == "encdec"
    student = f"{options['encoder']}-{options['decoder']}" if is_encdec else options["backbone"]
    teacher = options["teacher"]
    if teacher is None:
        return f"The {student} student alone, with no teacher."
    if teacher == OWN_FOLD:
        return f"A {student} student that teaches itself: its BiGRU-GRU teacher learns from the same training rows."
    if teacher == UNTRAINED:
        return f"A {student} student under an untrained BiGRU-GRU teacher, as a control."
    return f"A {student} student, guided by a BiGRU-GRU teacher that was trained on {teacher}."


def _refuse_unused(task: Task, given: Mapping[str, Any]) -> None:
    """`given` has kd's own options."""
    reasons: dict[str, str] = {}
    if given["backbone"] != "encdec":
        reasons |= dict.fromkeys(STUDENT, "the student is no encdec")
    if not task.is_classification or not given["response_weight"]:
        reasons["temperature"] = "no class probabilities are distilled"
    if given["teacher"] is None:
        reasons |= dict.fromkeys(TEACHING, "there is no teacher")
    elif not given["feature_weight"] + given["response_weight"]:
        raise NotApplicable("With feature-weight and response-weight at 0 the teacher has no say. Give teacher=none.")
    for name, reason in reasons.items():
        if given[name] != (STUDENT | TEACHING)[name] and name not in task.searched:
            raise NotApplicable(f"{name.replace('_', '-')} changes nothing: {reason}. Leave it out.")


@register_method(
    "kd",
    search=_search_with_weights,
    view=_view,
    network=True,
    developed_on=DEVELOPED_ON,
    defaults=DEFAULTS,
    side_data=_side_data,
    shared_options=[NetworkOptions],
    describe=_describe,
)
def kd(
    task: Task,
    teacher: DatasetName | None = OWN_FOLD,
    encoder: Encoder = "transformer",
    decoder: Decoder = "bigru",
    label_weight: NonNegative = TEACHING["label_weight"],
    feature_weight: NonNegative = TEACHING["feature_weight"],
    response_weight: NonNegative = TEACHING["response_weight"],
    temperature: Positive = TEACHING["temperature"],
    backbone: MethodName = "encdec",
    **options: Any,
) -> Learner:
    """A Transformer student, guided by a BiGRU-GRU teacher's encoder outputs and predictions.

    teacher: what the teacher is trained on: `fold` (the training rows, so that it teaches itself), or a data set's
        name or card. `untrained` gives a teacher of random weights, and `none` the student alone.
    label-weight, feature-weight, response-weight: the shares of the three losses. They are scaled to sum to 1.
    backbone: the student. `encoder` and `decoder` are those of `encdec`.
    """
    from .neural import teachers
    from .neural.learner import NetworkLearner
    from .neural.setup import Setup
    from .neural.teaching import distil

    layers = {"encoder": encoder, "decoder": decoder}
    weights = (label_weight, feature_weight, response_weight)
    teaching = dict(zip(TEACHING, (*weights, temperature), strict=True))
    _refuse_unused(task, {"teacher": teacher, "backbone": backbone, **layers, **teaching})
    student = Setup(backbone_named(backbone), options | layers)
    if teacher is None:
        return NetworkLearner(task, student)
    if teacher != OWN_FOLD and "sensors" not in task.inputs:
        raise NotApplicable("Its teacher reads sensors, and its inputs have none.")
    teachers.check_side(task)
    sources = {OWN_FOLD: teachers.from_the_fold, UNTRAINED: teachers.untrained}
    strategy = partial(
        distil,
        setup=Setup(backbone_named("encdec", built_in=True), {}),
        teacher_of=sources.get(teacher, teachers.from_other_data),
        weights=weights,
        temperature=temperature,
    )
    return NetworkLearner(task, replace(student, strategy=strategy))
