"""Layers that run one batch for each of several networks at once, so that they share the cost of each call.

A layer's weights are members × outputs × columns: each member's weights and biases, side by side in one matrix.
The batch is the last axis of everything else, so that each gate is one contiguous block.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

GATES = 4  # in PyTorch's order: input, forget, candidate, output
BIASES = 2


def linear_abreast(x: Tensor, weights: Tensor) -> Tensor:
    """`nn.Linear` from members × features × batch to members × batch × outputs.

    It is no matrix product, whose rounding at this size would depend on the number of members.
    """
    products = x.mT.unsqueeze(2) * weights[:, None, :, :-1]
    return products.sum(dim=3) + weights[:, None, :, -1]


class _Step(NamedTuple):
    """The parts of a layer's arrays that belong to one step of the sequences."""

    read: Tensor  # the inputs, the last state, and ones for the two biases
    sums: Tensor  # of all gates. They become the gates, and on the way back the sums' gradient
    enter: Tensor
    forget: Tensor
    candidate: Tensor
    leave: Tensor
    switches: Tensor  # the first two gates
    inner: Tensor  # the three that act on the cell
    entered: Tensor  # the input gate times the candidate
    retained: Tensor  # the forget gate times the last cell
    squashed: Tensor  # the new cell's tanh
    state: Tensor
    d_read: Tensor
    d_recalled: Tensor  # its part for the last state

    @classmethod
    def of(cls, read: Tensor, state: Tensor, d_read: Tensor, features: int) -> _Step:
        members, units, batch = state.shape
        gates = state.new_empty(members, GATES, units, batch)
        enter, forget, candidate, leave = gates.unbind(dim=1)
        entered, retained, squashed = state.new_empty(3, members, units, batch)
        return cls(
            read=read,
            sums=gates.flatten(1, 2),
            enter=enter,
            forget=forget,
            candidate=candidate,
            leave=leave,
            switches=gates[:, :2],
            inner=gates[:, :3],
            entered=entered,
            retained=retained,
            squashed=squashed,
            state=state,
            d_read=d_read,
            d_recalled=d_read[:, features:-BIASES],
        )


class LSTMAbreast:
    """`nn.LSTM` and its gradients, for steps × members × features × batch, in the precision of that sample.

    It works in place on arrays that are laid out once, since making and slicing them takes as long as small sums do.
    So each result holds only until the next call.
    """

    def __init__(self, sample: Tensor, weights: Tensor, gradient: Tensor) -> None:
        """`forward` reads the weights as they then are, and `backward` sets their gradient."""
        steps, members, features, batch = sample.shape
        units, columns = weights.shape[1] // GATES, weights.shape[2]
        self.weights = weights
        self.gradient = gradient
        self._rounded = sample.new_empty(weights.shape)

        read = sample.new_ones(steps + 1, members, columns, batch)
        states = read[:, :, features:-BIASES]
        states[0] = 0
        self._inputs = read[:steps, :, :features]
        self.states = states[1:]

        d_read = sample.new_empty(steps, members, columns, batch)
        self.d_inputs = d_read[:, :, :features]

        self._cell = sample.new_empty(members, units, batch)  # on the way back, its gradient
        self._spare = torch.empty_like(self._cell)
        self._wide = torch.empty_like(self._cell, dtype=torch.promote_types(sample.dtype, torch.float32))
        self._steps = [_Step.of(read[step], self.states[step], d_read[step], features) for step in range(steps)]

    def forward(self, x: Tensor) -> Tensor:
        """The state after each step."""
        self._inputs.copy_(x)
        self._rounded.copy_(self.weights)
        cell = self._cell.zero_()
        for step in self._steps:
            torch.bmm(self._rounded, step.read, out=step.sums)
            step.switches.sigmoid_()
            step.leave.sigmoid_()
            self._tanh(step.candidate, out=step.candidate)
            torch.mul(step.enter, step.candidate, out=step.entered)
            torch.mul(step.forget, cell, out=step.retained)
            torch.add(step.entered, step.retained, out=cell)
            self._tanh(cell, out=step.squashed)
            torch.mul(step.leave, step.squashed, out=step.state)
        return self.states

    def backward(self, d_states: Tensor, *, to_inputs: bool) -> None:
        """Once after each `forward`. It overwrites `d_states`, and with `to_inputs` it also sets `d_inputs`."""
        back = self._rounded.mT
        self._cell.zero_()
        later = None
        for step, d_state in reversed(list(zip(self._steps, d_states, strict=True))):
            if later:
                d_state.add_(later.d_recalled)
            self._through_cell(step, d_state)
            if to_inputs or step is not self._steps[0]:
                torch.bmm(back, step.sums, out=step.d_read)
            later = step
        d_sums = torch.cat([step.sums for step in self._steps], dim=2)
        read = torch.cat([step.read for step in self._steps], dim=2)
        self.gradient.copy_(torch.bmm(d_sums, read.mT))

    def _through_cell(self, step: _Step, d_state: Tensor) -> None:
        """Write the gradient of the gates' sums over the gates. The cell's becomes that of the step before.

        A sigmoid s has the slope s − s², and a tanh t has 1 − t². Each `addcmul(a, b, c, value=-1)` is a − b × c.
        """
        by_state = torch.addcmul(step.leave, step.state, step.squashed, value=-1, out=self._spare)
        d_cell = torch.addcmul(self._cell, d_state, by_state, out=self._spare)
        torch.mul(d_cell, step.forget, out=self._cell)
        torch.addcmul(step.enter, step.entered, step.candidate, value=-1, out=step.candidate)
        torch.addcmul(step.entered, step.entered, step.enter, value=-1, out=step.enter)
        torch.addcmul(step.retained, step.retained, step.forget, value=-1, out=step.forget)
        torch.addcmul(step.state, step.state, step.leave, value=-1, out=step.leave)
        step.inner.mul_(d_cell.unsqueeze(1))
        step.leave.mul_(d_state)

    def _tanh(self, x: Tensor, out: Tensor) -> None:
        """NumPy's, which is quicker than PyTorch's, copies included."""
        wide = self._wide.copy_(x).numpy()
        np.tanh(wide, out=wide)
        out.copy_(self._wide)
