"""Trains small LSTM networks side by side, since one alone spends most of its time between its sums.

Each keeps its own rows, random stream and Adam state, and no bit of it depends on the others. Whether it is trained
this way depends on its own shape alone.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from itertools import groupby

import torch
from torch import Tensor, nn
from torch.nn import functional

from .abreast import LSTMAbreast, linear_abreast
from .adam import adam_step
from .backbones import Recurrent
from .losses import ClassLoss, NumberLoss, Objective
from .network import Network
from .schedule import Schedule
from .stage import Stage

Turn = tuple[Stage, Schedule]  # a network that is due for its next epoch

INPUT_BLOCK = 16  # inputs are padded with zeros to a multiple of this, as the lasso keeps other columns in each fold
VECTOR = 64  # values; a shorter tail of a tensor is computed by other code, which rounds differently
MOST_ABREAST = 48  # more would outgrow the processor's cache


def run_epochs(turns: Sequence[Turn]) -> list[float]:
    """One epoch of each. Returns their mean losses."""
    losses: dict[int, float] = {}
    groups: dict[Hashable, list[int]] = {}
    for number, (stage, schedule) in enumerate(turns):
        if _suits(stage):
            groups.setdefault(_likeness(stage), []).append(number)
        else:
            losses[number] = stage.run_epoch(schedule)
    for group in groups.values():
        count = math.ceil(len(group) / MOST_ABREAST)
        for numbers in (group[first::count] for first in range(count)):
            losses.update(zip(numbers, _run_abreast([turns[number][0] for number in numbers]), strict=True))
    return [losses[number] for number in range(len(turns))]


def _suits(stage: Stage) -> bool:
    """Whether it is a plain stack of LSTMs on sequences of features, under a plain loss and a constant rate."""
    network, recipe, objective = stage.network, stage.recipe, stage.objective
    if not (isinstance(network, Network) and isinstance(network.backbone, Recurrent)):
        return False
    layers = _layers(network)[:-1]
    plain_loss = objective == ClassLoss() if isinstance(objective, ClassLoss) else _is_plain_square(objective)
    return (
        stage.examples.items.device.type == "cpu"
        and stage.examples.index.ndim == 2
        and all(isinstance(each, nn.LSTM) and each.hidden_size * recipe.batch % VECTOR == 0 for each in layers)
        and plain_loss
        and stage.loss is None
        and recipe.dropout == 0
        and recipe.decay == "constant"
        and min(len(stage.examples), stage.most or recipe.batch) >= recipe.batch
    )


def _is_plain_square(objective: object) -> bool:
    return isinstance(objective, NumberLoss) and not objective.root and objective.cost == 1


def _likeness(stage: Stage) -> Hashable:
    """Equal for those that can share a step."""
    steps = stage.examples.index.shape[1]
    inputs = math.ceil(stage.examples.items.shape[1] / INPUT_BLOCK)
    sizes = tuple(len(weight) for weight in stage.network.parameters())
    return stage.recipe, isinstance(stage.objective, ClassLoss), steps, inputs, sizes


def _run_abreast(stages: list[Stage]) -> list[float]:
    """One epoch of each. They are sorted by its length, so that those with steps left are always the first ones."""
    drawn = [stage.examples.batch(stage.draw()) for stage in stages]
    order = sorted(range(len(stages)), key=lambda number: -len(drawn[number].y))
    ranked = [stages[number] for number in order]
    lengths = [len(drawn[number].y) for number in order]
    recipe, network = ranked[0].recipe, ranked[0].network
    precision = torch.bfloat16 if network.mixed_precision else torch.float32

    x = nn.utils.rnn.pad_sequence([_padded(drawn[number].x).to(precision) for number in order])
    x = x.permute(0, 3, 1, 4, 2)  # training steps × sequence steps × members × features × batch
    y = nn.utils.rnn.pad_sequence([drawn[number].y for number in order])
    matrices = [_matrices(stage.network) for stage in ranked]
    shapes = [matrix.shape for matrix in matrices[0]]
    weights = torch.stack([torch.cat([matrix.flatten() for matrix in own]) for own in matrices])
    moments = [stage.moments_of(0, own) for stage, own in zip(ranked, weights, strict=True)]

    totals = torch.zeros(len(ranked))
    for active, steps in groupby(range(lengths[0]), lambda step: sum(length > step for length in lengths)):
        gradients = torch.empty_like(weights[:active])
        stack = _Stack(x[0, :, :active], _by_layer(weights[:active], shapes), _by_layer(gradients, shapes))
        of_members = weights[:active].unbind(), gradients.unbind(), moments[:active]
        for step in steps:
            totals[:active] += stack.differentiate(x[step, :, :active], y[step, :active], ranked[0].objective)
            adam_step(*of_members, recipe.rate, recipe.l2)

    for stage, *own in zip(ranked, *_by_layer(weights, shapes), strict=True):
        _write_back(stage.network, own)
    means = {number: total / length for number, total, length in zip(order, totals.tolist(), lengths, strict=True)}
    return [means[number] for number in range(len(stages))]


class _Stack:
    """The members' LSTMs and heads, for batches like this sample. It reads and writes each layer's arrays in place."""

    def __init__(self, sample: Tensor, weights: Sequence[Tensor], gradients: Sequence[Tensor]) -> None:
        self.head = weights[-1]
        self.d_head = gradients[-1]
        self.lstms: list[LSTMAbreast] = []
        for own, gradient in zip(weights[:-1], gradients[:-1], strict=True):
            self.lstms.append(LSTMAbreast(sample, own, gradient))
            sample = self.lstms[-1].states

    def differentiate(self, x: Tensor, y: Tensor, objective: Objective) -> Tensor:
        """Set the gradients, and return each member's loss on its own batch."""
        for lstm in self.lstms:
            x = lstm.forward(x)
        last_state, head = x[-1].float().requires_grad_(), self.head.detach().requires_grad_()
        losses = _losses(linear_abreast(last_state, head), y, objective)
        d_last_state, d_head = torch.autograd.grad(losses.sum(), [last_state, head])
        self.d_head.copy_(d_head)
        d_states = x.new_zeros(x.shape)
        d_states[-1] = d_last_state
        for lstm in reversed(self.lstms):
            lstm.backward(d_states, to_inputs=lstm is not self.lstms[0])
            d_states = lstm.d_inputs
        return losses.detach()


def _by_layer(values: Tensor, shapes: Sequence[torch.Size]) -> list[Tensor]:
    """Views of members × values, as each layer's members × outputs × columns."""
    parts = torch.split(values, [shape.numel() for shape in shapes], dim=1)
    return [part.view(-1, *shape) for part, shape in zip(parts, shapes, strict=True)]


def _losses(values: Tensor, y: Tensor, objective: Objective) -> Tensor:
    if isinstance(objective, NumberLoss):
        return (values[:, :, 0] - y).square().mean(dim=1)
    each = functional.cross_entropy(values.flatten(0, 1), y.flatten().long(), reduction="none")
    return each.view_as(y).mean(dim=1)


def _layers(network: nn.Module) -> list[nn.Module]:
    return [module for module in network.modules() if isinstance(module, nn.RNNBase | nn.Linear)]


def _matrices(network: nn.Module) -> list[Tensor]:
    """Each layer's weights and biases as the columns of one matrix, with the first layer's inputs padded."""
    blocks = [[weight.detach().view(len(weight), -1) for weight in layer.parameters()] for layer in _layers(network)]
    blocks[0][0] = _padded(blocks[0][0])
    return [torch.cat(own, dim=1) for own in blocks]


@torch.no_grad()
def _write_back(network: nn.Module, matrices: Sequence[Tensor]) -> None:
    """Undoes `_matrices`."""
    for layer, matrix in zip(_layers(network), matrices, strict=True):
        first, *others = (weight.view(len(weight), -1) for weight in layer.parameters())
        first.copy_(matrix[:, : first.shape[1]])
        widths = [weight.shape[1] for weight in others]
        for weight, columns in zip(others, torch.split(matrix[:, -sum(widths) :], widths, dim=1), strict=True):
            weight.copy_(columns)


def _padded(x: Tensor) -> Tensor:
    return functional.pad(x, (0, -x.shape[-1] % INPUT_BLOCK))
