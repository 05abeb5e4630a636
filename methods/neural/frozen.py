"""What a frozen, pretrained network sees in each window, as a view: computed once for all folds, trials and methods."""

from __future__ import annotations

import functools
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from benchmark import Array, Joined, SampledWindows, View

from .weights import Weights

if TYPE_CHECKING:
    from torch import nn

CPU_BATCH = 8
GPU_BATCH = 64


@dataclass(frozen=True, kw_only=True)
class Frozen(SampledWindows):
    """One vector a window. A batch never holds windows of two recordings."""

    weights: Weights
    device: str = "cpu"
    bfloat16: bool = False  # where the hardware has it

    uses_gpu: ClassVar[bool] = True

    @abstractmethod
    def load(self) -> nn.Module:
        """The network, in float32 and on the CPU."""

    @abstractmethod
    def needs(self, tensor: str) -> bool:
        """Whether the checkpoint's tensor of this name is one of the network's parameters."""

    def embed(self, windows: Array, prepare: Callable[[Array], Array]) -> Array:
        """The network's output for what `prepare` makes of each window."""
        import torch

        from .devices import or_cpu, running_on

        vectors = []
        with running_on(or_cpu(self.device)) as device, torch.no_grad():
            network = _loaded(self, device.type)
            size = CPU_BATCH if device.type == "cpu" else GPU_BATCH
            for first in range(0, len(windows), size):
                batch = np.stack([prepare(window) for window in windows[first : first + size]])
                vectors.append(network(torch.from_numpy(batch).to(device)).float().cpu())
        return torch.cat(vectors).numpy()

    def names(self, channels: tuple[str, ...]) -> tuple[str, ...]:
        return (self.weights.source,)


def frozen_parameters(view: View | None) -> int:
    """Of the networks in a view. A prediction needs them as much as those that were trained."""
    if isinstance(view, Joined):
        return sum(frozen_parameters(each) for each in view.parts)
    if isinstance(view, Frozen):
        return sum(size for name, size in view.weights.sizes().items() if view.needs(name))
    return 0


@functools.lru_cache(maxsize=2)
def _loaded(view: Frozen, device: str) -> nn.Module:
    import torch

    from .devices import has_bfloat16

    network = view.load().to(device)
    halved = view.bfloat16 and has_bfloat16(torch.device(device), network)
    return network.to(torch.bfloat16) if halved else network
