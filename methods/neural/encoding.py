"""Turns rows into examples. The scaling is fitted on training rows alone."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from benchmark import Array, Ragged, Rows, Scaler, Sequences, Tabular, TargetScale, Task, View, Windows, part

from .events import emphasised, find_events, shifted, with_events_repeated
from .examples import Examples, Scaling, packed


@dataclass(frozen=True)
class StoredItems:
    """What all the networks of one fit share of its view, whichever of its rows they take."""

    device: torch.device
    values: Tensor | None  # None where examples are not plain parts of the view
    first: int  # the position in the view of the first value
    events: Array  # the positions in the view of those that hold a short event, where the task is to find one
    spare: Array  # of those that the view added for their event, where it is not

    @classmethod
    def of(cls, rows: Rows, task: Task, device: torch.device) -> StoredItems:
        view, sensors = task.view, rows.sensors
        nothing = np.empty(0, int)
        if view is None or sensors is None:
            return cls(device, None, 0, nothing, nothing)
        if view.events and task.is_classification and not task.kind.from_wear:
            events, spare = find_events(view, sensors), nothing
        else:
            events, spare = nothing, view.marked(sensors)
        if not isinstance(view, Windows) and type(view).examples is not View.examples:
            return cls(device, None, 0, events, spare)
        first, last = int(sensors.start.min()), int(sensors.stop.max())
        return cls(device, _shared(sensors.values[first:last], device), first, events, spare)


@part("encoding")
@dataclass(frozen=True)
class Encoding:
    """How rows become examples."""

    view: View | None
    beside: Tabular  # history, settings and the clock
    channels: Scaler | None
    target: TargetScale | None  # None for classes
    steps: int

    @classmethod
    def fit(cls, rows: Rows, task: Task, steps: int, scaled: bool = True, events: Array | None = None) -> Encoding:
        """`events` are those of `StoredItems`."""
        beside = Tabular.fit(rows, task, [name for name in task.inputs if name != "sensors"])
        target = None if task.is_classification else TargetScale.fit(rows.y)
        if task.view is None or rows.sensors is None:
            return cls(None, beside, None, target, 1)
        if not isinstance(task.view, Sequences):
            return cls(task.view, beside, Scaler.of_channels(rows, task) if scaled else None, target, steps)
        longest = (rows.sensors.stop - rows.sensors.start)[rows.labelled].max()
        if task.reduce and events is not None and len(events):
            rows = replace(rows, sensors=with_events_repeated(rows.sensors, events))  # or what shows them is dropped
        return cls(task.view, beside, Scaler.of_channels(rows, task), target, min(steps, int(longest)))

    @property
    def channel_axis(self) -> int:
        return (self.view or Sequences).channel_axis

    def labels(self, y: Array, device: torch.device) -> Tensor:
        return _floats(self.target.apply(y) if self.target else y, device)

    def examples(self, rows: Rows, stored: StoredItems) -> Examples:
        """Of these rows, which are among those that were stored."""
        device = stored.device
        beside = self.beside.apply(rows)
        if self.view is None or isinstance(self.view, Sequences):
            table, index, owner = self._sequences(rows, beside, stored)
            items = _floats(table, device)
            beside = beside[:, :0]
        else:
            assert rows.sensors is not None
            items, index, owner = _items(self.view, rows.sensors, stored)
        return Examples(
            items,
            torch.as_tensor(index, device=device),
            torch.as_tensor(owner, device=device),
            _floats(beside, device),
            self.labels(rows.y, device),
            self._scaling(items),
            transposed=isinstance(self.view, Windows),
        )

    def _sequences(self, rows: Rows, beside: Array, stored: StoredItems) -> tuple[Array, Array, Array]:
        """The other inputs join the features of every step, as in the LSTM paper's Model B."""
        if self.channels is None or rows.sensors is None:
            return beside, np.arange(len(rows))[:, None], np.arange(len(rows))
        positions, row = rows.sensors.slide(1)
        table = np.hstack([self.channels.apply(rows.sensors.values[positions]), beside[row]])
        index, owner = packed(rows.sensors, table, np.bincount(row)).sequences(self.steps)
        is_event = np.asarray(np.isin(positions, stored.events)[index].any(axis=1))
        return table, index[emphasised(is_event, owner)], owner

    def _scaling(self, items: Tensor) -> Scaling | None:
        if self.channels is None or self.view is None or isinstance(self.view, Sequences):
            return None
        channel_axis = 2 if isinstance(self.view, Windows) else self.view.channel_axis
        along = [-1 if axis == channel_axis else 1 for axis in range(1, items.ndim)]

        def like_an_item(values: Array) -> Tensor:
            """Written out in full: broadcasting over a short last axis is not vectorised."""
            return _floats(values, items.device).view(along).expand(items.shape[1:]).contiguous()

        reach = float(self.channels.reach.max())
        return Scaling(like_an_item(self.channels.mean), like_an_item(self.channels.gain), reach)


def _items(view: View, sensors: Ragged, stored: StoredItems) -> tuple[Tensor, Array, Array]:
    """A view's items, which of them are these rows' examples, and the row of each."""
    if stored.values is None:
        x, owner = view.examples(sensors)
        return _shared(x, stored.device), np.arange(len(x)), owner
    if not isinstance(view, Windows):
        positions, owner = sensors.slide(1)
        kept = ~np.isin(positions, stored.spare)
        positions, owner = positions[kept], owner[kept]
        positions = positions[emphasised(np.isin(positions, stored.events), owner)]
        return stored.values, positions - stored.first, owner
    assert sensors.windowing is not None
    starts, owner = sensors.slide(sensors.windowing.window, sensors.windowing.stride)
    starts = starts[emphasised(np.isin(starts, stored.events), owner)]
    starts = shifted(starts, owner, stored.events, sensors.windowing.stride)
    return stored.values.unfold(0, sensors.windowing.window, 1).mT, starts - stored.first, owner


def _shared(values: Array, device: torch.device) -> Tensor:
    """On the CPU, the same memory. It is only read, so a read-only memory map will do."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The given NumPy array is not writable")
        return torch.from_numpy(values).to(device)


def _floats(values: Array, device: torch.device) -> Tensor:
    return torch.from_numpy(np.array(values, dtype=np.float32)).to(device)
