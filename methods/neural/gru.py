"""A GRU that trains faster on the CPU, where PyTorch's own is a loop of some forty small operations a step."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmark import Array


class LeanGRU(nn.GRU):
    """One layer of `nn.GRU`, batch first and from a zero state. It predicts, and trains on a GPU, as `nn.GRU` does."""

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        if x.device.type != "cpu" or not torch.is_grad_enabled():
            return super().forward(x)  # whose rounding does not depend on an example's place in the batch
        batch, length, _ = x.shape
        with_ones = functional.pad(x, (0, 1), value=1.0)
        steps = with_ones.flatten(1).T.contiguous().view(length, -1, batch)
        # From here on it is steps × directions × features × batch.
        read = torch.stack([steps, steps.flip(0)] if self.bidirectional else [steps], dim=1)
        states = _Recurrence.apply(self._matrix("ih") @ read, self._matrix("hh"))  # type: ignore[no-untyped-call]
        onward, *backward = states.unbind(1)
        outputs = torch.cat([onward, *(each.flip(0) for each in backward)], dim=1)
        return outputs.permute(2, 0, 1), states[-1].mT

    def _matrix(self, part: str) -> Tensor:
        """The weights of the input, "ih", or of the state, "hh", for each direction. The last column is the bias."""
        names = [f"{part}_l0", f"{part}_l0_reverse"] if self.bidirectional else [f"{part}_l0"]
        weights = torch.stack([self.get_parameter(f"weight_{name}") for name in names])
        biases = torch.stack([self.get_parameter(f"bias_{name}") for name in names])
        return torch.dstack([weights, biases])


class _Recurrence(torch.autograd.Function):
    """The states, from the inputs' share of the gates, in the weights' precision.

    The steps are NumPy's: on arrays this small a call takes half as long as PyTorch's, and its tanh a tenth.
    """

    @staticmethod
    def forward(context: Any, given: Tensor, weights: Tensor) -> Tensor:
        gates = given.to(weights.dtype, copy=True).numpy()
        matrix = weights.detach().numpy()
        steps, directions, _, batch = gates.shape
        units = matrix.shape[2] - 1
        recalled = np.empty_like(gates)  # the state's share of the gates
        held = np.ones((steps + 1, directions, units + 1, batch), gates.dtype)  # each state, and ones for the bias
        states = held[:, :, :units]
        states[0] = 0
        for gate, own, whole, before, after in zip(gates, recalled, held, states, states[1:], strict=False):
            np.matmul(matrix, whole, out=own)
            switches = gate[:, : 2 * units]
            switches[:] = _sigmoid(switches + own[:, : 2 * units])
            reset, update = switches[:, :units], switches[:, units:]
            candidate = gate[:, 2 * units :]
            np.tanh(candidate + reset * own[:, 2 * units :], out=candidate)
            np.add(candidate, update * (before - candidate), out=after)
        context.kept = matrix, gates, recalled[:, :, 2 * units :], held[:-1], given.dtype
        return torch.from_numpy(states[1:])

    @staticmethod
    def backward(context: Any, *given: Tensor) -> tuple[Tensor, Tensor]:
        matrix, gates, recalled, held, precision = context.kept
        steps, directions, _, batch = gates.shape
        units = matrix.shape[2] - 1
        reset, update, candidate = np.split(gates, 3, axis=2)

        # The slope of each new state by the state's share of each gate, for all steps at once.
        d_gates = np.empty_like(gates)
        d_reset, d_update, d_candidate = np.split(d_gates, 3, axis=2)
        taken = 1 - update
        by_candidate = taken * (1 - candidate * candidate)
        np.multiply(by_candidate, reset, out=d_candidate)
        np.multiply(d_candidate * recalled, 1 - reset, out=d_reset)
        np.multiply((held[:, :, :units] - candidate) * update, taken, out=d_update)

        # Back through time, where each slope is multiplied by its state's gradient.
        d_states = given[0].numpy().copy()
        back = matrix[:, :, :units].mT.copy()
        by_gate = d_gates.reshape(steps, directions, 3, units, batch)
        for step in reversed(range(steps)):
            by_gate[step] *= d_states[step, :, None]
            if step:
                d_states[step - 1] += d_states[step] * update[step] + back @ d_gates[step]

        d_given = torch.from_numpy(d_gates).to(precision)
        d_weights = (d_given @ torch.from_numpy(held).to(precision).mT).sum(dim=0)
        d_given[:, :, 2 * units :] = torch.from_numpy(d_states * by_candidate)  # the input's share is not reset
        return d_given, d_weights


def _sigmoid(x: Array) -> Array:
    return np.asarray(np.tanh(x * 0.5) * 0.5 + 0.5)
