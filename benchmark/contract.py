"""The contract that a plugin must keep, checked on the simulated data set `demo`. See docs/plugins.md.

def test_my_plugin():
    check_plugin("my_plugin.py").require()
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from . import registry
from .api import workers
from .data.load import load_dataset
from .engine.collect import collect
from .engine.execute import execute, method_call
from .engine.planning.contenders import Contender
from .engine.planning.plan import NothingCanRun, Plan, make_plan
from .engine.probes import Probe
from .engine.running.calls import Executor, Failure, attempt
from .errors import BenchError
from .study import Study

SECONDS = 120  # for one check, unless a timeout is given
SPLIT = "tool:test=T1+T6"
INDEPENDENCE = ("later recordings", "other tools")
UNTRIED = Failure("It needs determinism first.", skipped=True)
REMEDIES = {
    "shapes": "It must fit, and return one finite value a row. If it suits only some tasks, list them in tasks=.",
    "determinism": "Seed every random generator from task.seed, and keep nothing in a global or in a class attribute.",
    "test labels": "Learn only from what fit is given: keep nothing between fits, and load no labels yourself.",
    "later recordings": "Fit every scaler in fit, and smooth or pool over a tool's earlier rows alone.",
    "other tools": "Fit every scaler in fit, and start anything that runs along a life anew for each of rows.lives().",
    "search space": "Return only the function's own parameters from search, each with a default, in ranges that work.",
    "loads": "Return Dataset.build(table, ...), with a tool column and wear or a label.",
    "folds": "Yield Fold(name, train=, test=) with no row on both sides, and draw from recordings.rng alone.",
    "value": "Return one number for y_true and y_pred, or NaN where it is undefined.",
}


@dataclass(frozen=True)
class Check:
    """One rule, tried on one method, data set, split or metric."""

    subject: str
    rule: str
    problem: str = ""
    skipped: str = ""  # why it could not be tried

    def __str__(self) -> str:
        if self.problem:
            return f"FAILED  {self.subject}: {self.rule}\n        {self.problem}\n        {REMEDIES[self.rule]}"
        return f"{'skipped' if self.skipped else 'ok':8}{self.subject}: {self.rule}. {self.skipped}".rstrip(". ")


@dataclass(frozen=True)
class Report:
    """All the checks of a plugin."""

    checks: tuple[Check, ...]

    def __str__(self) -> str:
        return "\n".join(map(str, self.checks))

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if check.problem]

    def require(self) -> None:
        """For a test: raise AssertionError with each failure and its remedy, or where nothing could be tried."""
        if self.failures or all(check.skipped for check in self.checks):
            raise AssertionError("\n".join(map(str, self.failures or self.checks)))


def check_plugin(file: str | Path, **settings: Any) -> Report:
    """Check all that a plugin file registers. `settings` are those of `benchmark.run`, such as `timeout`."""
    study, source = _study(plugins=[Path(file)], **settings), str(Path(file).expanduser().resolve())
    kinds: tuple[tuple[registry.Registry[Any], Callable[[str, Study, Executor], Iterator[Check]]], ...] = (
        (registry.methods, _method),
        (registry.datasets, _dataset),
        (registry.splits, _split),
        (registry.metrics, _metric),
    )
    with workers(study) as executor:
        own = [(name, check) for kind, check in kinds for name, each in kind.entries.items() if each.source == source]
        if not own:
            raise BenchError(f"{file} registers nothing. Put @register_method(NAME) above a function in it.")
        return Report(tuple(each for name, check in own for each in check(name, study, executor)))


def check_method(method: Any, **settings: Any) -> Report:
    """Check one method: a name with any options, as in `benchmark.run`, or an estimator."""
    study = _study(**settings)
    with workers(study) as executor:
        return Report(tuple(_method(method, study, executor)))


def _study(**settings: Any) -> Study:
    fixed = {"datasets": "demo", "tasks": registry.TASKS, "splits": SPLIT, "methods": "dummy", "trials": 0}
    given = {name: value for name, value in settings.items() if value is not None}
    return Study.resolve(None, **{"timeout": SECONDS, "budget": "quick", "device": "cpu", **given, **fixed})


def _method(method: Any, study: Study, executor: Executor) -> Iterator[Check]:
    """Shapes under every task; the other rules under the first task with numbers and the first with classes."""
    plan = make_plan(study.model_copy(update={"methods": (method,)}), executor)
    recipe = plan.entries[0].recipe
    entries = [each for each in plan.entries if each.recipe is recipe and each.task_name in recipe.entry.tasks]
    found: dict[str, Check] = {}
    subject, done = f"method {recipe.name}", set[bool]()

    def note(rule: str, outcome: str | Failure, task: str) -> None:
        check = _check(subject, rule, outcome)
        check = replace(check, problem=check.problem and f"Under the {task} task: {check.problem}")
        if rule not in found or found[rule].skipped or (check.problem and not found[rule].problem):
            found[rule] = check

    probed = []
    for entry in entries:
        if entry.failure:
            note("shapes", entry.failure, entry.task_name)
            continue
        probe = _probe(entry)
        first = _run(probe.fit_and_predict, entry, plan, executor)
        note("shapes", first if isinstance(first, Failure) else "", entry.task_name)
        if isinstance(first, Failure) or probe.task.is_classification in done:
            continue
        done.add(probe.task.is_classification)
        note("determinism", varies := _run(probe.determinism, entry, plan, executor), entry.task_name)
        note("test labels", _run(probe.test_labels, entry, plan, executor), entry.task_name)
        both = UNTRIED if varies else _run(probe.independence, entry, plan, executor)
        for rule, outcome in zip(INDEPENDENCE, (both, both) if isinstance(both, Failure) else both, strict=True):
            note(rule, outcome, entry.task_name)
        if entry.recipe.entry.search:
            note("search space", _run(probe.search_space, entry, plan, executor), entry.task_name)
        probed += [] if varies else [(entry, probe, first)]
    for entry, probe, first in probed[:1]:
        again = _run(probe.after_test_rows, entry, plan, executor, family="fresh")
        if not isinstance(again, Failure):
            again = "It predicts differently after another fit in the same process." * probe.differ(first, again)
        note("test labels", again, entry.task_name)
    yield from found.values()


def _probe(entry: Contender) -> Probe:
    job = entry.job(entry.jobs[0])
    ((fold, _),), (fit,) = entry.jobs[0].fits, job.fits
    labelled = entry.rows().take(fold.test)
    return Probe(job.entry, job.options, replace(fit.task, store=None), fit.train, labelled)


def _run(function: Callable[[], Any], entry: Contender, plan: Plan, executor: Executor, family: str = "") -> Any:
    call = method_call(function, entry.recipe, plan.study, plan.code)
    ((_, outcome),) = executor.run([(None, replace(call, family=call.family + family))])
    return outcome


def _dataset(name: str, study: Study, executor: Executor) -> Iterator[Check]:
    def problem() -> str:
        first, second = (load_dataset(name, study.data_dir, study.cache_dir) for _ in range(2))
        if not first.tasks:
            return "It has neither wear nor labels."
        return "" if first.table.equals(second.table) else "Its table differs each time. Seed what is random."

    yield _check(f"data set {name}", "loads", attempt(problem))


def _split(name: str, study: Study, executor: Executor) -> Iterator[Check]:
    def problem() -> str | Failure:
        try:
            plans = [make_plan(study.model_copy(update={"splits": (name,)}), executor) for _ in range(2)]
        except NothingCanRun as error:
            return Failure(str(error), skipped=True)
        first, second = (next(each.table for each in plan.entries if each.table) for plan in plans)
        if first.folds_digest != second.folds_digest:
            return "Its folds differ each time."
        if shared := [fold.name for fold in first.folds if np.isin(fold.scored, fold.train).any()]:
            return f'The fold "{shared[0]}" trains on rows that it tests.'
        return ""

    yield _check(f"split {name}", "folds", attempt(problem))


def _metric(name: str, study: Study, executor: Executor) -> Iterator[Check]:
    def problem() -> str:
        plan = make_plan(study, executor)
        entries = collect(plan, execute(plan, executor), 0).entries
        return next((each["metric_errors"][name] for each in entries if name in each["metric_errors"]), "")

    yield _check(f"metric {name}", "value", attempt(problem))


def _check(subject: str, rule: str, outcome: str | Failure) -> Check:
    if not isinstance(outcome, Failure):
        return Check(subject, rule, outcome)
    if outcome.skipped:
        return Check(subject, rule, skipped=outcome.reason)
    return Check(subject, rule, outcome.reason + _place(outcome.log))


def _place(log: str) -> str:
    """The last line of a traceback that is in the plugin's own code."""
    frames = re.findall(r'File "(.+?)", line (\d+)', log)
    others = (str(Path(__file__).parent), sys.prefix, sys.base_prefix, "<")
    theirs = [(file, line) for file, line in frames if not file.startswith(others)]
    return " ({}, line {})".format(*theirs[-1]) if theirs else ""
