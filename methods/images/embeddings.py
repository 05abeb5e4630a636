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

    def compute(self, signal: Array, windowing: Windowing) -> Array:
        return self.embed(self.windows(signal, windowing), self.draw)

    def load(self) -> nn.Module:
        from .pretrained import Pretrained

        network = Pretrained.load(self.weights)
        if self.bfloat16:  # the numbers need not be exact then
            network.fold_norms()
        return network.channels_last()

    def needs(self, tensor: str) -> bool:
        return not (tensor.startswith(HEADS) or tensor.endswith(STATISTICS))
