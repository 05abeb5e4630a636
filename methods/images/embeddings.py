"""What a frozen network sees in each scalogram, as a view: computed once for all folds, trials and methods."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from benchmark import Array, Scalograms, Windowing

from .weights import Weights

if TYPE_CHECKING:
    from .pretrained import Pretrained

CPU_BATCH, GPU_BATCH = 4, 64


@dataclass(frozen=True, kw_only=True)
class Embeddings(Scalograms):
    """One vector a window, in float32. A batch never holds pictures of two recordings."""

    weights: Weights
    device: str = "cpu"

    def compute(self, signal: Array, cut: Windowing) -> Array:
        import torch

        from ..neural.devices import or_cpu, running_on

        windows, vectors = self.windows(signal, cut), []
        with running_on(or_cpu(self.device)) as device, torch.no_grad():
            network, batch = _loaded(self.weights, device.type), CPU_BATCH if device.type == "cpu" else GPU_BATCH
            for first in range(0, len(windows), batch):
                pictures = np.stack([self.draw(window) for window in windows[first : first + batch]])
                vectors.append(network(torch.from_numpy(pictures).to(device)))
            return torch.cat(vectors).cpu().numpy()

    def names(self, channels: tuple[str, ...]) -> tuple[str, ...]:
        return (self.weights.source,)


@functools.lru_cache(maxsize=2)
def _loaded(weights: Weights, device: str) -> Pretrained:
    import torch

    from .pretrained import Pretrained

    network: Pretrained = Pretrained(weights).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return network
