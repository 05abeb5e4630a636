"""A GRU that trains faster on the CPU, where PyTorch's own is a loop of some forty small operations a step."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn


class LeanGRU(nn.GRU):
    """One layer of `nn.GRU`, batch first and from a zero state. It predicts, and trains on a GPU, as `nn.GRU` does."""

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        if x.device.type != "cpu" or not torch.is_grad_enabled():
            return super().forward(x)
        each: Any = self.all_weights
        w_input, w_state, b_input, b_state = map(torch.stack, zip(*each, strict=True))
        with torch.autocast("cpu", enabled=False):
            # Both directions advance together, as directions × steps × batch × features.
            steps = x.transpose(0, 1).to(w_input.dtype)
            read = torch.stack([steps, steps.flip(0)]) if self.bidirectional else steps[None]
            gates = torch.baddbmm(b_input[:, None], read.flatten(1, 2), w_input.mT).view(*read.shape[:3], -1)
            states = _Recurrence.apply(gates, w_state, b_state[:, None])  # type: ignore[no-untyped-call]
        onward, *backward = states.unbind()
        return torch.cat([onward, *(each.flip(0) for each in backward)], dim=2).transpose(0, 1), states[:, -1]


class _Recurrence(torch.autograd.Function):
    """The states, from the inputs' share of the gates. All that needs no later step is done for every step at once."""

    @staticmethod
    def forward(context: Any, given: Tensor, weights: Tensor, bias: Tensor) -> Tensor:
        directions, steps, batch, _ = given.shape
        units = weights.shape[2]
        # Each gate is one contiguous block, which the activations need in order to be vectorised.
        gates = given.view(directions, steps, batch, 3, units).permute(1, 3, 0, 2, 4).contiguous()
        blocks = weights.view(directions, 3, units, units).permute(1, 0, 3, 2).reshape(-1, units, units)
        biases = bias.view(directions, 3, 1, units).transpose(0, 1).reshape(-1, 1, units)
        states, own = given.new_zeros(steps + 1, directions, batch, units), torch.empty_like(gates)
        state, *later = states.unbind()
        for gate, from_state, after in zip(gates.unbind(), own.unbind(), later, strict=True):
            torch.baddbmm(biases, state.repeat(3, 1, 1), blocks, out=from_state.flatten(0, 1))
            reset, update = gate[:2].add_(from_state[:2]).sigmoid_().unbind()
            state = torch.lerp(gate[2].addcmul_(reset, from_state[2]).tanh_(), state, update, out=after)
        context.kept = weights, gates, own[:, 2], states[:-1]
        return states[1:].transpose(0, 1)

    @staticmethod
    def backward(context: Any, *given: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        weights, gates, recalled, before = context.kept
        reset, update, candidate = gates.unbind(1)
        by_candidate = torch.ops.aten.tanh_backward(1 - update, candidate)
        by_reset = torch.ops.aten.sigmoid_backward(by_candidate * recalled, reset)
        by_update = torch.ops.aten.sigmoid_backward(before - candidate, update)
        d_gates = torch.stack([by_reset, by_update, by_candidate * reset], dim=3)
        d_states = given[0].transpose(0, 1).clone(memory_format=torch.contiguous_format)
        each, kept, d_each = d_gates.unbind(), update.unbind(), d_states.unbind()
        for step in reversed(range(len(each))):
            each[step].mul_(d_each[step].unsqueeze(2))
            if step:
                d_each[step - 1].addcmul_(d_each[step], kept[step]).baddbmm_(each[step].flatten(2), weights)
        d_given = d_gates.transpose(0, 1).contiguous()
        flat = d_given.flatten(3).flatten(1, 2)
        d_weights, d_bias = flat.mT @ before.transpose(0, 1).flatten(1, 2), flat.sum(dim=1, keepdim=True)
        d_given[..., 2, :] = (d_states * by_candidate).transpose(0, 1)
        return d_given.flatten(3), d_weights, d_bias
