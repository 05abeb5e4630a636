"""Runs the engine's own plan and jobs in the test's process, where hundreds of small fits are quick."""

import functools
import os
import pickle

import numpy as np
import pytest

from benchmark import NotApplicable, registry
from benchmark.data.load import load_dataset
from benchmark.engine.jobs import train
from benchmark.engine.planning.plan import make_plan
from benchmark.plugins import load_installed
from benchmark.study import Study

load_installed()

# One of each family of slow methods, for CI. `make test-all` runs the rest.
NETWORKS_IN_CI = {"lstm", "del", "kd", "progressive", "dann", "cnn-vit", "cwt-cnn"}


class InProcess:
    """An executor without workers."""

    def run(self, calls):
        return ((tag, call.function()) for tag, call in calls)

    def close(self):
        pass


def every_method():
    """Each built-in method as a test parameter."""
    return [
        pytest.param(name, marks=[pytest.mark.slow] if entry.network and name not in NETWORKS_IN_CI else [])
        for name, entry in registry.methods.entries.items()
        if entry.is_built_in
    ]


@functools.cache
def demo(options=""):
    return load_dataset(f"demo{options}", None, os.environ["BENCH_CACHE"])


def entry_of(dataset, task, split, method, trials=0):
    """The method's planned contender. Raises `NotApplicable` where it would be skipped."""
    study = Study.resolve(datasets=[dataset], tasks=task, splits=split, methods=[method], trials=trials, budget="quick")
    entry = make_plan(study, InProcess()).contenders[0]
    if entry.status == "skipped":
        raise NotApplicable(entry.failure.reason)
    assert entry.failure is None, entry.failure
    return entry


def fitted(entry, fold):
    """The model of one fold, and that fold's rows."""
    fit = entry.fit(fold, seed=0)
    method = pickle.loads(entry.pickled_method)
    ((model, _),) = train(method, entry.method.options, entry.trials, [(fit.task, fit.train)])
    return model, fit


def predict_fold(dataset, task, split, method, trials=0):
    """The kept predictions of every fold."""
    entry = entry_of(dataset, task, split, method, trials)
    models = [fitted(entry, fold) for fold in entry.contest.folds]
    return np.concatenate([model.predict(fit.test).value[fit.scored] for model, fit in models])
