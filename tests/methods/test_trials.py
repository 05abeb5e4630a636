"""The stand-ins of a search, against the estimators that they stand for."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone

from benchmark import Task, registry
from benchmark.plugins import load_installed

load_installed()

OPTIONS = {"trees": 10, "rate": 0.2, "depth": 3, "leaf": 4, "columns": 1.0}
TASKS = {
    1: Task("wear", size=500),
    2: Task("fault", ("a", "b"), size=500),
    3: Task("fault", ("a", "b", "c"), size=500),
}


def examples(classes, count=300):
    rng = np.random.default_rng(count)
    x = rng.normal(size=(count, 4))
    y = np.sin(2 * x[:, 0]) + x[:, 1] + rng.normal(0, 0.2, count)
    return x, y if classes == 1 else np.digitize(y, [-0.5, 0.5][: classes - 1])


def made(name, task, options, *, tuning):
    return registry.methods[name].function(replace(task, searched=tuple(options), tuning=tuning), **options)


def outputs(estimator, x, classes):
    return estimator.predict(x) if classes == 1 else estimator.predict_proba(x)


@pytest.mark.parametrize("classes", TASKS)
@pytest.mark.parametrize("name", ["xgboost", "lightgbm"])
def test_boosting_on_shared_bins_equals_the_librarys_estimator(name, classes):
    (x, y), kept = examples(classes), {}
    weights = np.linspace(0.5, 1.5, len(y))

    def once(key, compute):
        return kept.setdefault(key, compute())

    for leaf in (9, 2):  # the second fit must not depend on the first
        options = OPTIONS | {"leaf": leaf}
        trial = made(name, TASKS[classes], options, tuning=True).fit(x, y, once, weights)
        whole = made(name, TASKS[classes], options, tuning=False).set_params(max_bin=trial.options["max_bin"])
        whole.fit(x, y, sample_weight=weights)
        np.testing.assert_allclose(outputs(trial, x, classes), outputs(whole, x, classes), atol=1e-5)
        np.testing.assert_allclose(trial.predict(x), whole.predict(x), atol=1e-5)


@pytest.mark.parametrize("classes", TASKS)
@pytest.mark.parametrize("name", ["forest", "extra-trees"])
def test_a_trials_forest_is_nearly_as_close_to_a_large_forest_as_the_librarys_of_as_few_trees(name, classes):
    (x, y), (new, _) = examples(classes), examples(classes, 200)
    options = {"depth": 8, "leaf": 6, "columns": 0.75}
    in_trial = replace(TASKS[classes], tuning=True, searched=("depth",))
    trial = outputs(registry.methods[name].function(in_trial, **options).fit(x, y), new, classes)
    plain = registry.methods[name].function(TASKS[classes], trees=60, **options).set_params(random_state=0)
    whole = outputs(plain.fit(x, y), new, classes)
    as_few = outputs(plain.set_params(n_estimators=16, random_state=1).fit(x, y), new, classes)
    assert np.std(trial - whole) < 1.6 * np.std(as_few - whole)


@pytest.mark.parametrize("leaf", [3, 5, 10])
def test_smaller_leaves_on_a_share_of_the_rows_predict_as_well_as_the_leaves_that_were_chosen(leaf):
    (x, y), (new, truth) = examples(1, 600), examples(1, 500)
    thinned = made("forest", TASKS[1], {"leaf": leaf, "columns": 0.75}, tuning=False).set_params(random_state=0)
    plain = clone(thinned).set_params(min_samples_leaf=leaf, max_samples=None)
    errors = [np.std(forest.fit(x, y).predict(new) - truth) for forest in (thinned, plain)]
    assert thinned.max_samples < 0.7
    assert errors[0] < 1.05 * errors[1]


def test_a_forest_keeps_the_leaf_that_the_user_set():
    forest = registry.methods["forest"].function(Task("wear", searched=("depth",)), leaf=8, depth=5)
    assert (forest.min_samples_leaf, forest.max_samples) == (8, None)


@pytest.mark.parametrize("gamma", [None, 0.6])
@pytest.mark.parametrize("classes", [1, 3])
def test_a_trials_kernel_matrix_gives_the_same_machine(classes, gamma):
    x, y = examples(classes)
    trial = made("svm", TASKS[classes], {"c": 2.0, "gamma": gamma}, tuning=True)
    plain = registry.methods["svm"].function(replace(TASKS[classes], tuning=True), c=2.0, gamma=gamma)
    assert np.abs(trial.fit(x, y).predict(x) - plain.fit(x, y).predict(x)).mean() < 0.01
