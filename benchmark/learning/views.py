"""Views: the forms in which methods take sensors. The engine computes each once, and workers memory-map it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from .. import registry
from ..arrays import Array
from ..errors import NotApplicable
from ..grouping import evenly
from ..signals.scalograms import Spacing, picture
from ..signals.windows import cut_windows, window_starts
from .feature_sets import DEFAULT, Statistic, as_columns, column_names, compute_sets, feature_sets, needs, windows_of
from .parts import part
from .windowing import Rotation, Windowing

if TYPE_CHECKING:
    from .ragged import Ragged

Options = Mapping[str, Any]
ANY_WINDOWS = Windowing(1000, 1024, 512)
STANDS_OUT = 2.0  # times the usual window's peak: this one holds an event


@dataclass(frozen=True, kw_only=True)
class View(ABC):
    """A function of one recording alone, so that it can hold nothing of another row.

    Its `repr` and its code are its cache key. `window` and `stride` replace the data set's, except after a recut.
    """

    window: int | None = None
    stride: int | None = None
    denoise: bool = False
    events: bool = True  # a short event reaches the method, wherever it lies. Models of format 1 were trained without

    channel_axis: ClassVar[int] = 1  # of its examples
    from_table: ClassVar[bool] = False  # ready-made features can stand in for it
    uses_gpu: ClassVar[bool] = False
    uses: ClassVar[frozenset[str]] = frozenset({"window", "stride", "denoise", "channels"})  # of the common options

    @classmethod
    def from_options(cls, options: Options, budget: str, **given: Any) -> Self:
        """See `view_of`."""
        common = {name: options[name] for name in ("window", "stride", "denoise") if name in options}
        return cls(**common | given)

    def on(self, windowing: Windowing) -> Self:
        """Settled for a data set whose recordings are cut like this. Raises `NotApplicable` where it cannot be."""
        return self

    @property
    def code(self) -> tuple[Any, ...]:
        """Its class, then any other functions and settings that compute it."""
        return (type(self),)

    @property
    def needs_rotation(self) -> bool:
        return False

    @property
    def has_own_windows(self) -> bool:
        """Whether neither `window` nor `stride` changes it."""
        return False

    @abstractmethod
    def compute(self, signal: Array, windowing: Windowing) -> Array:
        """The items of a steady cut (channels × samples), along the first axis. Under `cut.recut`, one a window."""

    def span(self, window: Array, windowing: Windowing) -> tuple[Array, Array]:
        """Where the items of these windows start and stop, within their recordings' items."""
        return window, window + 1

    def names(self, channels: tuple[str, ...]) -> tuple[str, ...]:
        """What lies along the channel axis."""
        return channels

    def examples(self, sensors: Ragged) -> tuple[Array, Array]:
        """What an estimator is given as X, and the row that each example belongs to."""
        return sensors.items()

    def marked(self, sensors: Ragged) -> Array:
        """The positions of the items that it added because they hold a short event."""
        return np.empty(0, int)


@part("sequences", drops=("entries",))
@dataclass(frozen=True, kw_only=True)
class Sequences(View):
    """Each window's features, in time order. An estimator gets examples × steps × features."""

    sets: tuple[str, ...] = ()  # by default, all the default sets that apply
    like: Windowing = ANY_WINDOWS  # a set's columns may depend on the data set's windows and orders
    orders: tuple[str, ...] | None = None  # None where its sets are not given the rotation
    entries: tuple[registry.FeaturesEntry, ...] = field(default=(), repr=False, compare=False)  # travel to the workers

    channel_axis: ClassVar[int] = 2
    from_table: ClassVar[bool] = True
    uses: ClassVar[frozenset[str]] = View.uses | {"features"}
    steps: ClassVar[int] = 4

    @classmethod
    def from_options(cls, options: Options, budget: str, **given: Any) -> Self:
        return super().from_options(options, budget, **{"sets": feature_sets(options.get("features", ()))} | given)

    def on(self, windowing: Windowing) -> Self:
        rotation = windowing.rotation
        known = set()
        if rotation is not None:
            known = {"speed", "orders"} if rotation.orders else {"speed"}
        usual = (name for name, entry in registry.features.entries.items() if entry.default and needs(entry) <= known)
        sets = self.sets
        if not sets or DEFAULT in sets:
            sets = feature_sets({*sets, *usual} - {DEFAULT})
        entries = tuple(registry.features[name] for name in sets)
        for entry in entries:
            if lacking := sorted(needs(entry) - known):
                raise NotApplicable(
                    f'The feature set "{entry.name}" needs `{lacking[0]}`, and the data set does not give it.'
                    " A card gives it under signals."
                )
        turning = rotation if any(entry.takes_rotation for entry in entries) else None
        orders = None if turning is None else tuple(turning.orders)
        return replace(self, sets=sets, like=replace(windowing, rotation=None), orders=orders, entries=entries)

    @property
    def code(self) -> tuple[Any, ...]:
        return (type(self), *(each for entry in self._entries for each in (entry.function, entry.window, entry.pool)))

    @property
    def needs_rotation(self) -> bool:
        return self.orders is not None

    def compute(self, signal: Array, windowing: Windowing) -> Array:
        return as_columns(self._statistics(signal, windowing))

    def names(self, channels: tuple[str, ...]) -> tuple[str, ...]:
        """They are known only once the sets have run, so these run on noise."""
        speed = self.like.rate  # a revolution is then 60 samples
        rotation = None if self.orders is None else Rotation(speed, dict.fromkeys(self.orders, 2.5))
        windowing = replace(self.like, rotation=rotation)
        samples = max(windows_of(entry, windowing)[0] for entry in self._entries)
        noise = np.random.default_rng(0).standard_normal((len(channels), samples))
        return column_names(self._statistics(noise, windowing), channels)

    def examples(self, sensors: Ragged) -> tuple[Array, Array]:
        index, owner = sensors.sequences(self.steps)
        return sensors.values[index], owner

    @property
    def _entries(self) -> tuple[registry.FeaturesEntry, ...]:
        if self.entries or not self.sets or DEFAULT in self.sets:
            return self.entries or self.on(self.like).entries
        return tuple(registry.features[name] for name in self.sets)

    def _statistics(self, signal: Array, windowing: Windowing) -> list[Statistic]:
        return self._by_window(
            compute_sets(self._entries, signal, windowing, to_end=self._to_end(windowing)), signal, windowing
        )

    def _by_window(self, statistics: list[Statistic], signal: Array, windowing: Windowing) -> list[Statistic]:
        starts = window_starts(signal.shape[1], windowing.window, windowing.stride, to_end=self._to_end(windowing))
        return [each.at(starts + min(windowing.window, signal.shape[1]) / 2) for each in statistics]

    def _to_end(self, windowing: Windowing) -> bool:
        return self.events and not windowing.recut


@part("features", drops=("entries",))
@dataclass(frozen=True, kw_only=True)
class Features(Sequences):
    """One vector a row: its windows' features, each pooled as its set says."""

    @property
    def has_own_windows(self) -> bool:
        return all(entry.window is not None for entry in self._entries)

    def _statistics(self, signal: Array, windowing: Windowing) -> list[Statistic]:
        statistics = compute_sets(self._entries, signal, windowing, to_end=self._to_end(windowing))
        if not self.events:
            statistics = [replace(each, pools=("mean",)) for each in statistics]
        if windowing.recut:
            return [alone for each in self._by_window(statistics, signal, windowing) for alone in each.unpooled()]
        return [pooled for each in statistics for pooled in each.pooled()]


@part("windows")
@dataclass(frozen=True, kw_only=True)
class Windows(View):
    """Raw samples, stored once as samples × channels. An estimator gets examples × channels × window."""

    def compute(self, signal: Array, windowing: Windowing) -> Array:
        return _filled(signal, windowing, to_end=self.events).T.astype(np.float32)

    def span(self, window: Array, windowing: Windowing) -> tuple[Array, Array]:
        return window * windowing.stride, window * windowing.stride + windowing.window

    def examples(self, sensors: Ragged) -> tuple[Array, Array]:
        assert sensors.windowing is not None
        starts, owner = sensors.slide(sensors.windowing.window, sensors.windowing.stride)
        return np.lib.stride_tricks.sliding_window_view(sensors.values, sensors.windowing.window, axis=0)[starts], owner


@dataclass(frozen=True, kw_only=True)
class SampledWindows(View):
    """A costly view, which takes some of a recording's windows: evenly spread ones, and any that stands out."""

    most: int | None = None  # windows of a recording

    MOST: ClassVar[dict[str, int | None]] = {"quick": 1, "standard": 8, "paper": None}

    @classmethod
    def from_options(cls, options: Options, budget: str, **given: Any) -> Self:
        """A method's option `windows` is a number, "all", or "auto" for the budget's."""
        asked = options.get("windows", "auto")
        most = {"auto": cls.MOST[budget], "all": None}.get(asked, asked)
        return super().from_options(options, budget, **{"most": most} | given)

    def windows(self, signal: Array, windowing: Windowing) -> Array:
        windows = cut_windows(_filled(signal, windowing, to_end=self.events), windowing.window, windowing.stride)
        if windowing.recut or self.most is None or len(windows) <= self.most:
            return windows
        chosen = evenly(len(windows), self.most)
        if self.events and (event := _event(windows)) is not None:
            chosen = np.append(chosen, event)
        return windows[chosen]

    def marked(self, sensors: Ragged) -> Array:
        if self.most is None:
            return super().marked(sensors)
        last: Array = sensors.stop[sensors.stop - sensors.start > self.most] - 1
        return last


@part("scalograms")
@dataclass(frozen=True, kw_only=True)
class Scalograms(SampledWindows):
    """A colour picture of each window's wavelet transform. An estimator gets examples × 3 × size × size."""

    size: int = 224
    scales: Spacing = "log"
    edges: bool = False

    SIZES: ClassVar[dict[str, int]] = {"quick": 64, "standard": 224, "paper": 224}

    @classmethod
    def from_options(cls, options: Options, budget: str, **given: Any) -> Self:
        """A method's options `scales` and `size` hold unless they are "auto"."""
        asked = {name: options[name] for name in ("scales", "size") if options.get(name, "auto") != "auto"}
        return super().from_options(options, budget, **{"size": cls.SIZES[budget]} | given | asked)

    def compute(self, signal: Array, windowing: Windowing) -> Array:
        return np.stack([self.draw(window) for window in self.windows(signal, windowing)])

    def draw(self, window: Array) -> Array:
        return picture(window, self.size, self.scales, self.edges)

    def names(self, channels: tuple[str, ...]) -> tuple[str, ...]:
        return ("red", "green", "blue")


@part("joined")
@dataclass(frozen=True, kw_only=True)
class Joined(View):
    """Views whose items are vectors of the same windows, end to end.

    Each part is stored alone, so methods that have a part in common compute it once.
    """

    parts: tuple[View, ...]

    @classmethod
    def of(cls, first: View, *others: View) -> View:
        """The first one's `window`, `stride` and `denoise` hold for all."""
        parts = tuple(replace(each, window=None, stride=None, denoise=first.denoise) for each in (first, *others))
        return cls(window=first.window, stride=first.stride, denoise=first.denoise, parts=parts) if others else first

    def on(self, windowing: Windowing) -> Self:
        return replace(self, parts=tuple(each.on(windowing) for each in self.parts))

    @property
    def needs_rotation(self) -> bool:
        return any(each.needs_rotation for each in self.parts)

    def marked(self, sensors: Ragged) -> Array:
        return self.parts[0].marked(sensors)

    def compute(self, signal: Array, windowing: Windowing) -> Array:
        return np.hstack([each.compute(signal, windowing) for each in self.parts])

    def names(self, channels: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for each in self.parts for name in each.names(channels))


def _filled(signal: Array, windowing: Windowing, *, to_end: bool) -> Array:
    """A recording that is shorter than a window is mirrored to fill one. With `to_end`, so is its last partial one."""
    beyond = signal.shape[1] - windowing.window
    lacking = max(-beyond, 0)
    if beyond > 0 and to_end and not windowing.recut:
        lacking = -beyond % windowing.stride
    return np.pad(signal, ((0, 0), (0, lacking if lacking < windowing.window else 0)), mode="symmetric")


def _event(windows: Array) -> int | None:
    """The window whose peak stands out most from its channel's usual one, if any does."""
    peaks = np.ptp(windows, axis=-1)
    usual = np.median(peaks, axis=0)
    heights = np.divide(peaks, usual, out=np.zeros_like(peaks), where=usual > 0).max(axis=1)
    return int(heights.argmax()) if heights.max() > STANDS_OUT else None


BY_NAME: dict[str, type[View]] = {
    "features": Features,
    "sequences": Sequences,
    "windows": Windows,
    "scalograms": Scalograms,
}


def view_of(kind: str | type[View], options: Options, budget: str = "standard", **given: Any) -> View:
    """The view of this name or class that a method's options ask for. `given` sets its other fields."""
    return (BY_NAME[kind] if isinstance(kind, str) else kind).from_options(options, budget, **given)
