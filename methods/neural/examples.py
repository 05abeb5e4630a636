"""Turns rows into batches of tensors. The scaling is fitted on training rows alone."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from benchmark import Array, Ragged, Rows, Scaler, Sequences, Tabular, TargetScale, Task, View, Windows

SCALING_VALUES = 2**21  # a scaler is fitted on about this many values, spread evenly over the training rows


class Batch(NamedTuple):
    x: Tensor
    context: Tensor  # the inputs beside the sensors, where they are not part of x
    y: Tensor  # class index or standardised wear


@dataclass(frozen=True)
class Examples:
    """Positions in a view that is stored once, on the device. Only a batch is ever copied."""

    items: Tensor
    index: Tensor  # for each example, its item or its sequence of items
    owner: Tensor  # for each example, its row
    context: Tensor  # for each row
    y: Tensor  # for each row
    scaling: tuple[Tensor, Tensor, float] | None = None  # mean, gain and reach, in the shape of an item
    transposed: bool = False

    def __len__(self) -> int:
        return len(self.index)

    @property
    def labels(self) -> Array:
        return self.y[self.owner].cpu().numpy()

    def batch(self, chosen: Tensor | slice) -> Batch:
        x, owner = self.items[self.index[chosen]].float(), self.owner[chosen]
        if self.scaling:
            mean, gain, reach = self.scaling
            x.sub_(mean).mul_(gain).clamp_(-reach, reach)
        return Batch(x.transpose(1, 2) if self.transposed else x, self.context[owner], self.y[owner])

    def take(self, chosen: Array) -> Examples:
        kept = torch.as_tensor(chosen, device=self.index.device)
        return replace(self, index=self.index[kept], owner=self.owner[kept])

    def of_rows(self, rows: Array) -> Examples:
        return self.take(np.flatnonzero(np.isin(self.owner.cpu().numpy(), rows)))

    def thinned(self, most: int | None) -> Examples:
        return self.take(evenly(len(self), most))

    def thinned_by_row(self, most: int | None) -> Examples:
        counts = np.bincount(self.owner.cpu().numpy())
        begins = np.cumsum(counts) - counts
        return self.take(np.concatenate([at + evenly(count, most) for at, count in zip(begins, counts, strict=True)]))


@dataclass(frozen=True)
class Encoding:
    """How rows become examples."""

    view: View | None
    beside: Tabular  # history, settings and the clock
    channels: Scaler | None
    wear: TargetScale | None
    steps: int

    @classmethod
    def fit(cls, rows: Rows, task: Task, steps: int, scaled: bool = True) -> Encoding:
        beside = Tabular.fit(rows, task, [name for name in task.inputs if name != "sensors"])
        wear = None if task.is_classification else TargetScale.fit(rows.y)
        if task.view is None or rows.sensors is None:
            return cls(None, beside, None, wear, 1)
        sensors, channels = rows.sensors.take(rows.labelled), None
        if isinstance(task.view, Sequences):
            index, owner = sensors.slide(1)
            some = evenly(len(index), SCALING_VALUES // len(sensors.names))
            y = rows.y[rows.labelled][owner[some]]
            channels = Scaler.fit(sensors.values[index[some]], sensors.names, wear.apply(y) if wear else y, task.reduce)
            steps = min(steps, int((sensors.stop - sensors.start).max()))
        elif scaled:
            items, index, _ = _positions(task.view, sensors, torch.device("cpu"))
            x = items[index[evenly(len(index), max(16, SCALING_VALUES // items[0].numel()))]]
            x = x.movedim(_stored_channel_axis(task.view), -1)
            channels = Scaler.fit(x.reshape(-1, x.shape[-1]).double().numpy(), sensors.names)
        return cls(task.view, beside, channels, wear, steps)

    @property
    def channel_axis(self) -> int:
        return (self.view or Sequences).channel_axis

    def labels(self, y: Array, device: torch.device) -> Tensor:
        return _floats(self.wear.apply(y) if self.wear else y, device)

    def examples(self, rows: Rows, device: torch.device) -> Examples:
        beside, y = self.beside.apply(rows), self.labels(rows.y, device)
        if self.view is None or isinstance(self.view, Sequences):
            table, index, owner = self._sequences(rows, beside)
            items, beside = _floats(table, device), beside[:, :0]
        else:
            assert rows.sensors is not None
            items, index, owner = _positions(self.view, rows.sensors, device)
        positions = (torch.as_tensor(part, device=device) for part in (index, owner))
        windows = isinstance(self.view, Windows)
        return Examples(
            items, next(positions), next(positions), _floats(beside, device), y, self._scaling(items), windows
        )

    def _sequences(self, rows: Rows, beside: Array) -> tuple[Array, Array, Array]:
        """The other inputs join the features of every step, as in the LSTM paper's Model B."""
        if self.channels is None or rows.sensors is None:
            return beside, np.arange(len(rows))[:, None], np.arange(len(rows))
        features, row = rows.sensors.items()
        counts = np.bincount(row)
        packed = replace(rows.sensors, start=np.cumsum(counts) - counts, stop=np.cumsum(counts))
        return np.hstack([self.channels.apply(features), beside[row]]), *packed.sequences(self.steps)

    def _scaling(self, items: Tensor) -> tuple[Tensor, Tensor, float] | None:
        if self.channels is None or self.view is None or isinstance(self.view, Sequences):
            return None
        along = [-1 if axis == _stored_channel_axis(self.view) else 1 for axis in range(1, items.ndim)]
        # Written out in full: broadcasting over a short last axis is not vectorised.
        mean, gain = (
            _floats(part, items.device).view(along).expand(items.shape[1:]).contiguous()
            for part in (self.channels.mean, self.channels.gain)
        )
        return mean, gain, float(self.channels.reach.max())


def evenly(count: int, most: int | None) -> Array:
    """At most `most` positions below `count`, evenly spread."""
    return np.arange(count) if most is None or count <= most else (2 * np.arange(most) + 1) * count // (2 * most)


def _positions(view: View, sensors: Ragged, device: torch.device) -> tuple[Tensor, Array, Array]:
    """A view's items, which of them are these rows' examples, and the row of each."""
    low, high = int(sensors.start.min()), int(sensors.stop.max())
    if isinstance(view, Windows):
        assert sensors.cut is not None
        starts, owner = sensors.slide(sensors.cut.window, sensors.cut.stride)
        return _shared(sensors.values[low:high], device).unfold(0, sensors.cut.window, 1).mT, starts - low, owner
    if type(view).examples is View.examples:
        index, owner = sensors.slide(1)
        return _shared(sensors.values[low:high], device), index - low, owner
    x, owner = view.examples(sensors)
    return _shared(x, device), np.arange(len(x)), owner


def _stored_channel_axis(view: View) -> int:
    return 2 if isinstance(view, Windows) else view.channel_axis


def _shared(values: Array, device: torch.device) -> Tensor:
    """On the CPU, the same memory. It is only read, so a read-only memory map will do."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The given NumPy array is not writable")
        return torch.from_numpy(values).to(device)


def _floats(values: Array, device: torch.device) -> Tensor:
    return torch.from_numpy(np.array(values, dtype=np.float32)).to(device)
