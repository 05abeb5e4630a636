"""Strategies that carry a network from the source domain to the target."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from benchmark import Array, NotApplicable, Rows, Task

from .examples import Batch
from .losses import coral_loss, domain_loss, reverse_gradient, supervised_loss
from .network import Network
from .stage import Stage
from .trainer import Course, Trainer, supervised

# The shares of the first stage's rate and epochs. From 1e-3 and 50 they give the published 2e-4 and 25, 1e-5 and 20.
WARM_UP = {"rate": 0.2, "epochs": 0.5}
JOINT = {"rate": 0.01, "epochs": 0.4}
JOINT_TARGET_SHARE = 381 / (381 + 1005)  # the paper trains on 68% of 560 target samples and 80% of 1,256 others
CRITIC_WIDTH = 64

NO_SOURCE = "A fold has no labelled row outside its target domain, so there is no source to learn from."
NO_TARGET = (
    "It needs a target domain to adapt on, and a fold has no training row in one."
    " Use the split cross-condition, with same-tool=true where a condition has only one tool."
)
SOME_TARGET = (
    "It needs target rows in every fold, and one has none. A condition with one tool needs same-tool=true,"
    " and that needs two recordings of each tool. Or choose a condition with target=."
)
NO_LABELS = "It needs labels in the target domain, and a fold has none. dann and coral adapt without them."


def finetune(trainer: Trainer) -> Course:
    network = trainer.network()
    return _course(trainer, network, [_source_stage(trainer, "source", network), _warm_up(trainer, network)])


def progressive(trainer: Trainer) -> Course:
    network = trainer.network()
    stages = [_source_stage(trainer, "source", network), _warm_up(trainer, network), _joint(trainer, network)]
    return _course(trainer, network, stages)


def dann(trainer: Trainer, alignment: float) -> Course:
    network = trainer.network()
    critic = nn.Sequential(nn.Linear(network.head.in_features, CRITIC_WIDTH), nn.ReLU(), nn.Linear(CRITIC_WIDTH, 1))

    def confusion(features: Tensor, ramp: float) -> Tensor:
        return domain_loss(*critic(reverse_gradient(features, alignment * ramp)).chunk(2))

    aligning = replace(_alignment(trainer, network, confusion), helpers=[critic.to(trainer.device)])
    return _course(trainer, network, [aligning, _warm_up(trainer, network)])


def coral(trainer: Trainer, alignment: float) -> Course:
    network = trainer.network()

    def distance(features: Tensor, ramp: float) -> Tensor:
        return alignment * ramp * coral_loss(*features.chunk(2))

    return _course(trainer, network, [_alignment(trainer, network, distance), _warm_up(trainer, network)])


def _course(trainer: Trainer, network: Network, stages: Sequence[Stage]) -> Course:
    """Where it adapts on labels, the report shows after each stage how much it still knows of the source."""
    adapts = all(len(stage.examples) for stage in stages)
    for stage in stages:
        stage.watch = stages[0].judge if adapts else None
        stage.watched_as = f"source, after the {stage.name} stage"
    return Course(trainer, network, trainer.architecture(network), stages)


def _source_stage(trainer: Trainer, name: str, network: Network) -> Stage:
    return trainer.stage(name, network, among=~trainer.rows.target, target=False)


def _alignment(trainer: Trainer, network: Network, gap: Callable[[Tensor, float], Tensor]) -> Stage:
    """Learn the source's labels while closing `gap`, of the features of as many source as target examples."""
    target = trainer.examples.of_rows(np.flatnonzero(trainer.rows.target))

    def loss(chosen: Tensor, stage: Stage, share: float) -> Tensor:
        source = stage.examples.batch(chosen)
        other = target.batch(torch.randint(len(target), chosen.shape, device=trainer.device))
        output = network(Batch(torch.cat([source.x, other.x]), torch.cat([source.context, other.context]), source.y))
        ramp = math.tanh(5 * share)  # 2 / (1 + exp(-10 p)) - 1, the usual schedule
        return supervised_loss(output, source.y, stage.objective) + gap(output.features, ramp)

    return replace(_source_stage(trainer, "alignment", network), loss=loss if len(target) else None)


def _warm_up(trainer: Trainer, network: Network) -> Stage:
    return _later(trainer, **WARM_UP).stage("target", network, among=trainer.rows.target, target=True)


def _joint(trainer: Trainer, network: Network) -> Stage:
    """On both domains, with the target's examples drawn as often as in the paper, however few it has."""
    in_target = trainer.rows.target
    later = _later(trainer, **JOINT)
    if not (_has_labels(trainer.rows, in_target) and _has_labels(trainer.rows, ~in_target)):
        return later.stage("joint", network, among=np.zeros_like(in_target))
    share = in_target[trainer.labelled(np.ones_like(in_target)).rows].mean()
    weights = np.where(in_target, JOINT_TARGET_SHARE / share, (1 - JOINT_TARGET_SHARE) / (1 - share))
    # Batch norm's statistics would go back to the source's at once, and at this rate the weights can't follow.
    return replace(later.stage("joint", network, weights=weights, target=True), keep_norms=True)


def _later(trainer: Trainer, rate: float, epochs: float) -> Trainer:
    first = trainer.recipe
    batch = first.batch if first.batch <= 2 else math.ceil(first.batch / 2)
    recipe = replace(first, rate=first.rate * rate, epochs=math.ceil(first.epochs * epochs), batch=batch)
    return replace(trainer, recipe=recipe)


def _has_labels(rows: Rows, marked: Array) -> bool:
    return bool(rows.measured[marked].any())


def _require(task: Task, met: bool, reason: str) -> None:
    """An inner fold may have held the whole target out. It then scores the stages that remain."""
    if not met and not task.tuning:
        raise NotApplicable(reason)


def _only(rows: Rows, domain: Array) -> Array:
    return domain if _has_labels(rows, domain) else np.ones(len(rows), bool)


def _source(task: Task, rows: Rows) -> Array:
    _require(task, _has_labels(rows, ~rows.target), NO_SOURCE)
    return _only(rows, ~rows.target)


def _target(task: Task, rows: Rows) -> Array:
    _require(task, bool(rows.target.any()), NO_TARGET if task.of_target == "nothing" else SOME_TARGET)
    _require(task, _has_labels(rows, rows.target), NO_LABELS)
    return _only(rows, rows.target)


def _both(task: Task, rows: Rows) -> Array:
    """Where other folds have a target to adapt on, one that has none learns from its source alone."""
    _require(task, bool(rows.target.any()) or task.of_target != "nothing", NO_TARGET)
    _require(task, _has_labels(rows, ~rows.target), NO_SOURCE)
    return np.ones(len(rows), bool)


def _both_labelled(task: Task, rows: Rows) -> Array:
    both = _both(task, rows)
    _require(task, _has_labels(rows, rows.target) or task.of_target == "labels", NO_LABELS)
    return both


# Each strategy, and what marks the rows that it may see.
STRATEGIES: dict[str, tuple[Callable[..., Course], Callable[[Task, Rows], Array]]] = {
    "source-only": (supervised, _source),
    "target-only": (supervised, _target),
    "finetune": (finetune, _both_labelled),
    "progressive": (progressive, _both_labelled),
    "dann": (dann, _both),
    "coral": (coral, _both),
}
