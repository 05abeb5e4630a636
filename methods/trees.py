"""A decision tree, and forests of them."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from benchmark import Count, Share, register_method

if TYPE_CHECKING:
    from optuna import Trial

    from benchmark import Task

TREES = 300
TRIAL_TREES = 16  # more trees only ever help a forest, so a few are enough to rank its other settings
ROUGH_ROWS = 300  # few, since these trees go through every row at every level, where boosters go through bins
SEARCHED_TREES = 100  # all further trees would take a few hundredths off the squared error
MOST_THINNING = 2  # a tree draws at least one row in so many
SMALLEST_LEAF = 2  # of such a tree: leaves of single rows would add noise


def _tree_space(trial: Trial) -> dict[str, Any]:
    return {"depth": trial.suggest_int("depth", 2, 20), "leaf": trial.suggest_int("leaf", 1, 10)}


def _forest_space(trial: Trial) -> dict[str, Any]:
    return _tree_space(trial) | {"columns": trial.suggest_float("columns", 0.05, 1, log=True)}


@register_method("tree", search=_tree_space)
def tree(task: Task, depth: Count | None = None, leaf: Count = 1) -> Any:
    """One decision tree. `leaf` is the fewest rows in a leaf."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    kind = DecisionTreeClassifier if task.is_classification else DecisionTreeRegressor
    return kind(max_depth=depth, min_samples_leaf=leaf)


@register_method("forest", search=_forest_space, rough_rows=ROUGH_ROWS)
def forest(
    task: Task, trees: Count | None = None, depth: Count | None = None, leaf: Count = 1, columns: Share = 0.33
) -> Any:
    """A random forest. `columns` is the share of inputs that each split chooses from.

    It has 300 `trees`, or 100 after a search.
    """
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
    from sklearn.tree import DecisionTreeRegressor

    draws = 1.0
    if task.spares_work and "leaf" in task.searched:
        # Small leaves on a share of the rows smooth as large leaves on all of them do, and are cheaper.
        smaller = min(leaf, max(SMALLEST_LEAF, math.ceil(leaf / MOST_THINNING)))
        draws, leaf = smaller / leaf, smaller
    options = _options(depth, leaf, columns)
    if task.in_trial:
        from .trials.forest import TrialForest

        distinct = 1 - math.exp(-draws)  # the share of the rows that so many draws with replacement meet
        return TrialForest(task, DecisionTreeRegressor, _count(task, trees), distinct, **options)
    kind = RandomForestClassifier if task.is_classification else RandomForestRegressor
    return kind(_count(task, trees), max_samples=draws if draws < 1 else None, **options)


@register_method("extra-trees", search=_forest_space, rough_rows=ROUGH_ROWS)
def extra_trees(
    task: Task, trees: Count | None = None, depth: Count | None = None, leaf: Count = 1, columns: Share = 1.0
) -> Any:
    """Extremely randomised trees. Its options are those of `forest`."""
    from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
    from sklearn.tree import ExtraTreeRegressor

    options = _options(depth, leaf, columns)
    if task.in_trial:
        from .trials.forest import TrialForest

        return TrialForest(task, ExtraTreeRegressor, _count(task, trees), 1.0, **options)
    kind = ExtraTreesClassifier if task.is_classification else ExtraTreesRegressor
    return kind(_count(task, trees), **options)


def _options(depth: int | None, leaf: int, columns: float) -> dict[str, Any]:
    return {"max_depth": depth, "min_samples_leaf": leaf, "max_features": float(columns)}


def _count(task: Task, trees: int | None) -> int:
    count = trees or (SEARCHED_TREES if task.spares_work else TREES)
    return min(count, TRIAL_TREES) if task.tuning else count
