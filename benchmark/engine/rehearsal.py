"""Asks each method whether it would refuse its rows, without training it, so that a dry run lists only real work."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from dataclasses import dataclass

from ..learning.rows import Rows
from ..learning.task import Task
from ..registry import Options
from .execute import method_call
from .planning.contenders import Contender
from .planning.folds import PlannedFold
from .planning.plan import Plan
from .running.calls import Call, Executor, Failure


@dataclass(frozen=True)
class _Rehearsal:
    """Builds a method in a worker, and shows it a fold's training rows, which are without their sensors' values."""

    entry: bytes  # a pickled MethodEntry
    options: Options
    task: Task
    train: Rows

    def __call__(self) -> bool:
        """Whether its answer depends on the rows, so that the other folds are worth showing too."""
        made = pickle.loads(self.entry).function(self.task, **self.options)
        if not hasattr(made, "check_rows"):
            return False
        made.check_rows(self.train)
        return True


def rehearse(plan: Plan, executor: Executor) -> None:
    """Mark the contenders that the run would skip. A failure is left for the run itself to find and to log."""
    first = [(each, each.missing[0].fold) for each in plan.contenders if each.missing]
    choosy = _shown(plan, first, executor)
    _shown(plan, [(each, fit.fold) for each in choosy for fit in each.missing[1:] if fit.seed == 0], executor)


def _shown(plan: Plan, folds: list[tuple[Contender, PlannedFold]], executor: Executor) -> list[Contender]:
    """Shows each contender its fold, and gives those that looked at the rows."""

    def calls() -> Iterator[tuple[Contender, Call]]:
        for contender, fold in folds:
            if contender.failure is None:
                fit = contender.fit(fold, seed=0)
                rehearsal = _Rehearsal(contender.pickled_method, contender.method.options, fit.task, fit.train)
                yield contender, method_call(rehearsal, contender.method, plan.study, plan.code)

    looked = []
    for contender, answer in executor.run(calls()):
        if isinstance(answer, Failure) and answer.skipped:
            contender.failure = answer
            contender.fits = []
        elif answer is True:
            looked.append(contender)
    return looked
