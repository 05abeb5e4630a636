"""Trains small LSTM networks side by side, since one alone spends most of its time between its sums.

Each member keeps its own rows, random stream, Adam state and stopping. What it is grouped by is its own shape alone.
"""

from __future__ import annotations

import copy
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from .abreast import Abreast, LinearAbreast, LSTMAbreast
from .adam import Adam
from .backbones import Recurrent
from .examples import Batch
from .network import Network
from .trainer import Parts, Trainer

INPUT_BLOCK = 16  # inputs are padded with zeros to a multiple of this, as the lasso keeps other columns in each fold
VECTOR = 64  # values; a shorter tail of a tensor is computed by other code, which rounds differently


@dataclass(frozen=True)
class Member:
    trainer: Trainer
    network: Network
    parts: Parts
    group: Hashable | None  # equal for those that can train together; None once it has trained alone


def enlist(trainer: Trainer) -> Member:
    """Make the trainer's network. If it can't be trained beside others, train it now."""
    network, parts, recipe = trainer.network(), trainer.parts(), trainer.recipe
    layers = _layers(network)
    if (
        trainer.device.type == "cpu"
        and isinstance(network.backbone, Recurrent)
        and all(isinstance(each, nn.LSTM) and each.hidden_size * recipe.batch % VECTOR == 0 for each in layers[:-1])
        and (recipe.dropout, recipe.decay) == (0, "constant")
        and min(len(parts.train), recipe.examples or recipe.batch) >= recipe.batch
    ):
        shapes = tuple(matrix.shape for matrix in _matrices(network))
        return Member(trainer, network, parts, (recipe, trainer.encoding.steps, shapes))
    trainer.train(trainer.backbone.name, network, parts)
    return Member(trainer, network, parts, None)


def train_together(members: Sequence[Member]) -> None:
    for group in dict.fromkeys(member.group for member in members if member.group is not None):
        _train([member for member in members if member.group == group])


def _train(members: list[Member]) -> None:
    runs = [_Run(member) for member in members]
    shapes = [matrix.shape for matrix in _matrices(members[0].network)]
    network, stand_ins = _abreast(members[0].network)
    optimiser = Adam([run.weights for run in runs], members[0].trainer.recipe)
    precision = torch.bfloat16 if members[0].network.mixed_precision else torch.float32
    views: list[tuple[Tensor, Tensor]] = []
    while active := [(run, batch) for run in runs if (batch := next(run.batches, None)) is not None]:
        if not views or len(active) < len(runs):
            runs = [run for run, _ in active]
            views = _gather([run.weights for run in runs], shapes)
        for layer, (weights, _) in zip(stand_ins, views, strict=True):
            layer.weights = weights.to(precision if isinstance(layer, LSTMAbreast) else weights.dtype).detach()
            layer.weights.requires_grad_()
        x = torch.stack([batch.x for _, batch in active]).to(precision)
        values = network(active[0][1]._replace(x=x)).value
        losses = torch.stack(
            [run.stage.objective(own, batch.y) for (run, batch), own in zip(active, values, strict=True)]
        )
        found = torch.autograd.grad(losses.sum(), [layer.weights for layer in stand_ins])
        for (_, gradient), new in zip(views, found, strict=True):
            gradient.copy_(new)
        optimiser.step()
        for run, loss in zip(runs, losses.tolist(), strict=True):
            run.total += loss


def _gather(vectors: list[Tensor], shapes: list[torch.Size]) -> list[tuple[Tensor, Tensor]]:
    """Make the members' weights the rows of one matrix, and their gradients likewise. Returns each layer's part."""
    weights = torch.stack(vectors)
    gradients = torch.empty_like(weights)
    for vector, row, gradient in zip(vectors, weights, gradients, strict=True):
        vector.data, vector.grad = row, gradient
    sizes = [shape.numel() for shape in shapes]
    layers = zip(torch.split(weights, sizes, 1), torch.split(gradients, sizes, 1), shapes, strict=True)
    return [(own.view(-1, *shape), gradient.view(-1, *shape)) for own, gradient, shape in layers]


class _Run:
    """A member in training, with all its weights in one vector."""

    def __init__(self, member: Member) -> None:
        self.member, self.total = member, 0.0
        self.stage = member.trainer.stage(member.trainer.backbone.name, member.network, member.parts)
        self.weights = torch.cat([matrix.flatten() for matrix in _matrices(member.network)])
        self.batches = self._batches()

    def _batches(self) -> Iterator[Batch]:
        while not self.stage.progress.done:
            chosen, self.total = self.stage.draw(), 0.0
            x, context, y = self.member.parts.train.batch(chosen)
            yield from map(Batch, _padded(x), context, y)
            self._write_back()
            self.stage.end_epoch(self.total / len(chosen))
        self.weights.grad = None  # Adam then leaves it out

    @torch.no_grad()
    def _write_back(self) -> None:
        network = self.member.network
        vectors = torch.split(self.weights, [matrix.numel() for matrix in _matrices(network)])
        for layer, blocks, vector in zip(_layers(network), _blocks(network), vectors, strict=True):
            columns = torch.split(vector.view(len(blocks[0]), -1), [block.shape[1] for block in blocks], dim=1)
            for weight, block in zip(layer.parameters(), columns, strict=True):
                weight.copy_(block[:, : weight[0].numel()].view_as(weight))


def _layers(network: Network) -> list[nn.Module]:
    return [module for module in network.modules() if list(module.parameters(recurse=False))]


def _blocks(network: Network) -> list[list[Tensor]]:
    """Each layer's weights and biases as columns, with the first layer's inputs padded."""
    blocks = [[weight.detach().view(len(weight), -1) for weight in layer.parameters()] for layer in _layers(network)]
    blocks[0][0] = _padded(blocks[0][0])
    return blocks


def _matrices(network: Network) -> list[Tensor]:
    return [torch.cat(blocks, dim=1) for blocks in _blocks(network)]


def _padded(x: Tensor) -> Tensor:
    return functional.pad(x, (0, -x.shape[-1] % INPUT_BLOCK))


def _abreast(network: Network) -> tuple[Network, list[Abreast]]:
    """A copy of the network whose layers take a batch for each member, and those layers."""
    layers = _layers(network)
    stand_ins: list[Abreast] = [LSTMAbreast() if isinstance(layer, nn.LSTM) else LinearAbreast() for layer in layers]
    # deepcopy takes what its memo holds for an object in place of a copy.
    twin = copy.deepcopy(network, {id(layer): stand_in for layer, stand_in in zip(layers, stand_ins, strict=True)})
    twin.mixed_precision = False  # its input's type decides
    return twin, stand_ins
