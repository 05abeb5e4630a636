"""What a method is asked to do."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ..kinds import Count

if TYPE_CHECKING:
    from .rows import Rows
    from .views import View

Budget = Literal["quick", "standard", "paper"]
Reduction = Literal["pca", "lasso"]
OfTarget = Literal["nothing", "recordings", "labels"]


@dataclass(frozen=True)
class CommonOptions:
    """The options that every method has."""

    inputs: tuple[Literal["sensors", "settings", "clock", "history"], ...] = ("sensors",)
    features: tuple[Literal["lstm", "del", "kd"], ...] = ("lstm", "del", "kd")
    denoise: bool = False
    reduce: Reduction | None = None
    window: Count | None = None
    stride: Count | None = None
    interpolate: bool = True
    monotone: bool = False


@dataclass(frozen=True)
class SideData:
    """Another data set that a method asked for, without any recording of this fold's test rows or their tools."""

    name: str
    rows: Rows  # in the method's view; `y` is the class under `fault`, and otherwise the wear
    states: tuple[float, ...]
    classes: tuple[str, ...]
    digest: str  # equal for equal rows, views and labels


@dataclass(frozen=True)
class Task:
    """The task, and the terms on which a method does it."""

    name: str  # wear, state or fault
    classes: tuple[str, ...] = ()
    states: tuple[float, ...] = ()  # the data set's wear thresholds
    unit: str = ""
    inputs: tuple[str, ...] = ("sensors",)
    view: View | None = None  # None where it sees no sensors
    reduce: Reduction | None = None
    monotone: bool = False
    seed: int = 0
    budget: Budget = "standard"
    device: str = "cpu"  # as asked for: auto, cpu, cuda or mps
    size: int = 0  # training rows of the outer fold
    tuning: bool = False  # this fit only scores a trial, so a cheaper stand-in will do
    of_target: OfTarget = "nothing"  # the most that any fold of the split has of its target domain to train on
    side: SideData | None = None
    store: Path | None = None  # a folder that the jobs of this method's code share, for work to be done once

    @property
    def is_classification(self) -> bool:
        return self.name != "wear"
