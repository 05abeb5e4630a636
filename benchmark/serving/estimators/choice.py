"""Chooses the stand-in for a fitted estimator."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...arrays import Array
from ...learning.parts import part
from . import boosters, kernels, layers, trees


def stand_in(estimator: Any) -> Any | None:
    """None for another kind of object, for one that is not fitted, and under options that no stand-in follows."""
    kind = type(estimator)
    convert = _CONVERTERS.get((kind.__module__.partition(".")[0], kind.__name__))
    if convert is None:
        return None
    try:
        return convert(estimator)
    except AttributeError:  # the attributes that fitting sets are missing
        return None


@part("pipeline")
@dataclass(frozen=True)
class Pipeline:
    """A transformer before an estimator. It offers whichever ways to predict the estimator has."""

    transformer: Any
    estimator: Any

    def __getattr__(self, name: str) -> Callable[[Array], Array]:
        if name not in ("predict", "predict_proba", "decision_function"):
            raise AttributeError(name)
        predict = getattr(self.estimator, name)
        return lambda x: predict(self.transformer.transform(x))


def _pipeline(fitted: Any) -> Pipeline | None:
    steps = [stand_in(step) for _, step in fitted.steps]
    if len(steps) != 2 or not all(steps) or not hasattr(steps[1], "predict"):
        return None
    return Pipeline(*steps)


_CONVERTERS: dict[tuple[str, str], Callable[[Any], Any]] = {
    ("sklearn", "Pipeline"): _pipeline,
    ("sklearn", "Ridge"): layers.linear_regressor,
    ("sklearn", "LinearSVR"): layers.linear_regressor,
    ("sklearn", "LinearSVC"): layers.linear_classifier,
    ("sklearn", "LogisticRegression"): layers.logistic_regression,
    ("sklearn", "MLPRegressor"): layers.perceptron_regressor,
    ("sklearn", "MLPClassifier"): layers.perceptron_classifier,
    ("sklearn", "Nystroem"): kernels.nystroem,
    ("sklearn", "SVR"): kernels.svm_regressor,
    ("sklearn", "SVC"): kernels.svm_classifier,
    ("sklearn", "DecisionTreeRegressor"): trees.forest_regressor,
    ("sklearn", "RandomForestRegressor"): trees.forest_regressor,
    ("sklearn", "ExtraTreesRegressor"): trees.forest_regressor,
    ("sklearn", "DecisionTreeClassifier"): trees.forest_classifier,
    ("sklearn", "RandomForestClassifier"): trees.forest_classifier,
    ("sklearn", "ExtraTreesClassifier"): trees.forest_classifier,
    ("sklearn", "GradientBoostingRegressor"): trees.boosted_regressor,
    ("sklearn", "GradientBoostingClassifier"): trees.boosted_classifier,
    ("xgboost", "XGBRegressor"): boosters.xgboost_regressor,
    ("xgboost", "XGBClassifier"): boosters.xgboost_classifier,
    ("lightgbm", "LGBMRegressor"): boosters.lightgbm_regressor,
    ("lightgbm", "LGBMClassifier"): boosters.lightgbm_classifier,
}
