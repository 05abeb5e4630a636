"""From samples or ready-made features, as a user holds them, to what the model and its checks take."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.formats.oddities import noticed
from ..data.formats.samples import FEWER_SAMPLES, NoSamples
from ..data.survey import steady_part
from ..engine.caching.requests import Request
from ..errors import BenchError
from ..learning.views import View
from ..learning.windowing import Rotation, Windowing
from ..signals.steady import Span
from .checks.flaws import Look
from .checks.measures import Measures
from .checks.scale import channels_of
from .checks.sensors import SensorChecks
from .checks.verdict import doubtful, withheld
from .needs import Needs, Turning, require
from .recordings import Sensed

NO_SAMPLES = Sensed(flaws=withheld("Empty: the recording has no samples. Check the logger."))


@dataclass(frozen=True)
class Sensing:
    """Of one model."""

    card: Mapping[str, Any]
    needs: Needs
    requests: Mapping[str, Request]  # by the field of Rows that each fills
    checks: SensorChecks | None  # None for a model that reads no sensor

    @property
    def channels(self) -> tuple[str, ...]:
        """All that must be read: those that it predicts from, and those that find the steady cut."""
        return tuple(self.card["dataset"]["channels"])

    def of_given(self, recording: Any, settings: Mapping[str, Any]) -> Sensed:
        """Of a file, an array, or anything that has the channels or the features by name."""
        if not self.requests:
            return Sensed()
        if self.needs.features:
            return self.of_features(self._given_features(recording))
        if recording is None:
            raise BenchError(f"The model needs a recording of {', '.join(self.channels)}.")
        rotation = self.rotation(settings)
        if isinstance(recording, str | os.PathLike):
            return self._of_file(Path(recording), settings, rotation)
        return self.of_signal(self._given_signal(recording), rotation)

    def of_reading(self, read: Callable[[], Array], rotation: Rotation | None, marked: Span | None = None) -> Sensed:
        """Of what a file's reader returns."""
        try:
            with noticed() as oddities:
                signal = read()
        except NoSamples:
            return NO_SAMPLES
        sensed = self.of_signal(signal, rotation, marked)
        if any(what == FEWER_SAMPLES for what, _ in oddities):
            return replace(sensed, flaws=sensed.flaws + doubtful(f"{FEWER_SAMPLES}: the file may be cut short."))
        return sensed

    def of_signal(self, signal: Array, rotation: Rotation | None, marked: Span | None = None) -> Sensed:
        """`signal` is `channels` × samples. `marked` is its steady cut, where a data set says so."""
        assert self.checks is not None
        if not signal.size:
            return NO_SAMPLES
        with np.errstate(all="ignore"):  # corrupt samples may be huge, and the checks will say so
            steady, survey = steady_part(
                signal,
                detect=bool(self.needs.steady_from),
                marked=marked,
                finders=self._positions(self.needs.steady_from),
                picked=self._positions(self.needs.channels),
            )
        measures = Measures().compute(steady, self._any_cut)[0]
        judged = self._judged(Look.of_signal(measures, survey, range(len(steady))))
        if (judged.flaws + judged.novelty).is_withheld:
            return judged
        computed = {each: each.compute(steady, self.needs.channels, rotation) for each in set(self.requests.values())}
        items = {name: computed[request] for name, request in self.requests.items()}
        return replace(judged, items=items)

    def of_features(self, features: Array) -> Sensed:
        judged = self._judged(Look.of_features(features, self._members))
        return replace(judged, items=dict.fromkeys(self.requests, features[None]))

    def rotation(self, given: Mapping[str, Any]) -> Rotation | None:
        """From the values that came with a recording, or else as it always was in training."""
        if self.needs.speed is None:
            return None
        orders = {name: _turning(name, order, given) for name, order in self.needs.orders.items()}
        return Rotation(_turning("speed", self.needs.speed, given), orders)

    def _judged(self, look: Look) -> Sensed:
        assert self.checks is not None
        flaws = self.checks.flaws.judge(look)
        if flaws.is_withheld:
            return Sensed(look.values, flaws=flaws)
        return Sensed(look.values, flaws=flaws, novelty=self.checks.judge_range(look))

    def _of_file(self, path: Path, cells: Mapping[str, Any], rotation: Rotation | None) -> Sensed:
        from ..data.formats.single_file import read_file

        how, rate = self.card.get("reading"), self.card["dataset"]["rate"]
        return self.of_reading(lambda: read_file(path, how, channels=self.channels, rate=rate, cells=cells), rotation)

    def _given_signal(self, recording: Any) -> Array:
        if hasattr(recording, "keys"):
            self.needs.require_channels(list(recording.keys()))
            recording = [recording[name] for name in self.channels]
        signal = _numbers(recording, "channel")
        stored = self.card.get("all_channels", self.channels)
        if signal.ndim == 2 and len(signal) == len(stored) > len(self.channels):
            return signal[[stored.index(name) for name in self.channels]]
        if signal.size and (signal.ndim != 2 or len(signal) != len(self.channels)):
            raise _wrong_shape(signal, f"{len(self.channels)} channels × samples", self.channels)
        return signal

    def _given_features(self, recording: Any) -> Array:
        names = self.needs.features
        if isinstance(recording, str | os.PathLike):
            recording = _only_row(Path(recording), names)
        if hasattr(recording, "keys"):
            require("feature", names, recording.keys())
            recording = [recording[name] for name in names]
        features = _numbers(recording, "feature")
        if features.size != len(names):
            raise _wrong_shape(features, f"{len(names)} features", names)
        return features.ravel()

    def _positions(self, names: Sequence[str]) -> list[int] | None:
        """None for all, which saves a copy."""
        return None if tuple(names) == self.channels else [self.channels.index(name) for name in names]

    @cached_property
    def _any_cut(self) -> Windowing:
        return Windowing(self.card["dataset"]["rate"], 1, 1)

    @cached_property
    def _members(self) -> Array:
        return channels_of(self.needs.features)[1]


def views_of(requests: Mapping[str, Request]) -> list[View]:
    """All that are computed from samples, with the parts of joined ones."""
    return [each.view for request in requests.values() if request.windowing for each in (request, *request.parts)]


def _numbers(recording: Any, noun: str) -> Array:
    try:
        return np.array(recording, dtype=float, order="C")  # a copy: the caller may fill its buffer again
    except (TypeError, ValueError) as error:
        raise BenchError(f"The recording must be numbers, as many for each {noun}: {error}") from None


def _wrong_shape(values: Array, expected: str, names: Sequence[str]) -> BenchError:
    return BenchError(
        f"The model needs {expected} ({', '.join(names[:20])}), and the recording has the shape {values.shape}."
    )


def _turning(name: str, needed: Turning, given: Mapping[str, Any]) -> float:
    value = given.get(needed.column, given.get(name, needed.always))
    if value is None:
        raise BenchError(f'The model needs "{needed.column}" for its features. Give it as a setting.')
    try:
        return float(value)
    except (TypeError, ValueError):
        raise BenchError(f'"{needed.column}" is "{value}", not a number.') from None


def _only_row(path: Path, names: Sequence[str]) -> Array:
    """The ready-made features in a table of one row."""
    from ..data.formats.tables import read_table

    table = read_table(path)
    require("feature", names, table.names)
    features = table.numbers(names).to_numpy(float)
    if (count := len(features)) != 1:
        raise BenchError(f"{path} has {count} rows, and one recording is one row. For a table of several, give a card.")
    return np.asarray(features[0])
