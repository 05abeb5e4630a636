"""What a method asks of the recordings, and how it is made from their samples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Array
from ...errors import BenchError, NotApplicable
from ...learning.parts import part
from ...learning.views import Joined, View
from ...learning.windowing import Rotation, Windowing
from ...signals.faults import SensorFault

if TYPE_CHECKING:
    from ...data.dataset import Dataset
    from ...data.sources import Signals


@part("request", drops=("fault",))
@dataclass(frozen=True)
class Request:
    """A view of some of a data set's channels, cut one way, with sound sensors or one fault."""

    view: View
    windowing: Windowing | None  # None for ready-made features
    channels: tuple[str, ...] = ()  # that the view sees, in the data set's order; by default all
    fault: SensorFault | None = None

    @classmethod
    def of(cls, view: View, dataset: Dataset, recut: Windowing | None = None, channels: Sequence[str] = ()) -> Request:
        """Raises `NotApplicable` where the data set cannot give it."""
        try:
            chosen = dataset.with_channels(channels).channels if channels else ()
        except BenchError as error:
            raise NotApplicable(str(error)) from error
        chosen = () if chosen == dataset.channels and dataset.signals else chosen
        bare, signals = replace(view, window=None, stride=None), dataset.signals
        if signals is not None:
            windowing = recut or windowing_of(signals, view.window, view.stride)
            return cls(bare.on(replace(windowing, rotation=rotation_of(signals, 0))), windowing, chosen)
        if not view.from_table:
            raise NotApplicable("It needs raw signals, and the data set has ready-made features alone.")
        return cls(bare, None, chosen)

    @property
    def uses(self) -> frozenset[str]:
        """The common options that change it."""
        if self.windowing is None:
            return frozenset({"channels"})
        own_windows = self.windowing.recut or self.view.has_own_windows
        return self.view.uses - {"window", "stride"} if own_windows else self.view.uses

    @property
    def parts(self) -> list[Request]:
        """The views that this one joins, if any."""
        return [replace(self, view=each) for each in self.view.parts] if isinstance(self.view, Joined) else []

    def with_fault(self, fault: SensorFault | None) -> Request:
        """The same, from faulty sensors; itself where it does not see the faulty one."""
        if fault is None or (self.channels and fault.channel not in (None, *self.channels)):
            return self
        if self.windowing is None and fault.kind != "lost":
            raise NotApplicable("Noise and a drifted gain need raw signals, and the data set has features alone.")
        return replace(self, fault=fault)

    def names(self, channels: tuple[str, ...]) -> tuple[str, ...]:
        """What lies along its channel axis, for recordings with these channels."""
        if channels not in self._names:
            self._names[channels] = self.view.names(self.channels or channels)
        return self._names[channels]

    def compute(
        self, steady: Array, channels: Sequence[str] = (), rotation: Rotation | None = None, digest: str = ""
    ) -> Array:
        """The items of one recording, whose rows are `channels`. Its noise is seeded by its own content's digest."""
        assert self.windowing is not None
        if self.fault is not None:
            steady = self.fault.apply(steady, channels, np.random.default_rng(int(digest or "0", 16)))
        if self.channels:
            steady = steady[[list(channels).index(name) for name in self.channels]]
        if self.view.denoise:
            from ...signals.denoise import denoise

            steady = denoise(steady)
        if self.view.needs_rotation and (rotation is None or not rotation.is_known):
            raise BenchError("The features need each recording's speed and orders, as numbers above 0.")
        windowing = replace(self.windowing, rotation=rotation if self.view.needs_rotation else None)
        return np.ascontiguousarray(self.view.compute(steady, windowing))

    @cached_property
    def _names(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        return {}


def windowing_of(signals: Signals, window: int | None, stride: int | None) -> Windowing:
    """The data set's own windows, or other ones. They overlap by half unless a stride is given."""
    if window is None:
        window, stride = signals.window, stride or signals.stride
    return Windowing(signals.rate, window, stride or max(1, window // 2))


def rotation_of(signals: Signals, recording: int) -> Rotation | None:
    """Of the recording at this position; None where the data set gives no speed."""
    if signals.speed is None:
        return None
    orders = {name: float(order[recording]) for name, order in signals.orders.items()}
    return Rotation(float(signals.speed[recording]), orders)
