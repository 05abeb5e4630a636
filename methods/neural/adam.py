"""Adam through PyTorch's functional interface.

`torch.optim.Adam` does the same sums, but its imports take a second, and its checks a tenth of a small step.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.optim.adam import adam


@dataclass(frozen=True)
class Moments:
    """What Adam remembers of one tensor of weights."""

    mean: Tensor
    square: Tensor
    steps: Tensor

    @classmethod
    def of(cls, weights: Tensor) -> Moments:
        return cls(torch.zeros_like(weights), torch.zeros_like(weights), weights.new_zeros(()))


@torch.no_grad()
def adam_step(
    weights: Sequence[Tensor], gradients: Sequence[Tensor], moments: Sequence[Moments], rate: float, l2: float
) -> None:
    """With the usual constants, and as if `l2` times the sum of the squared weights were part of the loss."""
    adam(
        params=list(weights),
        grads=list(gradients),
        exp_avgs=[each.mean for each in moments],
        exp_avg_sqs=[each.square for each in moments],
        max_exp_avg_sqs=[],
        state_steps=[each.steps for each in moments],
        fused=True,
        amsgrad=False,
        beta1=0.9,
        beta2=0.999,
        lr=rate,
        weight_decay=2 * l2,
        eps=1e-8,
        maximize=False,
    )
