"""Layers that run one batch for each of several networks at once, so that they share the cost of each call.

They take members × batch × ..., and hold each member's weights and biases as the columns of one matrix.
Inside, the batch is the last axis, so that each gate is one contiguous block.
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn

aten = torch.ops.aten


class Abreast(nn.Module):
    """Stands in for a layer. `weights` is set before each step, as members × outputs × columns."""

    weights: Tensor


class LinearAbreast(Abreast):
    def forward(self, x: Tensor) -> Tensor:
        return (x.unsqueeze(2) * self.weights[:, None, :, :-1]).sum(dim=3) + self.weights[:, None, :, -1]


class LSTMAbreast(Abreast):
    def forward(self, x: Tensor) -> tuple[Tensor, tuple[Tensor]]:
        states = _LSTM.apply(x.permute(2, 0, 3, 1), self.weights)  # type: ignore[no-untyped-call]
        return states.permute(1, 3, 0, 2), (states[-1:].mT,)


class _LSTM(torch.autograd.Function):
    """`nn.LSTM` on steps × members × features × batch. Its own backward pass spares autograd's copies."""

    @staticmethod
    def forward(context: Any, x: Tensor, weights: Tensor) -> Tensor:
        steps, members, features, batch = x.shape
        units = weights.shape[1] // 4
        state = slice(features, features + units)
        read = x.new_empty(steps + 1, members, weights.shape[2], batch)  # the input, the last state, and ones
        read[:steps, :, :features], read[0, :, state], read[:, :, state.stop :] = x, 0, 1
        cell, saved = x.new_zeros(members, units, batch), []
        for step in range(steps):
            gates = torch.bmm(weights, read[step])
            candidate = gates[:, 2 * units : 3 * units].tanh()
            enter, forget, _, leave = gates.sigmoid_().chunk(4, dim=1)
            before, cell = cell, (enter * candidate).addcmul_(forget, cell)
            squashed = cell.tanh()
            torch.mul(leave, squashed, out=read[step + 1, :, state])
            saved.append((enter, forget, candidate, leave, before, squashed))
        context.kept = weights, read, state, saved
        return read[1:, :, state]

    @staticmethod
    def backward(context: Any, *given: Tensor) -> tuple[Tensor | None, Tensor]:
        weights, read, state, saved = context.kept
        steps, members, units, batch = given[0].shape
        d_gates = read.new_empty(steps, members, 4 * units, batch)
        inputs = state.start if context.needs_input_grad[0] else 0
        back = weights[:, :, state.start - inputs : state.stop].mT.contiguous()
        d_read, d_cell = read.new_empty(steps, members, inputs + units, batch), read.new_zeros(members, units, batch)
        d_states = given[0].contiguous()
        for step in reversed(range(steps)):
            enter, forget, candidate, leave, before, squashed = saved[step]
            d_enter, d_forget, d_candidate, d_leave = d_gates[step].chunk(4, dim=1)
            d_state = d_states[step] if step == steps - 1 else d_states[step] + d_read[step + 1, :, inputs:]
            d_cell += aten.tanh_backward(d_state * leave, squashed)
            aten.sigmoid_backward.grad_input(d_cell * candidate, enter, grad_input=d_enter)
            aten.sigmoid_backward.grad_input(d_cell * before, forget, grad_input=d_forget)
            aten.tanh_backward.grad_input(d_cell * enter, candidate, grad_input=d_candidate)
            aten.sigmoid_backward.grad_input(d_state * squashed, leave, grad_input=d_leave)
            d_cell *= forget
            if step or inputs:
                torch.bmm(back, d_gates[step], out=d_read[step])
        d_all, all_read = (part.permute(1, 2, 0, 3).flatten(2) for part in (d_gates, read[:steps]))
        return d_read[:, :, :inputs] if inputs else None, torch.bmm(d_all, all_read.mT)
