from dataclasses import dataclass, replace
from typing import Any

import pytest
import torch

from benchmark import NotApplicable
from benchmark.engine.planning.plan import make_plan
from benchmark.learning.model import Model
from benchmark.study import Study
from benchmark_methods.neural.training import Training, train
from tests.harness import InProcess, demo


@dataclass
class Fold:
    """A fold as the engine hands it to a method, to be fitted in this process."""

    method: Any
    options: Any
    task: Any
    train: Any
    test: Any
    scored: Any
    truth: Any

    def fit(self, train=None, **task):
        return Model.fit(self.method, self.options, replace(self.task, **task), self.train if train is None else train)

    def predict(self, train=None, **task):
        return self.fit(train, **task).predict(self.test).take(self.scored)

    def training(self, rows=None, *, run=False) -> Training:
        """All the copies of its network, before or after they are trained."""
        learner = self.method(self.task, **self.options)
        training = learner.begin(self.train if rows is None else rows, torch.device("cpu"))
        if run:
            train([learner.epochs(training)])
        return training


@pytest.fixture(scope="session")
def folds():
    def planned(method, task="wear", split="tool", data=":recordings=8", budget="quick", **settings):
        dataset = demo(data) if isinstance(data, str) and data[:1] in ("", ":") else data
        study = Study.resolve(datasets=[dataset], tasks=task, splits=split, methods=[method], budget=budget, **settings)
        entry = make_plan(study, InProcess()).contenders[0]
        if entry.status == "skipped":
            raise NotApplicable(entry.failure.reason)
        assert entry.failure is None, entry.failure
        for fold in entry.contest.folds:
            fit, chosen = entry.fit(fold, seed=0), entry.method
            truth = entry.contest.rows.y[fold.scored]
            yield Fold(chosen.entry.function, chosen.options, fit.task, fit.train, fit.test, fit.scored, truth)

    return planned


@pytest.fixture(scope="session")
def fold(folds):
    return lambda *given, **named: next(folds(*given, **named))
