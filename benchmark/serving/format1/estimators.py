"""Stand-ins for the estimators of format 1, made from their stored arrays. No old estimator is rebuilt."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import numpy as np

from .. import objects
from ..estimators.choice import stand_in
from .records import Old

LIBRARIES = ("sklearn", "xgboost", "lightgbm")
XGBOOST_MODEL = b"L" + (5).to_bytes(8, "big") + b"Model"  # that key, in Universal Binary JSON


def old_stand_in(old: Old) -> Any | None:
    return stand_in(_public(old)) if old.kind.partition(".")[0] in LIBRARIES else None


def _public(raw: Any) -> Any:
    """A plain object of the same class name, with the public attributes that the fitted one had."""
    if type(raw) in (list, tuple):
        return [_public(item) for item in raw]
    if isinstance(raw, np.ndarray) and raw.dtype == object:
        return objects.object_array([_public(item) for item in raw.ravel()], raw.shape)
    if not isinstance(raw, Old) or not isinstance(raw.raw, dict):
        return raw
    module, _, name = raw.kind.partition(":")
    attributes = {key: _public(value) for key, value in raw.raw.items() if not key.startswith("_")}
    kind = type(name, (SimpleNamespace,), {"__module__": module})
    return kind(**attributes | _properties(name, raw.raw))


def _properties(name: str, stored: dict[str, Any]) -> dict[str, Any]:
    """The public attributes that the libraries computed from private ones."""
    if name == "Tree":
        nodes = stored["nodes"]
        return {
            "children_left": nodes["left_child"],
            "children_right": nodes["right_child"],
            "feature": nodes["feature"],
            "threshold": nodes["threshold"],
            "value": stored["values"],
        }
    if name == "SVC":
        return {"n_support_": stored["_n_support"]}
    if name in ("XGBRegressor", "XGBClassifier"):
        # The snapshot is {"Config": ..., "Model": ...}, and only the model is in a format that XGBoost keeps reading.
        model = stored["_Booster"].raw["handle"].partition(XGBOOST_MODEL)[2][:-1]
        return {"get_booster": lambda: SimpleNamespace(save_raw=lambda _: model)}
    if name in ("LGBMRegressor", "LGBMClassifier"):
        text = stored["_Booster"].raw["_handle"]
        return {"booster_": SimpleNamespace(model_to_string=lambda: text), "classes_": stored.get("_classes")}
    return {}
