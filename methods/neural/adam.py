"""Adam as one call of PyTorch's fused kernel.

`torch.optim.Adam` does the same sums, but its imports take a second, and its checks a tenth of a small step.
"""

from __future__ import annotations

from collections.abc import Iterable

import torch
from torch import Tensor

from .recipes import Recipe


class Adam:
    """With the usual constants. A weight without a gradient is left as it is."""

    def __init__(self, weights: Iterable[Tensor], recipe: Recipe) -> None:
        self.rate, self.decay = recipe.rate, 2 * recipe.l2
        self.states = [(each, torch.zeros_like(each), torch.zeros_like(each), each.new_zeros(())) for each in weights]

    @torch.no_grad()
    def step(self) -> None:
        rows = [(weight, weight.grad, *rest) for weight, *rest in self.states if weight.grad is not None]
        *tensors, steps = map(list, zip(*rows, strict=True))
        torch._foreach_add_(steps, 1)
        constants = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False}
        torch.ops.aten._fused_adam_.default(*tensors, [], steps, lr=self.rate, weight_decay=self.decay, **constants)
