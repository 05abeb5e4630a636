"""Reads one recording, and notes what the splits and the data checks need to know about it."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Array
from ..signals.gaps import fill_gaps
from ..signals.steady import Span, join_spans, steady_spans
from .formats.oddities import noticed
from .sources import Signals, Source, pick_channels, read_signal

BLOCKS = 64  # a channel is searched for stillness in this many parts
SHORTEST_BLOCK = 16  # samples
SHORTEST_STILL = 32  # samples
MOST_PAUSES = 2  # beside the longest, in a sensor that dropped out
SKETCH = 32  # samples that are kept to recognise a near copy
NOISE_LAGS = 12  # this many samples in a row explain an offset and five tones
LEAST_NOISE = 0.03  # as a share of the samples' range
GLIMPSES = 200  # samples that are looked at to recognise a time
RISING_STEPS = 0.95  # the share of a time's steps that don't go back; the rest may be bad stamps
OFF_THE_LINE = 0.15  # how far a time may typically lie from a straight line, as a share of its rise


@dataclass(frozen=True)
class Survey:
    """What one pass over a recording found. It is cached as JSON."""

    samples: int
    spans: list[list[int]]  # the start and stop of each part that is used
    digest: str  # of all stored channels: equal for duplicated recordings, and empty for one that is constant
    sketch: list[float]  # a few samples of all stored channels, at fixed shares of the length

    # Each of these has one value for each picked channel.
    gaps: list[int]  # missing samples
    dead: list[bool]
    clipped: list[float]  # the share of samples at the channel's largest or smallest value
    still: list[list[int]]  # the start and stop of a stretch in which it died; 0 and 0 if there is none
    ticking: list[bool]  # it rises evenly from start to end, as a time does
    mean: list[float]  # of the part that is used
    spread: list[float]  # its standard deviation there

    landmark: str = ""  # a digest of the samples at its highest peak, which a trimmed or rescaled copy shares
    oddities: list[list[str]] = field(default_factory=list)  # what the file's reader noticed, and a detail of each

    @property
    def kept(self) -> int:
        """How many samples are used."""
        return sum(stop - start for start, stop in self.spans)


def survey_recording(signals: Signals, source: Source | Array, marked: Span | None = None) -> tuple[Array, Survey]:
    """Read one of the sources. Gives the used samples of the picked channels, and the recording's survey."""
    with noticed() as oddities:
        signal = read_signal(source)
    finders = None if signals.steady_from is None else pick_channels(signals.steady_from, signals.all_channels)
    steady, survey = steady_part(signal, detect=signals.steady, marked=marked, finders=finders, picked=signals.picked)
    return steady, replace(survey, oddities=[list(oddity) for oddity in oddities])


def steady_part(
    signal: Array,
    *,
    detect: bool,
    marked: Span | None = None,
    finders: Sequence[int] | None = None,
    picked: Sequence[int] | None = None,
) -> tuple[Array, Survey]:
    """The steady cut of a recording with its gaps filled, and the recording's survey.

    marked: the start and stop of the steady cut, where they are known.
    finders: the positions of the channels that find the steady cut. picked: those that are returned. By default, all.
    """
    samples = signal.shape[1]
    gaps = samples - _counts(np.isfinite(signal))
    stored = fill_gaps(signal) if gaps.any() else signal
    spans = [(0, samples)]
    if detect:
        spans = [marked] if marked else steady_spans(_rows(stored, finders))
    whole = _rows(stored, picked)
    steady = join_spans(whole, spans)

    edges = np.linspace(0, samples, max(1, min(BLOCKS, samples // SHORTEST_BLOCK)) + 1).astype(int)
    lows, highs = np.minimum.reduceat(stored, edges[:-1], axis=1), np.maximum.reduceat(stored, edges[:-1], axis=1)
    low, high = lows.min(axis=1, keepdims=True), highs.max(axis=1, keepdims=True)
    dead = (low == high).ravel()
    pauses = _rows((lows == highs).any(axis=1) & ~dead, picked)
    at_an_extreme = np.maximum(_counts(stored == low), _counts(stored == high))
    with np.errstate(over="ignore", invalid="ignore"):  # corrupt samples may be huge
        mean, spread = _mean_and_spread(steady)
        survey = Survey(
            samples=samples,
            spans=[[int(start), int(stop)] for start, stop in spans],
            digest="" if dead.all() else content_digest(stored),
            sketch=_sketch(stored).tolist(),
            landmark=_landmark(stored),
            gaps=_rows(gaps, picked).tolist(),
            dead=_rows(dead, picked).tolist(),
            clipped=_rows(np.where(dead, 0, at_an_extreme / samples), picked).tolist(),
            still=[_stillness(channel) if pause else [0, 0] for channel, pause in zip(whole, pauses, strict=True)],
            ticking=_ticking(whole).tolist(),
            mean=np.nan_to_num(mean).tolist(),
            spread=np.nan_to_num(spread).tolist(),
        )
    return steady, survey


def _rows(values: Array, positions: Sequence[int] | None) -> Array:
    return values if positions is None else values[list(positions)]


def _mean_and_spread(signal: Array) -> tuple[Array, Array]:
    """A channel at a time, so that no copy of a long recording is made."""
    means = signal.mean(axis=1)
    departures = (channel - mean for channel, mean in zip(signal, means, strict=True))
    return means, np.sqrt(np.array([each @ each for each in departures]) / signal.shape[1])


def _landmark(signal: Array) -> str:
    """Empty where those samples are so plain that another recording could have them too."""
    start = max(0, int(signal[0].argmax()) - SKETCH // 2)
    around = signal[:, start : start + SKETCH]
    if len(np.unique(around[0])) <= SKETCH / 2:
        return ""
    first = around[0].astype(float)
    shape = (first - first.min()) / np.ptp(first)
    return content_digest(shape.round(2) if _is_noisy(shape) else around)


def _is_noisy(shape: Array) -> bool:
    """Ramps and tones have one shape in many recordings. Noise does not: it follows from no earlier samples."""
    if len(shape) < SKETCH or not np.isfinite(shape).all():
        return False
    stretches = np.lib.stride_tricks.sliding_window_view(shape, NOISE_LAGS)
    return bool(np.linalg.svd(stretches, compute_uv=False)[-1] > LEAST_NOISE)


def _sketch(signal: Array) -> Array:
    """Evenly spread samples, from each channel in turn."""
    channels, samples = signal.shape
    turn = np.arange(SKETCH)
    sketch: Array = signal[turn % channels, (2 * turn + 1) * samples // (2 * SKETCH)]
    return sketch


def _stillness(channel: Array) -> list[int]:
    """The longest stretch in which a channel stands still, unless that is its nature or it is only saturated."""
    edges = np.r_[0, np.flatnonzero(np.diff(channel)) + 1, len(channel)]
    lengths = np.diff(edges)
    longest = lengths.argmax()
    start, stop = edges[longest : longest + 2]
    others = np.delete(lengths, longest)
    pauses = others >= SHORTEST_BLOCK
    # A sensor's noise moves at nearly every sample. A setpoint, or an axis at rest, stands still again and again.
    lively = len(others) >= SHORTEST_STILL and pauses.sum() <= MOST_PAUSES and others[~pauses].mean() < 3
    shortest = SHORTEST_STILL if stop == len(channel) else 2 * SHORTEST_STILL
    if not lively or lengths[longest] < max(shortest, len(channel) / BLOCKS):
        return [0, 0]
    silent_at_both_ends = min(lengths[0], lengths[-1]) >= SHORTEST_BLOCK and channel[0] == channel[-1]
    saturated = channel[start] == channel.max() != 0
    return [0, 0] if silent_at_both_ends or saturated else [int(start), int(stop)]


def _ticking(signal: Array) -> Array:
    """For each channel. Medians pass over a few bad stamps, and coarse stamps may rise in stairs."""
    glimpses = signal[:, :: max(1, signal.shape[1] // GLIMPSES)]
    count = glimpses.shape[1]
    if count < SHORTEST_BLOCK:
        return np.zeros(len(signal), bool)
    ticking: Array = (np.diff(glimpses) >= 0).mean(axis=1) >= RISING_STEPS
    for channel in np.flatnonzero(ticking):
        values, half = glimpses[channel], count // 2
        slope = np.median(values[half : 2 * half] - values[:half]) / half
        level = values - slope * np.arange(count)
        ticking[channel] = slope > 0 and np.median(np.abs(level - np.median(level))) <= OFF_THE_LINE * slope * count
    return ticking


def content_digest(values: Array) -> str:
    """Equal for the same numbers, whichever file format held them."""
    return row_digests(values[None])[0]


def row_digests(values: Array) -> list[str]:
    """The `content_digest` of each row."""
    single = np.array(values, dtype=np.float32, order="C")
    single += 0  # -0.0 becomes 0.0
    return [hashlib.sha256(row.data).hexdigest()[:32] for row in single]


def _counts(marks: Array) -> Array:
    """For each channel. NumPy counts a whole array ten times as fast as along an axis."""
    return np.array([np.count_nonzero(channel) for channel in marks])
