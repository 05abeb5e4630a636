"""Checks a method, by running the probes on it in workers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..arrays import Array
from ..engine.execute import method_call
from ..engine.planning.contenders import Contender
from ..engine.planning.plan import Plan, make_plan
from ..engine.probes import Probe
from ..engine.running.calls import Executor, Failure
from ..study import Study
from .checks import Check
from .others import sound_tasks

UNTRIED = Failure("It needs determinism first.", skipped=True)

RuleResult = tuple[str, str | Failure]  # a rule, and what is wrong


def method_checks(method: Any, study: Study, executor: Executor) -> Iterator[Check]:
    """One check for each rule: its first failure under any task, or else its first pass."""
    plan = make_plan(study.model_copy(update={"methods": (method,), "tasks": sound_tasks(study)}), executor)
    choice = plan.contenders[0].method
    own = [each for each in plan.contenders if each.method is choice and choice.entry.does(each.kind)]
    found: dict[str, Check] = {}
    for task, (rule, outcome) in _outcomes([_Trial(each, plan, executor) for each in own]):
        check = Check.of(f"method {choice.name}", rule, outcome)
        if check.problem:
            check = replace(check, problem=f"Under the {task} task: {check.problem}")
        if rule not in found or found[rule].skipped or (check.problem and not found[rule].problem):
            found[rule] = check
    yield from found.values()


@dataclass(frozen=True)
class _Trial:
    """One method under one task."""

    contender: Contender
    plan: Plan
    executor: Executor

    @cached_property
    def probe(self) -> Probe:
        contender = self.contender
        fold = contender.fits[0].fold
        fit = contender.fit(fold, seed=0)
        task = replace(fit.task, store=None)
        labelled = contender.rows().take(fold.test)
        return Probe(contender.pickled_method, contender.method.options, task, fit.train, labelled)

    def run(self, function: Callable[[], Any], family: str = "") -> Any:
        call = method_call(function, self.contender.method, self.plan.study, self.plan.code)
        ((_, outcome),) = self.executor.run([(None, replace(call, family=call.family + family))])
        return outcome

    def fairness(self) -> Iterator[RuleResult]:
        probe = self.probe
        varies = self.run(probe.determinism)
        yield "determinism", varies
        yield "test labels", self.run(probe.test_labels)
        found = UNTRIED if varies else self.run(probe.independence)
        if isinstance(found, Failure):
            found = dict.fromkeys(probe.independent_of, found)
        yield from found.items()
        if self.contender.method.entry.search:
            yield "search space", self.run(probe.search_space)

    def memory(self, first: Array) -> str | Failure:
        """In a fresh process, which is trained on the test rows before anything else."""
        again: Array | Failure = self.run(self.probe.after_test_rows, family="fresh")
        if isinstance(again, Failure):
            return again
        if self.probe.differ(first, again):
            return "It predicts differently after another fit in the same process."
        return ""


def _outcomes(trials: list[_Trial]) -> Iterator[tuple[str, RuleResult]]:
    """Shapes under every task. The other rules under the first task of each sort: numbers, classes, and life."""
    sorts_done = set()
    memory_tried = False
    for trial in trials:
        kind = trial.contender.kind
        first = trial.contender.failure or trial.run(trial.probe.fit_and_predict)
        yield kind.name, ("shapes", first if isinstance(first, Failure) else "")
        sort = (kind.output, kind.from_end)
        if isinstance(first, Failure) or sort in sorts_done:
            continue
        sorts_done.add(sort)
        outcomes = dict(trial.fairness())
        yield from ((kind.name, each) for each in outcomes.items())
        if not memory_tried and not outcomes["determinism"]:
            memory_tried = True
            yield kind.name, ("test labels", trial.memory(first))
