"""Stacking: base learners are trained first, and a dense meta-learner then combines their outputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import nn

from .examples import Batch, Examples
from .learner import Plan
from .network import Output, infer
from .trainer import Trainer

META_WIDTH = 16


class MetaLearner(nn.Module):
    """A weighted mean of the learners' outputs, plus a dense correction. It starts as their plain mean.

    Every class goes through the same weights, so that a class which the held-out tools lack is not trained away.
    """

    def __init__(self, learners: int) -> None:
        super().__init__()
        self.shares = nn.Parameter(torch.zeros(learners))
        last = nn.Linear(META_WIDTH, 1, bias=False)
        nn.init.zeros_(last.weight)
        self.dense = nn.Sequential(nn.Linear(learners, META_WIDTH), nn.ReLU(), last)

    def forward(self, batch: Batch) -> Output:
        x = batch.x if batch.x.shape[1] == 1 else batch.x.log_softmax(dim=1)  # batch × outputs × learners
        return Output((x * self.shares.softmax(dim=0)).sum(dim=2) + self.dense(x)[..., 0], x.flatten(1))


class Stack(nn.Module):
    def __init__(self, learners: Sequence[nn.Module], meta: MetaLearner) -> None:
        super().__init__()
        self.learners, self.meta = nn.ModuleList(learners), meta

    def forward(self, batch: Batch) -> Output:
        outputs = [learner(batch) for learner in self.learners]
        value = self.meta(batch._replace(x=torch.stack([output.value for output in outputs], dim=2))).value
        return Output(value, torch.cat([output.features for output in outputs], dim=1))


def stack(trainer: Trainer, plans: Sequence[Plan]) -> Stack:
    """The meta-learner is fitted on the held-out rows, which no base learner trained on."""
    parts, learners = trainer.parts(always=True), []
    for plan in plans:
        base = replace(trainer, backbone=plan.backbone, recipe=plan.recipe(trainer.task.budget))
        learners.append(base.network())
        base.train(plan.backbone.name, learners[-1], parts if base.recipe.patience else replace(parts, validation=None))
    meta = MetaLearner(len(learners)).to(trainer.device)
    if parts.validation is not None:
        held = parts.validation.thinned(trainer.recipe.examples)
        outputs = torch.stack([infer(learner, held) for learner in learners], dim=2)
        stacked = Examples(outputs, torch.arange(len(held), device=trainer.device), held.owner, held.context, held.y)
        above = replace(trainer, examples=stacked)
        above.train("meta-learner", meta, above.parts(np.unique(held.owner.cpu().numpy())), trained=True)
    return Stack(learners, meta)
