"""Each stand-in against the library's own estimator."""

import io

import numpy as np
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble, linear_model, neural_network, svm, tree
from sklearn.base import clone
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier, XGBRegressor

from benchmark.serving.model_file import pack, unpack

RNG = np.random.default_rng(0)
X, NEW = RNG.normal(size=(80, 5)), RNG.normal(size=(200, 5))
Y = X[:, 0] + np.sin(2 * X[:, 1]) + RNG.normal(0, 0.3, 80)

REGRESSORS = [
    linear_model.Ridge(),
    svm.SVR(gamma="auto"),
    make_pipeline(Nystroem(n_components=20), svm.LinearSVR()),
    neural_network.MLPRegressor(hidden_layer_sizes=(6, 4), max_iter=20),
    tree.DecisionTreeRegressor(),
    ensemble.RandomForestRegressor(5),
    ensemble.ExtraTreesRegressor(5),
    ensemble.GradientBoostingRegressor(n_estimators=5),
    XGBRegressor(n_estimators=5),
    LGBMRegressor(n_estimators=5, min_child_samples=3, verbose=-1),
]
CLASSIFIERS = [
    linear_model.LogisticRegression(),
    svm.SVC(gamma=0.3),
    make_pipeline(Nystroem(n_components=20, gamma=0.1), svm.LinearSVC()),
    neural_network.MLPClassifier(hidden_layer_sizes=(6,), max_iter=20),
    tree.DecisionTreeClassifier(max_depth=3),
    ensemble.RandomForestClassifier(6),
    ensemble.ExtraTreesClassifier(6),
    ensemble.GradientBoostingClassifier(n_estimators=5),
    XGBClassifier(n_estimators=5),
    LGBMClassifier(n_estimators=5, min_child_samples=3, verbose=-1),
]


def saved_and_loaded(value):
    return unpack(io.BytesIO(pack({}, {"value": value})))[1]["value"]


def name_of(estimator):
    return type(estimator).__name__


@pytest.mark.parametrize("estimator", REGRESSORS, ids=name_of)
def test_a_regressor_predicts_as_its_library_does(estimator):
    fitted = clone(estimator).fit(X, Y)
    loaded = saved_and_loaded(fitted)
    assert type(loaded).__module__.startswith("benchmark.")
    np.testing.assert_allclose(loaded.predict(NEW), fitted.predict(NEW), atol=1e-9)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("estimator", CLASSIFIERS, ids=name_of)
def test_a_classifier_predicts_as_its_library_does(estimator, classes):
    fitted = clone(estimator).fit(X, Y.argsort().argsort() * classes // len(Y))
    loaded = saved_and_loaded(fitted)
    assert type(loaded).__module__.startswith("benchmark.")
    np.testing.assert_array_equal(loaded.predict(NEW), fitted.predict(NEW))
    scores = "predict_proba" if hasattr(fitted, "predict_proba") else "decision_function"
    assert hasattr(loaded, "predict_proba") == hasattr(fitted, "predict_proba")
    np.testing.assert_allclose(getattr(loaded, scores)(NEW), getattr(fitted, scores)(NEW), atol=1e-6)


def test_a_forest_of_several_outputs_keeps_them():
    fitted = ensemble.ExtraTreesRegressor(3).fit(X, np.c_[Y, -Y, Y > 0])
    np.testing.assert_array_equal(saved_and_loaded(fitted).predict(NEW), fitted.predict(NEW))


@pytest.mark.parametrize(
    "estimator",
    [
        svm.SVR(kernel="poly"),
        neural_network.MLPRegressor(activation="tanh", max_iter=5),
        ensemble.HistGradientBoostingRegressor(max_iter=3),
        ensemble.GradientBoostingRegressor(n_estimators=3, init=linear_model.Ridge()),
        linear_model.SGDRegressor(random_state=np.random.RandomState(0)),
        XGBRegressor(n_estimators=3, booster="gblinear"),
    ],
    ids=name_of,
)
def test_an_estimator_with_no_stand_in_comes_back_as_itself(estimator):
    fitted = clone(estimator).fit(X, Y)
    loaded = saved_and_loaded(fitted)
    assert type(loaded) is type(fitted)
    np.testing.assert_array_equal(loaded.predict(NEW), fitted.predict(NEW))
