"""A GRU that trains faster on the CPU, where PyTorch's own is a loop of some forty small operations a step."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional


class LeanGRU(nn.GRU):
    """One layer of `nn.GRU`, batch first and from a zero state. It predicts, and trains on a GPU, as `nn.GRU` does."""

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        if x.device.type != "cpu" or not torch.is_grad_enabled():
            return super().forward(x)  # whose rounding does not depend on an example's place in the batch
        each: Any = self.all_weights
        w_input, w_state, b_input, b_state = map(torch.stack, zip(*each, strict=True))
        # From here on it is steps × directions × features × batch, and the last column of the weights is the bias.
        steps = functional.pad(x, (0, 1), value=1.0).flatten(1).T.contiguous().view(x.shape[1], -1, len(x))
        read = torch.stack([steps, steps.flip(0)] if self.bidirectional else [steps], dim=1)
        given = torch.dstack([w_input, b_input]) @ read
        states = _Recurrence.apply(given, torch.dstack([w_state, b_state]))  # type: ignore[no-untyped-call]
        onward, *backward = states.unbind(1)
        return torch.cat([onward, *(each.flip(0) for each in backward)], dim=1).permute(2, 0, 1), states[-1].mT


class _Recurrence(torch.autograd.Function):
    """The states, from the inputs' share of the gates, in the weights' precision.

    The steps are NumPy's: on arrays this small a call takes half as long as PyTorch's, and its tanh a tenth.
    """

    @staticmethod
    def forward(context: Any, given: Tensor, weights: Tensor) -> Tensor:
        gates, matrix = given.to(weights.dtype, copy=True).numpy(), weights.detach().numpy()
        steps, directions, _, batch = gates.shape
        units = matrix.shape[2] - 1
        recalled, held = np.empty_like(gates), np.ones((steps + 1, directions, units + 1, batch), gates.dtype)
        states = held[:, :, :units]
        states[0] = 0
        for gate, own, whole, before, after in zip(gates, recalled, held, states, states[1:], strict=False):
            np.matmul(matrix, whole, out=own)
            switches, candidate = gate[:, : 2 * units], gate[:, 2 * units :]
            switches[:] = np.tanh((switches + own[:, : 2 * units]) * 0.5) * 0.5 + 0.5  # the sigmoid
            np.tanh(candidate + switches[:, :units] * own[:, 2 * units :], out=candidate)
            np.add(candidate, switches[:, units:] * (before - candidate), out=after)
        context.kept = matrix, gates, recalled[:, :, 2 * units :], held[:-1], given.dtype
        return torch.from_numpy(states[1:])

    @staticmethod
    def backward(context: Any, *given: Tensor) -> tuple[Tensor, Tensor]:
        matrix, gates, recalled, held, precision = context.kept
        reset, update, candidate = np.split(gates, 3, axis=2)
        d_gates = np.empty_like(gates)  # first the slopes of the next state, then times that state's gradient
        d_reset, d_update, d_candidate = np.split(d_gates, 3, axis=2)
        taken = 1 - update
        by_candidate = taken * (1 - candidate * candidate)
        np.multiply(by_candidate, reset, out=d_candidate)
        np.multiply(d_candidate * recalled, 1 - reset, out=d_reset)
        np.multiply((held[:, :, :-1] - candidate) * update, taken, out=d_update)
        d_states, back = given[0].numpy().copy(), matrix[:, :, :-1].mT.copy()
        by_gate = d_gates.reshape(*gates.shape[:2], 3, *d_states.shape[2:])
        for step in reversed(range(len(gates))):
            by_gate[step] *= d_states[step, :, None]
            if step:
                d_states[step - 1] += d_states[step] * update[step] + back @ d_gates[step]
        d_given = torch.from_numpy(d_gates).to(precision)
        d_weights = (d_given @ torch.from_numpy(held).to(precision).mT).sum(dim=0)
        d_given[:, :, -d_states.shape[2] :] = torch.from_numpy(d_states * by_candidate)
        return d_given, d_weights
