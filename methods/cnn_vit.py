"""The method of "A Hybrid Deep Learning Framework for Fault Diagnosis in Milling Machines", and its two branches."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

from annotated_types import Ge, Le

from benchmark import Count, FilePath, Joined, Learner, NotApplicable, Task, View, register_method, view_of

from .images.embeddings import Embeddings
from .neural import DEVELOPED_ON, Backbone, Blueprint, NetworkOptions, Recipe, network_search
from .neural.catalogue import UNLISTED
from .neural.weights import Weights

if TYPE_CHECKING:
    from torch import nn

RESNET = "microsoft/resnet-18"
VIT = "timm/vit_small_patch16_224.augreg_in21k_ft_in1k"

FROZEN = Recipe(epochs=30, patience=8, rate=1e-3, dropout=0.0, width=512, examples=1024)
FROZEN_PAPER = replace(FROZEN, epochs=100, patience=20, examples=None)
TUNED = replace(FROZEN, epochs=4, batch=16, rate=1e-4, examples=128, bfloat16=True)
TUNED_PAPER = replace(TUNED, epochs=30, batch=32, examples=None)
TUNED_SIZES = {"quick": 32, "standard": 96, "paper": 224}


@dataclass(frozen=True)
class FusionOptions:
    """The pictures, the vote, and whether the pretrained branches learn."""

    edges: bool = True
    scales: Literal["log", "linear"] = "log"
    size: Annotated[int, Ge(32), Le(1024)] | Literal["auto"] = "auto"
    windows: Count | Literal["auto", "all"] = "auto"
    learners: tuple[Literal["svm", "linear", "mlp"], ...] = ("svm", "linear", "mlp")
    vote: Literal["weighted", "majority"] = "weighted"
    finetune: bool = False


def _fused(blueprint: Blueprint, branches: Sequence[Any] = ()) -> nn.Module:
    from .images.fusion import Fused

    return Fused(blueprint, branches)


DENSE = Backbone("dense", _fused, "scalograms", FROZEN, FROZEN_PAPER, scaled=False)
FINE_TUNING = Backbone("fine-tuning", _fused, "scalograms", TUNED, TUNED_PAPER, scaled=False)
UNLISTED.update({backbone.name: backbone for backbone in (DENSE, FINE_TUNING)})


def _view(branches: tuple[str, ...], options: Mapping[str, Any], budget: str) -> View:
    if options["finetune"]:
        return view_of("scalograms", options, budget, edges=options["edges"], size=TUNED_SIZES[budget])
    given = {"edges": options["edges"], "device": options["device"], "bfloat16": bool(options["bfloat16"])}
    parts = [view_of(Embeddings, options, budget, weights=Weights.of(options[name]), **given) for name in branches]
    return Joined.of(*parts)


def _register(name: str, *branches: str) -> Callable[[Callable[..., Learner]], Callable[..., Learner]]:
    shared = [FusionOptions, NetworkOptions]
    return register_method(
        name,
        search=network_search,
        view=partial(_view, branches),
        network=True,
        developed_on=DEVELOPED_ON,
        shared_options=shared,
    )


def _learner(task: Task, sources: tuple[str, ...], options: Mapping[str, Any]) -> Learner:
    from .images.voting import VotingLearner
    from .neural.setup import Setup

    own = FusionOptions(**{each.name: options[each.name] for each in fields(FusionOptions) if each.name in options})
    learners = sorted(set(own.learners))
    majority = own.vote == "majority"
    if majority and len(learners) == 1:
        raise NotApplicable("vote changes nothing: there is one learner. Leave it out.")
    tuned = [Weights.of(source) for source in sources] if own.finetune else []
    return VotingLearner(task, Setup(FINE_TUNING if own.finetune else DENSE, options), tuned, learners, majority)


@_register("cnn-vit", "resnet", "vit")
def cnn_vit(task: Task, resnet: FilePath = RESNET, vit: FilePath = VIT, **options: Any) -> Learner:
    """Pretrained ResNet-18 and ViT-S/16 on scalograms, fused in a dense layer, under a vote of three learners.

    resnet, vit: the weights of each branch, as a Hugging Face name or a folder.
    edges: draw Canny's edges on the scalograms.
    size, windows: the side of a picture, and how many windows of a recording are drawn.
    learners: who votes. Give one to see it alone.
    finetune: train the branches too. Otherwise each picture is embedded once.
    """
    return _learner(task, (resnet, vit), options)


@_register("resnet", "resnet")
def resnet_alone(task: Task, resnet: FilePath = RESNET, **options: Any) -> Learner:
    """cnn-vit with its ResNet-18 branch alone."""
    return _learner(task, (resnet,), options)


@_register("vit", "vit")
def vit_alone(task: Task, vit: FilePath = VIT, **options: Any) -> Learner:
    """cnn-vit with its ViT-S/16 branch alone."""
    return _learner(task, (vit,), options)
