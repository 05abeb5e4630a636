"""What one copy of a network learns from. A strategy asks it for networks and stages."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.utils.hooks import RemovableHandle

from benchmark import Array, Rows, Task, evenly

from .catalogue import Backbone
from .devices import has_bfloat16, keep_contiguous, seed_torch
from .encoding import Encoding, StoredItems
from .examples import Examples
from .fitted import Buildable
from .judge import Held, Judge
from .losses import ClassLoss, NumberLoss, Objective
from .network import Architecture, Network, PluginArchitecture
from .recipes import Recipe
from .stage import Stage

JUDGED_SHARE = 0.25  # of an epoch's examples: about so many are predicted after it, over all folds
JUDGED_ROWS = 512  # but those of at least so many rows, if there are,
JUDGED_IN_ROW = 4  # and so many of each


@dataclass(frozen=True)
class Trainer:
    """It has all the training rows, or it is a rehearsal: it has an inner fold's, and holds the others out."""

    task: Task
    rows: Rows
    stored: StoredItems
    encoding: Encoding
    backbone: Backbone
    recipe: Recipe
    options: Mapping[str, Any]
    rng: np.random.Generator
    held: Held | None = None

    @property
    def device(self) -> torch.device:
        return self.stored.device

    @cached_property
    def examples(self) -> Examples:
        return self.encoding.examples(self.rows, self.stored)

    @cached_property
    def held_examples(self) -> Examples:
        assert self.held is not None
        return self.encoding.examples(self.held.fold.test, self.stored)

    @cached_property
    def absent(self) -> Array:
        """Marks the classes that its rows lack."""
        return ~np.isin(np.arange(len(self.task.classes)), self.rows.y)

    def architecture(self, network: Network) -> Buildable:
        """Of one of its networks."""
        return self._sizes if self.backbone.is_built_in else PluginArchitecture(network.backbone)

    def reseed(self) -> None:
        """Let torch's next random numbers follow from this trainer's own."""
        seed_torch(self.rng, self.device)

    def network(self) -> Network:
        """A new one."""
        self.reseed()
        sample = self.examples.batch(slice(2))
        module = self.backbone.build(self._sizes.blueprint(sample, self.encoding.channel_axis), **self._sizes.options)
        network = Network(module, sample, len(self.task.classes) or 1)
        network.mixed_precision = self.recipe.bfloat16 and has_bfloat16(self.device, network)
        network.hooks += _start_norms_at_once(network)
        if self.device.type == "mps":
            network.hooks += keep_contiguous(network)
        return network

    def stage(
        self,
        name: str,
        network: nn.Module,
        *,
        among: Array | None = None,
        weights: Array | None = None,
        target: bool | None = None,
    ) -> Stage:
        """A supervised stage on its rows, or on those that `among` marks. See `stage_on`."""
        examples = self.labelled(np.ones(len(self.rows), bool) if among is None else among)
        return self.stage_on(name, network, examples, weights=weights, target=target)

    def stage_on(
        self,
        name: str,
        network: nn.Module,
        examples: Examples,
        *,
        weights: Array | None = None,
        target: bool | None = None,
    ) -> Stage:
        """A supervised stage on these examples of its rows.

        weights: of each row, for how often its examples are drawn.
        target: judge it on the held-out rows of the target domain alone, or of the source.
        """
        recipe = self.recipe
        given = [each[examples.rows] for each in (weights, self.rows.weights) if each is not None]
        chances = np.prod(given, axis=0) if given else None
        share = 1 - self.held.share if self.held else 1
        return Stage(
            name,
            network,
            recipe,
            examples,
            self._objective(examples, chances),
            self.rng.spawn(1)[0],
            most=recipe.examples and math.ceil(recipe.examples * share),
            oversampled=recipe.balance == "oversample" and self.task.is_classification,
            chances=chances,
            judge=self.judge(target),
        )

    def labelled(self, among: Array) -> Examples:
        """The examples of those marked rows that have a label, interpolated from these rows alone."""
        y = np.full(len(self.rows), np.nan)
        if among.any():
            y[among] = self.rows.take(among).y
        relabelled = replace(self.examples, y=self.encoding.labels(y, self.device))
        return relabelled.of_rows(np.flatnonzero(~np.isnan(y)))

    def judge(self, target: bool | None = None) -> Judge | None:
        """On the held-out rows with a label: all of them, the target domain's, or the source's."""
        held = self.held
        if held is None:
            return None
        usable = ~np.isnan(held.truth)
        if target is not None:
            usable &= held.fold.test.target == target
        rows = np.flatnonzero(usable)
        if not len(rows):
            return None
        in_row = self.recipe.pooled
        if self.recipe.examples:
            most = self.recipe.examples * JUDGED_SHARE
            rows = rows[evenly(len(rows), math.ceil(max(most, JUDGED_ROWS) * held.share))]
            affordable = max(JUDGED_IN_ROW, int(most * held.share / len(rows)))
            in_row = min(affordable, in_row or affordable)
        return Judge(
            self.held_examples.of_rows(rows).thinned_by_row(in_row),
            self.encoding,
            self.absent,
            held.truth[rows],
            held.weights[rows],
            held.fold.test.group[rows],
            self._severe,
            self.recipe.severe_cost,
        )

    @property
    def _sizes(self) -> Architecture:
        recipe, own = self.recipe, self.backbone.own(self.options)
        return Architecture(self.backbone.name, own, recipe.width, recipe.dropout, self.task.budget, recipe.patch)

    @property
    def _severe(self) -> float:
        """The wear at which the worst state begins."""
        return self.task.states[-1] if self.task.states else math.inf

    def _objective(self, examples: Examples, chances: Array | None) -> Objective:
        recipe = self.recipe
        if self.encoding.target:
            severe = self.encoding.labels(np.array(self._severe), self.device).item()
            return NumberLoss(recipe.root, severe, recipe.severe_cost)
        if recipe.balance != "weights" and recipe.severe_cost == 1:
            return ClassLoss()
        weights = np.ones(len(self.task.classes))
        if recipe.balance == "weights":
            counts = np.bincount(examples.labels.astype(int), chances, minlength=len(weights))
            np.divide(1, counts, out=weights, where=counts > 0)
        weights[-1] *= recipe.severe_cost
        return ClassLoss(torch.tensor(weights, dtype=torch.float32, device=self.device))


@dataclass(frozen=True)
class Course:
    """What a strategy makes of a trainer: a network, and the stages that train it. All trainers get the same ones."""

    trainer: Trainer
    network: nn.Module
    architecture: Buildable
    stages: Sequence[Stage]
    notes: Sequence[str] = ()  # for the report, beside the method's row


def supervised(trainer: Trainer) -> Course:
    """The plain strategy: learn from all the labelled rows."""
    network = trainer.network()
    return Course(trainer, network, trainer.architecture(network), [trainer.stage(trainer.backbone.name, network)])


def _start_norms_at_once(network: nn.Module) -> list[RemovableHandle]:
    """Let batch norm's statistics begin as the plain mean of the first batches.

    Otherwise they take thirty steps to leave their starting values, and the first epochs would be judged by those.
    """

    def set_momentum(layer: Any, _: Any, usual: float, batches: Iterator[int]) -> None:
        if layer.training:
            layer.momentum = max(usual, 1 / next(batches))

    hooks = []
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d) and layer.momentum is not None:
            hook = partial(set_momentum, usual=layer.momentum, batches=itertools.count(1))
            hooks.append(layer.register_forward_pre_hook(hook))
    return hooks
