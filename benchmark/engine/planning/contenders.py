"""A row of the leaderboard while it runs: one method in one contest, and the fits that it takes."""

from __future__ import annotations

import contextlib
import functools
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import cloudpickle
import numpy as np

from ...cache import digest
from ...errors import NotApplicable
from ...learning.ragged import Ragged
from ...learning.rows import Rows
from ...learning.task import Budget, Task
from ...learning.views import Features
from ...learning.windowing import Windowing
from ...records import Status
from ...registry import MethodEntry
from ...signals.faults import SensorFault
from ...tasks.kind import TaskKind
from ..caching.requests import Request
from ..caching.view_store import ViewStore
from ..jobs import Fit, Job
from ..running.calls import Failure
from .choices import MethodChoice
from .contests import Contest
from .folds import PlannedFold, SplitChoice
from .rows import training_rows, with_inputs
from .side_data import Side
from .unused import can_interpolate, require_used

UNINSPECTED = "uninspected"  # beside the faults, a key of the other forms in which the test rows are predicted


@dataclass(frozen=True)
class PlannedFit:
    """One fold under one seed, and the key under which its outcome is cached."""

    key: str
    fold: PlannedFold
    seed: int


@dataclass
class Contender:
    """Planning fills it in, as far as it can apply; running adds its outcomes or its failure."""

    store: ViewStore
    kind: TaskKind
    split: SplitChoice
    method: MethodChoice
    trials: int
    seeds: int
    importances: bool = False
    failure: Failure | None = None
    log: str = ""  # the path of a failure's log
    task: Task | None = None
    contest: Contest | None = None
    side: Side | None = None
    requests: dict[str, Request] = field(default_factory=dict)  # by the field of Rows that each fills
    faults: tuple[SensorFault, ...] = ()
    fits: list[PlannedFit] = field(default_factory=list)  # by seed, and then by fold
    outcomes: dict[str, bytes] = field(default_factory=dict)  # by key, as they are stored, which is the smallest form

    @property
    def names(self) -> dict[str, str]:
        return {
            "dataset": self.store.dataset.name,
            "task": self.kind.name,
            "split": self.split.name,
            "method": self.method.name,
        }

    @property
    def status(self) -> Status:
        if self.failure is None:
            return "ok"
        return "skipped" if self.failure.skipped else "failed"

    @property
    def missing(self) -> list[PlannedFit]:
        """The fits that have no outcome yet."""
        return [fit for fit in self.fits if fit.key not in self.outcomes]

    def all_requests(self) -> list[Request]:
        return [each.with_fault(fault) for each in self.requests.values() for fault in (None, *self.faults)]

    def plan_task(self, budget: Budget, device: str, recut: Windowing | None = None) -> None:
        """Settle its task, and the views that it needs. Raises `NotApplicable` where it can have none."""
        dataset = self.store.dataset
        task = self.method.task(dataset, self.kind, budget, device)
        views = {"sensors": task.view} if task.view else {}
        if isinstance(task.view, Features):
            views["pooled"] = task.view
        elif "history" in task.inputs or (task.view and self.method.entry.pooled):
            views["pooled"] = self.method.pooled_view()
        channels = self.method.common.channels
        requests = {name: Request.of(view, dataset, recut, channels) for name, view in views.items()}
        require_used(self.method, dataset, task, {requests[name]: view for name, view in views.items()})
        self.task = replace(task, inspect=self.split.common.inspect or 0)
        self.requests = requests

    def can_suffer(self, fault: SensorFault) -> bool:
        """Whether it reads sensors in a form that such a fault can be put into."""
        try:
            return bool([request.with_fault(fault) for request in self.requests.values()])
        except NotApplicable:
            return False

    def plan_fits(self, code: str) -> None:
        """List its folds and seeds. `code` is the digest of the method's and the harness's code."""
        assert self.contest is not None
        assert self.task is not None
        self.task = replace(self.task, of_target=self.contest.of_target, store=self.store.cache.store(code))
        method = code, sorted(self.method.options.items()), self._interpolates, self.trials
        data = [self.store.key(request) for request in self.all_requests()], self.side and self.side.digest
        key = digest(*method, replace(self.task, store=None), *data, self.contest.replayed, self.importances)
        self.fits = [
            PlannedFit(digest(key, fold_key, seed), fold, seed)
            for seed in range(self.seeds)
            for fold, fold_key in zip(self.contest.folds, self.contest.fold_keys, strict=True)
        ]

    def job(self, fits: Sequence[PlannedFit]) -> Job:
        """What a worker is sent, to make these fits."""
        given = tuple(self.fit(each.fold, each.seed) for each in fits)
        return Job(self.pickled_method, self.method.options, self.trials, given)

    def rows(self, fault: SensorFault | None = None) -> Rows:
        """The contest's rows, with the inputs that this method may see and no others."""
        assert self.contest is not None
        assert self.task is not None
        sensors = {name: self._sensors(request.with_fault(fault)) for name, request in self.requests.items()}
        return with_inputs(self.contest.rows, self.task.inputs, sensors)

    def fit(self, fold: PlannedFold, seed: int) -> Fit:
        """One fold's rows. Those to be predicted are without their labels."""
        assert self.contest is not None
        assert self.task is not None
        trained = fold.train
        past = trained if "history" in self.task.inputs else trained[:0]
        rows = _in_fold(self.rows(), fold)
        train = training_rows(rows.take(trained), np.isin(trained, fold.withheld), interpolate=self._interpolates)
        test, where = rows.to_predict(fold.test, past)

        others: dict[Any, Rows] = {}
        for fault in self.faults:
            others[fault], _ = _in_fold(self.rows(fault), fold).to_predict(fold.test, past)
        if self.split.common.inspect:
            others[UNINSPECTED] = replace(test, inspected=np.full(len(test), np.nan))

        side = self.side.for_fold(self.contest, fold) if self.side else None
        task = replace(self.task, seed=seed, size=len(train), side=side)
        kept = where[np.isin(fold.test, fold.kept)]
        return Fit(
            task,
            train,
            test,
            kept,
            others,
            replay=self.contest.replayed,
            importances=self.importances,
            channels=self.method.channels(self.store.dataset),
            foresight=self._is_watched,
        )

    @functools.cached_property
    def pickled_method(self) -> bytes:
        """Its entry. Those that its options name travel with it, since a worker cannot import a notebook's."""
        return bytes(cloudpickle.dumps(_First(self.method.entries())))

    @functools.cached_property
    def _is_watched(self) -> bool:
        """A whole life is predicted at once, so its count of rows tells its end. Tests cover the built-in methods."""
        assert self.contest is not None
        end_matters = self.contest.replayed or (self.kind.from_end and not self.kind.is_classification)
        return end_matters and (self.method.is_estimator or bool(self.method.plugins()))

    @functools.cached_property
    def _interpolates(self) -> bool:
        assert self.task is not None
        return self.method.common.interpolate and can_interpolate(self.store.dataset, self.task)

    def _sensors(self, request: Request) -> Ragged:
        stored, contest = self.store.view(request), self.contest
        assert contest is not None
        if contest.window is None or request.windowing is None:
            return stored
        start, stop = request.view.span(contest.window, request.windowing)
        recording_start = stored.start[contest.source]
        return replace(stored, start=recording_start + start, stop=recording_start + stop)


@contextlib.contextmanager
def skipping(*contenders: Contender) -> Iterator[None]:
    """What cannot apply skips these contenders, and stops nothing else."""
    try:
        yield
    except NotApplicable as error:
        for contender in contenders:
            contender.failure = contender.failure or Failure(str(error), skipped=True)


def _in_fold(rows: Rows, fold: PlannedFold) -> Rows:
    target = np.zeros(len(rows), bool)
    target[fold.target] = True
    return replace(rows, group=fold.group, target=target, forward=fold.forward)


@dataclass(frozen=True)
class _First:
    """Loads all of some entries, and unpickles as the first."""

    entries: list[MethodEntry]

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, (self.entries, 0)
