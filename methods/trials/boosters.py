"""XGBoost and LightGBM on rows that are binned once for all the trials."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, Self

import numpy as np

from benchmark import Array, Task

from .stand_in import StandIn

Once = Callable[[Hashable, Callable[[], Any]], Any]


class _Booster(StandIn):
    """Its options are those of the library's scikit-learn estimator."""

    def __init__(self, task: Task, n_estimators: int, **options: Any) -> None:
        super().__init__(task)
        self.steps = n_estimators
        self.options = options | {"seed": task.seed}

    def _aim(self, y: Array, binary: str, several: str) -> dict[str, Any]:
        """Both libraries lower the squared error unless they are told otherwise."""
        if not self.classified:
            return {}
        classes = int(y.max()) + 1
        return {"objective": binary} if classes == 2 else {"objective": several, "num_class": classes}

    def _of_each_class(self, outputs: Array) -> Array:
        if self.classified and outputs.ndim == 1:
            return np.column_stack([1 - outputs, outputs])
        return outputs


class TrialXGBoost(_Booster):
    def fit(self, x: Array, y: Array, once: Once, sample_weight: Array | None = None) -> Self:
        import xgboost

        bins = self.options["max_bin"]
        binned = once(("xgboost", bins), lambda: xgboost.QuantileDMatrix(x, y, weight=sample_weight, max_bin=bins))
        options = self.options | self._aim(y, "binary:logistic", "multi:softprob")
        self.booster = xgboost.Booster(options, [binned])
        for step in range(self.steps):
            self.booster.update(binned, step)
        return self

    def outputs(self, x: Array) -> Array:
        return self._of_each_class(self.booster.inplace_predict(x))


class TrialLightGBM(_Booster):
    def fit(self, x: Array, y: Array, once: Once, sample_weight: Array | None = None) -> Self:
        import lightgbm

        binned = once(("lightgbm", self.options["max_bin"]), lambda: lightgbm.Dataset(x, y, weight=sample_weight))
        # The filter drops the inputs that one size of leaf could not split, and the next trial has another size.
        options = self.options | self._aim(y, "binary", "multiclass") | {"feature_pre_filter": False}
        del options["importance_type"]  # the estimator's own
        self.booster = lightgbm.train(options, binned, self.steps, keep_training_booster=True)
        return self

    def outputs(self, x: Array) -> Array:
        return self._of_each_class(np.asarray(self.booster.predict(x, num_threads=1)))
