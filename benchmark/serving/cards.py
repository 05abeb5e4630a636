"""The recordings of a card, a DataFrame or a data set, as a saved model takes them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..cache import Cache
from ..data.dataset import Dataset
from ..data.load import load_dataset
from ..data.sources import Signals, read_signal
from ..errors import BenchError
from ..learning.windowing import Rotation
from ..study import HoldsDataset, Study
from . import given
from .checks.verdict import withheld
from .needs import require
from .recordings import Recording, Sensed, Timing
from .sensing import NO_SAMPLES, Sensing, views_of
from .tools.timeline import Timeline

BATCH_BYTES = 2**28  # of views, after which those read so far are predicted
READ_AHEAD = 4  # recordings for each thread
NAMING = ["recording", "tool", "order"]


@dataclass(frozen=True)
class Answered:
    """Predictions, one dictionary a row, and what was left out of the data."""

    rows: list[dict[str, Any]]
    notes: list[str]

    def frame(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.rows)
        frame.attrs["notes"] = self.notes
        return frame


@dataclass(frozen=True)
class CardReader:
    dataset: Dataset
    sensing: Sensing
    timeline: Timeline
    inspections: bool
    jobs: int

    @classmethod
    def open(
        cls, data: Any, sensing: Sensing, timeline: Timeline, inspections: bool, settings: Mapping[str, Any]
    ) -> CardReader:
        """Refuses data that lacks anything that the model needs."""
        study = Study.resolve(**settings)
        data = data.as_dataset() if isinstance(data, HoldsDataset) else data
        dataset = load_dataset(data, study.data_dir, Cache(study.cache_dir).root, labels=inspections)
        if dataset.features is not None:  # in a DataFrame, every column of numbers counts as a feature
            lost = [name for name in sensing.card["ranges"] if name in dataset.features and name not in dataset.table]
            dataset = replace(dataset, table=dataset.table.join(dataset.features[lost]))
        reader = cls(dataset, sensing, timeline, inspections, study.jobs)
        reader._require_context()
        reader._require_sensors()
        return reader

    def batches(self, *, new_tool: bool) -> Iterator[tuple[list[dict[str, Any]], list[Recording]]]:
        """Each recording's names and itself, tool by tool and in order, as many at a time as memory allows."""
        table = self.dataset.table
        names, recordings, size = [], [], 0
        first_of_tool = (~table["tool"].duplicated()).tolist()
        for row, (name, sensed) in enumerate(zip(table[NAMING].to_dict("records"), self._sensed(), strict=True)):
            names.append(name)
            recordings.append(self._recording(row, sensed, new_tool=new_tool and first_of_tool[row]))
            size += sensed.size
            if size > BATCH_BYTES or row == len(table) - 1:
                yield names, recordings
                names, recordings, size = [], [], 0

    def _recording(self, row: int, sensed: Sensed, *, new_tool: bool) -> Recording:
        cells = self._cells[row]
        has_times = self._timing != "sequence"
        order = cells["order"] if has_times else math.nan
        own_clock = cells["raw_clock"] if self.dataset.own_clock else math.nan
        return Recording(
            tool=cells["tool"],
            sensed=sensed,
            settings=given.settings(cells, self.sensing.needs, self.sensing.card["ranges"]),
            clock=float(own_clock if self.timeline.own_clock else order),
            order=float(order),
            timing=self._timing,
            wear=given.wear(cells["wear"]) if self.inspections else math.nan,
            new_tool=new_tool,
            place=self._places[row],
            among=self._counts[cells["tool"]],
        )

    @cached_property
    def _cells(self) -> list[dict[str, Any]]:
        return list(self.dataset.table.to_dict("records"))

    @cached_property
    def _places(self) -> list[int]:
        table = self.dataset.table
        if self._timing == "sequence":
            return list(table.groupby("tool").cumcount())
        if self.sensing.requests:
            return [0] * len(table)
        return list(table.groupby(["tool", "order"], dropna=False).cumcount())

    @cached_property
    def _counts(self) -> dict[str, int]:
        return dict(self.dataset.table["tool"].value_counts().items())

    @cached_property
    def _timing(self) -> Timing:
        dataset = self.dataset
        if not dataset.ordered:
            return "unordered"
        if self.timeline.own_clock and dataset.own_clock:
            return "dates" if dataset.clock_is_date else "numbers"
        if dataset.order_is_row:
            return "sequence"
        return "dates" if dataset.order_is_date else "numbers"

    def _sensed(self) -> Iterator[Sensed]:
        needs, count = self.sensing.needs, len(self.dataset.table)
        if needs.features:
            assert self.dataset.features is not None
            yield from map(self.sensing.of_features, self.dataset.features[list(needs.features)].to_numpy(float))
        elif needs.channels:
            with ThreadPoolExecutor(self._threads) as threads:
                step = READ_AHEAD * self._threads
                for first in range(0, count, step):
                    yield from threads.map(self._read, range(first, min(first + step, count)))
        else:
            yield from [Sensed()] * count

    @property
    def _threads(self) -> int:
        """A plugin's view and a network's may not bear being computed side by side."""
        card = self.sensing.card
        views = views_of(self.sensing.requests)
        if card["plugins"] or card.get("feature_plugins") or any(view.uses_gpu for view in views):
            return 1
        return self.jobs

    def _read(self, row: int) -> Sensed:
        signals = self.dataset.signals
        assert signals is not None
        source, rotation = signals.sources[row], self._rotation(signals, row)
        picked = tuple(signals.all_channels.index(name) for name in self.sensing.channels)
        if isinstance(source, np.ndarray) and not source.size:
            return NO_SAMPLES
        try:
            return self.sensing.of_reading(lambda: read_signal(source, picked), rotation, signals.mark(row))
        except (BenchError, OSError) as error:  # one bad file must not keep the other tools from their answers
            return Sensed(flaws=withheld(f"It cannot be used: {error}"))

    def _rotation(self, signals: Signals, row: int) -> Rotation | None:
        """What the card says under `signals` goes before a column of the name that training had."""
        needs, values = self.sensing.needs, dict(self._cells[row])
        if needs.speed and signals.speed is not None:
            values[needs.speed.column] = signals.speed[row]
        for name in needs.orders.keys() & signals.orders.keys():
            values[needs.orders[name].column] = signals.orders[name][row]
        return self.sensing.rotation(values)

    def _require_context(self) -> None:
        dataset, needs = self.dataset, self.sensing.needs
        if (needs.order or self.inspections) and not dataset.ordered:
            raise BenchError(f"{dataset.name}: the model needs each recording's order. Name its column in the card.")
        if needs.clock and self.timeline.own_clock != dataset.own_clock:
            where = "`clock:` in the card (in a DataFrame, `clock`)"
            if self.timeline.own_clock:
                raise BenchError(f"{dataset.name}: the model needs the cutting time: name its column as {where}.")
            raise BenchError(f"{dataset.name}: the model counts cuts: remove {where}.")
        if self.inspections and dataset.table["wear"].isna().all():
            raise BenchError(f"{dataset.name} has no measured wear to use as inspections. Name its column as `wear:`.")
        unit = self.sensing.card["dataset"]["unit"]
        if self.inspections and unit and dataset.unit not in ("", unit):
            raise BenchError(f"{dataset.name} has its wear in {dataset.unit}, and the model needs it in {unit}.")
        require("setting", needs.settings, dataset.table.columns)

    def _require_sensors(self) -> None:
        dataset, needs, signals = self.dataset, self.sensing.needs, self.dataset.signals
        require("feature", needs.features, () if dataset.features is None else dataset.features.columns)
        needs.require_channels(signals.all_channels if signals else ())
        rate = self.sensing.card["dataset"]["rate"]
        if needs.channels and signals and not np.isclose(signals.rate, rate, rtol=1e-6):
            raise BenchError(
                f"{dataset.name} is sampled at {signals.rate:g} Hz, and the model was trained at"
                f" {rate:g} Hz. Record or resample at that rate, or fit a model at this one."
            )
