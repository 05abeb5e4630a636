"""Gradient-boosted trees, from three libraries."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from benchmark import Count, Share, register_method

if TYPE_CHECKING:
    from optuna import Trial

    from benchmark import Learner, Task

TRIAL_TREES = 25
FEW_ROWS = 500
COARSE_TREES = 16
SEARCHED_TREES = 150
LARGEST_STEP = 0.3  # with more, a few trees stop resembling many
LEAST_GAIN = 0.001  # of a split, in the squared error of standardised labels or in the log loss


@dataclass(frozen=True)
class Boosting:
    """Boosting's options. `leaf` is the fewest rows in a leaf, and `columns` the share of inputs a tree sees."""

    trees: Count = 200
    rate: Share = 0.05
    depth: Count = 4
    leaf: Count = 3
    columns: Share = 0.5

    def for_task(self, task: Task) -> Boosting:
        if task.tuning:
            return self._in_steps(COARSE_TREES if _is_coarse(task) else TRIAL_TREES)
        if task.spares_work and {"trees", "rate"} <= set(task.searched):
            return self._in_steps(SEARCHED_TREES)
        return self

    def _in_steps(self, most: int) -> Boosting:
        """With fewer and larger steps, which shrink the residual by as much in all."""
        if self.trees <= most:
            return self
        rate = 1 - (1 - self.rate) ** (self.trees / most)
        return replace(self, trees=most, rate=min(rate, max(self.rate, LARGEST_STEP)))


def _space(trial: Trial) -> dict[str, Any]:
    return {
        "trees": trial.suggest_int("trees", 100, 600),
        "rate": trial.suggest_float("rate", 0.005, 0.3, log=True),
        "depth": trial.suggest_int("depth", 2, 12, log=True),
        "leaf": trial.suggest_int("leaf", 1, 10),
        "columns": trial.suggest_float("columns", 0.05, 1, log=True),
    }


def _bins(task: Task) -> int:
    """With few rows most of 255 bins would hold one row or none, and scanning them is most of the work."""
    most = 127 if task.spares_work else 255
    rows_in_a_bin = 10 if _is_coarse(task) else 5
    return min(max(task.size // rows_in_a_bin, 16), 63 if task.tuning else most)


def _is_coarse(task: Task) -> bool:
    """Whether this is a trial on few rows. Their noise hides what finer bins and smaller steps would add."""
    return task.in_trial and task.spares_work and task.size < FEW_ROWS


def _least_gain(task: Task) -> float:
    """A search may choose deep trees, which would go on splitting rows that they already fit."""
    return LEAST_GAIN if task.spares_work else 0.0


@register_method("gb", search=_space, shared_options=[Boosting])
def gb(task: Task, **options: Any) -> Any:
    """scikit-learn's gradient boosting."""
    from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

    chosen = Boosting(**options).for_task(task)
    return (GradientBoostingClassifier if task.is_classification else GradientBoostingRegressor)(
        n_estimators=chosen.trees,
        learning_rate=chosen.rate,
        max_depth=chosen.depth,
        min_samples_leaf=chosen.leaf,
        max_features=float(chosen.columns),
    )


@register_method("xgboost", search=_space, shared_options=[Boosting])
def xgboost(task: Task, **options: Any) -> Any:
    """XGBoost."""
    from xgboost import XGBClassifier, XGBRegressor

    from .trials.boosters import TrialXGBoost

    chosen = Boosting(**options).for_task(task)
    kind: Any = XGBClassifier if task.is_classification else XGBRegressor
    if task.in_trial:
        kind = partial(TrialXGBoost, task)
    return kind(
        n_estimators=chosen.trees,
        learning_rate=chosen.rate,
        max_depth=chosen.depth,
        min_child_weight=chosen.leaf * (0.1 if task.is_classification else 1),  # a row's weight is its Hessian
        colsample_bytree=chosen.columns,
        min_split_loss=_least_gain(task),
        max_bin=_bins(task),
        n_jobs=1,
    )


@register_method("lightgbm", search=_space, shared_options=[Boosting])
def lightgbm(task: Task, **options: Any) -> Any:
    """LightGBM."""
    from lightgbm import LGBMClassifier, LGBMRegressor

    from .trials.boosters import TrialLightGBM

    chosen = Boosting(**options).for_task(task)
    kind: Any = LGBMClassifier if task.is_classification else LGBMRegressor
    if task.in_trial:
        kind = partial(TrialLightGBM, task)
    return kind(
        n_estimators=chosen.trees,
        learning_rate=chosen.rate,
        max_depth=chosen.depth,
        min_child_samples=chosen.leaf,
        colsample_bytree=chosen.columns,
        min_split_gain=_least_gain(task),
        max_bin=_bins(task),
        min_data_in_bin=1,
        importance_type="gain",
        force_col_wise=True,  # otherwise it chooses by timing both ways
        deterministic=True,
        n_jobs=1,
        verbose=-1,
    )


@register_method(
    "gs-xgboost",
    search={"trees": [100, 300], "rate": [0.03, 0.1, 0.3], "depth": [2, 4, 6]},
    shared_options=[Boosting],
    defaults={"features": ("kd",), "denoise": True},
)
def gs_xgboost(task: Task, keep: Count = 20, components: Count = 8, neighbours: Count = 10, **options: Any) -> Learner:
    """XGBoost tuned on a grid, after filtering features and fusing them by a Laplacian eigenmap.

    A forest and XGBoost choose `keep` features. The eigenmap is made of training rows, and extended to new ones.
    """
    from benchmark import EstimatorLearner

    from .eigenmap import FilteredEigenmap

    fusion = FilteredEigenmap(task.is_classification, keep, components, neighbours, task.seed)
    return EstimatorLearner(xgboost(task, **{"columns": 1.0, **options}), task, fusion)
