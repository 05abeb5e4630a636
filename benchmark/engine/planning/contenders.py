"""An entry of the leaderboard while it runs: one method in one table, and the jobs that it takes."""

from __future__ import annotations

import functools
import json
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import cloudpickle
import numpy as np

from ...arrays import Array
from ...learning.rows import Ragged, Rows
from ...learning.task import Budget, OfTarget, Task
from ...learning.views import Features, Windowing
from ...registry import MethodEntry
from ...signals.faults import SensorFault
from ..caching.cache import digest
from ..caching.requests import Request
from ..caching.view_store import ViewStore
from ..jobs import Fit, Job
from ..running.calls import Failure
from .choices import MethodChoice
from .contests import Contest, PlannedFold
from .side_data import Side


@dataclass
class Contender:
    """Planning fills it in, as far as it can apply; running adds its outcomes or its failure."""

    views: ViewStore
    task_name: str
    split: str
    recipe: MethodChoice
    trials: int
    seeds: int
    failure: Failure | None = None
    log: str = ""  # the path of a failure's log
    task: Task | None = None
    table: Contest | None = None
    side: Side | None = None
    requests: dict[str, Request] = field(default_factory=dict)  # by the field of Rows that each fills
    noise: tuple[float, ...] = ()
    jobs: list[PlannedJob] = field(default_factory=list)
    outcomes: dict[str, bytes] = field(default_factory=dict)  # by job key, as JSON, which is the smallest form

    @property
    def names(self) -> dict[str, str]:
        return {
            "dataset": self.views.dataset.name,
            "task": self.task_name,
            "split": self.split,
            "method": self.recipe.name,
        }

    @property
    def status(self) -> str:
        return "ok" if self.failure is None else "skipped" if self.failure.skipped else "failed"

    def all_requests(self) -> list[Request]:
        return [
            each.with_fault(None if level is None else SensorFault("noise", level))
            for each in self.requests.values()
            for level in (None, *self.noise)
        ]

    def plan_task(self, budget: Budget, device: str, recut: Windowing | None = None) -> None:
        """Settle its task, and the views that it needs. Raises `NotApplicable` where it can have none."""
        dataset = self.views.dataset
        self.task = task = self.recipe.task(dataset, self.task_name, budget, device)
        wanted = {"sensors": task.view} if task.view else {}
        if isinstance(task.view, Features):
            wanted["pooled"] = task.view
        elif "history" in task.inputs:
            wanted["pooled"] = self.recipe.named_view("features")
        self.requests = {name: Request.of(view, dataset, recut) for name, view in wanted.items()}

    def plan_jobs(self, code: str) -> None:
        """Group its folds and seeds into jobs. `code` is the digest of the method's and the harness's code."""
        assert self.table is not None
        recipe, views = self.recipe, [self.views.key(request) for request in self.all_requests()]
        options = sorted(recipe.options.items())
        self.task = self.task and replace(self.task, of_target=_of_target(self.table))
        task = self.task and replace(self.task, store=None)
        key = digest(code, options, recipe.common.interpolate, task, views, self.trials, self.side and self.side.digest)
        fits = [(fold, seed) for seed in range(self.seeds) for fold in self.table.folds]
        count = len(fits) if self.trials else -(-len(fits) // recipe.entry.together)  # searches run one at a time
        groups = (fits[first::count] for first in range(count))
        self.jobs = [PlannedJob(digest(key, [(f.digest, seed) for f, seed in group]), group) for group in groups]

    def job(self, planned: PlannedJob) -> Job:
        fits = tuple(self._fit(fold, seed) for fold, seed in planned.fits)
        return Job(self._pickled_method, self.recipe.options, self.trials, fits)

    def fits(self) -> Iterator[tuple[PlannedFold, int, dict[str, Any]]]:
        """Each fold and seed with its outcome, by seed and then by fold."""
        assert self.table is not None
        found = {
            (seed, id(fold)): outcome
            for job in self.jobs
            for (fold, seed), outcome in zip(job.fits, json.loads(self.outcomes[job.key]), strict=True)
        }
        for seed in range(self.seeds):
            yield from ((fold, seed, found[seed, id(fold)]) for fold in self.table.folds)

    def rows(self, snr_db: float | None = None) -> Rows:
        """The table's rows, with the inputs that this method may see and no others."""
        assert self.table is not None
        assert self.task is not None
        fault = None if snr_db is None else SensorFault("noise", snr_db)
        sensors = {name: self._sensors(each.with_fault(fault)) for name, each in self.requests.items()}
        return with_inputs(self.table.rows, self.task.inputs, sensors)

    def _sensors(self, request: Request) -> Ragged:
        stored, table = self.views.ready[request], self.table
        assert isinstance(stored, Ragged)
        assert table is not None
        if table.window is None or request.cut is None:
            return stored
        start, stop = request.view.span(table.window, request.cut)
        return replace(stored, start=stored.start[table.source] + start, stop=stored.start[table.source] + stop)

    def _fit(self, fold: PlannedFold, seed: int) -> Fit:
        assert self.task is not None

        def in_fold(rows: Rows) -> Rows:
            target = np.isin(np.arange(len(rows)), fold.target)
            return replace(rows, group=fold.group, target=target, forward=fold.forward)

        rows = in_fold(self.rows())
        train = _training_rows(rows.take(fold.train), self.recipe, np.isin(fold.train, fold.withheld))
        past = fold.train if "history" in self.task.inputs else fold.train[:0]
        test, where = rows.to_predict(fold.test, past)
        noisy = {level: in_fold(self.rows(level)).to_predict(fold.test, past)[0] for level in self.noise}
        side = self.side.for_fold(train, test.take(np.sort(where))) if self.side else None
        task = replace(self.task, seed=seed, size=len(train), side=side)
        return Fit(task, train, test, where[rows.labelled[fold.test]], noisy)

    @functools.cached_property
    def _pickled_method(self) -> bytes:
        """Its entry. Those that its options name travel with it, since a worker cannot import a notebook's."""
        return bytes(cloudpickle.dumps(_First(self.recipe.entries())))


@dataclass(frozen=True)
class PlannedJob:
    """A job's cache key, and its folds and seeds."""

    key: str
    fits: Sequence[tuple[PlannedFold, int]]


@dataclass(frozen=True)
class _First:
    """Loads all of some entries, and unpickles as the first."""

    entries: list[MethodEntry]

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, (self.entries, 0)


def _of_target(table: Contest) -> OfTarget:
    given = [(np.intersect1d(fold.train, fold.target), fold.withheld) for fold in table.folds if len(fold.target)]
    if any(table.rows.labelled[np.setdiff1d(rows, withheld)].any() for rows, withheld in given):
        return "labels"
    return "recordings" if any(len(rows) for rows, _ in given) else "nothing"


def with_inputs(rows: Rows, inputs: Sequence[str], sensors: dict[str, Ragged]) -> Rows:
    """Rows with these views, and without the settings or the clock unless they are among the inputs."""
    clock, settings = rows.clock if "clock" in inputs else None, rows.settings if "settings" in inputs else {}
    return replace(rows, clock=clock, settings=settings, sensors=sensors.get("sensors"), pooled=sensors.get("pooled"))


def _training_rows(rows: Rows, recipe: MethodChoice, withheld: Array) -> Rows:
    """Training rows without their withheld labels, and with missing wear interpolated from the labels that remain."""
    missing = ~rows.labelled & ~withheld
    given = replace(rows, y=np.where(withheld, np.nan, rows.y), wear=np.where(withheld, np.nan, rows.wear))
    fillable = recipe.common.interpolate and not np.isnan(rows.wear).all() and not np.isnan(rows.order).any()
    return given.interpolate(missing) if fillable else given
