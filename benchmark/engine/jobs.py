"""The one evaluation loop: tune, fit and predict, as a worker runs it. No test label is here to be seen."""

from __future__ import annotations

import contextlib
import pickle
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..learning.model import Model
from ..learning.rows import Rows
from ..learning.shuffling import Subject, shuffles
from ..learning.task import Task
from ..registry import MethodEntry, Options
from .outcomes import Outcome, Shuffled, to_json
from .tuning import Tuned, tune

DRAWS = 5  # of each shuffled channel and input


@dataclass(frozen=True)
class Fit:
    """One fold under one seed."""

    task: Task
    train: Rows
    test: Rows
    scored: Array  # the positions in `test` whose predictions are kept
    noisy: Mapping[Any, Rows]  # the test rows again, each time changed in another way
    replay: bool = False  # also keep every test row's prediction, and what gives the safety margin
    importances: bool = False  # also predict with each input shuffled, and each of these channels
    channels: tuple[str, ...] = ()
    foresight: bool = False  # also measure whether predictions depend on their tools' later rows


@dataclass(frozen=True)
class Job:
    """Fits of one method that run as one."""

    entry: bytes  # a pickled MethodEntry
    options: Options
    trials: int
    fits: tuple[Fit, ...]

    def run(self) -> list[bytes]:
        """Each fit's `Outcome`, as it is stored."""
        entry: MethodEntry = pickle.loads(self.entry)
        _import_libraries(entry, self.fits[0].task, self.options, self.trials)
        fits = [(replace(fit.task, inspectable=bool(fit.task.inspect)), fit.train) for fit in self.fits]
        started = time.perf_counter()
        trained = train(entry, self.options, self.trials, fits)
        seconds = (time.perf_counter() - started) / len(self.fits)
        return [_outcome(*each, fit, seconds).to_bytes() for each, fit in zip(trained, self.fits, strict=True)]


def train(
    entry: MethodEntry, options: Options, trials: int, fits: list[tuple[Task, Rows]]
) -> list[tuple[Model, Tuned]]:
    """Tune a method on each set of training rows, and fit it there with what was chosen."""
    searches, chosen = [], []
    for task, rows in fits:
        tuned = Tuned({}, [])
        if trials and entry.search:
            tuned = tune(entry.function, entry.search, options, task, rows, trials, entry.rough_rows)
        searches.append(tuned)
        chosen.append(({**tuned.params, **options}, replace(task, searched=tuple(tuned.params)), rows, tuned.held_out))
    return list(zip(Model.fit_together(entry.function, chosen), searches, strict=True))


def _import_libraries(entry: MethodEntry, task: Task, options: Options, trials: int) -> None:
    """Build the method once before the clock starts, or a worker's first job would be charged for its imports."""
    if trials:
        import optuna  # noqa: F401
    if (entry.name, entry.source) not in _built:
        _built.add((entry.name, entry.source))
        with contextlib.suppress(Exception):  # its defaults may be unusable; a real fault shows again in the fit
            entry.function(task, **options)


_built: set[tuple[str, str]] = set()


def _outcome(model: Model, tuned: Tuned, fit: Fit, fit_seconds: float) -> Outcome:
    started = time.perf_counter()
    whole = model.predict(fit.test)
    predict_seconds = time.perf_counter() - started
    prediction = whole.take(fit.scored)
    diagnostics = dict(model.diagnostics)
    if tuned.history:
        diagnostics["tuning"] = tuned.history
    if prediction.embeddings is not None:
        diagnostics["embeddings"] = {
            "values": prediction.embeddings.astype(float).round(4),
            "y_pred": prediction.value,
            "tool": fit.test.tool[fit.scored],
            "recording": fit.test.recording[fit.scored],
        }
    return Outcome(
        clean=prediction,
        noisy=tuple(model.predict(rows).take(fit.scored) for rows in fit.noisy.values()),
        params=tuned.params,
        diagnostics=to_json(diagnostics),
        fit_seconds=fit_seconds,
        predict_seconds=predict_seconds,
        predicted=len(fit.test),
        every_row=whole.value if fit.replay else None,
        tradeoff=model.tradeoff if fit.replay else None,
        shuffled=_shuffled(model, fit) if fit.importances else (),
        foresight=_foresight(model, fit.test, whole.value) if fit.foresight else 0.0,
    )


def _foresight(model: Model, test: Rows, whole: Array) -> float:
    """The mean change in the first half of each life when the rest is cut off, beyond what chance explains."""
    early = test.first_halves()
    change = np.abs(model.predict(test.take(early)).value - whole[early]).mean()
    if not change:
        return 0.0
    reseeded = replace(model, task=replace(model.task, seed=model.task.seed + 1))
    chance = np.abs(reseeded.predict(test).value - whole)[early].mean()  # a method may draw as it predicts
    return float(max(change - 2 * chance, 0))


def _shuffled(model: Model, fit: Fit) -> tuple[Shuffled, ...]:
    values: dict[Subject, list[Array]] = defaultdict(list)
    for draw in range(DRAWS):
        for subject, rows in shuffles(fit.train, fit.test, fit.task, fit.channels, draw):
            values[subject].append(model.predict(rows).value[fit.scored])
    return tuple(Shuffled(kind, name, np.array(draws)) for (kind, name), draws in values.items())
