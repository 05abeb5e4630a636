from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmark import EstimatorLearner, Ragged, Rows, Scaler, Tabular, Task
from tests.learning.made_up import fit, rows_with

NAN = np.nan


def rows_of(tools, wear, features=None):
    tool, wear = np.array(list(tools)), np.array(wear, dtype=float)
    rows = replace(Rows.new(tool, np.arange(len(tool)).astype(str), np.arange(float(len(tool)))), y=wear, wear=wear)
    if features is None:
        return rows
    index = np.arange(len(tool))
    return replace(rows, pooled=Ragged(lambda: np.array(features, dtype=float)[:, None], index, index + 1, ("f",)))


def test_wear_is_interpolated_within_a_tool_and_never_beyond_its_measurements():
    rows = rows_of("aaaabbb", [0, NAN, 2, NAN, NAN, 5, 6])
    filled = rows.interpolate(~rows.labelled)
    np.testing.assert_array_equal(filled.y, [0, 1, 2, NAN, NAN, 5, 6])
    assert list(np.flatnonzero(filled.measured)) == [0, 2, 5, 6]


def test_an_interpolated_label_forgets_a_measurement_that_is_held_out():
    rows = rows_of("aaaa", [0, NAN, 10, 3])
    np.testing.assert_array_equal(rows.interpolate(~rows.labelled).take(np.array([0, 1, 3])).y, [0, 1, 3])


def test_inner_folds_keep_groups_whole_and_need_two():
    rows = rows_of("aabbccddee", range(10))
    folds = rows.folds(3, seed=0)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(10))
    assert not any(set(rows.tool[train]) & set(rows.tool[held]) for train, held in folds)
    assert rows_of("aaa", range(3)).folds(3, seed=0) == []


def test_inner_folds_of_a_forward_split_look_forward():
    ((train, held),) = replace(rows_of("aaabbb", range(6)), forward=True).folds(3, seed=0)
    assert (list(train), list(held)) == ([0, 1, 3, 4], [2, 5])


def test_rows_to_predict_come_with_their_own_tools_earlier_rows_alone():
    test, where = rows_of("aaabbb", range(6)).to_predict(np.array([4]), np.array([0, 1, 2, 3, 5]))
    assert (list(test.recording), list(where)) == (["3", "4"], [1])


def test_an_earlier_row_of_the_same_order_counts_whether_or_not_a_later_row_is_tested():
    windows = replace(rows_of("aaa", range(3)), order=np.array([1.0, 1, 2]))
    for test in ([1], [1, 2]):
        assert windows.to_predict(np.array(test), np.array([0]))[0].recording[0] == "0"


def test_history_is_the_change_since_the_tools_first_recording():
    rows = rows_of("aaabb", range(5), features=[10, 11, 13, 50, 54])
    found = Tabular.fit(rows, Task("wear", inputs=("history",))).apply(rows)[:, :1]
    np.testing.assert_allclose(found, StandardScaler().fit_transform([[0], [1], [3], [0], [4]]))


@pytest.mark.parametrize("transformer", [lambda: None, StandardScaler])
def test_estimators_on_the_same_rows_each_learn_from_their_own_inputs(transformer):
    features, clock, wear = np.random.default_rng(0).random((3, 8))
    rows = replace(rows_of("aaaabbbb", wear, features), clock=clock)
    for name, x in {"sensors": features[:, None], "clock": clock[:, None]}.items():
        learner = EstimatorLearner(LinearRegression(), Task("wear", inputs=(name,)), transformer())
        learner.fit_rows(rows)
        np.testing.assert_allclose(learner.predict_rows(rows).value, LinearRegression().fit(x, wear).predict(x), 1e-6)


def test_a_short_recording_gives_one_sequence_that_repeats_its_start():
    index, owner = Ragged(list, np.array([0, 4]), np.array([4, 6]), ()).sequences(3)
    assert (index.tolist(), owner.tolist()) == ([[0, 1, 2], [1, 2, 3], [4, 4, 5]], [0, 0, 1])


@pytest.mark.parametrize("reduce", [None, "pca", "lasso"])
def test_scaling_and_reducing_match_scikit_learn(reduce):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 3)) @ rng.normal(size=(3, 9)) + rng.normal(size=(80, 9)) * 0.1 + 100
    y = x[:60, 0] - 100
    x[rng.random(x.shape) < 0.03] = NAN
    reference = make_pipeline(SimpleImputer(), StandardScaler(), *[PCA(0.95)] * (reduce == "pca")).fit(x[:60])
    expected = reference.transform(x[60:])
    if reduce == "lasso":
        expected = expected[:, Lasso(0.025).fit(reference.transform(x[:60]), y).coef_ != 0]
    np.testing.assert_allclose(Scaler.fit(x[:60], list("abcdefghi"), y, reduce).apply(x[60:]), expected, atol=1e-9)


def test_constant_empty_and_wild_values_stay_finite():
    scaler = Scaler.fit(np.array([[0.1, NAN, 1], [0.1, NAN, 3], [0.1, NAN, 2]]), "abc")
    assert scaler.apply(np.array([[5, np.inf, 1e34]])).tolist() == [[0, 0, 10]]


def test_the_lassos_alpha_sets_which_features_are_kept_and_they_are_reported():
    x = np.random.default_rng(0).normal(size=(200, 3))
    rows = rows_with(x, x[:, 0] + 0.2 * x[:, 2], [50] * 4)
    kept = [fit(rows, reduce="lasso", lasso_alpha=alpha).diagnostics["kept"] for alpha in (0.025, 0.5)]
    assert kept == [["f0", "f2"], ["f0"]]
