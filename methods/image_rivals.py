"""The networks that the CNN-ViT paper and the distillation paper compare with, trained from scratch."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

from annotated_types import Ge, Le

from benchmark import Count, NonNegative, View, view_of

from .images.planes import Planes, PlanesAndSamples
from .neural import Blueprint, Recipe, register_backbone

if TYPE_CHECKING:
    from torch import nn

Scales = Literal["log", "linear"]
Side = Annotated[int, Ge(8), Le(1024)] | Literal["auto"]
Most = Count | Literal["auto", "all"]

STANDARD = Recipe(epochs=20, patience=8, batch=32, examples=512, pooled=16, width=16)
PAPER = replace(STANDARD, epochs=100, patience=20, rate=1e-3, examples=None, pooled=None, width=64, bfloat16=True)


def _view(options: Mapping[str, Any], budget: str, kind: type[Planes] = Planes) -> View:
    return view_of(kind, options, budget)


register_rival = partial(register_backbone, view=_view, standard=STANDARD, paper=PAPER)


@register_rival("cnn1d", view="windows")
def cnn1d(blueprint: Blueprint) -> nn.Module:
    """A convolutional network on raw windows."""
    from .images.rivals import SignalCNN

    return SignalCNN(blueprint)


@register_rival("cwt-cnn")
def cwt_cnn(blueprint: Blueprint, scales: Scales = "linear", size: Side = "auto", windows: Most = "auto") -> nn.Module:
    """A convolutional network on scalograms with linear scales."""
    from .images.rivals import ImageCNN

    return ImageCNN(blueprint)


@register_rival("attention-cnn")
def attention_cnn(
    blueprint: Blueprint, scales: Scales = "log", size: Side = "auto", windows: Most = "auto"
) -> nn.Module:
    """A convolutional network on scalograms, with channel and spatial attention."""
    from .images.rivals import ImageCNN

    return ImageCNN(blueprint, attention=True)


@register_rival("cnn-cae")
def cnn_cae(
    blueprint: Blueprint,
    reconstruction: NonNegative = 1.0,
    scales: Scales = "log",
    size: Side = "auto",
    windows: Most = "auto",
) -> nn.Module:
    """A denoising convolutional autoencoder on scalograms, whose code is classified.

    reconstruction: the weight of the decoder's squared error in the loss.
    """
    from .images.rivals import Autoencoder

    return Autoencoder(blueprint, reconstruction)


@register_rival("vit-attention")
def vit_attention(
    blueprint: Blueprint,
    depth: Annotated[int, Ge(1), Le(48)] = 2,
    scales: Scales = "log",
    size: Side = "auto",
    windows: Most = "auto",
) -> nn.Module:
    """Convolutions on each sensor's scalogram, and a transformer that fuses the sensors.

    depth: transformer layers.
    """
    from .images.rivals import SensorTransformer

    return SensorTransformer(blueprint, depth)


@register_rival("fusion-1d2d", view=partial(_view, kind=PlanesAndSamples), scaled=False)
def fusion_1d2d(blueprint: Blueprint, scales: Scales = "log", size: Side = "auto", windows: Most = "auto") -> nn.Module:
    """Convolutions on raw windows and on their scalograms, each with channel and spatial attention, fused."""
    from .images.rivals import SignalAndImage

    usual = Planes.SIZES[blueprint.budget]
    return SignalAndImage(blueprint, usual if size == "auto" else size)
