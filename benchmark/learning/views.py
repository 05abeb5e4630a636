"""Views: the forms in which methods take sensors. The engine computes each once, and workers memory-map it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ..arrays import Array
from ..signals.features import FEATURE_SETS, statistic_names, window_features
from ..signals.scalograms import Spacing, picture
from ..signals.windows import cut_windows

if TYPE_CHECKING:
    from .rows import Ragged


@dataclass(frozen=True)
class Windowing:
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
    def compute(self, signal: Array, cut: Windowing) -> Array:
        """The items of a steady cut (channels × samples), along the first axis. Under `cut.recut`, one a window."""

    def span(self, window: Array, cut: Windowing) -> tuple[Array, Array]:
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

    def compute(self, signal: Array, cut: Windowing) -> Array:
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

    def compute(self, signal: Array, cut: Windowing) -> Array:
        features = super().compute(signal, cut)
        return features if cut.recut else features.mean(axis=0, keepdims=True)


@dataclass(frozen=True, kw_only=True)
class Windows(View):
    """Raw samples, stored once as samples × channels. An estimator gets examples × channels × window."""

    def compute(self, signal: Array, cut: Windowing) -> Array:
        return _filled(signal, cut).T.astype(np.float32)

    def span(self, window: Array, cut: Windowing) -> tuple[Array, Array]:
        return window * cut.stride, window * cut.stride + cut.window

    def examples(self, sensors: Ragged) -> tuple[Array, Array]:
        assert sensors.cut is not None
        starts, owner = sensors.slide(sensors.cut.window, sensors.cut.stride)
        return np.lib.stride_tricks.sliding_window_view(sensors.values, sensors.cut.window, axis=0)[starts], owner


@dataclass(frozen=True, kw_only=True)
class Scalograms(View):
    """A colour picture of each window's wavelet transform. An estimator gets examples × 3 × size × size."""

    size: int = 224
    scales: Spacing = "log"
    edges: bool = False
    most: int | None = None  # windows of a recording, evenly spread

    SIZES: ClassVar[dict[str, tuple[int, int | None]]] = {"quick": (64, 1), "standard": (224, 8), "paper": (224, None)}

    def under(self, budget: str) -> Self:
        """With this budget's size and number of windows."""
        size, most = self.SIZES[budget]
        return replace(self, size=size, most=most)

    def with_options(self, options: Mapping[str, Any]) -> Self:
        """With a method's options: the common ones, and `scales`, `size` and `windows` unless they are "auto"."""
        fields = {name: name for name in ("window", "stride", "denoise", "scales", "size")} | {"windows": "most"}
        given = {field: options[name] for name, field in fields.items() if options.get(name, "auto") != "auto"}
        if given.get("most") == "all":
            given["most"] = None
        return replace(self, **given)

    def compute(self, signal: Array, cut: Windowing) -> Array:
        return np.stack([self.draw(window) for window in self.windows(signal, cut)])

    def windows(self, signal: Array, cut: Windowing) -> Array:
        windows = cut_windows(_filled(signal, cut), cut.window, cut.stride)
        if cut.recut or self.most is None or len(windows) <= self.most:
            return windows
        return windows[(2 * np.arange(self.most) + 1) * len(windows) // (2 * self.most)]

    def draw(self, window: Array) -> Array:
        return picture(window, self.size, self.scales, self.edges)

    def names(self, channels: tuple[str, ...]) -> tuple[str, ...]:
        return ("red", "green", "blue")


@dataclass(frozen=True, kw_only=True)
class Joined(View):
    """Views whose items are vectors of the same windows, end to end.

    Each part is stored alone, so methods that have a part in common compute it once.
    """

    parts: tuple[View, ...]

    @classmethod
    def of(cls, first: View, *others: View) -> View:
        """The first one's `window`, `stride` and `denoise` hold for all."""
        parts = tuple(replace(part, window=None, stride=None, denoise=first.denoise) for part in (first, *others))
        return cls(window=first.window, stride=first.stride, denoise=first.denoise, parts=parts) if others else first

    def compute(self, signal: Array, cut: Windowing) -> Array:
        return np.hstack([part.compute(signal, cut) for part in self.parts])

    def names(self, channels: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for part in self.parts for name in part.names(channels))


def _filled(signal: Array, cut: Windowing) -> Array:
    """A recording that is shorter than a window is mirrored to fill one."""
    return np.pad(signal, ((0, 0), (0, max(0, cut.window - signal.shape[1]))), mode="symmetric")


BY_NAME: dict[str, type[View]] = {
    "features": Features,
    "sequences": Sequences,
    "windows": Windows,
    "scalograms": Scalograms,
}
