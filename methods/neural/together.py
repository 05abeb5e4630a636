"""Trains small LSTM networks side by side, since one alone spends most of its time between its sums.

Each keeps its own rows, random stream and Adam state, and no bit of it depends on the others. Whether it is trained
this way depends on its own shape alone.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from .abreast import linear_abreast, lstm_abreast
from .adam import adam_step
from .backbones import Recurrent
from .losses import ClassLoss, NumberLoss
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
    layers = [torch.stack(own) for own in zip(*(_matrices(stage.network) for stage in ranked), strict=True)]
    weights = [layer.unbind() for layer in layers]
    moments = [
        [stage.moments_of(number, own) for stage, own in zip(ranked, layer, strict=True)]
        for number, layer in enumerate(weights)
    ]

    totals = torch.zeros(len(ranked))
    for step in range(lengths[0]):
        active = sum(length > step for length in lengths)
        leaves = [layer[:active].to(precision) for layer in layers[:-1]] + [layers[-1][:active]]
        losses = _losses([leaf.requires_grad_() for leaf in leaves], x[step, :, :active], y[step, :active], ranked[0])
        gradients = torch.autograd.grad(losses.sum(), leaves)
        for own, gradient, remembered in zip(weights, gradients, moments, strict=True):
            adam_step(own[:active], gradient.float().contiguous().unbind(), remembered[:active], recipe.rate, recipe.l2)
        totals[:active] += losses.detach()

    for stage, matrices in zip(ranked, zip(*weights, strict=True), strict=True):
        _write_back(stage.network, matrices)
    means = {number: total / length for number, total, length in zip(order, totals.tolist(), lengths, strict=True)}
    return [means[number] for number in range(len(stages))]


def _losses(layers: list[Tensor], x: Tensor, y: Tensor, like: Stage) -> Tensor:
    """Each member's loss on its own batch."""
    for weights in layers[:-1]:
        x = lstm_abreast(x, weights)
    values = linear_abreast(x[-1].float(), layers[-1])
    if isinstance(like.objective, NumberLoss):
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
