"""The course of one stage of training: its batches, its learning rate, and when it stops."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from benchmark import Array, BenchError

from .examples import Examples
from .losses import Objective
from .network import infer
from .recipes import Recipe

PLATEAU_EPOCHS, PLATEAU_CUT = 4, 0.5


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


@dataclass
class Stage:
    """One network in one stage of training: all but the steps themselves."""

    network: nn.Module
    progress: Progress
    objective: Objective
    pools: list[Array]  # the training examples; an epoch draws equally from each pool
    rng: np.random.Generator
    held: Examples | None
    judge: Objective  # of the held-out examples
    best: dict[str, Tensor] | None = None

    def draw(self) -> Tensor:
        """An epoch's examples, as steps × batch. Smaller pools are repeated, and the last batch is filled up."""
        recipe, largest = self.progress.recipe, max(map(len, self.pools))
        drawn = np.concatenate([np.resize(self.rng.permutation(pool), largest) for pool in self.pools])
        order = self.rng.permutation(drawn)[: recipe.examples]
        batch = min(recipe.batch, max(len(order), 2))  # batch norm needs two
        return torch.from_numpy(np.resize(order, (math.ceil(len(order) / batch), batch)))

    def keep_start(self) -> None:
        """Go back to the present weights if no epoch does better."""
        if (loss := self._validate()) is not None:
            self.progress.best, self.best = loss, self._weights()

    def end_epoch(self, loss: float) -> None:
        """Validate. After the last epoch, restore the best weights."""
        if self.progress.record(loss, self._validate()):
            self.best = self._weights()
        if self.progress.done and self.best is not None:
            self.network.load_state_dict(self.best)

    def _validate(self) -> float | None:
        held = self.held
        return None if held is None else self.judge(infer(self.network, held), held.y[held.owner]).item()

    def _weights(self) -> dict[str, Tensor]:
        return {name: value.clone() for name, value in self.network.state_dict().items()}
