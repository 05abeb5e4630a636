from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import benchmark
from benchmark import Task, registry
from benchmark_methods.eigenmap import FilteredEigenmap
from tests.harness import demo, entry_of, fitted, predict_fold

CLASSICAL = [
    "linear",
    "tree",
    "forest",
    "extra-trees",
    "svm",
    "knn",
    "gb",
    "xgboost",
    "lightgbm",
    "gp",
    "gp-ensemble",
    "gs-xgboost",
]


def truth(task, split):
    entry = entry_of(demo(), task, split, "dummy")
    return np.concatenate([entry.contest.rows.y[fold.scored] for fold in entry.contest.folds])


@pytest.mark.parametrize("method", [*CLASSICAL, "clock"])
@pytest.mark.parametrize("task", ["wear", "state"])
def test_each_method_clearly_beats_dummy_on_unseen_simulated_tools(method, task):
    split = "case:folds=4:draw=true"
    own, dummy = (np.abs(predict_fold(demo(), task, split, name) - truth(task, split)) for name in (method, "dummy"))
    assert own.mean() < 0.7 * dummy.mean()


def test_linear_matches_a_plain_scikit_learn_pipeline():
    entry = entry_of(demo(), "wear", "tool", "linear:alpha=3:interpolate=false")
    rows, fold = entry.rows(), entry.contest.folds[0]
    train = fold.train[rows.labelled[fold.train]]
    reference = make_pipeline(StandardScaler(), Ridge(3)).fit(rows.features[train], rows.y[train])
    model, fit = fitted(entry, fold)
    np.testing.assert_allclose(model.predict(fit.test).value, reference.predict(rows.features[fold.test]), atol=1e-7)


def test_the_eigenmap_unrolls_a_curve_for_rows_that_it_never_saw():
    along = np.linspace(0, 4, 200)
    curve = np.c_[np.cos(along), np.sin(along)]
    placed = FilteredEigenmap(False, 2, 2, 10, 0).fit(curve[::2], along[::2]).transform(curve[1::2])[:, 0]
    assert len(set(np.sign(np.diff(placed)))) == 1


@pytest.mark.parametrize("method", CLASSICAL)
def test_a_class_that_training_lacks_keeps_its_column(method):
    dataset = demo(":recordings=8")
    tool, state = dataset.table["tool"], dataset.labels("state")
    dataset = dataset.take(np.flatnonzero((tool == tool[0]) | np.isin(state, [0, 2])))
    entry = entry_of(dataset, "state", f"tool:test={tool[0]}", method)
    model, fit = fitted(entry, entry.contest.folds[0])
    prediction = model.predict(fit.test)
    np.testing.assert_allclose(prediction.probabilities.sum(axis=1), 1, atol=1e-6)
    assert method == "gp" or not prediction.probabilities[:, 1].any()  # a Gaussian process goes through wear
    assert (prediction.value[0], prediction.value[-1]) == (0, 2)


def test_with_one_class_it_is_predicted_and_with_one_training_tool_nothing_is_tuned():
    dataset = demo()
    two = dataset.take(np.flatnonzero(dataset.table["tool"].isin(dataset.table["tool"].unique()[:2])))
    least, most = two.table.groupby("tool")["wear"].max().sort_values().items()
    one_worn = replace(two, states=((least[1] + most[1]) / 2,))
    assert set(predict_fold(one_worn, "state", f"tool:test={most[0]}", "svm", trials=5)) == {0}
    np.testing.assert_array_equal(*(predict_fold(two, "wear", "tool", "svm", trials) for trials in (0, 5)))


def test_monotone_is_the_running_maximum_of_a_tools_predictions():
    plain, monotone = (
        predict_fold(demo(), "wear", "tool:draw=true", f"knn:k=1:monotone={flag}") for flag in ("false", "true")
    )
    assert (np.diff(monotone) >= 0).all()
    assert (monotone >= np.maximum.accumulate(plain)).all()
    assert monotone[0] == plain[0]


def test_the_approximate_svm_for_large_data_is_close_to_the_exact_one():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1000, 3))
    y = np.sin(x[:, 0]) + x[:, 1] * x[:, 2] / 2
    exact, large = (registry.methods["svm"].function(Task("wear", size=size)) for size in (1000, 10**5))
    large.set_params(nystroem__random_state=0)
    assert (
        np.abs(exact.fit(x[:900], y[:900]).predict(x[900:]) - large.fit(x[:900], y[:900]).predict(x[900:])).mean()
        < 0.06
    )


@pytest.mark.parametrize(("view", "shape"), [("windows", (4, 256)), ("sequences", (4, 100))])
def test_an_estimator_can_take_other_views_with_the_clock_beside_them(view, shape):
    class MeanClock:
        def fit(self, x, y):
            assert x.shape[1:] == shape

        def predict(self, x):
            return x[:, -1, -1]

    benchmark.register_method("mean-clock", view=view, inputs="sensors+clock")(lambda task: MeanClock())
    try:
        assert (np.diff(predict_fold(demo(), "wear", "tool:draw=true", "mean-clock")) > 0).all()
    finally:
        del registry.methods.entries["mean-clock"]


def test_an_svms_epsilon_is_refused_for_classes_unless_a_search_set_it():
    svm, task = registry.methods["svm"].function, Task("fault", ("a", "b"))
    with pytest.raises(benchmark.NotApplicable, match="epsilon"):
        svm(task, epsilon=0.3)
    assert svm(replace(task, searched=("epsilon",)), epsilon=0.3).C == 3
