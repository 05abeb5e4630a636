"""A backbone with its head."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .examples import Batch, Examples

CHUNK_VALUES, MOST_IN_CHUNK = 2**20, 128


class Output(NamedTuple):
    value: Tensor  # batch × logits, or batch × 1 of standardised wear
    features: Tensor  # what the head reads
    penalty: Tensor | None = None  # the backbone's own loss, such as an autoencoder's
    encoded: Tensor | None = None  # batch × steps × width, of a backbone that has an encoder


class Network(nn.Module):
    """Any backbone under a linear head. Inputs beside the sensors meet its features in one dense layer."""

    def __init__(self, backbone: nn.Module, sample: Batch, outputs: int) -> None:
        super().__init__()
        self.backbone, self.mixed_precision = backbone, False
        with torch.no_grad():
            features = self.eval()._read(sample.x)[0]
        if features.ndim != 2 or len(features) != len(sample.x):
            shapes = f"{tuple(features.shape)} for a batch of {tuple(sample.x.shape)}"
            raise ValueError(f"The backbone returned {shapes}. Return batch × features.")
        width, beside = features.shape[1], sample.context.shape[1]
        self.mix = nn.Sequential(nn.Linear(width + beside, width), nn.ReLU()) if beside else None
        self.head = nn.Linear(width, outputs)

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


def infer(network: nn.Module, examples: Examples, features: bool = False) -> Tensor:
    """The network's value, or its features, for each example, in float32."""
    network.eval()
    with torch.no_grad():
        outputs = (network(batch) for batch in _chunks(examples))
        return torch.cat([output.features if features else output.value for output in outputs])[: len(examples)]


def _chunks(examples: Examples) -> Iterator[Batch]:
    """Batches of one size, the last one padded: kernels round differently at other sizes."""
    size = MOST_IN_CHUNK
    while size > 4 and size * examples.batch(slice(1)).x.numel() > CHUNK_VALUES:
        size //= 2
    for start in range(0, len(examples), size):
        chosen = torch.arange(start, start + size, device=examples.index.device)
        yield examples.batch(chosen.clamp(max=len(examples) - 1))
