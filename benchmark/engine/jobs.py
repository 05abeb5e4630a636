"""The one evaluation loop: tune, fit and predict, as a worker runs it. No test label is here to be seen."""

from __future__ import annotations

import contextlib
import json
import pickle
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from ..learning.learner import Prediction
from ..learning.model import Model
from ..learning.rows import Rows
from ..learning.task import Task
from ..registry import MethodEntry, Options
from .tuning import Tuned, tune


@dataclass(frozen=True)
class Fit:
    """One fold under one seed."""

    task: Task
    train: Rows
    test: Rows
    scored: Array  # the positions in `test` whose predictions are kept
    noisy: Mapping[float, Rows]  # the test rows again, at each signal-to-noise ratio


@dataclass(frozen=True)
class Job:
    """Fits of one method that run, and are cached, as one."""

    entry: bytes  # a pickled MethodEntry
    options: Options
    trials: int
    fits: tuple[Fit, ...]

    def __call__(self) -> bytes:
        """For each fit, its predictions, hyperparameters, diagnostics and times, as JSON."""
        entry: MethodEntry = pickle.loads(self.entry)
        _import_libraries(entry, self.fits[0].task, self.options, self.trials)
        started = time.perf_counter()
        trained = train(entry, self.options, self.trials, [(fit.task, fit.train) for fit in self.fits])
        seconds = (time.perf_counter() - started) / len(self.fits)
        outcomes = [_outcome(*each, fit, seconds) for each, fit in zip(trained, self.fits, strict=True)]
        return json.dumps(outcomes, default=_plain).encode()


def train(
    entry: MethodEntry, options: Options, trials: int, fits: list[tuple[Task, Rows]]
) -> list[tuple[Model, Tuned]]:
    """Tune a method on each set of training rows, and fit it there with what was chosen."""
    tuned = [
        tune(entry.function, entry.search, options, task, rows, trials) if trials and entry.search else Tuned({}, [])
        for task, rows in fits
    ]
    chosen = [({**each.params, **options}, *fit) for each, fit in zip(tuned, fits, strict=True)]
    models = Model.fit_together(entry.function, chosen) if len(fits) > 1 else [Model.fit(entry.function, *chosen[0])]
    return list(zip(models, tuned, strict=True))


def _import_libraries(entry: MethodEntry, task: Task, options: Options, trials: int) -> None:
    """Build the method once before the clock starts, or a worker's first job would be charged for its imports."""
    if trials:
        import optuna  # noqa: F401
    if (entry.name, entry.source) not in _built:
        _built.add((entry.name, entry.source))
        with contextlib.suppress(Exception):  # its defaults may be unusable; a real fault shows again in the fit
            entry.function(task, **options)


_built: set[tuple[str, str]] = set()


def _outcome(model: Model, tuned: Tuned, fit: Fit, fit_seconds: float) -> dict[str, Any]:
    started = time.perf_counter()
    prediction = model.predict(fit.test).take(fit.scored)
    predict_seconds = time.perf_counter() - started
    diagnostics = dict(model.diagnostics) | ({"tuning": tuned.history} if tuned.history else {})
    if prediction.embeddings is not None:
        where = {"tool": fit.test.tool[fit.scored], "recording": fit.test.recording[fit.scored]}
        values = prediction.embeddings.astype(float).round(4)
        diagnostics["embeddings"] = {"values": values, "y_pred": prediction.value, **where}
    return {
        "clean": _columns(prediction),
        "noisy": [_columns(model.predict(rows).take(fit.scored)) for rows in fit.noisy.values()],
        "params": tuned.params,
        "diagnostics": json.dumps(diagnostics, default=_plain),
        "fit_seconds": fit_seconds,
        "predict_seconds": predict_seconds,
        "predicted": len(fit.test),
    }


def _columns(prediction: Prediction) -> dict[str, Array]:
    columns = {"y_pred": prediction.value, "y_low": prediction.low, "y_high": prediction.high}
    if prediction.probabilities is not None:
        columns |= {f"p_{index}": column for index, column in enumerate(prediction.probabilities.T)}
    return {name: column for name, column in columns.items() if column is not None}


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else repr(value)
