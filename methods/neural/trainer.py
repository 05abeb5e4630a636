"""The one training loop. A strategy says what to train, on which rows, and with which loss."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from benchmark import Array, Rows, Task

from .adam import Adam
from .catalogue import Backbone
from .devices import has_bfloat16
from .examples import Encoding, Examples
from .losses import ClassLoss, Objective, WearLoss
from .network import Network, Output
from .recipes import Blueprint, Recipe
from .stage import Progress, Stage

HELD_OUT = 5  # one group in five validates, as in the papers that say
Loss = Callable[[Tensor, Objective, float], Tensor]  # of the chosen examples, at that share of the stage


@dataclass(frozen=True)
class Parts:
    """Labelled examples to train on, and those of other groups to stop on."""

    train: Examples
    validation: Examples | None = None


@dataclass(frozen=True)
class Trainer:
    """What one network, or one member of an ensemble, learns from."""

    task: Task
    rows: Rows
    encoding: Encoding
    examples: Examples
    backbone: Backbone
    recipe: Recipe
    options: Mapping[str, Any]
    rng: np.random.Generator
    curves: list[dict[str, Any]] = field(default_factory=list)

    @property
    def device(self) -> torch.device:
        return self.examples.items.device

    def network(self) -> Network:
        """A new network. It is made on the CPU, so that a seed gives the same start on every device."""
        sample, recipe = self.examples.batch(slice(2)), self.recipe
        shape, axis = tuple(sample.x.shape[1:]), self.encoding.channel_axis
        blueprint = Blueprint(shape, axis, recipe.width, recipe.dropout, self.task.budget, recipe.patch)
        module = self.backbone.build(blueprint, **self.backbone.own(self.options)).to(self.device)
        network = Network(module, sample, len(self.task.classes) or 1).to(self.device)
        network.mixed_precision = recipe.bfloat16 and has_bfloat16(self.device, module)
        return network

    def parts(self, among: Array | None = None, always: bool = False) -> Parts:
        """Divide the rows at these positions. Without patience nothing is held out, unless `always`."""
        among = np.arange(len(self.rows)) if among is None else among
        fold = self._hold_out(self.rows.take(among)) if always or self.recipe.patience is not None else None
        if fold is None:
            return Parts(self.labelled(among))
        train, held = among[fold[0]], among[fold[1]]
        return Parts(self.labelled(train), self.labelled(held[self.rows.measured[held]]))

    def labelled(self, among: Array) -> Examples:
        """The examples of those rows that have a label, interpolated from these rows alone."""
        y = np.full(len(self.rows), np.nan)
        y[among] = self.rows.take(among).y
        return replace(self.examples, y=self.encoding.labels(y, self.device)).of_rows(np.flatnonzero(~np.isnan(y)))

    def stage(self, name: str, network: nn.Module, parts: Parts, earliest: int = 0) -> Stage:
        recipe, train, pools = self.recipe, parts.train, [np.arange(len(parts.train))]
        if recipe.balance == "oversample" and self.task.is_classification:
            labels = train.labels
            pools = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        progress = Progress(name, recipe, earliest)
        self.curves.append(progress.curve)
        held = parts.validation and parts.validation.thinned(recipe.examples)
        objective, judge = (
            self._objective(train, flag) for flag in (recipe.balance == "weights", bool(recipe.balance))
        )
        return Stage(network, progress, objective, pools, self.rng, held, judge)

    def train(
        self,
        name: str,
        network: nn.Module,
        parts: Parts,
        loss: Loss | None = None,
        *,
        helpers: Sequence[nn.Module] = (),
        earliest: int = 0,
        trained: bool = False,
        keep_norms: bool = False,
    ) -> None:
        """One stage of Adam, which leaves the network with the weights of its best validation loss.

        loss: replaces the supervised loss. helpers: modules that it trains too.
        earliest: the first epoch that may be the best. trained: the weights that it starts from may be the best.
        keep_norms: batch norm goes on with the statistics that it has.
        """

        def supervised(chosen: Tensor, objective: Objective, _: float) -> Tensor:
            batch = parts.train.batch(chosen)
            return supervised_loss(network(batch), batch.y, objective)

        stage = self.stage(name, network, parts, earliest)
        weights = [each for part in (network, *helpers) for each in part.parameters() if each.requires_grad]
        optimiser = Adam(weights, self.recipe)
        if trained:
            stage.keep_start()
        while not stage.progress.done:
            network.train()
            for module in network.modules() if keep_norms else ():
                if hasattr(module, "running_mean"):
                    module.eval()
            optimiser.rate = stage.progress.rate
            batches = stage.draw().to(self.device)
            total = torch.zeros((), device=self.device)  # summed there, so that a GPU is waited for once an epoch
            for step, chosen in enumerate(batches):
                share = (len(stage.progress.train) + step / len(batches)) / self.recipe.epochs
                value = (loss or supervised)(chosen, stage.objective, share)
                value.backward()  # type: ignore[no-untyped-call]
                optimiser.step()
                for weight in weights:
                    weight.grad = None
                total += value.detach()
            stage.end_epoch(total.item() / len(batches))

    def _objective(self, train: Examples, balanced: bool) -> Objective:
        cost = self.recipe.severe_cost
        if self.encoding.wear:
            severe = self.encoding.labels(np.array(self.task.states[-1:] or [np.inf]), self.device).item()
            return WearLoss(self.recipe.root, severe, cost)
        counts = np.bincount(train.labels.astype(int), minlength=len(self.task.classes))
        weights = 1 / np.maximum(counts, 1) if balanced else np.ones(len(counts))
        weights[-1] *= cost
        return ClassLoss(torch.tensor(weights, dtype=torch.float32, device=self.device))

    def _hold_out(self, rows: Rows) -> tuple[Array, Array] | None:
        """The inner fold that leaves every class in training and is nearest a fifth, in two groups if it can be."""
        folds = rows.folds(HELD_OUT, int(self.rng.integers(2**32)))
        if self.task.is_classification:
            classes = set(rows.y[rows.measured])
            folds = [fold for fold in folds if set(rows.y[fold[0]][rows.measured[fold[0]]]) == classes]

        def unfit(fold: tuple[Array, Array]) -> tuple[bool, float]:
            return len(np.unique(rows.group[fold[1]])) < 2, abs(len(fold[1]) / len(rows) - 1 / HELD_OUT)

        return min(folds, key=unfit, default=None)


def supervised_loss(output: Output, y: Tensor, objective: Objective) -> Tensor:
    """The loss of the first `len(y)` outputs, and the backbone's own."""
    loss = objective(output.value[: len(y)], y)
    return loss if output.penalty is None else loss + output.penalty


def supervised(trainer: Trainer) -> nn.Module:
    """The plain strategy: learn from all the labelled rows."""
    network = trainer.network()
    trainer.train(trainer.backbone.name, network, trainer.parts())
    return network
