"""The one training loop: an epoch of Adam for one network in one stage."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from benchmark import Array, BenchError

from .adam import Moments, adam_step
from .devices import seed_torch
from .examples import Examples
from .judge import Judge
from .losses import Objective, supervised_loss
from .recipes import Recipe
from .schedule import Schedule

Loss = Callable[[Tensor, "Stage", float], Tensor]  # of the chosen examples, at that share of the stage


@dataclass
class Stage:
    """What a network learns from in one stage. A stage without examples is passed over."""

    name: str
    network: nn.Module
    recipe: Recipe
    examples: Examples
    objective: Objective
    rng: np.random.Generator
    most: int | None  # examples in an epoch
    oversampled: bool = False  # an epoch draws each class as often as the largest
    chances: Array | None = None  # of each example, where they are not drawn alike
    judge: Judge | None = None  # of a rehearsal that holds rows out for this stage
    loss: Loss | None = None  # replaces the supervised loss
    helpers: Sequence[nn.Module] = ()  # other modules that the loss trains
    keep_norms: bool = False  # batch norm goes on with the statistics that it has
    works_untrained: bool = False  # so the stage may get no epoch at all
    watch: Judge | None = None  # gives a score for the report, after a rehearsal
    watched_as: str = ""  # that score's label
    moments: dict[int, Moments] = field(default_factory=dict)

    def draw(self) -> Tensor:
        """An epoch's examples, as steps × batch. The last batch is filled up."""
        if self.chances is None:
            order = self._draw_evenly()
        else:
            count = len(self.chances)
            order = self.rng.choice(count, min(count, self.most or count), p=self.chances / self.chances.sum())
        batch = min(self.recipe.batch, max(len(order), 2))  # batch norm needs two
        return torch.from_numpy(np.resize(order, (math.ceil(len(order) / batch), batch)))

    def moments_of(self, number: int, weights: Tensor) -> Moments:
        if number not in self.moments:
            self.moments[number] = Moments.of(weights)
        return self.moments[number]

    def run_epoch(self, schedule: Schedule) -> float:
        """Returns the mean loss."""
        (own,) = self.rng.spawn(1)
        seed_torch(own, self.examples.items.device)  # other networks' epochs come between its own
        self._set_training()
        weights = [each for part in (self.network, *self.helpers) for each in part.parameters() if each.requires_grad]
        batches = self.draw().to(self.examples.items.device)
        total = batches.new_zeros((), dtype=torch.float32)  # summed there, so that a GPU is waited for once an epoch
        for step, chosen in enumerate(batches):
            loss = self._loss(chosen, (schedule.epoch + step / len(batches)) / schedule.recipe.epochs)
            self._descend(loss, weights, schedule.rate)
            total += loss.detach()
        return total.item() / len(batches)

    def _draw_evenly(self) -> Array:
        """Each pool has as many places as the largest has examples. The work follows the epoch, and not the pools."""
        largest = max(len(each) for each in self._pools)
        places = largest * len(self._pools)
        pool_of = self.rng.choice(places, min(places, self.most or places), replace=False) // largest
        order = np.empty_like(pool_of)
        for number, pool in enumerate(self._pools):
            own = np.flatnonzero(pool_of == number)
            order[own] = np.resize(self.rng.choice(pool, min(len(own), len(pool)), replace=False), len(own))
        return order

    @cached_property
    def _pools(self) -> list[Array]:
        """An epoch draws equally from each."""
        if not self.oversampled:
            return [np.arange(len(self.examples))]
        labels = self.examples.labels
        return [np.flatnonzero(labels == label) for label in np.unique(labels)]

    def _set_training(self) -> None:
        self.network.train()
        if self.keep_norms:
            for layer in self.network.modules():
                if hasattr(layer, "running_mean"):
                    layer.eval()

    def _loss(self, chosen: Tensor, share: float) -> Tensor:
        try:
            if self.loss:
                return self.loss(chosen, self, share)
            batch = self.examples.batch(chosen)
            return supervised_loss(self.network(batch), batch.y, self.objective)
        except ValueError as error:
            if len(chosen) == 1 and "more than 1 value per channel" in str(error):
                message = f"batch=1 leaves the batch norm of {self.name} one value to scale by. Give batch=2 or more."
                raise BenchError(message) from error
            raise

    def _descend(self, loss: Tensor, weights: Sequence[Tensor], rate: float) -> None:
        """A weight without a gradient is left as it is."""
        loss.backward()  # type: ignore[no-untyped-call]
        moved, gradients, moments = [], [], []
        for number, each in enumerate(weights):
            if each.grad is not None:
                moved.append(each)
                gradients.append(each.grad)
                moments.append(self.moments_of(number, each))
                each.grad = None
        adam_step(moved, gradients, moments, rate, self.recipe.l2)
