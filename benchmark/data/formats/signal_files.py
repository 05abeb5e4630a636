"""One recording from a file of any format, as channels × samples."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array
from ...errors import BenchError
from .catalogue import format_of
from .channels import chosen_columns
from .layout import Layout
from .oddities import notice, noticed
from .parts import Excerpt, rows_by_count, rows_by_time, rows_by_value
from .rates import Certainty, Rate, better_rate
from .reading import kept, reading
from .samples import FEWER_SAMPLES, Channels, Column, Format, NoSamples, Samples, Wanted
from .timing import SampleTimes, find_timeline, measured_rate

STAMPS_FOR_A_RATE = 20_000  # time stamps in text are slow to read, and this many show the rate
MAX_RATE_RATIO = 1000
MEND_THE_RATE = (
    "Remove rate: from the card to use each file's own, or set time: false under signals if the card is right."
)


def read_channels(
    path: Path,
    channels: Channels,
    layout: Layout | None = None,
    rate: float | None = None,
    to_rate: float | None = None,
    part: Excerpt | None = None,
    *,
    read: Format | None = None,
) -> Array:
    """These channels of a file: by name where it names them, and otherwise by position. A `Source` reader.

    rate: what it was recorded at. A file that says otherwise is refused, and one that says so itself needs none.
    to_rate: resample it to this.
    """
    wanted = Wanted(tuple(channels), layout or Layout())
    with reading(path):
        signal, own = _recording(path, wanted, part, rate, read, timed=bool(rate or to_rate))
    if rate is not None:
        _check_rate(path, own, rate)
    elif to_rate is not None:
        own = usable_rate(path, own)
        rate = to_rate if own.equals(to_rate) else own.hz
    if rate and to_rate and max(rate / to_rate, to_rate / rate) > MAX_RATE_RATIO:
        raise BenchError(
            f"{path}: {rate:g} and {to_rate:g} Hz differ more than {MAX_RATE_RATIO}-fold. Give both in Hz."
        )
    return resample(signal, rate, to_rate) if rate and to_rate else signal


@dataclass(frozen=True)
class PluginReader:
    """`read_channels` for a plugin's format. As a source's reader, it takes that code to workers and cache keys."""

    format: Format

    def __call__(self, path: Path, *arguments: Any) -> Array:
        return read_channels(path, *arguments, read=self.format)


def own_rate(path: Path, channels: Channels, layout: Layout, part: Excerpt | None = None) -> Rate | None:
    """The rate that a file gives itself. Its first samples are read, and the rest only if those leave it in doubt."""
    with reading(path):
        if part is None:
            _, rate = _recording(path, Wanted(tuple(channels), layout, peek=True), None, None, None, timed=True)
            if rate is not None and rate.error < 0.002:
                return rate
        by_value_alone = Excerpt(part.by) if part else None
        return _recording(path, Wanted(tuple(channels), layout), by_value_alone, None, None, timed=True)[1]


def open_samples(path: Path, wanted: Wanted, read: Format | None = None) -> Samples:
    """All the columns of a file."""
    with reading(path):
        if not path.stat().st_size:
            raise NoSamples(f"{path} is empty. Replace it with a whole copy.")
        samples = (read or format_of(path, wanted.layout.format))(path, wanted)
    if not isinstance(samples, Samples):
        raise BenchError(f"{path}: its format's function must return Samples. Make them with Samples.of.")
    if not samples.columns or not max(map(len, samples.columns)):
        raise NoSamples(f"{path} holds no samples. Replace it with a whole copy.")
    if wanted.layout.header == ():
        return replace(samples, columns=[replace(column, name="") for column in samples.columns])
    return samples


def usable_rate(path: Path, own: Rate | None) -> Rate:
    """A file's own rate, for a card that gives none."""
    if own is not None and own.is_usable:
        return own
    reason = "gives no rate" if own is None else f"names no unit for {own.source}"
    raise BenchError(
        f'"rate" under signals is missing, and {path} {reason}. '
        "Give the samples per second, or the column that has them."
    )


def resample(signal: Array, rate: float, to_rate: float) -> Array:
    """The signal at another rate, filtered against aliasing. Gaps stay gaps."""
    if rate == to_rate:
        return signal
    from scipy.signal import resample_poly

    from ...signals.gaps import fill_gaps

    ratio = 1 / Fraction(rate / to_rate).limit_denominator(1000)
    filled = fill_gaps(signal)
    first = filled[:, :1]  # taken out, so that a dead channel stays constant
    result: Array = first + resample_poly(filled - first, ratio.numerator, ratio.denominator, axis=1, padtype="line")
    channel, sample = np.nonzero(~np.isfinite(signal))
    result[channel, sample * ratio.numerator // ratio.denominator] = np.nan
    return result


def _recording(
    path: Path, wanted: Wanted, part: Excerpt | None, rate: float | None, read: Format | None, *, timed: bool
) -> tuple[Array, Rate | None]:
    """The samples of the wanted channels, and the rate that the file gives them. Its time is read only if `timed`."""
    if part is None:
        samples = open_samples(path, wanted, read)
        columns = chosen_columns(path, samples, wanted.channels)
        line = find_timeline(path, samples, wanted.layout, STAMPS_FOR_A_RATE) if timed else None
    else:
        samples, columns, line = kept(_long_file, path, wanted, read)
    length = min(map(len, columns))
    for oddity in samples.oddities:
        notice(*oddity)
    if samples.declared and length < samples.declared and not wanted.peek:
        notice(FEWER_SAMPLES, f"{length:,} of {samples.declared:,}")
    stated = (columns[0].rate or samples.rate) if wanted.layout.time else None
    vectors = [column.values[:length] for column in columns if column.values is not None]

    if part is not None and part.by:
        rows = rows_by_value(path, samples, part)
        vectors = [vector[rows] for vector in vectors]
        line = line.of_rows(rows) if line else None
    if part is not None and part.is_timed:
        span = _span(path, part, len(vectors[0]), line, stated, rate)
        vectors = [vector[span] for vector in vectors]
        line = line.of_rows(span) if line else None
    return np.array(vectors), better_rate(measured_rate(line) if line else None, stated)


def _long_file(path: Path, wanted: Wanted, read: Format | None) -> tuple[Samples, list[Column], SampleTimes | None]:
    samples = open_samples(path, wanted, read)
    return samples, chosen_columns(path, samples, wanted.channels), find_timeline(path, samples, wanted.layout)


def _span(
    path: Path, part: Excerpt, length: int, line: SampleTimes | None, stated: Rate | None, rate: float | None
) -> slice:
    """The rows from the part's start to its end: by the file's time where its unit is known, or else by the rate."""
    if line is not None and line.trust is Certainty.STATED:
        return rows_by_time(path, part, line, 1.0)
    with noticed():  # the whole file's pauses are not this recording's
        measured = measured_rate(line.of_rows(slice(STAMPS_FOR_A_RATE))) if line else None
    if rate is None:
        rate = usable_rate(path, better_rate(measured, stated)).hz
    unit = measured.unit_to_fit(rate) if measured else None
    return rows_by_time(path, part, line, unit) if line and unit else rows_by_count(path, part, length, rate)


def _check_rate(path: Path, own: Rate | None, rate: float) -> None:
    if own is None or own.unit_to_fit(rate) is not None:
        return
    if own.contradicts(rate):
        raise BenchError(
            f"{path} was recorded at {own.hz:g} Hz by {own.source}, and the card says {rate:g}. {MEND_THE_RATE}"
        )
    notice(
        "A column that looks like a time, and does not fit the card's rate", f"steps of {1 / own.hz:g} in {own.source}"
    )
