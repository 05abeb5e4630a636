"""The CNN-ViT paper's pipeline after the scalograms: fuse the branches, train a dense layer, and vote on its output."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from benchmark import Array, Prediction, Ragged, Rows, Task, pool

from ..neural import Blueprint
from ..neural.devices import or_cpu, running_on
from ..neural.examples import Examples
from ..neural.learner import NetworkLearner, Plan
from ..neural.network import infer
from ..neural.trainer import Trainer
from .pretrained import Pretrained
from .vote import Vote
from .weights import Weights

RANGE_BATCH = 16


class Fused(nn.Module):
    """The branches' vectors end to end, min-max scaling, and a dense layer. Frozen branches are in the view instead."""

    def __init__(self, blueprint: Blueprint, branches: Sequence[Weights]) -> None:
        super().__init__()
        self.branches = nn.ModuleList(map(Pretrained, branches))
        with torch.no_grad():
            width = self.joined(torch.zeros(1, *blueprint.shape)).shape[1]
        self.centre, self.gain = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))
        self.dense = nn.Sequential(nn.Linear(width, blueprint.width), nn.ReLU(), nn.Dropout(blueprint.dropout))

    def joined(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self.branches], dim=1) if self.branches else x

    @torch.no_grad()
    def fit_range(self, train: Examples) -> None:
        """Each feature gets a range of 1. It is centred too, which a bias could do, but Adam would take long to."""
        batches = (train.batch(slice(first, first + RANGE_BATCH)) for first in range(0, len(train), RANGE_BATCH))
        vectors = torch.cat([self.joined(batch.x) for batch in batches])
        span = vectors.amax(dim=0) - vectors.amin(dim=0)
        self.centre.copy_(vectors.mean(dim=0))
        self.gain.copy_(torch.where(span > 0, 1 / span, 0))

    def forward(self, x: Tensor) -> Tensor:
        # No training value lies beyond ±1. A feature that hardly varied there could otherwise swamp the others.
        features: Tensor = self.dense(((self.joined(x) - self.centre) * self.gain).clamp(-1, 1))
        return features


class FusionLearner:
    """A network on the shared trainer, whose head gives way to a vote once it is trained."""

    def __init__(self, task: Task, plan: Plan, learners: Sequence[str], majority: bool) -> None:
        self.task, self.learners, self.majority = task, tuple(learners), majority
        self.neural = NetworkLearner(task, plan)
        self.votes: list[Vote] = []

    def fit_rows(self, rows: Rows) -> Mapping[str, Any]:
        with running_on(self.task.device) as device:
            members = [(trainer, self._train(trainer)) for trainer in self.neural.trainers(rows, device)]
            diagnostics = self.neural.keep(members)
        weights = np.mean([vote.weights for vote in self.votes], axis=0)
        return {**diagnostics, "vote": dict(zip(self.learners, weights.tolist(), strict=True))}

    def predict_rows(self, rows: Rows) -> Prediction:
        with running_on(or_cpu(self.task.device)) as device:
            examples = self.neural.encoding.examples(rows, device)
            seen = [_through(network, examples, rows) for network in self.neural.networks.to(device)]
            self.neural.networks.cpu()
        answer = np.mean([vote.predict(each) for vote, each in zip(self.votes, seen, strict=True)], axis=0)
        prediction = Prediction.of_classes(answer) if self.task.is_classification else Prediction(answer)
        assert seen[0].sensors is not None
        return replace(prediction, embeddings=pool(*seen[0].sensors.items()) if self.neural.recipe.embeddings else None)

    def _train(self, trainer: Trainer) -> nn.Module:
        """The rows that weigh the vote are kept from the network, or every learner would look perfect on them."""
        network, parts = trainer.network(), trainer.parts(always=True)
        assert isinstance(network.backbone, Fused)
        network.backbone.fit_range(parts.train.thinned(trainer.recipe.examples if network.backbone.branches else None))
        trainer.train(trainer.backbone.name, network, parts)
        fold = (_rows_of(parts.train), _rows_of(parts.validation)) if parts.validation else None
        seen = _through(network, trainer.examples, trainer.rows)
        self.votes.append(Vote.fit(self.task, self.learners, self.majority, seen, fold))
        return network


def _rows_of(examples: Examples) -> Array:
    return np.unique(examples.owner.cpu().numpy())


def _through(network: nn.Module, examples: Examples, rows: Rows) -> Rows:
    """The same rows, with the dense layer's output for each window as their view."""
    features, counts = infer(network, examples, features=True).cpu().numpy(), np.bincount(examples.owner.cpu().numpy())
    return replace(rows, sensors=Ragged(lambda: features, np.cumsum(counts) - counts, np.cumsum(counts), ("dense",)))
