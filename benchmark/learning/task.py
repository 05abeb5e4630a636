"""What a method is asked to do."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from .. import registry
from ..kinds import Count, Positive
from ..tasks import wear
from ..tasks.kind import TaskKind
from .parts import part

if TYPE_CHECKING:
    from ..cache import Store
    from .rows import Rows
    from .views import View

Budget = Literal["quick", "standard", "paper"]
Reduction = Literal["pca", "lasso"]
OfTarget = Literal["nothing", "recordings", "labels"]

LASSO_ALPHA = 0.025  # as in the LSTM paper
BY_NAME = TaskKind("", "")  # stands for the registered kind of a task's name

part("task-kind")(TaskKind)


@dataclass(frozen=True)
class CommonOptions:
    """The options that every method has."""

    inputs: tuple[Literal["sensors", "settings", "clock", "history", "all"], ...] = ("sensors",)
    channels: tuple[str, ...] = ()  # by default, all of them
    features: tuple[str, ...] = ()  # by default, the default sets
    denoise: bool = False
    reduce: Reduction | None = None
    lasso_alpha: Positive = LASSO_ALPHA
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
    twins: tuple[tuple[str, str], ...] = ()  # pairs of a tool of the study and one here that are the same specimen


@part("task", drops=("side", "store"))
@dataclass(frozen=True)
class Task:
    """The task, and the terms on which a method does it."""

    name: str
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
    tuning: bool = False  # this fit is only scored on held-out training tools, so a cheaper stand-in will do
    of_target: OfTarget = "nothing"  # the most that any fold of the split has of its target domain to train on
    side: SideData | None = None
    store: Store | None = None  # shared by the jobs of this method's code, for work to be done once
    kind: TaskKind = BY_NAME
    lasso_alpha: float = LASSO_ALPHA
    limit: float | None = None  # the wear at which life ends
    cap: float | None = None  # life above this counts as this
    searched: tuple[str, ...] = ()  # the options that a search set, and not the user
    inspectable: bool = True  # the rows to be predicted may have inspections, so a correction is worth fitting
    inspect: int = 0  # each tested tool is inspected at every so many measurements; 0 where that is not known

    def __post_init__(self) -> None:
        if self.kind.name != self.name:
            object.__setattr__(self, "kind", registry.tasks[self.name].kind)

    @property
    def is_classification(self) -> bool:
        return self.kind.is_classification

    @property
    def in_trial(self) -> bool:
        """Whether this fit is one of a search's many."""
        return self.tuning and bool(self.searched)

    @property
    def spares_work(self) -> bool:
        """Whether a search set some options, so that the fit may leave out work that scores don't notice."""
        return bool(self.searched) and self.budget != "paper"

    def of_wear(self) -> Task:
        """The task of predicting wear, on the same terms."""
        return replace(self, name=wear.NAME, classes=())
