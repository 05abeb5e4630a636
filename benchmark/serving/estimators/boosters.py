"""XGBoost's and LightGBM's models, each in the format that its library promises to go on reading."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Array
from ...errors import BenchError
from ...learning.parts import part
from .outputs import ProbabilityClassifier, Regressor

# From 3.1, XGBoost saves its intercept as a list. Earlier versions silently read that as 0.5.
LISTED_INTERCEPT = re.compile(rb"base_scoreSL.{8}\[", re.DOTALL)


@part("xgboost")
@dataclass(frozen=True)
class XGBoost:
    ubj: bytes

    @cached_property
    def booster(self) -> Any:
        import xgboost

        if LISTED_INTERCEPT.search(self.ubj) and tuple(map(int, xgboost.__version__.split(".")[:2])) < (3, 1):
            raise BenchError("This model was saved with XGBoost 3.1 or later. Run: pip install --upgrade xgboost")
        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.ubj))

    def scores(self, x: Array) -> Array:
        return np.asarray(self.booster.inplace_predict(x)).reshape(len(x), -1)


@part("lightgbm")
@dataclass(frozen=True)
class LightGBM:
    txt: bytes

    @cached_property
    def booster(self) -> Any:
        from lightgbm import Booster

        return Booster(model_str=self.txt.decode())

    def scores(self, x: Array) -> Array:
        return np.asarray(self.booster.predict(x, num_threads=1)).reshape(len(x), -1)


def xgboost_regressor(fitted: Any) -> Regressor | None:
    booster = _xgboost(fitted)
    return Regressor(booster) if booster else None


def xgboost_classifier(fitted: Any) -> ProbabilityClassifier | None:
    booster = _xgboost(fitted)
    if booster is None or fitted.objective not in ("binary:logistic", "multi:softprob"):
        return None
    return ProbabilityClassifier(booster, np.arange(fitted.n_classes_), "probabilities")


def lightgbm_regressor(fitted: Any) -> Regressor:
    return Regressor(_lightgbm(fitted))


def lightgbm_classifier(fitted: Any) -> ProbabilityClassifier | None:
    if callable(fitted.objective):
        return None
    return ProbabilityClassifier(_lightgbm(fitted), fitted.classes_, "probabilities")


def _xgboost(fitted: Any) -> XGBoost | None:
    if fitted.booster == "gblinear" or fitted.early_stopping_rounds or not np.isnan(fitted.missing):
        return None
    return XGBoost(bytes(fitted.get_booster().save_raw("ubj")))


def _lightgbm(fitted: Any) -> LightGBM:
    return LightGBM(fitted.booster_.model_to_string().encode())
