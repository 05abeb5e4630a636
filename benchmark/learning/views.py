"""Views: the forms in which methods take sensors. The engine computes each once, and workers memory-map it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..arrays import Array
from ..signals.features import FEATURE_SETS, statistic_names, window_features
from ..signals.windows import cut_windows

if TYPE_CHECKING:
    from .rows import Ragged


@dataclass(frozen=True)
class Cut:
    """How recordings are cut into windows."""

    rate: float  # Hz
    window: int
    stride: int
    recut: bool = False  # each window is a row of its own


@dataclass(frozen=True, kw_only=True)
class View(ABC):
    """A function of one recording alone, so that it can hold nothing of another row.

    Its `repr` and its code are its cache key. `window` and `stride` replace the data set's, except after a recut.
    """

    window: int | None = None
    stride: int | None = None
    denoise: bool = False

    channel_axis: ClassVar[int] = 1  # of its examples
    from_table: ClassVar[bool] = False  # ready-made features can stand in for it

    @abstractmethod
    def compute(self, signal: Array, cut: Cut) -> Array:
        """The items of a steady cut (channels × samples), along the first axis. Under `cut.recut`, one a window."""

    def span(self, window: Array, cut: Cut) -> tuple[Array, Array]:
        """Where the items of these windows start and stop, within their recordings' items."""
        return window, window + 1

    def names(self, channels: tuple[str, ...]) -> tuple[str, ...]:
        """What lies along the channel axis."""
        return channels

    def examples(self, sensors: Ragged) -> tuple[Array, Array]:
        """What an estimator is given as X, and the row that each example belongs to."""
        return sensors.items()


@dataclass(frozen=True, kw_only=True)
class Sequences(View):
    """Each window's features, in time order. An estimator gets examples × steps × features."""

    sets: tuple[str, ...] = tuple(FEATURE_SETS)

    channel_axis: ClassVar[int] = 2
    from_table: ClassVar[bool] = True
    steps: ClassVar[int] = 4

    def compute(self, signal: Array, cut: Cut) -> Array:
        features = window_features(cut_windows(signal, cut.window, cut.stride), cut.rate, statistic_names(self.sets))
        return features.reshape(len(features), -1)

    def names(self, channels: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(f"{channel}__{name}" for channel in channels for name in statistic_names(self.sets))

    def examples(self, sensors: Ragged) -> tuple[Array, Array]:
        index, owner = sensors.sequences(self.steps)
        return sensors.values[index], owner


@dataclass(frozen=True, kw_only=True)
class Features(Sequences):
    """One vector a row: the mean of its windows' features, which does not grow with the recording's length."""

    def compute(self, signal: Array, cut: Cut) -> Array:
        features = super().compute(signal, cut)
        return features if cut.recut else features.mean(axis=0, keepdims=True)


@dataclass(frozen=True, kw_only=True)
class Windows(View):
    """Raw samples, stored once as samples × channels. An estimator gets examples × channels × window."""

    def compute(self, signal: Array, cut: Cut) -> Array:
        short = max(0, cut.window - signal.shape[1])
        return np.pad(signal, ((0, 0), (0, short)), mode="symmetric").T.astype(np.float32)

    def span(self, window: Array, cut: Cut) -> tuple[Array, Array]:
        return window * cut.stride, window * cut.stride + cut.window

    def examples(self, sensors: Ragged) -> tuple[Array, Array]:
        assert sensors.cut is not None
        starts, owner = sensors.slide(sensors.cut.window, sensors.cut.stride)
        return np.lib.stride_tricks.sliding_window_view(sensors.values, sensors.cut.window, axis=0)[starts], owner


BY_NAME: dict[str, type[View]] = {"features": Features, "sequences": Sequences, "windows": Windows}
