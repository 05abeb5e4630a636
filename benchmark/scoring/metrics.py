"""The built-in metrics. Each takes the pooled test rows of one seed and repeat, and is NaN where it is undefined."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..registry import register_metric

ALPHA_LAMBDA = 0.2


def confusion(y_true: Array, y_pred: Array, classes: int = 0) -> Array:
    """Counts of true class (rows) against predicted class (columns), with at least this many classes."""
    true = np.asarray(y_true).astype(np.intp)
    predicted = np.asarray(y_pred).astype(np.intp)
    size = max(classes, true.max() + 1, predicted.max() + 1)
    return np.bincount(true * size + predicted, minlength=size * size).reshape(size, size)


def class_counts(y_true: Array, y_pred: Array, classes: int = 0) -> tuple[Array, Array, Array]:
    """For each class, the rows that are right, the rows that have it, and the rows predicted to have it."""
    matrix = confusion(y_true, y_pred, classes)
    return matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)


def macro_average(numerator: Array, denominator: Array, present: Array) -> Array:
    """The mean ratio over the classes (last axis) that are present. As in scikit-learn, 0/0 counts as 0."""
    mean: Array = (numerator / np.maximum(denominator, 1)).sum(axis=-1) / np.count_nonzero(present, axis=-1)
    return mean


def roc_curve(positive: Array, score: Array) -> tuple[Array, Array]:
    """The false and the true positive rate at each distinct score, from (0, 0) to (1, 1)."""
    _, level = np.unique(-score, return_inverse=True)
    false, true = (np.append(0, np.bincount(level, weights=rows).cumsum()) for rows in (~positive, positive))
    return false / false[-1], true / true[-1]


@register_metric("rmse", tasks="numbers")
def rmse(y_true: Array, y_pred: Array) -> float:
    """Root mean squared error, in the data set's unit. It ranks the tasks that predict a number."""
    return float(np.sqrt(np.mean((y_true - y_pred) ** 2)))


@register_metric("mae", tasks="numbers")
def mae(y_true: Array, y_pred: Array) -> float:
    """Mean absolute error, in the data set's unit."""
    return float(np.mean(np.abs(y_true - y_pred)))


@register_metric("r2", tasks="numbers", higher_is_better=True)
def r2(y_true: Array, y_pred: Array) -> float:
    """The share of the labels' variance that is explained; below 0 is worse than the test rows' mean."""
    return float(1 - np.mean((y_true - y_pred) ** 2) / np.var(y_true)) if np.ptp(y_true) else np.nan


@register_metric("accuracy", tasks="classes", higher_is_better=True)
def accuracy(y_true: Array, y_pred: Array) -> float:
    """The share of rows whose class is right."""
    return float(np.mean(y_true == y_pred))


@register_metric("macro_f1", tasks="classes", higher_is_better=True)
def macro_f1(y_true: Array, y_pred: Array) -> float:
    """F1, averaged over the classes that occur or are predicted. It ranks the tasks that predict a class."""
    right, true, predicted = class_counts(y_true, y_pred)
    return float(macro_average(2 * right, true + predicted, true + predicted))


@register_metric("precision", tasks="classes", higher_is_better=True)
def precision(y_true: Array, y_pred: Array) -> float:
    """The share of a class's predictions that are right, averaged over the classes that occur or are predicted."""
    right, true, predicted = class_counts(y_true, y_pred)
    return float(macro_average(right, predicted, true + predicted))


@register_metric("recall", tasks="classes", higher_is_better=True)
def recall(y_true: Array, y_pred: Array) -> float:
    """The share of a class's rows that are found, averaged over the classes that occur or are predicted."""
    right, true, predicted = class_counts(y_true, y_pred)
    return float(macro_average(right, true, true + predicted))


@register_metric("kappa", tasks="classes", higher_is_better=True)
def kappa(y_true: Array, y_pred: Array) -> float:
    """Cohen's kappa: agreement beyond chance, where 0 is chance and 1 is perfect."""
    right, true, predicted = class_counts(y_true, y_pred)
    chance = (true / len(y_true)) @ (predicted / len(y_true))
    return float((right.sum() / len(y_true) - chance) / (1 - chance)) if chance < 1 else np.nan


@register_metric("auroc", tasks="classes", higher_is_better=True)
def auroc(y_true: Array, y_pred: Array, probabilities: Array) -> float:
    """Area under the ROC curve of each class against the rest, averaged over the classes that occur."""
    present = np.unique(y_true).astype(int)
    if len(present) < 2 or np.isnan(probabilities).any():
        return np.nan
    # With two classes there is one curve. Rounding in 1 - p would tie scores that p keeps apart.
    scored = [1] if probabilities.shape[1] == 2 else present
    curves = (roc_curve(y_true == index, probabilities[:, index]) for index in scored)
    return float(np.mean([np.trapezoid(true, false) for false, true in curves]))


@register_metric("severe_miss", tasks="state")
def severe_miss(y_true: Array, y_pred: Array, classes: Sequence[str]) -> float:
    """The share of rows in the most worn state that are predicted to be in a milder one."""
    severe = y_true == len(classes) - 1
    return float(np.mean(y_pred[severe] != y_true[severe])) if severe.any() else np.nan


@register_metric("coverage", tasks="numbers", higher_is_better=True)
def coverage(y_true: Array, y_pred: Array, y_low: Array, y_high: Array) -> float:
    """The share of rows whose true value lies within the method's prediction interval."""
    if np.isnan(y_high - y_low).any():
        return np.nan
    return float(np.mean((y_low <= y_true) & (y_true <= y_high)))


@register_metric("width", tasks="numbers")
def width(y_true: Array, y_pred: Array, y_low: Array, y_high: Array) -> float:
    """The mean width of the method's prediction intervals, in the data set's unit."""
    return float(np.mean(y_high - y_low))


@register_metric("phm_score", tasks="rul")
def phm_score(y_true: Array, y_pred: Array) -> float:
    """The PHM 2008 penalty (Saxena et al. 2008) for each row, which punishes too much life more than too little.

    Its constants are in engine cycles. On a clock with larger numbers it says little, and can be infinite.
    """
    excess = y_pred - y_true
    with np.errstate(over="ignore"):
        return float(np.mean(np.expm1(np.where(excess < 0, -excess / 13, excess / 10))))


@register_metric("alpha_lambda", tasks="rul", higher_is_better=True)
def alpha_lambda(y_true: Array, y_pred: Array) -> float:
    """The share of rows whose predicted life is within 20% of the true life left."""
    return float(np.mean(np.abs(y_pred - y_true) <= ALPHA_LAMBDA * y_true))
