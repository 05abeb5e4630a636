"""The course of one stage: its learning rate epoch by epoch, and how many epochs it gets."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from benchmark import Array, BenchError

from .recipes import Recipe

PLATEAU_EPOCHS = 4
PLATEAU_CUT = 0.5
CLEARLY = 2.0  # standard errors


@dataclass
class Schedule:
    """Follows the losses epoch by epoch."""

    name: str
    recipe: Recipe
    repeats: Sequence[float] = ()  # the rates of a rehearsal, where they followed its losses
    best: float = math.inf
    stale: int = 0  # epochs since the best
    cuts: int = 0
    rates: list[float] = field(default_factory=list)
    train: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)

    @property
    def epoch(self) -> int:
        """How many are done."""
        return len(self.train)

    @property
    def rate(self) -> float:
        if self.repeats:
            return self.repeats[self.epoch]
        if self.recipe.decay == "cosine":
            return self.recipe.rate * (1 + math.cos(math.pi * self.epoch / self.recipe.epochs)) / 2
        if self.recipe.decay == "plateau":
            return self.recipe.rate * PLATEAU_CUT**self.cuts
        return self.recipe.rate

    @property
    def done(self) -> bool:
        return self.epoch >= self.recipe.epochs or self._is_out_of_patience

    @property
    def _is_out_of_patience(self) -> bool:
        if not self.validation or self.recipe.patience is None:
            return False
        best_epoch = self.epoch - self.stale
        if self.recipe.growing_patience and self.stale < best_epoch:
            return False
        return self.stale >= self.recipe.patience

    def record(self, train: float, validation: float | None = None) -> None:
        watched = train if validation is None else validation
        if not math.isfinite(train + watched):
            raise BenchError(
                f"The loss of {self.name} became NaN or infinite in epoch {self.epoch + 1}."
                f" Lower the option rate, which is {self.recipe.rate:g}."
            )
        self.rates.append(self.rate)
        self.train.append(train)
        if validation is not None:
            self.validation.append(validation)
        if watched < self.best:
            self.best = watched
            self.stale = 0
        else:
            self.stale += 1
            if self.stale % PLATEAU_EPOCHS == 0:
                self.cuts += 1

    def again(self, epochs: int) -> Schedule:
        """For the same stage on all rows. Whatever rises or falls over the stage now does so over these epochs."""
        repeats = self.rates if self.recipe.decay == "plateau" else ()
        return Schedule(self.name, replace(self.recipe, epochs=epochs), repeats)


@dataclass
class EpochChoice:
    """The last epoch that the held-out tools do not show to be clearly worse than the best.

    The lowest point of so noisy a curve is often an early accident. And the network that counts learns from half as
    many tools again, so it overfits later than its rehearsals do.
    """

    groups: Array  # of each held-out row
    start: Array | None = None  # the rows' losses before training, where the network works untrained
    best: Array | None = None
    epochs: int = 0

    def consider(self, epoch: int, losses: Array) -> bool:
        """Take each held-out row's loss after this epoch, and say whether it is now the chosen one."""
        if self.best is None or losses.sum() < self.best.sum():
            self.best = losses
        if self._exceeds(losses, self.best):
            return False
        if self.start is not None and not self._exceeds(self.start, losses):
            return False
        self.epochs = epoch
        return True

    def _exceeds(self, losses: Array, others: Array) -> bool:
        """Clearly, by the standard error of their difference. The rows of a group go together."""
        _, code, sizes = np.unique(self.groups, return_inverse=True, return_counts=True)
        differences = np.bincount(code, losses - others)
        total = differences.sum()
        residuals = differences - total * sizes / sizes.sum()
        variance = np.square(residuals).sum() * len(sizes) / max(len(sizes) - 1, 1)
        return bool(total > CLEARLY * math.sqrt(variance))
