"""One recording from a file of any format, as channels × samples."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Array
from ...errors import BenchError, did_you_mean
from ..names import matches, named_like
from ..wording import counted, some
from .layout import Layout
from .reading import reading
from .signal_arrays import ARRAY_FILES, read_arrays, wav_rate

if TYPE_CHECKING:
    from .tables import FileTable

Channels = Sequence[str | None]  # None stands for a column to pass over, in a file with no header


def read_channels(
    path: Path,
    channels: Channels,
    layout: Layout | None = None,
    rate: float | None = None,
    to_rate: float | None = None,
) -> Array:
    """These channels of a file: by name where it names them, and otherwise by position. A `Source` reader.

    With `to_rate`, the samples are resampled from `rate`, which a WAV file gives itself.
    """
    with reading(path):
        signal = _read(path, channels, layout or Layout())
        if (own := own_rate(path)) and rate and own != rate:
            raise BenchError(f"{path} was recorded at {own:g} Hz, and the card says {rate:g}. Mend or remove rate:.")
    rate = rate or own
    return resample(signal, rate, to_rate) if rate and to_rate else signal


def own_rate(path: Path) -> float | None:
    with reading(path):
        return wav_rate(path) if path.suffix.lower() == ".wav" else None


def list_channels(path: Path, layout: Layout, labels: Sequence[str] = ()) -> tuple[tuple[str | None, ...], list[str]]:
    """The channels of a file, for a card that names none, and its other columns: text, time, counters and labels."""
    with reading(path):
        opened, named = _open(path, layout, [], 0)
        found: Mapping[str, Array | None] = opened if isinstance(opened, dict) else _numbers_or_none(opened)
    found = {**found, **dict.fromkeys(named_like(labels, list(found)) if named else ())}
    passed = [name for name, values in found.items() if values is None or _counts_up(values)]
    if len(passed) == len(found):
        passed = [name for name, values in found.items() if values is None]
    if len(passed) == len(found):
        raise BenchError(f"{path} has no column of numbers. Check the card's signals: files:.")
    names = list(found) if named else [f"ch{place + 1}" for place in range(len(found))]
    return tuple(None if own in passed else name for own, name in zip(found, names, strict=True)), passed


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


def _numbers_or_none(table: FileTable) -> Mapping[str, Array | None]:
    from .numbers import looks_numeric

    names = list(filter(None, table.names))
    numeric = [name for name in names if table.text(name).head(100).map(looks_numeric).any()]
    return dict.fromkeys(names) | dict(table.numbers(numeric).items())


def _counts_up(values: Array) -> bool:
    steps = np.diff(values)  # a rounded time repeats, so 0 counts too
    return bool((steps >= 0).all() and (steps > 0).sum() >= 7)


def _open(path: Path, layout: Layout, wanted: list[str], count: int) -> tuple[FileTable | dict[str, Array], bool]:
    """The file's columns, and whether their names are its own."""
    if path.suffix.lower() in ARRAY_FILES:
        found = read_arrays(path, layout.variable, wanted, count)
        if isinstance(found, dict):
            return found, True
        return {f"column {place + 1}": values for place, values in enumerate(found)}, False
    from .signal_text import read_samples
    from .tables import read_table

    return (read_table(path), True) if path.suffix.lower() == ".parquet" else read_samples(path, layout, wanted, count)


def _read(path: Path, channels: Channels, layout: Layout) -> Array:
    wanted = [name for name in channels if name is not None]
    found, named = _open(path, layout, wanted, len(channels))
    names = list(found) if isinstance(found, dict) else found.names
    if named:
        chosen = [_one(path, name, names) for name in wanted]
    elif len(names) == len(channels):
        chosen = [own for own, name in zip(names, channels, strict=True) if name is not None]
    else:
        raise BenchError(
            f"{path} has {counted(len(names), 'column')} and no header, but there are "
            f"{counted(len(channels), 'channel')}: {some(channels, 8)}. "
            "In the card's channels, list one name for each column, with null for one to pass over."
        )
    if not isinstance(found, dict):
        return _without_footer(found.numbers(chosen)[chosen].to_numpy().T)
    if len(lengths := {len(found[name]) for name in chosen}) > 1:
        raise BenchError(
            f"{path}: the channels differ in length ({some(sorted(lengths))} samples). Choose channels: of one rate."
        )
    return np.array([found[name] for name in chosen])


def _without_footer(signal: Array) -> Array:
    """Rows at the end with no value in any channel are no samples: their text stands in a column that is not read."""
    if not np.isnan(signal[:, -1:]).all():
        return signal
    filled = np.flatnonzero(~np.isnan(signal).all(axis=0))
    return signal[:, : filled[-1] + 1] if len(filled) else signal


def _one(path: Path, wanted: str, names: list[str]) -> str:
    places = matches(wanted, names)
    if len(places) > 1:
        raise BenchError(f'{path}: {len(places)} channels fit "{wanted}". Rename them, or set header: in the signals.')
    if not places:
        raise BenchError(
            f'{path}: no channel "{wanted}".{did_you_mean(wanted, names)} It has {some(filter(None, names), 12)}. '
            "If these are not names, set header: false in the card's signals."
        )
    return names[places[0]]
