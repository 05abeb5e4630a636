"""Runs a plan's jobs: from the cache where it has them, and otherwise on the workers. Each is stored as it ends."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ..study import Study
from .caching.cache import digest
from .caching.fingerprints import Fingerprints
from .planning.choices import MethodChoice
from .planning.contenders import Contender, PlannedJob
from .planning.plan import Plan
from .running.calls import Call, Executor, Failure
from .running.progress import progress


def from_cache(plan: Plan) -> list[tuple[Contender, list[PlannedJob]]]:
    """Fill in the outcomes that the cache has, and return each entry's other jobs."""
    for entry in plan.entries:
        stored = ((job.key, plan.cache.read_bytes("jobs", job.key)) for job in entry.jobs)
        entry.outcomes.update((key, outcome) for key, outcome in stored if outcome is not None)
    return [(entry, [job for job in entry.jobs if job.key not in entry.outcomes]) for entry in plan.entries]


def execute(plan: Plan, executor: Executor) -> dict[str, int]:
    """Complete every entry, and count the jobs that were computed, cached and failed."""
    remaining = from_cache(plan)
    total = sum(len(jobs) for _, jobs in remaining)
    counts = Counter(computed=0, cached=sum(len(entry.jobs) for entry in plan.entries) - total, failed=0)
    counts["failed"] += sum(entry.status == "failed" for entry in plan.entries)
    with progress("Training", total) as advance:
        for (entry, job), outcome in executor.run(_calls(plan, remaining, advance)):
            advance(1)
            if isinstance(outcome, Failure):
                counts["failed"] += not outcome.skipped
                if entry.status != "failed":
                    entry.failure = outcome
            else:
                counts["computed"] += 1
                plan.cache.write_bytes("jobs", job.key, outcome)
                entry.outcomes[job.key] = outcome
    for entry in plan.entries:
        if entry.failure and not entry.failure.skipped:
            log = plan.cache.path("logs", f"{digest(entry.names, entry.failure)}.log")
            log.parent.mkdir(exist_ok=True)
            log.write_text(f"{entry.failure.log}\n{entry.failure.reason}\n", "utf-8", "replace")
            entry.log = str(log)
    return dict(counts)


def method_call(function: Callable[[], Any], recipe: MethodChoice, study: Study, code: Fingerprints) -> Call:
    """A call that fits a method, within the study's limits.

    Built-in methods leave nothing behind, so they share workers and their imports. They do not where a memory limit
    would charge one for another's libraries, nor on macOS, where the libraries' OpenMP runtimes clash.
    """
    plugins = dict.fromkeys(each.function.__module__ for each in recipe.plugins())
    if recipe.is_estimator:
        family = f"estimator {recipe.name}"
    elif plugins or study.memory or sys.platform == "darwin":
        family = f"method {[each.name for each in recipe.entries()]}"
    else:
        family = "networks" if recipe.entry.network else ""
    return Call(
        function,
        study.timeout,
        study.memory,
        code.snapshot,
        tuple(name for name in plugins if code.can_import(name)),
        family,
        gpu=recipe.entry.network and study.device in ("auto", "cuda"),
    )


def _calls(
    plan: Plan, remaining: list[tuple[Contender, list[PlannedJob]]], advance: Callable[[int], None]
) -> Iterator[tuple[tuple[Contender, PlannedJob], Call]]:
    """The longest kinds first, and each family's together. Jobs are built as they are drawn."""
    families: dict[str, list[tuple[Contender, list[PlannedJob], Call]]] = {}
    for entry, jobs in sorted(remaining, key=lambda each: (not each[0].recipe.entry.network, -each[0].trials)):
        if jobs:
            terms = method_call(list, entry.recipe, plan.study, plan.code)
            families.setdefault(terms.family, []).append((entry, jobs, terms))
    for entry, jobs, terms in (each for members in families.values() for each in members):
        for job in jobs:
            if entry.failure:  # it can have no score
                advance(1)
            else:
                seconds = terms.seconds and terms.seconds * len(job.fits)
                yield (entry, job), replace(terms, function=entry.job(job), seconds=seconds)
