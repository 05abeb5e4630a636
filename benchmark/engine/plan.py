"""Turns a study into entries and jobs. All bad input shows here, before any training."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..data.load import load_dataset
from ..errors import BenchError, NotApplicable
from ..learning.task import Task
from ..study import Study
from . import jobs
from .cache import Cache, digest
from .calls import Executor, Failure
from .entries import Entry, view_requests
from .fingerprints import Fingerprints
from .recipes import Recipe
from .side_data import Side
from .tables import Split, Table
from .views import Request, Views

BASELINES = ("dummy", "clock")


class NothingCanRun(BenchError):
    """Every entry of a study is skipped."""


@dataclass(frozen=True)
class Plan:
    """A study's entries, in the leaderboard's order."""

    study: Study
    cache: Cache
    code: Fingerprints
    recipes: list[Recipe]
    datasets: list[Views]
    entries: list[Entry]


def make_plan(study: Study, executor: Executor, *, with_views: bool = True) -> Plan:
    """Read the data and draw the folds. Without views, the plan can be listed but not run."""
    recipes, splits = _recipes(study.methods), [Split.of(text) for text in dict.fromkeys(study.splits)]
    cache = Cache(study.cache_dir.expanduser().absolute())
    code = Fingerprints(cache)

    def load(given: Any) -> Views:
        return Views(load_dataset(given, study.data_dir, cache.root), cache, code, study.timeout, study.memory)

    datasets = _distinct([load(given) for given in study.datasets])
    sides = {text: load(text) for text in dict.fromkeys(recipe.side_data() for recipe in recipes) if text}
    tables = [
        (views, task, split, _entries(study, views, task, split, recipes))
        for views in datasets
        for task in dict.fromkeys(study.tasks or views.dataset.tasks[:1] or ["wear"])
        for split in splits
    ]
    entries = [entry for *_, members in tables for entry in members]
    _refuse_if_all_skipped(entries)
    for views in datasets:
        wanted = (request for entry in entries if entry.views is views for request in entry.all_requests())
        views.prepare(wanted if with_views else (), executor)
    for views, task, split, members in tables:
        with _skipping(*members):
            table = Table.build(views, task, split)
            for entry in members:
                entry.table = table
    for entry in entries:
        if entry.task and not entry.failure and (text := entry.recipe.side_data()):
            with _skipping(entry):
                entry.side = side_of(entry.task, entry.views, sides[text], executor, with_views=with_views)
        _plan_jobs(entry, study, cache, code)
    _refuse_if_all_skipped(entries)
    return Plan(study, cache, code, recipes, datasets, entries)


def _recipes(methods: tuple[Any, ...]) -> list[Recipe]:
    """One recipe for each distinct method. Estimators of one class are told apart by their parameters."""
    recipes = [Recipe.of(given) for given in methods]
    uses = Counter(recipe.name for recipe in recipes)
    named: dict[str, tuple[Any, Recipe]] = {}
    for given, recipe in zip(methods, recipes, strict=True):
        if uses[recipe.name] > 1 and not isinstance(given, str | tuple):
            recipe = replace(recipe, name=" ".join(repr(given).split()))
        if named.setdefault(recipe.name, (given, recipe))[0] != given:
            raise BenchError(f'Two methods are named "{recipe.name}". Name them: methods={{"a": first, "b": second}}.')
        if recipe.name in BASELINES and given != recipe.name:
            raise BenchError(f'"{recipe.name}" is the name of a baseline. Give your method another.')
    return [recipe for _, recipe in named.values()]


def _distinct(datasets: list[Views]) -> list[Views]:
    named: dict[str, Views] = {}
    for views in datasets:
        first = named.setdefault(views.dataset.name, views)
        if first.content != views.content or not first.dataset.table.equals(views.dataset.table):
            raise BenchError(f'Two data sets are named "{views.dataset.name}". Give each a name of its own.')
    return list(named.values())


def _entries(study: Study, views: Views, task: str, split: Split, recipes: list[Recipe]) -> list[Entry]:
    """A table's entries: the study's methods, and the baselines that every table has."""
    dataset, asked = views.dataset, [recipe.name for recipe in recipes]
    baselines = [Recipe.of(name) for name in BASELINES[: 1 + dataset.ordered] if name not in asked]
    entries = [Entry(views, task, split.name, recipe, recipe.trials(study.trials)) for recipe in recipes + baselines]
    for entry in entries:
        with _skipping(entry):
            dataset.labels(task)
            recut = split.recut(dataset)
            entry.task = entry.recipe.task(dataset, task, study.budget, study.device)
            entry.requests = view_requests(entry.recipe, entry.task, dataset, recut)
            entry.noise = tuple(dict.fromkeys(study.noise)) if entry.requests and dataset.signals else ()
    return entries


def side_of(task: Task, own: Views, other: Views, executor: Executor, *, with_views: bool) -> Side:
    """Another data set, in the task's view."""
    if task.view is None or "sensors" not in other.dataset.inputs:
        raise NotApplicable(f"It needs sensors, in its own inputs and in {other.dataset.name}.")
    request = Request.of(task.view, other.dataset.signals)
    other.prepare([request] if with_views else (), executor)
    return Side.of(other, request, task.name, own)


def job_code(recipe: Recipe, code: Fingerprints) -> str:
    """The digest of all the code that a method's jobs run."""
    return digest(recipe.code_digest(code), code.module(jobs.__name__), code.module(Entry.__module__))


def _plan_jobs(entry: Entry, study: Study, cache: Cache, code: Fingerprints) -> None:
    needed = [entry.views.ready.get(request) for request in entry.all_requests()]
    needed += [entry.side.views.ready.get(entry.side.request)] if entry.side else []
    entry.failure = entry.failure or next((view for view in needed if isinstance(view, Failure)), None)
    if entry.failure is None and entry.task is not None:
        all_code = job_code(entry.recipe, code)
        entry.task = replace(entry.task, store=cache.path("shared", all_code))
        entry.plan_jobs(study.seeds, all_code)


@contextlib.contextmanager
def _skipping(*entries: Entry) -> Iterator[None]:
    try:
        yield
    except NotApplicable as error:
        for entry in entries:
            entry.failure = entry.failure or Failure(str(error), skipped=True)


def _refuse_if_all_skipped(entries: list[Entry]) -> None:
    if all(entry.status == "skipped" for entry in entries):
        reasons = {each.failure.reason: each.names for each in reversed(entries) if each.failure}
        lines = (
            f"{names['dataset']}, {names['task']}, {names['split']}: {reason}" for reason, names in reasons.items()
        )
        raise NothingCanRun(f"Nothing can run. {' '.join(lines)}")
