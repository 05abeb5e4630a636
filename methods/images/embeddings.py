"""What a frozen network sees in each scalogram."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from benchmark import Array, Scalograms, Windowing, part

from ..neural.frozen import Frozen

if TYPE_CHECKING:
    from torch import nn

HEADS = ("classifier.", "head.", "pooler.")
STATISTICS = ("running_mean", "running_var", "num_batches_tracked")


@part("embeddings")
@dataclass(frozen=True, kw_only=True)
class Embeddings(Frozen, Scalograms):
    """One vector a picture."""

    def compute(self, signal: Array, cut: Windowing) -> Array:
        return self.embed(self.windows(signal, cut), self.draw)

    def load(self) -> nn.Module:
        import torch

        from .pretrained import Pretrained

        network: nn.Module = Pretrained.load(self.weights).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        return network

    def needs(self, tensor: str) -> bool:
        return not (tensor.startswith(HEADS) or tensor.endswith(STATISTICS))
