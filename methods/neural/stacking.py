"""Stacking: base learners are trained first, and a dense meta-learner then combines their held-out outputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from benchmark import Array, Task, part

from .examples import Batch, Examples
from .fitted import Buildable
from .learner import NetworkLearner
from .network import Output, infer
from .setup import Setup
from .stage import Stage
from .trainer import Course, Trainer
from .training import Epochs, Training

META_WIDTH = 16
META_EXAMPLES = 2048  # in an epoch, below the budget `paper`: it has some fifty weights


class MetaLearner(nn.Module):
    """A weighted mean of the learners' outputs, plus a dense correction. It starts as their plain mean.

    Every class goes through the same weights, so that a rare class is not trained away.
    """

    def __init__(self, learners: int) -> None:
        super().__init__()
        self.shares = nn.Parameter(torch.zeros(learners))
        last = nn.Linear(META_WIDTH, 1, bias=False)
        nn.init.zeros_(last.weight)
        self.dense = nn.Sequential(nn.Linear(learners, META_WIDTH), nn.ReLU(), last)

    def forward(self, batch: Batch) -> Output:
        x = batch.x if batch.x.shape[1] == 1 else batch.x.log_softmax(dim=1)  # batch × outputs × learners
        weighted = (x * self.shares.softmax(dim=0)).sum(dim=2)
        return Output(weighted + self.dense(x)[..., 0], x.flatten(1))


class Stack(nn.Module):
    def __init__(self, learners: Sequence[nn.Module]) -> None:
        super().__init__()
        self.learners = nn.ModuleList(learners)
        self.meta = MetaLearner(len(learners))

    def forward(self, batch: Batch) -> Output:
        outputs = [learner(batch) for learner in self.learners]
        values = torch.stack([output.value for output in outputs], dim=2)
        features = torch.cat([output.features for output in outputs], dim=1)
        return Output(self.meta(Batch(values, batch.context, batch.y)).value, features)


@part("stack-architecture")
@dataclass(frozen=True)
class StackArchitecture:
    learners: Sequence[Buildable]

    def build(self, sample: Batch, channel_axis: int, outputs: int) -> Stack:
        return Stack([each.build(sample, channel_axis, outputs) for each in self.learners]).to(sample.x.device)


def base_learners(trainer: Trainer, setups: Sequence[Setup]) -> Course:
    """One stage for each, under a meta-learner that is still their plain mean."""
    bases = [replace(trainer, backbone=each.backbone, recipe=each.recipe(trainer.task.budget)) for each in setups]
    networks = [(base, base.network()) for base in bases]
    stages = [base.stage(base.backbone.name, network) for base, network in networks]
    for stage in stages:
        stage.watch = stage.judge
        stage.watched_as = stage.name
    stack = Stack([stage.network for stage in stages]).to(trainer.device)
    architecture = StackArchitecture([base.architecture(network) for base, network in networks])
    return Course(trainer, stack, architecture, stages)


@part("stack-learner", keeps=("networks",))
class StackLearner(NetworkLearner):
    """The meta-learner learns from the rehearsals' outputs for the rows that they held out, so from every tool."""

    def __init__(self, task: Task, setups: Sequence[Setup], *, plain_mean: bool = False) -> None:
        super().__init__(task, replace(setups[0], strategy=partial(base_learners, setups=setups)), beside=setups[1:])
        self.plain_mean = plain_mean

    def epochs(self, training: Training) -> Epochs:
        yield from training.epochs()
        rehearsals = training.rehearsals
        if judged := [(judge, course.network) for course in rehearsals if (judge := course.trainer.judge())]:
            training.note_score("plain mean", judged)
        if self.plain_mean or len(judged) < 2:  # then nothing could show that a meta-learner does better
            return
        outputs, owner = _held_out_outputs(training)
        everything = np.arange(len(training.rows))
        final = [_meta_stage(course, outputs, owner, everything) for course in training.members]
        rehearsed = []
        for course in rehearsals:
            assert course.trainer.held is not None
            trained_on = np.setdiff1d(everything, course.trainer.held.fold.held)
            rehearsed.append(_meta_stage(course, outputs, owner, trained_on))
        yield from training.stage(rehearsed, final)


def _outputs(course: Course, examples: Examples) -> Tensor:
    """Examples × outputs × learners."""
    assert isinstance(course.network, Stack)
    return torch.stack([infer(learner, examples) for learner in course.network.learners], dim=2)


def _held_out_outputs(training: Training) -> tuple[Array, Array]:
    """For some examples of each training row, the outputs of learners that never saw it; and that row, rising.

    Numbers are in the task's unit, since each fold has standardised them in its own way.
    """
    outputs, owners = [], []
    for course in training.rehearsals:
        trainer, judge = course.trainer, course.trainer.judge()
        if trainer.held is None or judge is None:
            continue
        found = _outputs(course, judge.examples).cpu().double().numpy()
        outputs.append(trainer.encoding.target.undo(found) if trainer.encoding.target else found)
        fold = trainer.held.fold
        owners.append(fold.held[np.searchsorted(fold.where, judge.examples.rows)])
    owner = np.concatenate(owners)
    rising = np.argsort(owner, kind="stable")
    return np.concatenate(outputs)[rising], owner[rising]


def _meta_stage(course: Course, outputs: Array, owner: Array, own_rows: Array) -> Stage:
    """`own_rows` are the positions of the course's rows among all the training rows."""
    assert isinstance(course.network, Stack)
    trainer = course.trainer
    kept = np.isin(owner, own_rows)
    stacked = _as_examples(outputs[kept], np.searchsorted(own_rows, owner[kept]), trainer)
    stage = trainer.stage_on("meta-learner", course.network.meta, stacked)
    if stage.most:
        stage.most = min(stage.most, META_EXAMPLES)
    stage.works_untrained = True
    stage.watched_as = "stack"
    if stage.judge:
        held = stage.judge.examples
        index = torch.arange(len(held), device=trainer.device)
        read = Examples(_outputs(course, held), index, held.owner, held.context, held.y)
        stage.judge = stage.watch = replace(stage.judge, examples=read)
    return stage


def _as_examples(outputs: Array, owner: Array, trainer: Trainer) -> Examples:
    device, own, scale = trainer.device, trainer.examples, trainer.encoding.target
    items = torch.tensor(scale.apply(outputs) if scale else outputs, dtype=torch.float32, device=device)
    index = torch.arange(len(owner), device=device)
    return Examples(items, index, torch.as_tensor(owner, device=device), own.context, own.y)
