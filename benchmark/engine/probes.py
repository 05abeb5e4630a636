"""In a worker: runs a method or a feature set in ways that must not change its answers, and says where they do."""

from __future__ import annotations

import inspect
import pickle
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import NotApplicable
from ..learning.feature_sets import as_columns, compute_sets, windows_of
from ..learning.inspections import can_be_inspected
from ..learning.model import Model
from ..learning.ragged import Ragged
from ..learning.rows import Rows
from ..learning.task import Task
from ..learning.windowing import Windowing
from ..options import parameters
from ..registry import FeaturesEntry, MethodEntry, Options
from .tuning import suggest

DRAWN = 30  # points of a search space whose names are checked
TRIED = 3  # of those, that are fitted
INSPECT = 3  # every third measurement of a test tool
WINDOWS = 6  # that a feature set is tried on
TOLERANCE = 1e-3  # in standard deviations of the labels: the size of a batch changes float32's last bits
TOO_GOOD = 0.99  # a correlation with the test labels that random training labels cannot give


@dataclass(frozen=True)
class Probe:
    """One method on one fold. Each probe returns what is wrong, or an empty text."""

    pickled_entry: bytes
    options: Options
    task: Task
    train: Rows
    test: Rows  # of two tools or more, with their labels, which only `after_test_rows` gives to the method

    def fit_and_predict(self) -> Array:
        return self._predict(self._fit())

    def after_test_rows(self) -> Array:
        """The same, in a process where the method was first trained on the test rows."""
        self._fit(self.test)
        return self.fit_and_predict()

    def determinism(self) -> str:
        first = self.fit_and_predict()
        second = self.fit_and_predict()
        return "" if np.array_equal(first, second) else "Two fits with one seed predict differently."

    def test_labels(self) -> str:
        shuffled = np.random.default_rng(0).permutation(len(self.train))
        moved = {name: getattr(self.train, name)[shuffled] for name in ("y", "wear")}
        rows = replace(self.train, interpolated=np.zeros(len(shuffled), bool), **moved)
        known = self.test.labelled
        predicted = self._predict(self._fit(rows))[known, 0]
        if np.ptp(predicted) and np.corrcoef(predicted, self.test.y[known])[0, 1] > TOO_GOOD:
            return "It predicts the test labels even when its training labels are shuffled."
        return ""

    @property
    def independent_of(self) -> tuple[str, ...]:
        """The rules that `independence` tries."""
        rules = ("later recordings", "other tools")
        return (*rules, "inspections") if can_be_inspected(self.test, self.task) else rules

    def independence(self) -> dict[str, str]:
        model = self._fit()
        whole = self._predict(model)
        found = {"later recordings": self._later(model, whole), "other tools": self._other_tools(model, whole)}
        if "inspections" in self.independent_of:
            found["inspections"] = self._inspections(model)
        return found

    def _later(self, model: Model, whole: Array) -> str:
        early = self.test.first_halves()
        kept = self.test.take(early)
        if self.differ(self._predict(model, kept), whole[early]):
            return "A prediction changes when its tool's later recordings are left out."
        if self.test.sensors:
            train, test = (_with_nothing_but(rows, self.train, kept) for rows in (self.train, kept))
            if self.differ(self._predict(self._fit(train), test), whole[early]):
                return "A prediction changes with the part of `sensors.values` that belongs to later recordings."
        return ""

    def _other_tools(self, model: Model, whole: Array) -> str:
        last = self.test.lives()[-1]
        if self.differ(self._predict(model, self.test.take(last)), whole[last]):
            return "A prediction changes when the test rows of other tools are left out."
        return ""

    def _inspections(self, model: Model) -> str:
        """Changes each inspection in turn. That may move its own tool's later rows, and no others."""
        rows = self.test.inspecting(INSPECT)
        expected = self._predict(model, rows)
        for position in np.flatnonzero(~np.isnan(rows.inspected)):
            inspected = rows.inspected.copy()
            inspected[position] += 3 * np.nanstd(self.train.wear)
            found = self._predict(model, replace(rows, inspected=inspected))
            same_tool = rows.first == rows.first[position]
            earlier = same_tool & (rows.order <= rows.order[position])
            if self.differ(found[earlier], expected[earlier]):
                return "A prediction changes with an inspection that is not earlier than its row."
            if self.differ(found[~same_tool], expected[~same_tool]):
                return "A prediction changes with an inspection of another tool."
        return ""

    def search_space(self) -> str:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        entry = self._entry
        study = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed=0))
        assert entry.search is not None
        points = [suggest(entry.search, study.ask(), self.options) for _ in range(DRAWN)]
        known = _option_names(entry)
        if known is not None and (unknown := sorted({name for point in points for name in point} - known)):
            return f'The search sets "{unknown[0]}", and the options are: {", ".join(sorted(known)) or "none"}.'
        for point in _spread(points):
            try:
                self._predict(self._fit(options=point))
            except NotApplicable:
                continue
            except Exception as error:
                return f"With {dict(point)} it fails: {type(error).__name__}: {error}"
        return ""

    def differ(self, first: Array, second: Array) -> bool:
        return not np.allclose(first, second, rtol=0, atol=TOLERANCE * np.nanstd(self.train.y))

    @cached_property
    def _entry(self) -> MethodEntry:
        entry: MethodEntry = pickle.loads(self.pickled_entry)
        return entry

    def _fit(self, rows: Rows | None = None, options: Options | None = None) -> Model:
        fresh = replace(self.train if rows is None else rows)  # without what `Rows.once` remembers
        return Model.fit(self._entry.function, {**(options or {}), **self.options}, self.task, fresh)

    def _predict(self, model: Model, rows: Rows | None = None) -> Array:
        """Rows × the prediction, then its interval or probabilities."""
        found = model.predict((self.test if rows is None else rows).unlabelled())
        parts = (found.value, found.low, found.high, found.probabilities)
        return np.column_stack([part for part in parts if part is not None])


@dataclass(frozen=True)
class FeatureProbe:
    """One feature set on one long signal. Each probe returns what is wrong, or an empty text."""

    entry: FeaturesEntry
    signal: Array
    windowing: Windowing

    def values(self) -> str:
        first = self._columns(self._windows(WINDOWS))
        if not np.isfinite(first).any(axis=0).all():
            return "A statistic is NaN or infinite in every window."
        if not np.array_equal(first, self._columns(self._windows(WINDOWS)), equal_nan=True):
            return "Its values differ each time."
        if self._columns(np.zeros_like(self._windows(1))).shape[1] != first.shape[1]:
            return "It gives other statistics for a window of zeros."
        return ""

    def independence(self) -> str:
        among_others, alone = self._columns(self._windows(WINDOWS)), self._columns(self._windows(1))
        size = np.nanmax(np.abs(among_others), axis=0)
        if (np.abs(among_others[0] - alone[0]) > TOLERANCE * size).any():
            return "A window's values change with the windows that come with it."
        return ""

    def _windows(self, count: int) -> Array:
        """As much of the signal as so many of the set's windows take."""
        window, stride = windows_of(self.entry, self.windowing)
        return self.signal[:, : window + (count - 1) * stride]

    def _columns(self, signal: Array) -> Array:
        return as_columns(compute_sets([self.entry], signal, self.windowing, to_end=False))


def _option_names(entry: MethodEntry) -> set[str] | None:
    """None where it takes any name."""
    own = list(inspect.signature(entry.function).parameters.values())[1:]
    if not entry.shared_options and any(each.kind is each.VAR_KEYWORD for each in own):
        return None
    shared = {name for each in entry.shared_options for name in parameters(each)}
    return shared | {each.name for each in own if each.kind is not each.VAR_KEYWORD}


def _spread(points: list[Options]) -> Iterator[Options]:
    """The first points that differ."""
    yield from list({repr(point): point for point in points}.values())[:TRIED]


def _with_nothing_but(rows: Rows, *kept: Rows) -> Rows:
    """The same rows, over views in which every item is changed but those of the `kept` rows."""

    def changed(name: str) -> Ragged:
        view: Ragged = getattr(rows, name)
        values = view.values * 3 + 1
        for index, _ in (getattr(each, name).slide(1) for each in kept):
            values[index] = view.values[index]
        return replace(view, open=lambda: values)

    views: dict[str, Any] = {name: changed(name) for name in ("sensors", "pooled") if getattr(rows, name)}
    return replace(rows, **views)
