"""Lists a study's tables and who stands in each, from its names and options. No signal is read yet."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ... import registry
from ...data.dataset import Dataset
from ...errors import BenchError
from ...learning.task import Budget
from ...study import Part, Study
from ...tasks.kind import TaskKind
from ..caching.view_store import ViewStore
from ..running.calls import Executor
from ..running.gpus import resolved_device
from .choices import MethodChoice
from .contenders import Contender, skipping
from .faults import faults_of, named_sensors, require_sensors
from .folds import SplitChoice
from .stores import Stores

TableKey = tuple[str, str, str]  # the data set, the task and the split


@dataclass(frozen=True)
class Lineup:
    """A study's contenders, each with its task or the reason that it has none."""

    stores: dict[str, ViewStore]  # by the data set's name
    tables: dict[TableKey, list[Contender]]
    parts: list[tuple[Part, list[Contender]]]

    @classmethod
    def of(cls, study: Study, stores: Stores, trainers: Executor) -> Lineup:
        running = [part for part in study.all_parts if study.runs(part)]
        # Names and options are checked first, since loading a data set may take minutes.
        methods = [_methods(part.methods, study.methods_folder) for part in running]
        splits = {text: SplitChoice.of(text) for part in running for text in part.splits}
        for part in running:
            registry.choose("task", part.tasks, tuple(registry.tasks.entries))
        device = device_for(study, itertools.chain(*methods), trainers)
        named = stores.by_name(given for part in running for given in part.datasets)

        tables: dict[TableKey, dict[str, Contender]] = {}
        members: dict[int, list[Contender]] = {id(part): [] for part in study.all_parts}
        for part, asked in zip(running, methods, strict=True):
            own = [named[stores.of(given).dataset.name] for given in part.datasets]
            _check_names(part, asked, own, stores)
            for store in own:
                for kind, split in itertools.product(kinds_of(part, store.dataset), part.splits):
                    table = tables.setdefault((store.dataset.name, kind.name, split), {})
                    for method in _with_baselines(asked, store.dataset, kind):
                        new = Contender(store, kind, splits[split], method, method.trials(part.trials), part.seeds)
                        _settle(new, part, study.budget, device)
                        members[id(part)].append(_joined(table, new))
        listed = {key: list(table.values()) for key, table in tables.items()}
        return cls(named, listed, [(part, members[id(part)]) for part in study.all_parts])


def default_task(dataset: Dataset) -> str:
    """Its first task. Where it has none, the one whose refusal says best what it lacks."""
    if tasks := dataset.tasks:
        return tasks[0]
    kinds = [entry.kind for entry in registry.tasks.entries.values()]
    return next((kind for kind in kinds if kind.from_end and dataset.has_end), kinds[0]).name


def baselines() -> list[str]:
    return [name for name, entry in registry.methods.entries.items() if entry.baseline]


def kinds_of(part: Part, dataset: Dataset) -> list[TaskKind]:
    return [registry.tasks[name].kind for name in part.tasks or [default_task(dataset)]]


def device_for(study: Study, methods: Iterable[MethodChoice], executor: Executor) -> str:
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


def _with_baselines(methods: list[MethodChoice], dataset: Dataset, kind: TaskKind) -> list[MethodChoice]:
    """The methods, and each baseline that does the task and that the data set has the inputs for."""
    asked = {method.name for method in methods}
    added = [MethodChoice.of(name) for name in baselines() if name not in asked]
    return methods + [each for each in added if each.entry.does(kind) and set(each.entry.inputs) <= set(dataset.inputs)]


def _settle(contender: Contender, part: Part, budget: Budget, device: str) -> None:
    """Give a contender its task, and the further tests that its part asks for; or skip it."""
    dataset, method = contender.store.dataset, contender.method
    with skipping(contender):
        contender.plan_task(budget, device if method.entry.network else "cpu", contender.split.recut(dataset))
        contender.faults = tuple(filter(contender.can_suffer, faults_of(part, dataset)))
        contender.importances = part.importance and bool(method.inputs(dataset))


def _joined(table: dict[str, Contender], new: Contender) -> Contender:
    """The table's contender of that name. Where several parts ask for one, it has the most that any of them asks."""
    known = table.setdefault(new.method.name, new)
    if known is not new and (known.method, known.trials) != (new.method, new.trials):
        raise BenchError(f'Two parts run "{new.method.name}" differently in one table. Give one another name.')
    known.seeds = max(known.seeds, new.seeds)
    known.faults = tuple(dict.fromkeys(known.faults + new.faults))
    known.importances = known.importances or new.importances
    return known
