"""Layers that run one batch for each of several networks at once, so that they share the cost of each call.

A layer's weights are members × outputs × columns: each member's weights and biases, side by side in one matrix.
The batch is the last axis of everything else, so that each gate is one contiguous block.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

GATES = 4  # in PyTorch's order: input, forget, candidate, output


def linear_abreast(x: Tensor, weights: Tensor) -> Tensor:
    """`nn.Linear` from members × features × batch to members × batch × outputs.

    It is no matrix product, whose rounding at this size would depend on the number of members.
    """
    products = x.mT.unsqueeze(2) * weights[:, None, :, :-1]
    return products.sum(dim=3) + weights[:, None, :, -1]


def lstm_abreast(x: Tensor, weights: Tensor) -> Tensor:
    """`nn.LSTM`'s states for steps × members × features × batch, in the precision of its arguments."""
    states: Tensor = _LSTM.apply(x, weights)  # type: ignore[no-untyped-call]
    return states


class _Cell(NamedTuple):
    """What the backward pass needs of one step."""

    gates: Tensor  # after the sigmoid
    candidate: Tensor
    entered: Tensor  # the input gate times the candidate
    retained: Tensor  # the forget gate times the last cell
    squashed: Tensor  # the new cell's tanh
    state: Tensor


class _LSTM(torch.autograd.Function):
    """Its own backward pass spares autograd's copies."""

    @staticmethod
    def forward(context: Any, x: Tensor, weights: Tensor) -> Tensor:
        steps, members, features, batch = x.shape
        units = weights.shape[1] // GATES
        read = x.new_empty(steps + 1, members, weights.shape[2], batch)
        inputs, states, ones = torch.split(read, [features, units, 2], dim=2)
        inputs[:steps] = x
        states[0] = 0
        ones.fill_(1)  # for the two biases

        cell = x.new_zeros(members, units, batch)
        kept = []
        for step in range(steps):
            gates = torch.bmm(weights, read[step]).view(members, GATES, units, batch)
            enter, forget, raw_candidate, leave = gates.unbind(dim=1)
            candidate = _tanh(raw_candidate)
            gates.sigmoid_()
            entered = enter * candidate
            retained = forget * cell
            cell = entered + retained
            squashed = _tanh(cell)
            state = torch.mul(leave, squashed, out=states[step + 1])
            kept.append(_Cell(gates, candidate, entered, retained, squashed, state))
        context.kept = weights, read[:steps], kept, features
        return states[1:]

    @staticmethod
    def backward(context: Any, *given: Tensor) -> tuple[Tensor | None, Tensor]:
        weights, read, kept, features = context.kept
        steps, members, units, batch = given[0].shape
        inputs = features if context.needs_input_grad[0] else 0
        back = weights[:, :, features - inputs : features + units].contiguous().mT
        d_read = read.new_empty(steps, members, inputs + units, batch)
        d_cell = read.new_zeros(members, units, batch)
        d_sums = []
        for step in reversed(range(steps)):
            d_state = given[0][step]
            if step + 1 < steps:
                d_state = d_state + d_read[step + 1, :, inputs:]
            d_sums.append(_through_cell(kept.pop(), d_state, d_cell))
            if step or inputs:
                torch.bmm(back, d_sums[-1], out=d_read[step])
        d_weights = torch.bmm(torch.cat(d_sums[::-1], dim=2), torch.cat(read.unbind(), dim=2).mT)
        return d_read[:, :, :inputs] if inputs else None, d_weights


def _through_cell(cell: _Cell, d_state: Tensor, d_cell: Tensor) -> Tensor:
    """The gradient of the gates' sums, written over the gates. `d_cell` becomes that of the step before.

    A sigmoid s has the slope s − s², and a tanh t has 1 − t². Each `addcmul(a, b, c, value=-1)` is a − b × c.
    """
    enter, forget, d_candidate, leave = cell.gates.unbind(dim=1)
    by_state = torch.addcmul(leave, cell.state, cell.squashed, value=-1)
    whole = torch.addcmul(d_cell, d_state, by_state)
    torch.mul(whole, forget, out=d_cell)
    torch.addcmul(enter, cell.entered, cell.candidate, value=-1, out=d_candidate)
    torch.addcmul(cell.entered, cell.entered, enter, value=-1, out=enter)
    torch.addcmul(cell.retained, cell.retained, forget, value=-1, out=forget)
    torch.addcmul(cell.state, cell.state, leave, value=-1, out=leave)
    cell.gates[:, :3].mul_(whole.unsqueeze(1))
    leave.mul_(d_state)
    return cell.gates.flatten(1, 2)


def _tanh(x: Tensor) -> Tensor:
    """NumPy's, which takes a tenth of the time of PyTorch's."""
    wide = x.float() if x.dtype == torch.bfloat16 else x
    return torch.from_numpy(np.tanh(wide.numpy())).to(x.dtype)
