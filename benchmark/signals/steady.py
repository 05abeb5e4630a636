"""The steady part of a cut, found from one recording alone.

Only idle running and the ramps beside it are dropped, and never anything louder than what is kept. Each channel gives
two envelopes, block by block: its spread, and the size of its offset. An envelope shows idle running if it rests at a
quiet level and rises clearly above it. Every length is a share of the recording, so the rate does not matter.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array

Span = tuple[int, int]

BLOCKS = 128
SHORTEST_BLOCK = 16  # samples
FEWEST_BLOCKS = 32  # with fewer, noise can pass for a pass
SMOOTHING = 5  # blocks in a running median, which a single impact does not move
SHORTEST_STRETCH = 0.04  # of the recording: a shorter pass is an impact, and a shorter pause is part of the cut
FEWEST_SAMPLES = 256  # of a pass or a pause
RAMP_AHEAD = 0.15  # of the recording: a ramp goes on while this much ahead of it is mostly higher
LONGEST_RAMP = 0.3  # of its pass
CLEAR = 6  # a rise must be this many times the envelope's scatter
LEAST_RISE = 1.25  # times idle
SAME_COURSE = 0.8  # of the blocks: an envelope that agrees on so many has its say on the ramps
PLAIN_RISE = 10  # times idle. After a smaller rise, the envelope must also stay level
MOST_SWING = 0.15  # of the rise: the median distance from the working level
SETTLED = 0.05  # of the rise: a ramp has ended when there is less still to come
IN_THE_WORK = 0.3  # the share of the channels that must be above idle
AGREEMENT = 0.7  # the share of the channels whose ramp must have ended
FRAGMENT = 0.2  # of the longest span: a shorter one is no pass
LOUDER = 1.1  # times all that is kept, in half of the channels that follow the cut
FAR_LOUDER = 2  # in any one channel. Sensors overshoot as they settle, and an idle one's peaks fall anywhere


@dataclass(frozen=True)
class _Evidence:
    """The rise that shows a quiet stretch to be idle running, by the number of the recording's ends at which it lies.

    A cut that turns loud also has a quieter stretch, so the less of the recording is loud, the more is asked.
    """

    if_mostly_loud: tuple[float, float, float]
    if_mostly_quiet: tuple[float, float, float]
    drift: float  # of idle running, as a share of the rise


# Chatter multiplies the spread many times over, where a load changes an offset far less.
OF_SPREAD = _Evidence((6, 6, 3), (np.inf, 9, 6), drift=0)
OF_OFFSET = _Evidence((6, 4, 1.25), (np.inf, 9, 3), drift=0.03)


@dataclass(frozen=True)
class _Envelope:
    """One that rises from a quiet level."""

    channel: int
    level: Array
    idle: float
    scatter: float
    engaged: Array  # the blocks that are above idle
    is_proof: bool  # it rises enough to show idle running by itself


def steady_spans(signal: Array) -> list[Span]:
    """The samples `start:stop` of each pass, in order; all of them where the recording shows no idle running."""
    samples = signal.shape[1]
    size = max(samples // BLOCKS, SHORTEST_BLOCK)
    count = samples // size
    if count < FEWEST_BLOCKS:
        return [(0, samples)]
    blocks = signal[:, : count * size].reshape(len(signal), count, size)
    mean = blocks.mean(axis=2)
    centred = blocks - mean[..., None]
    spread = np.sqrt(np.vecdot(centred, centred) / size)
    shortest = max(round(SHORTEST_STRETCH * count), -(-FEWEST_SAMPLES // size))
    envelopes = _envelopes(mean, spread, shortest)
    passes = _passes([envelope for envelope in envelopes if envelope.is_proof], shortest)

    idle, kept = np.ones(count, bool), np.zeros(count, bool)
    for start, stop in passes:
        idle[start:stop] = False
    envelopes = [each for each in envelopes if each.is_proof or np.mean(each.engaged != idle) >= SAME_COURSE]
    for start, stop in passes:
        inward = np.arange(start, stop)
        kept[start + _ramp(envelopes, inward) : stop - _ramp(envelopes, inward[::-1])] = True
    if not (idle.any() and kept.any()):
        return [(0, samples)]

    at_rest = _median(mean[:, idle])[:, None]
    power, peaks = np.hypot(spread, mean - at_rest), _peaks(signal, np.arange(count) * size, at_rest)
    kept |= _louder(power, kept, envelopes) | _louder(peaks, kept, envelopes)
    if np.count_nonzero(kept & idle) > shortest:  # what seemed idle is loud in another channel
        return [(0, samples)]
    return [(start * size, samples if stop == count else stop * size) for start, stop in _runs(kept)]


def steady_cut(signal: Array) -> Span:
    """The samples `start:stop` from the tool's first entry to its last exit."""
    spans = steady_spans(signal)
    return spans[0][0], spans[-1][1]


def join_spans(signal: Array, spans: list[Span]) -> Array:
    """These samples of each channel, end to end.

    An impact that was kept from a ramp lies on less of an offset than the cut, and the join would add a step that the
    tool never made. So a short span's offset is raised to the cut's.
    """
    parts = [signal[:, start:stop] for start, stop in spans]
    if len(parts) == 1:
        return parts[0]
    longest = max(parts, key=lambda part: part.shape[1])
    level = longest.mean(axis=1, keepdims=True)
    for index, part in enumerate(parts):
        if part.shape[1] < FRAGMENT * longest.shape[1]:
            own = part.mean(axis=1, keepdims=True)
            parts[index] = part + np.where(np.abs(own) < np.abs(level), level - own, 0)
    return np.hstack(parts)


def _envelopes(mean: Array, spread: Array, shortest: int) -> list[_Envelope]:
    offsets = _showing_idle(np.abs(mean), OF_OFFSET, _median(spread), shortest)
    spreads = _showing_idle(spread, OF_SPREAD, np.zeros(len(spread)), shortest)
    # Where the offset shows the cut, the spread only shows that offset moving, and is stillest where it is clipped.
    told = {envelope.channel for envelope in offsets if envelope.is_proof}
    return [*offsets, *(envelope for envelope in spreads if envelope.channel not in told)]


def _showing_idle(levels: Array, evidence: _Evidence, least_step: Array, shortest: int) -> list[_Envelope]:
    """Of one envelope for each channel, those that rise from a quiet level by at least its `least_step`."""
    padded = np.pad(levels, ((0, 0), (SMOOTHING // 2, SMOOTHING // 2)), mode="edge")
    smooth = _median(sliding_window_view(padded, SMOOTHING, axis=1))
    ranked, steps = np.sort(smooth), np.abs(np.diff(levels, append=levels[:, -2:-1]))
    idles, tops = ranked[:, 1], ranked[:, -shortest]
    found = []
    for channel in np.flatnonzero(tops > np.maximum(LEAST_RISE * idles, idles + least_step)):
        level, top = smooth[channel], tops[channel]
        quiet = level <= idles[channel] + _idle_margin(idles[channel], top, evidence)
        idle, idle_scatter = _median(level[quiet]), _median(steps[channel, quiet])
        engaged = level > idle + max(_idle_margin(float(idle), top, evidence), 3 * idle_scatter)
        if not any(stop - start >= shortest for start, stop in _runs(engaged)):
            continue
        working, scatter = _median(level[engaged]), _median(steps[channel, engaged])
        least_rise = evidence.if_mostly_loud if engaged.mean() > 0.5 else evidence.if_mostly_quiet
        quiet_ends = 2 - int(engaged[0]) - int(engaged[-1])
        rises = working - idle > CLEAR * max(scatter / 2, idle_scatter)
        is_level = _median(np.abs(level[engaged] - working)) < MOST_SWING * (working - idle)
        if rises and (is_level or level[engaged].mean() > PLAIN_RISE * idle):
            is_proof = bool(working / least_rise[quiet_ends] > idle)
            found.append(_Envelope(int(channel), level, float(idle), float(scatter), engaged, is_proof))
    return found


def _idle_margin(idle: float, top: float, evidence: _Evidence) -> float:
    """How far idle running may drift. It is little, so that a light pass beside a heavy one is not taken for idle."""
    return float(np.clip(idle, evidence.drift * (top - idle), 0.15 * (top - idle)))


def _passes(envelopes: list[_Envelope], shortest: int) -> list[Span]:
    """The runs of blocks in which the tool is in the work."""
    if not envelopes:
        return []
    by_channel: dict[int, Array] = {}
    for envelope in envelopes:
        by_channel[envelope.channel] = envelope.engaged | by_channel.get(envelope.channel, False)
    engaged = _bridged(np.mean(list(by_channel.values()), axis=0) >= IN_THE_WORK, shortest)
    return [(start, stop) for start, stop in _runs(engaged) if stop - start >= shortest]


def _ramp(envelopes: list[_Envelope], inward: Array) -> int:
    """How many of a pass's blocks, counted from one of its edges, are a ramp."""
    longest = round(LONGEST_RAMP * len(inward))
    ahead = max(1, min(round(RAMP_AHEAD * len(envelopes[0].level)), len(inward) - longest))
    lengths: dict[int, int] = {}  # by channel
    for envelope in envelopes:
        level = envelope.level[inward]
        rise = _median(level) - envelope.idle
        coming = _median(sliding_window_view(level, ahead)[: longest + 1])
        is_settled = level[: len(coming)] >= coming - SETTLED * rise - envelope.scatter / 2
        settled = np.flatnonzero(is_settled & envelope.engaged[inward][: len(coming)])
        starts_in_the_cut = inward[0] in (0, len(envelope.level) - 1) and level[0] - envelope.idle > rise / 2
        if starts_in_the_cut or len(settled):
            own = 0 if starts_in_the_cut else int(settled[0])
            lengths[envelope.channel] = max(own, lengths.get(envelope.channel, 0))
    # Sensors settle at different speeds. The slow ones decide, but not the slowest of many.
    return sorted(lengths.values())[round(AGREEMENT * (len(lengths) - 1))] if lengths else 0


def _louder(loudness: Array, kept: Array, envelopes: list[_Envelope]) -> Array:
    """The blocks that are louder than any that is kept, from channels × blocks."""
    loudest = loudness[:, kept].max(axis=1, keepdims=True)
    following = list({envelope.channel for envelope in envelopes})
    in_half = (loudness > LOUDER * loudest)[following].mean(axis=0) >= 0.5
    louder: Array = in_half | (loudness > FAR_LOUDER * loudest).any(axis=0)
    return louder


def _peaks(signal: Array, starts: Array, at_rest: Array) -> Array:
    """Each block's furthest sample from its channel's value at rest."""
    highs, lows = np.maximum.reduceat(signal, starts, axis=1), np.minimum.reduceat(signal, starts, axis=1)
    peaks: Array = np.maximum(highs - at_rest, at_rest - lows)
    return peaks


def _bridged(marks: Array, shortest: int) -> Array:
    """The same marks, without the short gaps between them."""
    bridged = marks.copy()
    for start, stop in _runs(~marks):
        if start and stop < len(marks) and stop - start < shortest:
            bridged[start:stop] = True
    return bridged


def _runs(marks: Array) -> list[Span]:
    edges = np.flatnonzero(np.diff(marks, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _median(values: Array) -> Array:
    """The middle value along the last axis. On arrays this small, np.median spends its time on its own checks."""
    middle: Array = np.sort(values)[..., values.shape[-1] // 2]
    return middle
