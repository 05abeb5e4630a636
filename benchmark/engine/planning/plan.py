"""Turns a study into contenders and their fits. All bad input shows here, before any training."""

from __future__ import annotations

import contextlib
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ... import registry
from ...arrays import Array
from ...cache import Cache, digest
from ...data.checks.duplicates import duplicates
from ...data.dataset import Dataset
from ...errors import BenchError, NotApplicable
from ...study import Part, Study
from ...tasks.kind import TaskKind
from .. import jobs
from ..caching.fingerprints import Fingerprints
from ..caching.requests import Request
from ..caching.view_store import ViewStore
from ..running.calls import Executor, Failure
from ..running.gpus import resolved_device
from .choices import MethodChoice
from .contenders import Contender
from .contests import Contest
from .faults import faults_of, named_sensors, require_sensors
from .folds import SplitChoice
from .side_data import Side
from .stores import Stores

TableKey = tuple[str, str, str]  # the data set, the task and the split


class NothingCanRun(BenchError):
    """Every row of a study is skipped."""


@dataclass(frozen=True)
class Plan:
    """A study's contenders, in the leaderboard's order."""

    study: Study
    cache: Cache
    code: Fingerprints
    stores: list[ViewStore]
    contenders: list[Contender]
    parts: list[tuple[Part, list[Contender]]]  # a contender may stand in several; a part that is left out has none
    contents: dict[str, Array] = field(default_factory=dict)  # by data set: equal for recordings that are copies


def make_plan(study: Study, executor: Executor, *, with_views: bool = True, trainers: Executor | None = None) -> Plan:
    """Read the data and draw the folds. Without views, the plan can be listed but not run.

    trainers: where the fits will run, if not on `executor`.
    """
    running = [part for part in study.all_parts if study.runs(part)]
    # Names and options are checked first, since loading a data set may take minutes.
    methods = {id(part): _methods(part.methods, study.methods_folder) for part in running}
    splits = {text: SplitChoice.of(text) for part in running for text in part.splits}
    for part in running:
        registry.choose("task", part.tasks, tuple(registry.tasks.entries))
    device = _device(study, itertools.chain(*methods.values()), trainers or executor)
    stores = Stores(study)
    named = stores.by_name(given for part in running for given in part.datasets)

    tables: dict[TableKey, dict[str, Contender]] = {}
    parts: dict[int, list[Contender]] = {id(part): [] for part in study.all_parts}
    for part in running:
        own = [named[stores.of(given).dataset.name] for given in part.datasets]
        _check_names(part, methods[id(part)], own, stores)
        for store in own:
            for kind, split in itertools.product(_kinds(part, store.dataset), part.splits):
                table = tables.setdefault((store.dataset.name, kind.name, split), {})
                entering = _contenders(study, part, store, kind, splits[split], methods[id(part)], device)
                parts[id(part)] += [_joined(table, new) for new in entering]
    contenders = [contender for table in tables.values() for contender in table.values()]
    refuse_if_all_skipped(contenders)
    _refuse_unused_faults(running, contenders)

    for store in named.values():
        wanted = (request for each in contenders if each.store is store for request in each.all_requests())
        store.prepare(wanted if with_views else (), executor)
    contents = {name: duplicates(store.dataset, store.surveys) for name, store in named.items()}
    for (name, task, split), table in tables.items():
        with _skipping(*table.values()):
            contest = Contest.build(named[name], task, splits[split], contents[name])
            for contender in table.values():
                contender.contest = contest
    for contender in contenders:
        _plan_fits(contender, stores, executor, with_views=with_views)
    refuse_if_all_skipped(contenders)
    by_part = [(part, parts[id(part)]) for part in study.all_parts]
    return Plan(study, stores.cache, stores.code, list(named.values()), contenders, by_part, contents)


def plan_final_fit(study: Study, target: str | None, executor: Executor) -> Plan:
    """The study's one method, with one fit that trains on all of its data set and tests nothing."""
    method, stores = MethodChoice.of(study.methods[0]), Stores(study)
    registry.choose("task", study.tasks, tuple(registry.tasks.entries))
    store = stores.of(study.datasets[0])
    kind = _kinds(study, store.dataset)[0]
    contender = Contender(store, kind, SplitChoice.of(study.splits[0]), method, method.trials(study.trials), seeds=1)
    with _skipping(contender):
        contender.contest = Contest.whole(store.dataset, kind.name, target)
        contender.plan_task(study.budget, _device(study, [method], executor))
        store.prepare(contender.all_requests(), executor)
    _plan_fits(contender, stores, executor, with_views=True)
    return Plan(study, stores.cache, stores.code, [store], [contender], [(study, [contender])])


def default_task(dataset: Dataset) -> str:
    """Its first task. Where it has none, the one whose refusal says best what it lacks."""
    if tasks := dataset.tasks:
        return tasks[0]
    kinds = [entry.kind for entry in registry.tasks.entries.values()]
    return next((kind for kind in kinds if kind.from_end and dataset.has_end), kinds[0]).name


def baselines() -> list[str]:
    return [name for name, entry in registry.methods.entries.items() if entry.baseline]


def refuse_if_all_skipped(contenders: Sequence[Contender]) -> None:
    if any(contender.status != "skipped" for contender in contenders):
        return
    first_with: dict[str, Contender] = {}
    for contender in contenders:
        assert contender.failure is not None
        first_with.setdefault(contender.failure.reason, contender)
    lines = ("{dataset}, {task}, {split}: ".format(**each.names) + reason for reason, each in first_with.items())
    raise NothingCanRun(f"Nothing can run. {' '.join(lines)}")


def _kinds(part: Part, dataset: Dataset) -> list[TaskKind]:
    return [registry.tasks[name].kind for name in part.tasks or [default_task(dataset)]]


def _device(study: Study, methods: Iterable[MethodChoice], executor: Executor) -> str:
    """Where these methods' networks train."""
    return resolved_device(study.device, executor) if any(each.entry.network for each in methods) else "cpu"


def _methods(given: tuple[Any, ...], folder: Path | None) -> list[MethodChoice]:
    """One choice for each distinct method. Estimators of one class are told apart by their parameters."""
    choices = [MethodChoice.of(each) for each in given]
    uses = Counter(method.name for method in choices)
    named: dict[str, tuple[Any, MethodChoice]] = {}
    for each, method in zip(given, choices, strict=True):
        if uses[method.name] > 1 and not isinstance(each, str | tuple):
            method = replace(method, name=" ".join(repr(each).split()))
        first, _ = named.setdefault(method.name, (each, method))
        if first != each:
            raise BenchError(f'Two methods are named "{method.name}". Name them: methods={{"a": first, "b": second}}.')
        if method.name in baselines() and each != method.name:
            raise BenchError(f'"{method.name}" is the name of a baseline. Give your method another.')
    return [method.beside(folder) if folder else method for _, method in named.values()]


def _check_names(part: Part, methods: list[MethodChoice], own: list[ViewStore], stores: Stores) -> None:
    """Refuse a misspelt sensor or teacher before any view is computed."""
    datasets = [store.dataset for store in own]
    require_sensors("A sensor fault", named_sensors(part), datasets)
    for method in methods:
        require_sensors(method.name, method.common.channels, datasets)
        if text := method.side_data():
            stores.of(text)


def _contenders(
    study: Study,
    part: Part,
    store: ViewStore,
    kind: TaskKind,
    split: SplitChoice,
    methods: list[MethodChoice],
    device: str,
) -> list[Contender]:
    """A table's rows: the part's methods, and each baseline that the data set has the inputs for."""
    dataset, asked = store.dataset, {method.name for method in methods}
    added = [MethodChoice.of(name) for name in baselines() if name not in asked]
    suited = [each for each in added if each.entry.does(kind) and set(each.entry.inputs) <= set(dataset.inputs)]
    contenders = [
        Contender(store, kind, split, each, each.trials(part.trials), part.seeds) for each in methods + suited
    ]
    for contender in contenders:
        with _skipping(contender):
            contender.plan_task(study.budget, device if contender.method.entry.network else "cpu", split.recut(dataset))
            contender.faults = tuple(filter(contender.can_suffer, faults_of(part, dataset)))
            contender.importances = part.importance and bool(contender.method.inputs(dataset))
    return contenders


def _joined(table: dict[str, Contender], new: Contender) -> Contender:
    """The table's contender of that name. Where several parts ask for one, it has the most that any of them asks."""
    known = table.setdefault(new.method.name, new)
    if known is not new and (known.method, known.trials) != (new.method, new.trials):
        raise BenchError(f'Two parts run "{new.method.name}" differently in one table. Give one another name.')
    known.seeds = max(known.seeds, new.seeds)
    known.faults = tuple(dict.fromkeys(known.faults + new.faults))
    known.importances = known.importances or new.importances
    return known


def _refuse_unused_faults(parts: list[Part], contenders: list[Contender]) -> None:
    suffered = {fault.kind for contender in contenders for fault in contender.faults}
    if any(part.lost_sensor for part in parts) and "lost" not in suffered:
        raise BenchError(
            "No row can be scored with a sensor lost. That needs a method that reads sensors, and raw signals or"
            " features named channel__statistic."
        )
    if any(part.gain_drift for part in parts) and "gain" not in suffered:
        raise BenchError("No row can be scored with a gain drifted. That needs a method that reads raw signals.")


def _plan_fits(contender: Contender, stores: Stores, executor: Executor, *, with_views: bool) -> None:
    """Give a contender its other data set, and then its fits, unless a view that it needs has failed."""
    if contender.failure is None and (text := contender.method.side_data()):
        with _skipping(contender):
            contender.side = _side(contender, stores, text, executor, with_views=with_views)
    needed = [contender.store.ready.get(request) for request in contender.all_requests()]
    if contender.side:
        needed.append(contender.side.store.ready.get(contender.side.request))
    contender.failure = contender.failure or next((view for view in needed if isinstance(view, Failure)), None)
    if contender.failure is None:
        harness = [stores.code.module(name) for name in (jobs.__name__, Contender.__module__)]
        contender.plan_fits(digest(contender.method.code_digest(stores.code), *harness))


def _side(contender: Contender, stores: Stores, text: str, executor: Executor, *, with_views: bool) -> Side:
    """Another data set, in the contender's view."""
    other = stores.of(text)
    assert contender.task is not None
    if contender.task.view is None or "sensors" not in other.dataset.inputs:
        raise NotApplicable(f"It needs sensors, in its own inputs and in {other.dataset.name}.")
    try:
        request = Request.of(contender.task.view, other.dataset)
        other.prepare([request] if with_views else (), executor)
        return Side.of(other, request, contender.kind, contender.store, stores.copies(contender.store, other))
    except NotApplicable as reason:
        raise NotApplicable(f"It also learns from {other.dataset.name}. {reason}") from reason


@contextlib.contextmanager
def _skipping(*contenders: Contender) -> Iterator[None]:
    try:
        yield
    except NotApplicable as error:
        for contender in contenders:
            contender.failure = contender.failure or Failure(str(error), skipped=True)
