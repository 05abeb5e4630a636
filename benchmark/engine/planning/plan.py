"""Turns a study into entries and jobs. All bad input shows here, before any training."""

from __future__ import annotations

import contextlib
import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ...data.dataset import Dataset
from ...data.load import load_dataset
from ...errors import BenchError, NotApplicable
from ...learning.task import Task
from ...study import Part, Study
from .. import jobs
from ..caching.cache import Cache, digest
from ..caching.fingerprints import Fingerprints
from ..caching.requests import Request
from ..caching.view_store import ViewStore
from ..running.calls import Executor, Failure
from .choices import MethodChoice
from .contenders import Contender
from .contests import Contest, Split
from .side_data import Side

BASELINES = ("dummy", "clock")


class NothingCanRun(BenchError):
    """Every entry of a study is skipped."""


@dataclass(frozen=True)
class Plan:
    """A study's entries, in the leaderboard's order."""

    study: Study
    cache: Cache
    code: Fingerprints
    datasets: list[ViewStore]
    entries: list[Contender]
    parts: list[tuple[Part, list[Contender]]]  # an entry may stand in several; a part that is left out has none


def make_plan(study: Study, executor: Executor, *, with_views: bool = True) -> Plan:
    """Read the data and draw the folds. Without views, the plan can be listed but not run."""
    running = [part for part in study.all_parts if study.runs(part)]
    recipes = [_recipes(part.methods) for part in running]
    splits = {text: Split.of(text) for part in running for text in part.splits}
    load = _Loader(study)
    datasets = _distinct([load(given) for part in running for given in part.datasets])
    for text in filter(None, (recipe.side_data() for each in recipes for recipe in each)):
        load(text)  # a bad one is refused before any view is computed
    tables: dict[tuple[str, str, str], dict[str, Contender]] = {}
    parts: dict[int, list[Contender]] = {id(part): [] for part in study.all_parts}
    for part, own in zip(running, recipes, strict=True):
        for views in (datasets[load(given).dataset.name] for given in part.datasets):
            for task, split in itertools.product(_tasks(part, views.dataset), part.splits):
                table = tables.setdefault((views.dataset.name, task, split), {})
                parts[id(part)] += [
                    _joined(table, new) for new in _entries(study, part, views, task, splits[split], own)
                ]
    entries = [entry for members in tables.values() for entry in members.values()]
    _refuse_if_all_skipped(entries)
    for views in datasets.values():
        wanted = (request for entry in entries if entry.views is views for request in entry.all_requests())
        views.prepare(wanted if with_views else (), executor)
    for (name, task, split), members in tables.items():
        with _skipping(*members.values()):
            built = Contest.build(datasets[name], task, splits[split])
            for entry in members.values():
                entry.table = built
    for entry in entries:
        _plan_jobs(entry, load, executor, with_views=with_views)
    _refuse_if_all_skipped(entries)
    by_part = [(part, parts[id(part)]) for part in study.all_parts]
    return Plan(study, load.cache, load.code, list(datasets.values()), entries, by_part)


def plan_final_fit(study: Study, target: str | None, executor: Executor) -> Plan:
    """One entry of the study's one method, with one job that trains on all of its data set and tests nothing."""
    recipe, load = MethodChoice.of(study.methods[0]), _Loader(study)
    views = load(study.datasets[0])
    entry = Contender(views, _tasks(study, views.dataset)[0], "all", recipe, recipe.trials(study.trials), seeds=1)
    with _skipping(entry):
        entry.table = Contest.whole(views.dataset, entry.task_name, target)
        entry.plan_task(study.budget, study.device)
        views.prepare(entry.all_requests(), executor)
    _plan_jobs(entry, load, executor, with_views=True)
    return Plan(study, load.cache, load.code, [views], [entry], [(study, [entry])])


def _tasks(part: Part, dataset: Dataset) -> tuple[str, ...]:
    return part.tasks or dataset.tasks[:1] or ("wear",)


def _recipes(methods: tuple[Any, ...]) -> list[MethodChoice]:
    """One recipe for each distinct method. Estimators of one class are told apart by their parameters."""
    recipes = [MethodChoice.of(given) for given in methods]
    uses = Counter(recipe.name for recipe in recipes)
    named: dict[str, tuple[Any, MethodChoice]] = {}
    for given, recipe in zip(methods, recipes, strict=True):
        if uses[recipe.name] > 1 and not isinstance(given, str | tuple):
            recipe = replace(recipe, name=" ".join(repr(given).split()))
        if named.setdefault(recipe.name, (given, recipe))[0] != given:
            raise BenchError(f'Two methods are named "{recipe.name}". Name them: methods={{"a": first, "b": second}}.')
        if recipe.name in BASELINES and given != recipe.name:
            raise BenchError(f'"{recipe.name}" is the name of a baseline. Give your method another.')
    return [recipe for _, recipe in named.values()]


class _Loader:
    """Loads each data set once, however many parts name it."""

    def __init__(self, study: Study) -> None:
        self.study, self.cache = study, Cache(study.cache_dir)
        self.code, self.loaded = Fingerprints(self.cache), dict[Any, ViewStore]()

    def __call__(self, given: Any) -> ViewStore:
        name, source = given if isinstance(given, tuple) else (None, given)
        key = (name, source if isinstance(source, str) else id(source))
        if key not in self.loaded:
            dataset = load_dataset(source, self.study.data_dir, self.cache.root)
            named = replace(dataset, name=str(name or dataset.name))
            self.loaded[key] = ViewStore(named, self.cache, self.code, self.study.timeout, self.study.memory)
        return self.loaded[key]


def _distinct(datasets: list[ViewStore]) -> dict[str, ViewStore]:
    named: dict[str, ViewStore] = {}
    for views in datasets:
        first = named.setdefault(views.dataset.name, views)
        same_labels = first.dataset.table.equals(views.dataset.table) and first.dataset.states == views.dataset.states
        if first.content != views.content or not same_labels:
            raise BenchError(f'Two data sets are named "{views.dataset.name}". Give each a name of its own.')
    return named


def _joined(table: dict[str, Contender], new: Contender) -> Contender:
    """The table's entry of that name. Where several parts ask for one, it has the most seeds and all their noise."""
    entry = table.setdefault(new.recipe.name, new)
    if (entry.recipe, entry.trials) != (new.recipe, new.trials) and entry is not new:
        raise BenchError(f'Two parts run "{new.recipe.name}" differently in one table. Give one another name.')
    entry.seeds, entry.noise = max(entry.seeds, new.seeds), tuple(dict.fromkeys(entry.noise + new.noise))
    return entry


def _entries(
    study: Study, part: Part, views: ViewStore, task: str, split: Split, recipes: list[MethodChoice]
) -> list[Contender]:
    """A table's entries: the part's methods, and the baselines that every table has."""
    dataset, asked = views.dataset, [recipe.name for recipe in recipes]
    baselines = [MethodChoice.of(name) for name in BASELINES[: 1 + dataset.ordered] if name not in asked]
    entries = [
        Contender(views, task, split.name, each, each.trials(part.trials), part.seeds) for each in recipes + baselines
    ]
    for entry in entries:
        with _skipping(entry):
            dataset.labels(task)
            entry.plan_task(study.budget, study.device, split.recut(dataset))
            entry.noise = tuple(dict.fromkeys(part.noise)) if entry.requests and dataset.signals else ()
    return entries


def _side(task: Task, own: ViewStore, other: ViewStore, executor: Executor, *, with_views: bool) -> Side:
    """Another data set, in the task's view."""
    if task.view is None or "sensors" not in other.dataset.inputs:
        raise NotApplicable(f"It needs sensors, in its own inputs and in {other.dataset.name}.")
    request = Request.of(task.view, other.dataset)
    other.prepare([request] if with_views else (), executor)
    return Side.of(other, request, task.name, own)


def _plan_jobs(entry: Contender, load: _Loader, executor: Executor, *, with_views: bool) -> None:
    """Give an entry its other data set, and then its jobs, unless a view that it needs has failed."""
    if entry.task and not entry.failure and (text := entry.recipe.side_data()):
        with _skipping(entry):
            entry.side = _side(entry.task, entry.views, load(text), executor, with_views=with_views)
    needed = [entry.views.ready.get(request) for request in entry.all_requests()]
    needed += [entry.side.views.ready.get(entry.side.request)] if entry.side else []
    entry.failure = entry.failure or next((view for view in needed if isinstance(view, Failure)), None)
    if entry.failure is None and entry.task is not None:
        code = digest(
            entry.recipe.code_digest(load.code), *map(load.code.module, (jobs.__name__, Contender.__module__))
        )
        entry.task = replace(entry.task, store=load.cache.path("shared", code))
        entry.plan_jobs(code)


@contextlib.contextmanager
def _skipping(*entries: Contender) -> Iterator[None]:
    try:
        yield
    except NotApplicable as error:
        for entry in entries:
            entry.failure = entry.failure or Failure(str(error), skipped=True)


def _refuse_if_all_skipped(entries: list[Contender]) -> None:
    if all(entry.status == "skipped" for entry in entries):
        reasons = {each.failure.reason: each.names for each in reversed(entries) if each.failure}
        lines = (
            f"{names['dataset']}, {names['task']}, {names['split']}: {reason}" for reason, names in reasons.items()
        )
        raise NothingCanRun(f"Nothing can run. {' '.join(lines)}")
