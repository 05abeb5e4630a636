"""Reads one recording, and notes what the splits and the data checks need to know about it."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..errors import BenchError
from .dataset import Source


@dataclass(frozen=True)
class Survey:
    """What one pass over a recording found. It is cached as JSON, and each list has one value a channel."""

    samples: int
    start: int  # of the steady cut
    stop: int
    digest: str  # equal for duplicated recordings; empty for one that holds too little to tell
    gaps: list[int]  # missing samples
    dead: list[bool]
    clipped: list[float]  # the share of samples at the channel's largest or smallest value


def read_signal(source: Source | Array, picked: tuple[int, ...] | None) -> Array:
    """Channels × samples of one recording, with its gaps as NaN."""
    signal = np.asarray(source.reader(source.path, *source.arguments) if isinstance(source, Source) else source)
    if signal.ndim != 2 or not signal.size:
        where = source.path if isinstance(source, Source) else "A recording"
        raise BenchError(f"{where}: expected channels × samples, and found an array of shape {signal.shape}.")
    return np.ascontiguousarray(signal if picked is None else signal[list(picked)], dtype=float)


def steady_part(signal: Array, *, detect: bool) -> tuple[Array, Survey]:
    """The steady cut of a recording with its gaps filled, and the recording's survey."""
    from ..signals.gaps import fill_gaps
    from ..signals.steady import steady_cut

    gaps = signal.shape[1] - _counts(np.isfinite(signal))
    whole = fill_gaps(signal) if gaps.any() else signal
    start, stop = steady_cut(whole) if detect else (0, whole.shape[1])
    low, high = whole.min(axis=1, keepdims=True), whole.max(axis=1, keepdims=True)
    dead = (low == high).ravel()
    clipped = np.maximum(_counts(whole == low), _counts(whole == high)) / whole.shape[1] * ~dead
    digest = "" if dead.all() else content_digest(whole)
    survey = Survey(whole.shape[1], start, stop, digest, gaps.tolist(), dead.tolist(), clipped.tolist())
    return whole[:, start:stop], survey


def content_digest(values: Array) -> str:
    """Equal for the same numbers, whichever file format held them."""
    single = np.array(values, dtype=np.float32, order="C")
    single += 0  # -0.0 becomes 0.0
    return hashlib.sha256(single.data).hexdigest()[:32]


def feature_digests(features: Array) -> list[str]:
    """A digest for each row of ready-made features; empty for a row that could equal another by chance."""
    known = np.where(np.isfinite(features), np.abs(features), 0)
    mantissa = known / 10 ** np.floor(np.log10(np.maximum(known, 1e-300)))
    # Small counts and codes repeat by nature. A fraction is some evidence, and so are over three, and five, digits.
    long = [np.abs(mantissa - mantissa.round(decimals)) > 1e-9 for decimals in (2, 4)]
    evidence = ((known != known.round()) | long[0]).sum(axis=1) + long[1].sum(axis=1)
    return [content_digest(row) if enough else "" for row, enough in zip(features, evidence >= 3, strict=True)]


def _counts(marks: Array) -> Array:
    """For each channel. NumPy counts a whole array ten times as fast as along an axis."""
    return np.array([np.count_nonzero(channel) for channel in marks])
