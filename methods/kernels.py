"""Methods that go by the distance between rows."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from benchmark import Count, NonNegative, NotApplicable, Positive, register_method

if TYPE_CHECKING:
    from optuna import Trial

    from benchmark import Array, Learner, Task

EXACT_SVM_ROWS = 4000  # above this, the kernel is approximated, and time grows linearly
EXACT_SVM_CLASS_ROWS = 8000  # fewer rows become support vectors than for numbers
ROUGH_ROWS = 300  # few, since an SVM's time grows with their square
LANDMARKS = 800
TRIAL_LANDMARKS = 200
DEVELOPMENT_SETS = (
    "nasa",
    "vicomtech",
    "phm2010",
    "phm2010-features",
    "femto",
    "cmapss",
    "cwru",
    "cwru-faults",
    "umich",
    "ottawa-features",
    "paderborn-features",
)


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

    kind = NeighboursClassifier if task.is_classification else NeighboursRegressor
    return kind(k, weights)


@register_method("svm", search=_svm_space, rough_rows=ROUGH_ROWS)
def svm(task: Task, c: Positive = 3.0, gamma: Positive | None = None, epsilon: NonNegative | None = None) -> Any:
    """A support vector machine with a radial kernel.

    By default `gamma` is one over the number of inputs. `epsilon` is in standard deviations of the label: 0.1.
    Above 4,000 training rows, or 8,000 for classes, the kernel is approximated from 800 of them (Nyström's method).
    """
    from sklearn import svm

    if epsilon is None:
        epsilon = 0.1
    elif task.is_classification and "epsilon" not in task.searched:
        raise NotApplicable("The option epsilon applies to numbers, and this task has classes.")
    tolerance = _svm_tolerance(task)
    if task.size <= (EXACT_SVM_CLASS_ROWS if task.is_classification else EXACT_SVM_ROWS):
        shared: dict[str, Any] = {"C": c, "gamma": gamma or "auto", "tol": tolerance}
        if task.in_trial and task.size <= EXACT_SVM_ROWS:
            shared["kernel"] = partial(_radial, gamma=gamma)
        return svm.SVC(**shared) if task.is_classification else svm.SVR(epsilon=epsilon, **shared)
    from sklearn.kernel_approximation import Nystroem
    from sklearn.pipeline import make_pipeline

    if task.is_classification:
        machine = svm.LinearSVC(C=c, tol=1e-3)
    else:
        machine = svm.LinearSVR(C=c, epsilon=epsilon, loss="squared_epsilon_insensitive", dual=False, tol=1e-3)
    landmarks = TRIAL_LANDMARKS if task.tuning else LANDMARKS
    return make_pipeline(Nystroem(gamma=gamma, n_components=landmarks), machine)


def _radial(new: Array, known: Array, gamma: float | None) -> Array:
    """The whole kernel as one product of matrices, where the solver would compute it pair by pair."""
    from .gaussian.algebra import squared_distances

    kernel = squared_distances(new, known)
    kernel *= -(gamma or 1 / known.shape[1])
    return np.asarray(np.exp(kernel, out=kernel))


def _svm_tolerance(task: Task) -> float:
    """A search may choose a large `c`, where the solver's last digits take most of its time and change no score."""
    if task.tuning:
        return 0.05
    return 0.01 if task.searched else 0.001


@register_method("gp", search={"smoothness": [0.5, 1.5, 2.5]})
def gp(task: Task, smoothness: Positive = 2.5, each_input: bool = False) -> Learner:
    """A Gaussian process: a Matérn kernel, a linear trend and noise, fitted by marginal likelihood.

    `each-input=true` gives every input its own length scale, which suits a few inputs.
    It predicts a wear state through the wear, and faults by regression on their indicators.
    """
    from .gaussian.learner import GaussianLearner
    from .gaussian.process import INDUCING_ROWS
    from .through_wear import for_task

    inducing = TRIAL_LANDMARKS if task.in_trial else INDUCING_ROWS
    return for_task(lambda task: GaussianLearner(task, smoothness, each_input, most_inducing=inducing), task)


@register_method("gp-ensemble", developed_on=DEVELOPMENT_SETS)
def gp_ensemble(task: Task) -> Learner:
    """Many small Gaussian processes, each on a few promising features, blended by their errors on held-out tools."""
    from .gp_ensemble.learner import Ensemble
    from .lenses.levels import Logarithms
    from .lenses.selection import Columns
    from .lenses.through import Through

    if task.reduce:
        raise NotApplicable("It chooses its own features, so the option reduce does not apply.")
    if not {"sensors", "history"} & set(task.inputs):
        raise NotApplicable("It needs sensors or history among its inputs.")
    return Through(task, [Logarithms.fit, Columns.promising], Ensemble)
