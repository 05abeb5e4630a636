"""The CNN-ViT paper's network after the scalograms: fuse the branches, and train a dense layer."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..neural import Blueprint
from ..neural.examples import Examples
from ..neural.network import Network
from ..neural.trainer import Course, Trainer, supervised
from .pretrained import Form, Pretrained

RANGE_BATCH = 16


class Fused(nn.Module):
    """The branches' vectors end to end, min-max scaling, and a dense layer. Frozen branches are in the view instead."""

    def __init__(self, blueprint: Blueprint, branches: Sequence[Form]) -> None:
        super().__init__()
        self.branches = nn.ModuleList(Pretrained.blank(form) for form in branches)
        with torch.no_grad():
            width = self.joined(torch.zeros(1, *blueprint.shape)).shape[1]
        self.centre = nn.Buffer(torch.zeros(width))
        self.gain = nn.Buffer(torch.ones(width))
        self.dense = nn.Sequential(nn.Linear(width, blueprint.width), nn.ReLU(), nn.Dropout(blueprint.dropout))

    def joined(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self.branches], dim=1) if self.branches else x

    @torch.no_grad()
    def fit_range(self, train: Examples) -> None:
        """Each feature gets a range of 1. It is centred too, which a bias could do, but Adam would take long to."""
        size = RANGE_BATCH if self.branches else len(train)
        batches = (train.batch(slice(first, first + size)) for first in range(0, len(train), size))
        vectors = torch.cat([self.joined(batch.x) for batch in batches])
        span = vectors.amax(dim=0) - vectors.amin(dim=0)
        self.centre.copy_(vectors.mean(dim=0))
        self.gain.copy_(torch.where(span > 0, 1 / span, 0))

    def forward(self, x: Tensor) -> Tensor:
        scaled = (self.joined(x) - self.centre) * self.gain
        # No training value lies beyond ±1. A feature that hardly varied there could otherwise swamp the others.
        features: Tensor = self.dense(scaled.clamp(-1, 1))
        return features


def fuse(trainer: Trainer, branches: Sequence[Pretrained]) -> Course:
    """The plain strategy, from the weights of any branches that are to be tuned, and with the range fitted."""
    course = supervised(trainer)
    assert isinstance(course.network, Network)
    fused = course.network.backbone
    assert isinstance(fused, Fused)
    for own, pretrained in zip(fused.branches, branches, strict=True):
        own.load_state_dict(pretrained.state_dict())
    (stage,) = course.stages
    fused.fit_range(stage.examples.thinned(stage.most if branches else None))
    return course
