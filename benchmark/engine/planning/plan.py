"""Turns a study into contenders and their fits. All bad input shows here, before any training."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ... import registry
from ...arrays import Array
from ...cache import Cache, digest
from ...data.checks.duplicates import duplicates
from ...errors import BenchError, NotApplicable
from ...study import Part, Study
from .. import jobs
from ..caching.fingerprints import Fingerprints
from ..caching.requests import Request
from ..caching.view_store import ViewStore
from ..running.calls import Executor, Failure
from .choices import MethodChoice
from .contenders import Contender, skipping
from .contests import Contest
from .faults import refuse_unused_faults
from .folds import SplitChoice
from .lineup import Lineup, device_for, kinds_of
from .side_data import Side
from .stores import Stores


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
    stores = Stores(study)
    lineup = Lineup.of(study, stores, trainers or executor)
    contenders = [contender for table in lineup.tables.values() for contender in table]
    _refuse_if_all_skipped(contenders)
    refuse_unused_faults(study, contenders)

    contents = {}
    for name, store in lineup.stores.items():
        wanted = (request for each in contenders if each.store is store for request in each.all_requests())
        store.prepare(wanted if with_views else (), executor)
        contents[name] = _contents(store)
    for (name, task, _), table in lineup.tables.items():
        with skipping(*table):
            contest = Contest.build(lineup.stores[name], task, table[0].split, contents[name])
            for contender in table:
                contender.contest = contest
    for contender in contenders:
        _plan_fits(contender, stores, executor, with_views=with_views)
    _refuse_if_all_skipped(contenders)
    return Plan(study, stores.cache, stores.code, list(lineup.stores.values()), contenders, lineup.parts, contents)


def plan_final_fit(
    study: Study, target: str | None, executor: Executor, beside: Callable[[Contender], Sequence[Request]]
) -> Plan:
    """The study's one method, with one fit that trains on all of its data set and tests nothing.

    beside: gives further views to compute while the recordings are read for the method's own.
    """
    method, stores = MethodChoice.of(study.methods[0]), Stores(study)
    registry.choose("task", study.tasks, tuple(registry.tasks.entries))
    store = stores.of(study.datasets[0])
    kind = kinds_of(study, store.dataset)[0]
    contender = Contender(store, kind, SplitChoice.of(study.splits[0]), method, method.trials(study.trials), seeds=1)
    with skipping(contender):
        contender.contest = Contest.whole(store.dataset, kind.name, target)
        contender.plan_task(study.budget, device_for(study, [method], executor))
        store.prepare([*contender.all_requests(), *beside(contender)], executor)
    _plan_fits(contender, stores, executor, with_views=True)
    return Plan(study, stores.cache, stores.code, [store], [contender], [(study, [contender])])


def _contents(store: ViewStore) -> Array:
    """The search for near copies would be much of a cached rerun's time, so its result is kept."""
    tools = store.dataset.table["tool"].to_numpy(str)
    key = digest("duplicates", store.content, tools, store.code.module(duplicates.__module__))
    return np.array(store.cache.remember(key, lambda: duplicates(store.dataset, store.surveys).tolist()), dtype=str)


def _refuse_if_all_skipped(contenders: Sequence[Contender]) -> None:
    if any(contender.status != "skipped" for contender in contenders):
        return
    first_with: dict[str, Contender] = {}
    for contender in contenders:
        assert contender.failure is not None
        first_with.setdefault(contender.failure.reason, contender)
    lines = ("{dataset}, {task}, {split}: ".format(**each.names) + reason for reason, each in first_with.items())
    raise NothingCanRun(f"Nothing can run. {' '.join(lines)}")


def _plan_fits(contender: Contender, stores: Stores, executor: Executor, *, with_views: bool) -> None:
    """Give a contender its other data set, and then its fits, unless a view that it needs has failed."""
    if contender.failure is None and (text := contender.method.side_data()):
        with skipping(contender):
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
