from dataclasses import dataclass, replace
from typing import Any

import pytest

from benchmark.engine.planning.plan import make_plan
from benchmark.learning.model import Model
from benchmark.study import Study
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


@pytest.fixture(scope="session")
def folds():
    def planned(method, task="wear", split="tool", data=":recordings=8", budget="quick", **settings):
        dataset = demo(data) if isinstance(data, str) and data[:1] in ("", ":") else data
        study = Study.resolve(datasets=[dataset], tasks=task, splits=split, methods=[method], budget=budget, **settings)
        entry = make_plan(study, InProcess()).entries[0]
        assert entry.failure is None, entry.failure
        for fold in entry.table.folds:
            (fit,) = entry.job(type(entry.jobs[0])("", [(fold, 0)])).fits
            recipe, truth = entry.recipe, entry.table.rows.y[fold.scored]
            yield Fold(recipe.entry.function, recipe.options, fit.task, fit.train, fit.test, fit.scored, truth)

    return planned


@pytest.fixture(scope="session")
def fold(folds):
    return lambda *given, **named: next(folds(*given, **named))
