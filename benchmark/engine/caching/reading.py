"""In a worker: reads some recordings, one at a time, and computes their views."""

from __future__ import annotations

import functools
import time
from collections.abc import Sequence
from dataclasses import dataclass

from ...arrays import Array
from ...data.sources import Signals
from ...data.survey import Survey, survey_recording
from ...errors import BenchError
from ...learning.windowing import Rotation
from ..running.calls import Failure, attempt
from .requests import Request, rotation_of


@dataclass(frozen=True)
class Computed:
    """One view of one recording."""

    items: Array
    seconds: float


@dataclass(frozen=True)
class Read:
    """One recording, with an outcome for each request."""

    survey: Survey
    views: list[Computed | Failure]


@dataclass(frozen=True)
class ReadBatch:
    """Some recordings. The first batch also has the names of each request's columns."""

    recordings: list[Read]
    names: list[tuple[str, ...] | Failure]


def read_batch(signals: Signals, requests: Sequence[Request], *, first: bool) -> ReadBatch:
    names = [attempt(functools.partial(request.names, signals.channels)) for request in requests if first]
    recordings = []
    for position, source in enumerate(signals.sources):
        steady, survey = survey_recording(signals, source, signals.mark(position))
        compute = functools.partial(_computed, steady, signals.channels, rotation_of(signals, position), survey.digest)
        recordings.append(Read(survey, [attempt(functools.partial(compute, request)) for request in requests]))
    return ReadBatch(recordings, names)


def _computed(
    steady: Array, channels: tuple[str, ...], rotation: Rotation | None, digest: str, request: Request
) -> Computed:
    started = time.perf_counter()
    items = request.compute(steady, channels, rotation, digest)
    if not len(items):
        raise BenchError(f"The view {type(request.view).__name__} gave no item for a recording.")
    return Computed(items, time.perf_counter() - started)
