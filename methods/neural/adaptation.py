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
from .losses import Objective, coral_loss, domain_loss, reverse_gradient
from .network import Network
from .trainer import Parts, Trainer, supervised, supervised_loss

# The shares of the first stage's rate and epochs. From 1e-3 and 50 they give the published 2e-4 and 25, 1e-5 and 20.
WARM_UP, JOINT = (0.2, 0.5), (0.01, 0.4)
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


def finetune(trainer: Trainer, joint: bool = False) -> Network:
    network, source = trainer.network(), _domain(trainer.rows, target=False)
    source_parts = trainer.parts(source)
    trainer.train("source", network, source_parts)
    target_parts = _warm_up(trainer, network)
    if joint and target_parts is not None and source is not None:
        both = np.union1d(*(parts.train.owner.cpu().numpy() for parts in (source_parts, target_parts)))
        parts = replace(target_parts, train=trainer.labelled(both))
        # Batch norm's statistics would go back to the source's at once, and at this rate the weights can't follow.
        _later(trainer, *JOINT).train("joint", network, parts, keep_norms=True)
    return network


def progressive(trainer: Trainer) -> Network:
    return finetune(trainer, joint=True)


def dann(trainer: Trainer, alignment: float) -> Network:
    network = trainer.network()
    critic = nn.Sequential(nn.Linear(network.head.in_features, CRITIC_WIDTH), nn.ReLU(), nn.Linear(CRITIC_WIDTH, 1))

    def confusion(features: Tensor, ramp: float) -> Tensor:
        return domain_loss(*critic(reverse_gradient(features, alignment * ramp)).chunk(2))

    return _align(trainer, network, confusion, [critic.to(trainer.device)])


def coral(trainer: Trainer, alignment: float) -> Network:
    return _align(trainer, trainer.network(), lambda features, ramp: alignment * ramp * coral_loss(*features.chunk(2)))


def _align(
    trainer: Trainer, network: Network, gap: Callable[[Tensor, float], Tensor], helpers: Sequence[nn.Module] = ()
) -> Network:
    """Learn the source's labels while closing `gap`, of the features of as many source as target examples."""
    parts = trainer.parts(_domain(trainer.rows, target=False))
    target = trainer.examples.of_rows(np.flatnonzero(trainer.rows.target))

    def loss(chosen: Tensor, objective: Objective, share: float) -> Tensor:
        source = parts.train.batch(chosen)
        other = target.batch(torch.randint(len(target), chosen.shape, device=trainer.device))
        output = network(Batch(torch.cat([source.x, other.x]), torch.cat([source.context, other.context]), source.y))
        ramp = math.tanh(5 * share)  # 2 / (1 + exp(-10 p)) - 1, the usual schedule
        return supervised_loss(output, source.y, objective) + gap(output.features, ramp)

    # The source's validation loss is often best before the ramp has aligned anything.
    earliest = trainer.recipe.epochs // 2 if len(target) else 0
    trainer.train("alignment", network, parts, loss if len(target) else None, helpers=helpers, earliest=earliest)
    _warm_up(trainer, network)
    return network


def _warm_up(trainer: Trainer, network: Network) -> Parts | None:
    """Fine-tune on the target's labels, if there are any."""
    target = _domain(trainer.rows, target=True)
    if target is None:
        return None
    parts = trainer.parts(target)
    _later(trainer, *WARM_UP).train("target", network, parts)
    return parts


def _later(trainer: Trainer, rate: float, epochs: float) -> Trainer:
    first = trainer.recipe
    epochs = math.ceil(first.epochs * epochs)
    return replace(trainer, recipe=replace(first, rate=first.rate * rate, epochs=epochs, batch=-(-first.batch // 2)))


def _domain(rows: Rows, target: bool) -> Array | None:
    """The positions of one domain's rows; None where it has no label."""
    inside = rows.target == target
    return np.flatnonzero(inside) if rows.measured[inside].any() else None


def _require(task: Task, *needs: tuple[bool, str]) -> None:
    """An inner fold may have held the whole target out. It then scores the stages that remain."""
    for met, reason in needs:
        if not met and not task.tuning:
            raise NotApplicable(reason)


def _source(task: Task, rows: Rows) -> Rows:
    source = _domain(rows, target=False)
    _require(task, (source is not None, NO_SOURCE))
    return rows if source is None else rows.take(source)


def _target(task: Task, rows: Rows) -> Rows:
    target = _domain(rows, target=True)
    lack = NO_TARGET if task.of_target == "nothing" else SOME_TARGET
    _require(task, (bool(rows.target.any()), lack), (target is not None, NO_LABELS))
    return rows if target is None else rows.take(target)


def _both(task: Task, rows: Rows) -> Rows:
    """Where other folds have a target to adapt on, one that has none learns from its source alone."""
    adaptable = bool(rows.target.any()) or task.of_target != "nothing"
    _require(task, (adaptable, NO_TARGET), (_domain(rows, target=False) is not None, NO_SOURCE))
    return rows


def _both_labelled(task: Task, rows: Rows) -> Rows:
    both = _both(task, rows)
    _require(task, (_domain(rows, target=True) is not None or task.of_target == "labels", NO_LABELS))
    return both


# Each strategy, and the rows that it may see.
STRATEGIES: dict[str, tuple[Callable[..., nn.Module], Callable[[Task, Rows], Rows]]] = {
    "source-only": (supervised, _source),
    "target-only": (supervised, _target),
    "finetune": (finetune, _both_labelled),
    "progressive": (progressive, _both_labelled),
    "dann": (dann, _both),
    "coral": (coral, _both),
}
