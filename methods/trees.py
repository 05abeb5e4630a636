"""A decision tree, and forests of them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from benchmark import Count, Share, register_method

if TYPE_CHECKING:
    from optuna import Trial

    from benchmark import Task

TREES = 300
TRIAL_TREES = 16  # more trees only ever help a forest, so a few are enough to rank its other settings
SEARCHED_ROWS = 150_000  # over all the trees of a tuned forest
FEWEST_TREES = 80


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


@register_method("forest", search=_forest_space)
def forest(
    task: Task, trees: Count | None = None, depth: Count | None = None, leaf: Count = 1, columns: Share = 0.33
) -> Any:
    """A random forest. `columns` is the share of inputs that each split chooses from.

    It has 300 `trees`. After a search on over 500 rows it has fewer, down to 80.
    """
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    kind = RandomForestClassifier if task.is_classification else RandomForestRegressor
    return _grown(kind, task, trees, depth, leaf, columns)


@register_method("extra-trees", search=_forest_space)
def extra_trees(
    task: Task, trees: Count | None = None, depth: Count | None = None, leaf: Count = 1, columns: Share = 1.0
) -> Any:
    """Extremely randomised trees. Its options are those of `forest`."""
    from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

    kind = ExtraTreesClassifier if task.is_classification else ExtraTreesRegressor
    return _grown(kind, task, trees, depth, leaf, columns)


def _grown(kind: Any, task: Task, trees: int | None, depth: int | None, leaf: int, columns: float) -> Any:
    count = trees or _usual_trees(task)
    if task.tuning:
        count = min(count, TRIAL_TREES)
    return kind(count, max_depth=depth, min_samples_leaf=leaf, max_features=float(columns))


def _usual_trees(task: Task) -> int:
    """On many rows, the error on new tools has settled long before the last tree."""
    if not task.searched:
        return TREES
    return min(TREES, max(FEWEST_TREES, SEARCHED_ROWS // max(task.size, 1)))
