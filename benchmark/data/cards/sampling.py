"""Settles the one rate of a card's recordings, from what the card states and what the files say themselves."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ...arrays import Array
from ...errors import BenchError
from ...grouping import evenly
from ..formats.layout import Layout
from ..formats.oddities import noticed
from ..formats.parts import Excerpt
from ..formats.rates import Certainty, Rate
from ..formats.samples import Channels, NoSamples
from ..formats.signal_files import MAX_RATE_RATIO, MEND_THE_RATE, own_rate, usable_rate
from ..wording import some

# Every file is checked against the card when it is read. These are checked first, so that one message names many.
FILES_CHECKED_FIRST = 20
BYTES_CHECKED_FIRST = 2_000_000


@dataclass(frozen=True)
class Place:
    """Where one recording is."""

    path: Path
    layout: Layout
    part: Excerpt | None = None

    def own_rate(self, channels: Channels) -> Rate | None:
        with noticed():  # the survey of all recordings reports what is odd
            return own_rate(self.path, channels, self.layout, self.part)


def settle_rate(
    places: Sequence[Place], channels: Channels, stated: Array | None, resample: float | None
) -> tuple[float, str, list[str]]:
    """The rate in Hz; where it comes from, in words; and any notes. `stated` is the card's rate for each place."""
    if stated is not None:
        _refuse_contradictions(places, channels, stated.tolist())
        rate = resample or float(stated.min())
        return rate, "the card", _resampling_notes(set(stated.tolist()) - {rate}, rate)

    owns = list(islice(_own_rates(places, channels), 1 if resample else None))
    if not owns:
        raise NoSamples(f"{places[0].path} has no samples, and nor has any other file. Mend files:.")
    rate = resample or min(own.hz for own in owns)
    notes = _resampling_notes({own.hz for own in owns if not own.equals(rate)}, rate)
    if assumed := next((own for own in owns if own.trust is not Certainty.STATED), None):
        notes.append(
            f"The rate of {assumed.hz:g} Hz is from {source_in_files(assumed)}, taken to be in seconds or Hz. "
            "Set rate: in the card's signals to confirm or mend it."
        )
    return rate, source_in_files(owns[0]), notes


def source_in_files(rate: Rate) -> str:
    return rate.source.replace("its ", "the files' ", 1)


def _own_rates(places: Sequence[Place], channels: Channels) -> Iterator[Rate]:
    """The rate of each file that has samples."""
    seen = set()
    for place in places:
        if (place.path, place.layout) in seen:
            continue
        seen.add((place.path, place.layout))
        with contextlib.suppress(NoSamples):
            yield usable_rate(place.path, place.own_rate(channels))


def _refuse_contradictions(places: Sequence[Place], channels: Channels, stated: list[float]) -> None:
    wrong = {}
    bytes_left = BYTES_CHECKED_FIRST
    for row in evenly(len(places), FILES_CHECKED_FIRST, ends=True):
        place = places[row]
        bytes_left -= place.path.stat().st_size
        if bytes_left < 0:
            break
        with contextlib.suppress(BenchError):  # any other fault is reported when the file is read
            own = place.own_rate(channels)
            if own is None and row == 0:
                break
            if own is not None and own.contradicts(stated[row]):
                wrong[f"{place.path} ({own.hz:g} Hz by {own.source})"] = stated[row]
    if wrong:
        said = some(sorted({f"{rate:g}" for rate in wrong.values()}))
        raise BenchError(f"rate: {said} is contradicted by {some(wrong)}. {MEND_THE_RATE}")


def _resampling_notes(others: set[float], rate: float) -> list[str]:
    if not others:
        return []
    if max(max(others) / rate, rate / min(others)) > MAX_RATE_RATIO:
        raise BenchError(f"the rates differ more than {MAX_RATE_RATIO}-fold. Give them all in Hz.")
    return [f"Recordings at {some(f'{own:g}' for own in sorted(others))} Hz are resampled to {rate:g} Hz."]
