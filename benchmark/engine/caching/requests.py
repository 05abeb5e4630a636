"""What a method asks of the recordings, and how a worker makes it from their samples."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array
from ...data.dataset import Signals
from ...data.survey import Survey, read_signal, steady_part
from ...errors import NotApplicable
from ...learning.views import Joined, View, Windowing
from ...signals.noise import add_noise
from ..running.calls import Failure, attempt


@dataclass(frozen=True)
class Request:
    """A view of a data set, cut one way, at one level of noise."""

    view: View
    cut: Windowing | None  # None for ready-made features
    snr_db: float | None = None

    @classmethod
    def of(cls, view: View, signals: Signals | None, recut: Windowing | None = None) -> Request:
        bare = replace(view, window=None, stride=None)
        if signals is not None:
            return cls(bare, recut or cut_of(signals, view.window, view.stride))
        if not view.from_table:
            raise NotApplicable("It needs raw signals, and the data set has ready-made features alone.")
        return cls(bare, None)

    @property
    def parts(self) -> list[Request]:
        """The views that this one joins, if any."""
        return [replace(self, view=part) for part in self.view.parts] if isinstance(self.view, Joined) else []

    def compute(self, steady: Array, digest: str = "") -> Array:
        """The items of one recording. Its noise is seeded by its own content, so no other recording matters."""
        assert self.cut is not None
        if self.snr_db is not None:
            steady = add_noise(steady, self.snr_db, np.random.default_rng(int(digest or "0", 16)))
        if self.view.denoise:
            from ...signals.denoise import denoise

            steady = denoise(steady)
        return np.ascontiguousarray(self.view.compute(steady, self.cut))


def cut_of(signals: Signals, window: int | None, stride: int | None) -> Windowing:
    """The data set's own windows, or other ones. They overlap by half unless a stride is given."""
    if window is None:
        window, stride = signals.window, stride or signals.stride
    return Windowing(signals.rate, window, stride or max(1, window // 2))


def read_recordings(signals: Signals, requests: Sequence[Request]) -> list[tuple[Survey, list[Array | Failure]]]:
    """Each recording's survey, and its items in each view. One recording is in memory at a time."""
    found = []
    for source in signals.sources:
        steady, survey = steady_part(read_signal(source, signals.picked), detect=signals.steady)
        found.append((survey, [attempt(functools.partial(each.compute, steady, survey.digest)) for each in requests]))
    return found
