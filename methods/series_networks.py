"""The networks that a reviewer expects beside a new method for time series."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Le

from benchmark import Array, Count, FilePath, View, Windowing, part, standardise, view_of

from .neural import Blueprint, Recipe, register_backbone
from .neural.frozen import Frozen
from .neural.weights import Weights

if TYPE_CHECKING:
    from torch import nn

CHRONOS = "amazon/chronos-bolt-tiny"

STANDARD = Recipe(epochs=20, patience=8, batch=32, examples=512, pooled=16, width=16, bfloat16=True)
PAPER = replace(STANDARD, epochs=100, patience=20, batch=64, rate=1e-3, examples=None, pooled=None, width=64)
INCEPTION = replace(STANDARD, width=8, dropout=0.0)
INCEPTION_PAPER = replace(PAPER, epochs=1500, patience=50, width=32, dropout=0.0)
TRANSFORMER = replace(STANDARD, width=32, patch=16)
TRANSFORMER_PAPER = replace(PAPER, rate=1e-4, width=128, patch=16)
LINEAR = Recipe(epochs=40, rate=3e-4, l2=1e-3, dropout=0.0, examples=1024)


@register_backbone("inception-time", standard=INCEPTION, paper=INCEPTION_PAPER)
def inception_time(blueprint: Blueprint) -> nn.Module:
    """Six inception modules with shortcuts, on raw windows. With ensemble=5 it is the published InceptionTime."""
    from .neural.series import Inception

    return Inception(blueprint)


@register_backbone("tcn", standard=STANDARD, paper=PAPER)
def tcn(blueprint: Blueprint, kernel: Annotated[int, Ge(2), Le(64)] = 7) -> nn.Module:
    """A temporal convolutional network on raw windows: causal, dilated convolutions with shortcuts.

    kernel: the samples that one convolution reads.
    """
    from .neural.series import TemporalConvolutions

    return TemporalConvolutions(blueprint, kernel)


@register_backbone("transformer", standard=TRANSFORMER, paper=TRANSFORMER_PAPER)
def transformer(blueprint: Blueprint, depth: Annotated[int, Ge(1), Le(48)] = 3) -> nn.Module:
    """A transformer on patches of each channel's raw samples, in the manner of PatchTST.

    depth: transformer layers.
    """
    from .neural.series import PatchTransformer

    return PatchTransformer(blueprint, depth)


@part("chronos-embeddings")
@dataclass(frozen=True, kw_only=True)
class ChronosEmbeddings(Frozen):
    """For each channel of a window: what the encoder sees, and the level and the spread that it is not shown."""

    def compute(self, signal: Array, windowing: Windowing) -> Array:
        windows = self.windows(signal, windowing)
        seen = self.embed(windows, lambda window: standardise(window)[0].astype(np.float32))
        spreads = np.array([standardise(window)[1] for window in windows])
        sizes = np.stack([windows.mean(axis=2), np.log(spreads)], axis=2)
        return np.concatenate([seen, sizes], axis=2, dtype=np.float32).reshape(len(windows), -1)

    def load(self) -> nn.Module:
        from .neural.chronos import ChronosEncoder

        return ChronosEncoder.load(self.weights)

    def needs(self, tensor: str) -> bool:
        return tensor.startswith(("shared.", "input_patch_embedding.", "encoder."))


def _chronos_view(options: Mapping[str, Any], budget: str) -> View:
    weights = Weights.of(options["weights"], "chronos")
    bfloat16 = bool(options.get("bfloat16", "auto"))
    return view_of(ChronosEmbeddings, options, budget, weights=weights, device=options["device"], bfloat16=bfloat16)


def _search_head(trial: Any) -> dict[str, Any]:
    return {
        "rate": trial.suggest_float("rate", 1e-5, 1e-2, log=True),
        "l2": trial.suggest_float("l2", 1e-5, 1.0, log=True),
    }


@register_backbone("chronos", view=_chronos_view, standard=LINEAR, search=_search_head)
def chronos(
    blueprint: Blueprint, weights: FilePath = CHRONOS, windows: Count | Literal["auto", "all"] = "auto"
) -> nn.Module:
    """A linear head on the frozen encoder of Chronos-Bolt, a pretrained model of time series.

    weights: a Hugging Face name, or a folder.
    windows: how many of a recording are embedded.
    """
    from torch import nn

    return nn.Dropout(blueprint.dropout)
