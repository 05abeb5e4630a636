"""The course of one stage of training: its batches, its learning rate, and when it stops."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from benchmark import Array, BenchError

from .recipes import Recipe

PLATEAU_EPOCHS, PLATEAU_CUT = 4, 0.5


def draw_epoch(pools: list[Array], recipe: Recipe, rng: np.random.Generator) -> Array:
    """Steps × batch examples. Each pool is repeated to the size of the largest, and the last batch is filled up."""
    largest = max(map(len, pools))
    order = rng.permutation(np.concatenate([np.resize(rng.permutation(pool), largest) for pool in pools]))
    order = order[: recipe.examples]
    batch = min(recipe.batch, max(len(order), 2))
    return np.resize(order, (math.ceil(len(order) / batch), batch))


@dataclass
class Progress:
    """Follows the losses epoch by epoch."""

    name: str
    recipe: Recipe
    earliest: int = 0  # epochs before this one can't be the best
    best: float = math.inf
    stale: int = 0
    cuts: int = 0
    train: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)

    @property
    def rate(self) -> float:
        if self.recipe.decay == "cosine":
            return self.recipe.rate * (1 + math.cos(math.pi * len(self.train) / self.recipe.epochs)) / 2
        return self.recipe.rate * (PLATEAU_CUT**self.cuts if self.recipe.decay == "plateau" else 1)

    @property
    def done(self) -> bool:
        patience = self.recipe.patience if self.validation else None
        return len(self.train) >= self.recipe.epochs or (patience is not None and self.stale >= patience)

    @property
    def curve(self) -> dict[str, Any]:
        return {"name": self.name, "train": self.train, "validation": self.validation}

    def record(self, train: float, validation: float | None) -> bool:
        """Note an epoch's losses, and say whether its weights are the ones to restore."""
        watched = train if validation is None else validation
        if not math.isfinite(train + watched):
            raise BenchError(
                f"The loss of {self.name} became NaN or infinite in epoch {len(self.train) + 1}."
                f" Lower the option rate, which is {self.recipe.rate:g}."
            )
        self.train.append(train)
        if validation is not None:
            self.validation.append(validation)
        if len(self.train) <= self.earliest:
            return False
        better = watched < self.best
        self.best, self.stale = (watched, 0) if better else (self.best, self.stale + 1)
        self.cuts += not better and self.stale % PLATEAU_EPOCHS == 0
        return better and validation is not None
