"""Run a study."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..cache import Cache
from ..data.dataset import Dataset
from ..data.load import load_dataset
from ..data.survey import Survey
from ..engine.caching.fingerprints import Fingerprints
from ..engine.caching.view_store import ViewStore
from ..engine.collecting.collect import collect
from ..engine.execute import execute, from_cache
from ..engine.planning.plan import Plan, make_plan
from ..engine.rehearsal import rehearse
from ..engine.running.calls import Executor
from ..engine.running.workers import LocalExecutor
from ..errors import BenchError
from ..folder import check_writable
from ..plugins import using
from ..report.figures.kept import bundling
from ..report.write import write_report
from ..results import Results
from ..study import Study
from .joining import Joining


def run(
    study: str | Path | None = None,
    *,
    datasets: Any = None,
    tasks: str | Sequence[str] | None = None,
    splits: str | Sequence[str] | None = None,
    methods: str | Sequence[Any] | Mapping[str, Any] | None = None,
    **settings: Any,
) -> Results:
    """Run a study, and return results with `.leaderboard` and `.predictions`.

    study: a study file. The other arguments override what it says.
    datasets: names, cards, DataFrames or `Dataset`s.
    methods: names or scikit-learn estimators, or a dictionary of them by row name.
    settings: as on the command line: trials, seeds, budget, late_cost, noise, lost_sensor, gain_drift, importance,
        against, tiers, device, jobs, timeout, memory, cluster, plugins, data_dir, cache_dir and out.
        With against="reference", only the methods are trained, and they are ranked among the published rows.
        The report is written only where `out` is given.
    """
    return run_study(Study.resolve(study, datasets=datasets, tasks=tasks, splits=splits, methods=methods, **settings))


def run_study(study: Study, amend: Callable[[Plan, Results], Results] | None = None) -> Results:
    """`amend` may add to the results, before they are written."""
    started = time.perf_counter()
    if amend and study.against:
        raise BenchError("Only a method that is trained here can join a reference. Register yours as a plugin.")
    if study.out is not None:
        check_writable(study.out)
    with workers(study) as local, contextlib.closing(_job_executor(study, local)) as executor:
        with bundling(study.cache_dir) if study.out and study.jobs > 1 else contextlib.nullcontext():
            plan, joining = _planned(study, local, trainers=executor)
            if executor is not local:
                local.close()
            jobs = execute(plan, executor)
        executor.close()
        results = collect(plan, jobs, time.perf_counter() - started)
        if joining:
            results = joining.completed(results)
        if amend:
            results = amend(plan, results)
        if study.plugins:
            _ = results.standings  # their metrics are measured while they are registered
        if study.out is not None:
            write_report(results, study.out, study.cache_dir)
    return results


def dry_run(study: Study) -> Plan:
    """The study's contenders and their fits, with the outcomes that the cache already has. Nothing is trained."""
    with workers(study) as executor:
        plan, _ = _planned(study, executor, with_views=False)
        from_cache(plan)
        rehearse(plan, executor)
    return plan


def survey(given: Any, **settings: Any) -> tuple[Dataset, list[Survey] | None]:
    """Load a data set, and read each of its recordings once."""
    study = Study.resolve(**settings)
    cache = Cache(study.cache_dir)
    with workers(study) as executor:
        views = ViewStore(load_dataset(given, study.data_dir, cache.root), cache, Fingerprints(cache))
        views.prepare((), executor)
    return views.dataset, views.surveys


@contextlib.contextmanager
def workers(study: Study) -> Iterator[Executor]:
    """Hold the study's plugins and its cache, and give workers on this machine."""
    with using(study.plugins), Cache(study.cache_dir).in_use(), contextlib.closing(LocalExecutor(study.jobs)) as local:
        yield local


def _planned(study: Study, executor: Executor, **how: Any) -> tuple[Plan, Joining | None]:
    if study.against is None:
        return make_plan(study, executor, **how), None
    joining = Joining.of(study)
    return joining.checked(make_plan(joining.study, executor, **how)), joining


def _job_executor(study: Study, local: Executor) -> Executor:
    """Where jobs run. Views are always computed here, where the files are."""
    if study.cluster is None:
        return local
    from ..engine.running.cluster import ClusterExecutor

    return ClusterExecutor(study.cluster)
