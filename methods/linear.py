"""Linear models."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from benchmark import Positive, register_method

if TYPE_CHECKING:
    from benchmark import Task


@register_method("linear", search=lambda trial: {"alpha": trial.suggest_float("alpha", 1e-2, 1e4, log=True)})
def linear(task: Task, alpha: Positive = 10.0) -> Any:
    """Ridge regression, or logistic regression with the same penalty."""
    from sklearn.linear_model import LogisticRegression, Ridge

    if not task.is_classification:
        return Ridge(alpha)
    return LogisticRegression(C=1 / alpha, max_iter=500, tol=1e-3 if task.in_trial else 1e-4)
