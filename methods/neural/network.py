"""A backbone with its head, what it is built from, and its answers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.utils.hooks import RemovableHandle

from benchmark import part

from .catalogue import backbone_named
from .examples import Batch, Examples
from .recipes import Blueprint

CHUNK_VALUES = 2**20
MOST_IN_CHUNK = 128
FEWEST_IN_CHUNK = 4


class Output(NamedTuple):
    value: Tensor  # batch × logits, or batch × 1 of a standardised number
    features: Tensor  # what the head reads
    penalty: Tensor | None = None  # the backbone's own loss, such as an autoencoder's
    encoded: Tensor | None = None  # batch × steps × width, of a backbone that has an encoder


class Network(nn.Module):
    """Any backbone under a linear head. Inputs beside the sensors meet its features in one dense layer."""

    def __init__(self, backbone: nn.Module, sample: Batch, outputs: int) -> None:
        super().__init__()
        self.backbone = backbone.to(sample.x.device)
        self.mixed_precision = False
        self.hooks: list[RemovableHandle] = []  # on its layers, for training alone
        with torch.no_grad():
            features = self.eval()._read(sample.x)[0]
        if features.ndim != 2 or len(features) != len(sample.x):
            shapes = f"{tuple(features.shape)} for a batch of {tuple(sample.x.shape)}"
            raise ValueError(f"The backbone returned {shapes}. Return batch × features.")
        width = features.shape[1]
        beside = sample.context.shape[1]
        self.mix = nn.Sequential(nn.Linear(width + beside, width), nn.ReLU()) if beside else None
        self.head = nn.Linear(width, outputs)
        self.to(sample.x.device)  # only now, so that a seed gives the same start on every device

    def forward(self, batch: Batch) -> Output:
        features, *rest = self._read(batch.x)
        features = features.float()
        if self.mix is not None:
            features = self.mix(torch.cat([features, batch.context], dim=1))
        return Output(self.head(features), features, *rest)

    def _read(self, x: Tensor) -> tuple[Tensor, ...]:
        if self.mixed_precision and self.training:
            with torch.autocast(x.device.type, torch.bfloat16):
                read = self.backbone(x)
        else:
            read = self.backbone(x)
        return read if isinstance(read, tuple) else (read,)


@part("architecture")
@dataclass(frozen=True)
class Architecture:
    """A built-in backbone's network: all that builds it again, given one of its examples."""

    backbone: str
    options: Mapping[str, Any]  # the backbone's own
    width: int
    dropout: float
    budget: str
    patch: int | None

    def blueprint(self, sample: Batch, channel_axis: int) -> Blueprint:
        return Blueprint(tuple(sample.x.shape[1:]), channel_axis, self.width, self.dropout, self.budget, self.patch)

    def build(self, sample: Batch, channel_axis: int, outputs: int) -> Network:
        backbone = backbone_named(self.backbone, built_in=True)
        module = backbone.build(self.blueprint(sample, channel_axis), **backbone.own(self.options))
        return Network(module, sample, outputs)


@part("plugin-architecture")
@dataclass(frozen=True)
class PluginArchitecture:
    """A plugin's backbone is kept whole, since it may hold more than its weights, or have read files to be built."""

    module: nn.Module

    def build(self, sample: Batch, channel_axis: int, outputs: int) -> Network:
        return Network(self.module, sample, outputs)


def infer(network: nn.Module, examples: Examples, *, features: bool = False, padded: bool = True) -> Tensor:
    """The network's value, or its features, for each example, in float32.

    padded: fill up the last batch. Kernels round differently at other sizes, so only then is no bit of an example's
        result changed by which others come with it.
    """
    network.eval()
    with torch.no_grad():
        outputs = (network(batch) for batch in _chunks(examples, padded))
        found = torch.cat([output.features if features else output.value for output in outputs])
    return found[: len(examples)]


def _chunks(examples: Examples, padded: bool) -> Iterator[Batch]:
    values = examples.batch(slice(1)).x.numel()
    size = MOST_IN_CHUNK
    while size > FEWEST_IN_CHUNK and size * values > CHUNK_VALUES:
        size //= 2
    for start in range(0, len(examples), size):
        chosen = torch.arange(start, start + size, device=examples.index.device)
        yield examples.batch(chosen.clamp(max=len(examples) - 1) if padded else slice(start, start + size))
