"""Methods that go by the distance between rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from benchmark import Count, NonNegative, Positive, register_method

if TYPE_CHECKING:
    from optuna import Trial

    from benchmark import Learner, Task

EXACT_SVM_ROWS = 4000  # above this, the kernel is approximated, and time grows linearly
LANDMARKS = 800


def _knn_space(trial: Trial) -> dict[str, Any]:
    return {
        "k": trial.suggest_int("k", 1, 20),
        "weights": trial.suggest_categorical("weights", ["uniform", "distance"]),
    }


def _svm_space(trial: Trial) -> dict[str, Any]:
    return {
        "c": trial.suggest_float("c", 0.01, 500, log=True),
        "gamma": trial.suggest_float("gamma", 1e-4, 1, log=True),
        "epsilon": trial.suggest_float("epsilon", 1e-3, 0.5, log=True),
    }


@register_method("knn", search=_knn_space)
def knn(task: Task, k: Count = 5, weights: Literal["uniform", "distance"] = "distance") -> Any:
    """The k nearest neighbours."""
    from .neighbours import NeighboursClassifier, NeighboursRegressor

    return (NeighboursClassifier if task.is_classification else NeighboursRegressor)(k, weights=weights)


@register_method("svm", search=_svm_space)
def svm(task: Task, c: Positive = 3.0, gamma: Positive | None = None, epsilon: NonNegative = 0.1) -> Any:
    """A support vector machine with a radial kernel.

    By default `gamma` is one over the number of inputs. `epsilon` is in standard deviations of wear.
    Above 4,000 training rows the kernel is approximated from 800 of them (Nyström's method).
    """
    from sklearn import svm

    if task.size <= EXACT_SVM_ROWS:
        shared = {"C": c, "gamma": gamma or "auto"}
        return svm.SVC(**shared) if task.is_classification else svm.SVR(epsilon=epsilon, **shared)
    from sklearn.kernel_approximation import Nystroem
    from sklearn.pipeline import make_pipeline

    squared = svm.LinearSVR(C=c, epsilon=epsilon, loss="squared_epsilon_insensitive", dual=False, tol=1e-3)
    machine = svm.LinearSVC(C=c, tol=1e-3) if task.is_classification else squared
    return make_pipeline(Nystroem(gamma=gamma, n_components=LANDMARKS), machine)


@register_method("gp", search={"smoothness": [0.5, 1.5, 2.5]})
def gp(task: Task, smoothness: Positive = 2.5, each_input: bool = False) -> Learner:
    """A Gaussian process: a Matérn kernel, a linear trend and noise, fitted by marginal likelihood.

    `each-input=true` gives every input its own length scale, which suits a few inputs.
    It predicts a wear state through the wear, and faults by regression on their indicators.
    """
    from .gaussian import gaussian_learner

    return gaussian_learner(task, smoothness=smoothness, each_input=each_input)
