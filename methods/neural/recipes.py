"""The sizes and schedules of networks, and the options that change them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, Literal

from annotated_types import Ge, Le, Lt

from benchmark import Count, NonNegative, Positive

Auto = Literal["auto"]  # the method's budget decides
Size = Annotated[int, Ge(1), Le(4096)]
DEVELOPED_ON = ("nasa", "ksf")  # the rule for epochs, which every network follows, was chosen with these in view
READ_STEPS = 25  # a window is read in this many patches, unless `patch` is set


@dataclass(frozen=True)
class NetworkOptions:
    """The options that every network has. Each replaces the field of that name in its `Recipe`."""

    epochs: Count | Auto = "auto"
    patience: Count | Auto | None = "auto"
    batch: Count | Auto = "auto"
    rate: Positive | Auto = "auto"
    l2: NonNegative | Auto = "auto"
    dropout: Annotated[float, Ge(0), Lt(1)] | Auto = "auto"
    width: Size | Auto = "auto"
    steps: Size | Auto = "auto"
    patch: Size | Auto = "auto"
    bfloat16: bool | Auto = "auto"
    ensemble: Count = 1
    severe_cost: Positive = 1.0
    embeddings: bool = False


@dataclass(frozen=True)
class Recipe:
    """How a network is sized and trained under one budget. The defaults suit `standard`."""

    epochs: int = 40
    patience: int | None = 10  # epochs without a better held-out loss; None holds nothing out, and runs all epochs
    batch: int = 64
    rate: float = 3e-3
    decay: Literal["constant", "cosine", "plateau"] = "cosine"
    l2: float = 0.0  # times the sum of squared weights
    balance: Literal["weights", "oversample"] | None = None  # of classes
    root: bool = False  # the loss for a number is RMSE, not its square
    examples: int | None = 2048  # the most that an epoch on all rows draws
    pooled: int | None = 64  # the most examples of a row that its prediction averages
    dropout: float = 0.1
    width: int = 32
    steps: int = 4  # windows in a sequence
    patch: int | None = None  # samples that a recurrent layer reads in one step
    bfloat16: bool = False  # train in it where the hardware has it
    ensemble: int = 1
    severe_cost: float = 1.0
    embeddings: bool = False
    growing_patience: bool = False  # also wait as many epochs as the best took to reach. The option `patience` ends it

    def quick(self) -> Recipe:
        """The same network, narrow, for a few steps."""
        return replace(self, epochs=4, batch=min(self.batch, 32), examples=128, pooled=4, width=min(self.width, 16))

    def with_options(self, options: Mapping[str, Any]) -> Recipe:
        given = {each.name: options.get(each.name, "auto") for each in fields(NetworkOptions)}
        asked = {name: value for name, value in given.items() if value != "auto"}
        return replace(self, **asked, growing_patience=self.growing_patience and "patience" not in asked)


@dataclass(frozen=True)
class Blueprint:
    """What a backbone is built from."""

    shape: tuple[int, ...]  # of one example: channels × samples, steps × features, or channels × height × width
    channel_axis: int  # of a batch
    width: int
    dropout: float
    budget: str
    asked_patch: int | None = None

    @property
    def channels(self) -> int:
        return self.shape[self.channel_axis - 1]

    @property
    def patch(self) -> int:
        """How many samples to read, or to pool, as one step."""
        length = self.shape[-1]
        usual = max(1, length // READ_STEPS)
        return min(self.asked_patch or usual, length)


def network_search(trial: Any) -> dict[str, Any]:
    return {
        "rate": trial.suggest_float("rate", 1e-4, 1e-2, log=True),
        "l2": trial.suggest_float("l2", 1e-7, 1e-3, log=True),
        "dropout": trial.suggest_float("dropout", 0.0, 0.3),
        "width": trial.suggest_categorical("width", [16, 32, 64, 128]),
    }
