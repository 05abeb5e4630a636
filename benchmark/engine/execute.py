"""Runs a plan's jobs: from the cache where it has them, and otherwise on the workers. Each is stored as it ends."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from .cache import digest
from .entries import Entry, PlannedJob
from .plan import Plan
from .progress import progress
from .workers import Call, Executor, Failure


def from_cache(plan: Plan) -> list[tuple[Entry, PlannedJob]]:
    """Fill in the outcomes that the cache has, and return the jobs that remain, the longest kinds first."""
    remaining = []
    for entry in sorted(plan.entries, key=lambda entry: (not entry.recipe.entry.network, -entry.trials)):
        for job in entry.jobs:
            if (outcome := plan.cache.read("jobs", job.key)) is None:
                remaining.append((entry, job))
            else:
                entry.outcomes[job.key] = outcome
    return remaining


def execute(plan: Plan, executor: Executor) -> dict[str, int]:
    """Complete every entry, and count the jobs that were computed, cached and failed."""
    remaining = from_cache(plan)
    counts = Counter(computed=0, cached=sum(len(entry.jobs) for entry in plan.entries) - len(remaining), failed=0)
    counts["failed"] += sum(entry.status == "failed" for entry in plan.entries)
    with progress("Training", len(remaining)) as advance:
        for (entry, job), outcome in executor.run(_calls(plan, remaining, advance)):
            advance(1)
            if isinstance(outcome, Failure):
                counts["failed"] += not outcome.skipped
                entry.failure = entry.failure or outcome
            else:
                counts["computed"] += 1
                plan.cache.write("jobs", job.key, outcome)
                entry.outcomes[job.key] = outcome
    for entry in plan.entries:
        if entry.failure and not entry.failure.skipped:
            log = plan.cache.path("logs", f"{digest(entry.names, entry.failure)}.log")
            log.parent.mkdir(exist_ok=True)
            log.write_text(f"{entry.failure.log}\n{entry.failure.reason}\n", "utf-8")
            entry.log = str(log)
    return dict(counts)


def _calls(
    plan: Plan, remaining: list[tuple[Entry, PlannedJob]], advance: Callable[[int], None]
) -> Iterator[tuple[tuple[Entry, PlannedJob], Call]]:
    """Jobs are built as they are drawn. A failed entry can have no score, so its other jobs are dropped."""
    timeout = plan.study.timeout
    for entry, job in remaining:
        if entry.failure:
            advance(1)
        else:
            yield (entry, job), Call(entry.job(job), timeout and timeout * len(job.fits), plan.study.memory)
