"""A saved model at work: on a whole data set, or on one new recording at a time."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..api import workers
from ..arrays import Array
from ..data.dataset import Dataset, as_text, wear_states
from ..data.load import load_dataset
from ..data.survey import read_signal, steady_part
from ..engine.caching.cache import Cache
from ..engine.caching.fingerprints import Fingerprints
from ..engine.caching.view_store import ViewStore
from ..engine.planning.contenders import with_inputs
from ..engine.planning.contests import labelled_rows
from ..engine.running.calls import Executor
from ..errors import BenchError
from ..learning.learner import Prediction
from ..learning.model import Model
from ..learning.rows import Ragged, Rows
from ..plugins import load_plugins
from ..study import Study
from .model_file import unpack


def load(model: str | Path, *, plugins: Iterable[str | Path] | None = None) -> SavedModel:
    """Open a model that `bench fit` saved. No code in the file is run; a plugin's model needs that plugin."""
    load_plugins(plugins)
    return SavedModel(Path(model))


@dataclass(frozen=True)
class _Recording:
    """What is kept of one recording of a tool's history."""

    items: Mapping[str, Array]  # of each view
    context: Mapping[str, Any]  # its settings and its clock


class SavedModel:
    """A fitted method with its preprocessing. `card` says what it was trained on, and its score on unseen tools."""

    def __init__(self, path: Path) -> None:
        self.card, content = unpack(path)
        model = content["model"]
        self._model: Model = model
        self._requests = content["requests"]
        self._history: dict[str, list[_Recording]] = {}
        self._data, self._ranges = self.card["dataset"], self.card["ranges"]

    def __repr__(self) -> str:
        return f"<SavedModel: {self.card['method']} for {self.card['task']}, trained on {self._data['name']}>"

    def predict(self, data: Any, **settings: Any) -> pd.DataFrame:
        """Predict every recording of a card, a DataFrame or a `Dataset`. It needs no labels, and any are ignored.

        Each tool's history is its earlier recordings in `data`. settings: jobs, data_dir and cache_dir.
        The table's `attrs["notes"]` says what was left out of the data, such as rows whose file is missing.
        """
        study = Study.resolve(**settings)
        with workers(study) as executor:
            return self._predict(data, study, executor)

    def predict_one(
        self, recording: Any = None, *, tool: Any, clock: float | None = None, settings: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        """Predict a tool's next recording, and remember it as that tool's history.

        recording: channels × samples at the model's rate, or its channels or ready-made features by name.
        clock: the cutting time so far. Where training had no clock of its own, give the recording's order.
        """
        if clock is None and "clock" in self._ranges:
            what = "the cutting time so far" if self.card["own_clock"] else "the recording's order in the tool's life"
            raise BenchError(f"The model needs the clock. Give {what} as clock=.")
        context = dict(settings or {}) | ({} if clock is None else {"clock": clock})
        self._require("setting", self._ranges, context)
        typed = {name: self._typed(name, pd.Series([context[name]]))[0] for name in self._ranges}
        life = [*self._history.get(str(tool), ()), _Recording(self._items(recording), typed)]
        rows = self._rows(str(tool), life)
        columns = self._columns(rows, self._model.predict(rows))
        if "history" in self._model.task.inputs or self._model.task.monotone:
            self._history[str(tool)] = life
        return {name: np.asarray(values)[-1].item() for name, values in columns.items()}

    def forget(self, tool: Any) -> None:
        """Drop a tool's history: when the tool is changed and its name is used again."""
        self._history.pop(str(tool), None)

    def _predict(self, data: Any, study: Study, executor: Executor) -> pd.DataFrame:
        cache = Cache(study.cache_dir)
        dataset = self._conformed(load_dataset(data, study.data_dir, cache.root, labels=False))
        sensors = ViewStore(dataset, cache, Fingerprints(cache)).ragged(self._requests, executor)
        settings = {name: self._typed(name, dataset.table[name]) for name in self._ranges if name != "clock"}
        rows = with_inputs(replace(labelled_rows(dataset, None), settings=settings), self._model.task.inputs, sensors)
        columns = self._columns(rows, self._model.predict(rows))
        table = dataset.table[["recording", "tool", "order"]].assign(**columns)
        table.attrs["notes"] = list(dataset.notes)
        return table

    def _conformed(self, dataset: Dataset) -> Dataset:
        """The data set with the model's channels or features alone, in the model's order."""
        task, signals, features = self._model.task, dataset.signals, dataset.features
        if ({"clock", "history"} & set(task.inputs) or task.monotone) and not dataset.ordered:
            raise BenchError(f"{dataset.name}: the model needs each recording's order. Name its column in the card.")
        if "clock" in task.inputs and self.card["own_clock"] != dataset.own_clock:
            needs = "needs the cutting time: name its column as" if self.card["own_clock"] else "counts cuts: remove"
            raise BenchError(f"{dataset.name}: the model {needs} `clock:` in the card (in a DataFrame, `clock`).")
        if features is not None:  # in a DataFrame, every column of numbers counts as a feature
            found = {name: features[name] for name in self._ranges if name in features and name not in dataset.table}
            dataset = replace(dataset, table=dataset.table.assign(**found))
        self._require("setting", self._ranges, dataset.table)
        if not self._requests:
            return replace(dataset, signals=None, features=None)
        if self._data["rate"] is None:
            self._require("feature", self._data["features"], () if features is None else features)
            return replace(
                dataset, signals=None, features=None if features is None else features[self._data["features"]]
            )
        self._require("channel", self._data["channels"], signals.channels if signals else ())
        assert signals is not None
        if not np.isclose(signals.rate, self._data["rate"], rtol=1e-6):
            raise BenchError(
                f"{dataset.name} is sampled at {signals.rate:g} Hz, and the model was trained at"
                f" {self._data['rate']:g} Hz. Record or resample at that rate, or fit a model at this one."
            )
        stored = signals.picked or range(len(signals.channels))
        picked = tuple(stored[signals.channels.index(name)] for name in self._data["channels"])
        ours = replace(signals, channels=tuple(self._data["channels"]), picked=picked, steady=self.card["steady"])
        return replace(dataset, signals=ours)

    def _require(self, noun: str, needed: Any, given: Any) -> None:
        if missing := [name for name in needed if name not in given]:
            has = f"They have: {', '.join(list(map(str, given))[:20]) or 'none'}."
            what = "the clock" if missing[0] == "clock" else f'the {noun} "{missing[0]}"'
            raise BenchError(f"The model needs {what}, which the new recordings lack. {has}")

    def _typed(self, name: str, values: pd.Series) -> Array:
        if "names" in self._ranges[name]:
            return np.asarray(as_text(values), dtype=str)
        try:
            return np.asarray(values, dtype=float)
        except ValueError as error:
            raise BenchError(f'The model was trained on numbers for "{name}": {error}.') from None

    def _items(self, recording: Any) -> dict[str, Array]:
        """One recording in each of the model's views."""
        if not self._requests:
            return {}
        raw = self._data["rate"] is not None
        noun, names = ("channel", self._data["channels"]) if raw else ("feature", self._data["features"])
        if hasattr(recording, "keys"):
            self._require(noun, names, recording.keys())
            recording = [recording[name] for name in names]
        try:
            values = np.array(recording, dtype=float)  # a copy: the caller may fill its buffer again
        except (TypeError, ValueError) as error:
            raise BenchError(f"The recording must be numbers, as many for each {noun}: {error}") from None
        if not raw and values.size == len(names):  # as from a DataFrame of one row
            values = values.ravel()
        if values.ndim != 1 + raw or len(values) != len(names):
            expected = f"{len(names)} {noun}s{' × samples' * raw} ({', '.join(names[:20])})"
            raise BenchError(f"The model needs {expected}, and the recording has the shape {values.shape}.")
        if not raw:
            return dict.fromkeys(self._requests, values[None])
        steady, _ = steady_part(read_signal(values, None), detect=self.card["steady"])
        computed = {request: request.compute(steady) for request in set(self._requests.values())}
        return {field: computed[request] for field, request in self._requests.items()}

    def _rows(self, tool: str, life: list[_Recording]) -> Rows:
        def ragged(field: str) -> Ragged:
            request, counts = self._requests[field], np.array([len(each.items[field]) for each in life])
            values = np.concatenate([each.items[field] for each in life])
            names = request.view.names(tuple(self._data["channels"])) if request.cut else tuple(self._data["features"])
            return Ragged(
                functools.partial(np.asarray, values), counts.cumsum() - counts, counts.cumsum(), names, request.cut
            )

        context = {name: np.array([each.context[name] for each in life]) for name in self._ranges}
        order = np.arange(1.0, len(life) + 1)
        rows = Rows.new(np.full(len(life), tool), order.astype(str), order)
        rows = replace(rows, clock=context.pop("clock", None), settings=context)
        return with_inputs(rows, self._model.task.inputs, {field: ragged(field) for field in self._requests})

    def _columns(self, rows: Rows, prediction: Prediction) -> dict[str, Any]:
        task, classes = self._model.task, self._data["classes"]
        columns: dict[str, Any] = {"y_pred": prediction.value}
        if task.is_classification:
            columns |= {"y_pred": (index := prediction.value.astype(int)), task.name: np.array(task.classes)[index]}
        elif task.states:
            columns["state"] = np.array(classes["state"])[wear_states(prediction.value, task.states).astype(int)]
        if prediction.low is not None:
            columns |= {"y_low": prediction.low, "y_high": prediction.high}
        if prediction.probabilities is not None:
            columns |= {f"p_{number}": column for number, column in enumerate(prediction.probabilities.T)}
        return columns | {"outside_range": self._outside(rows)}

    def _outside(self, rows: Rows) -> list[str]:
        """For each row, the names of the settings whose value training never reached."""
        outside = {}
        for name, seen in self._ranges.items():
            values: Any = rows.clock if name == "clock" else rows.settings[name]
            inside = (
                np.isin(values, seen["names"])
                if "names" in seen
                else (seen["low"] <= values) & (values <= seen["high"])
            )
            outside[name] = ~inside
        return ["+".join(name for name, flags in outside.items() if flags[row]) for row in range(len(rows))]
