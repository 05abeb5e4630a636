"""Runs a plan's fits: from the cache where it has them, and otherwise on the workers. Each is stored as it ends."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ..cache import digest
from ..records import JobCounts
from ..study import Study
from .caching.fingerprints import Fingerprints
from .planning.choices import MethodChoice
from .planning.contenders import Contender, PlannedFit
from .planning.plan import Plan
from .running.calls import Call, Executor, Failure
from .running.progress import progress

Work = tuple[Contender, list[PlannedFit]]  # what one call fits
NETWORKS = "networks"  # the family of the built-in ones


def from_cache(plan: Plan) -> None:
    """Fill in the outcomes that the cache has."""
    for contender in plan.contenders:
        for fit in contender.missing:
            if (outcome := plan.cache.read_bytes("jobs", fit.key)) is not None:
                contender.outcomes[fit.key] = outcome


def execute(plan: Plan, executor: Executor) -> JobCounts:
    """Complete every contender, and count the fits that were computed, cached and failed."""
    from_cache(plan)
    missing = sum(len(contender.missing) for contender in plan.contenders)
    cached = sum(len(contender.fits) for contender in plan.contenders) - missing
    failed = sum(contender.status == "failed" for contender in plan.contenders)
    computed = 0
    with progress("Training", missing) as advance:
        for (contender, fits), outcomes in executor.run(_calls(plan, advance)):
            advance(len(fits))
            if isinstance(outcomes, Failure):
                failed += 0 if outcomes.skipped else len(fits)
                if contender.status != "failed":
                    contender.failure = outcomes
                continue
            computed += len(fits)
            for fit, outcome in zip(fits, outcomes, strict=True):
                plan.cache.write_bytes("jobs", fit.key, outcome)
                contender.outcomes[fit.key] = outcome
    for contender in plan.contenders:
        _write_log(contender, plan)
    return JobCounts(computed=computed, cached=cached, failed=failed)


def method_call(function: Callable[[], Any], method: MethodChoice, study: Study, code: Fingerprints) -> Call:
    """A call that fits a method, within the study's limits.

    Built-in methods leave nothing behind, so they share workers and their imports. They do not where a memory limit
    would charge one for another's libraries, nor on macOS, where the libraries' OpenMP runtimes clash.
    """
    plugins = dict.fromkeys(each.function.__module__ for each in method.plugins())
    if method.is_estimator:
        family = f"estimator {method.name}"
    elif plugins or study.memory or sys.platform == "darwin":
        family = f"method {[each.name for each in method.entries()]}"
    else:
        family = NETWORKS if method.entry.network else ""
    return Call(
        function,
        study.timeout,
        study.memory,
        code.snapshot,
        tuple(name for name in plugins if code.can_import(name)),
        family,
        gpu=method.entry.network and study.device in ("auto", "cuda"),
    )


def _calls(plan: Plan, advance: Callable[[int], None]) -> Iterator[tuple[Work, Call]]:
    """The longest kinds first, and each family's together. Jobs are built as they are drawn."""
    families: dict[str, list[tuple[Contender, Call]]] = {}
    for contender in sorted(plan.contenders, key=lambda each: (not each.method.entry.network, -each.trials)):
        if contender.missing:
            terms = method_call(list, contender.method, plan.study, plan.code)
            terms = replace(terms, gpu=contender.task is not None and contender.task.device == "cuda")
            families.setdefault(terms.family, []).append((contender, terms))
    if NETWORKS in families and all(contender.method.entry.baseline for contender, _ in families.get("", ())):
        # The baselines alone are not worth new workers.
        families[NETWORKS] += [(each, replace(terms, family=NETWORKS)) for each, terms in families.pop("", ())]
    for contender, terms in (each for members in families.values() for each in members):
        for fits in _grouped(contender, plan.study.jobs):
            if contender.failure:  # it can have no score
                advance(len(fits))
            else:
                seconds = terms.seconds and terms.seconds * len(fits)
                yield (contender, fits), replace(terms, function=contender.job(fits).run, seconds=seconds)


def _grouped(contender: Contender, workers: int) -> list[list[PlannedFit]]:
    """Its missing fits, in even groups of as many as its method trains side by side. Searches run one at a time."""
    missing = contender.missing
    most = 1 if contender.trials else contender.method.entry.together
    rounds = math.ceil(len(missing) / (most * workers))
    count = min(rounds * workers, len(missing))  # so that no worker stands idle in the last round
    return [missing[first::count] for first in range(count)]


def _write_log(contender: Contender, plan: Plan) -> None:
    failure = contender.failure
    if failure is None or failure.skipped:
        return
    log = plan.cache.writable / "logs" / f"{digest(contender.names, failure)}.log"
    log.parent.mkdir(exist_ok=True)
    log.write_text(f"{failure.log}\n{failure.reason}\n", "utf-8", "replace")
    contender.log = str(log)
