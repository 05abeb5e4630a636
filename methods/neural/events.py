"""Short events: the few windows of a recording that stand far out from its others.

One impact may be all that shows a chipped edge. Were windows drawn evenly, training would seldom meet that one, and
would be told that a thousand healthy ones are faulty. So an event makes up most of its recording's examples. No label
and no other recording is read, and a recording without an event keeps the examples that it has.
"""

from __future__ import annotations

import numpy as np

from benchmark import Array, Ragged, View, Windows, evenly

from .examples import packed

FEWEST_WINDOWS = 8  # of fewer, none is usual enough to compare with
RARE = 1 / 8  # of the windows. What fills more of them is no short event, and shows in their mean
PEAK_RATIO = 2.0  # times the usual window's range, on any channel
DISTANCE_RATIO = 4.0  # times the usual distance of a window's features from the usual window's
EVENT_SHARE = 0.75  # of the examples of a recording that has an event
GOLDEN = 0.618034  # the fractions of its multiples are evenly spread, however many are taken


def find_events(view: View, sensors: Ragged) -> Array:
    """Their positions in the view. One that takes only some windows has marked the event that it added."""
    if isinstance(view, Windows):
        return loud_windows(sensors)
    return np.union1d(view.marked(sensors), unusual_items(sensors))


def loud_windows(sensors: Ragged) -> Array:
    """Where the windows of raw samples start that hold an event."""
    assert sensors.windowing is not None
    found = [np.empty(0, int)]
    for start, stop in _long_enough(
        sensors, sensors.windowing.window + (FEWEST_WINDOWS - 1) * sensors.windowing.stride
    ):
        signal = np.ascontiguousarray(sensors.values[start:stop].T)
        windows = np.lib.stride_tricks.sliding_window_view(signal, sensors.windowing.window, axis=1)
        ranges = np.ptp(windows[:, :: sensors.windowing.stride], axis=2)
        found.append(start + sensors.windowing.stride * _outstanding(ranges, PEAK_RATIO))
    return np.concatenate(found)


def unusual_items(sensors: Ragged) -> Array:
    """The positions of the windows' features or pictures that hold an event."""
    found = [np.empty(0, int)]
    for start, stop in _long_enough(sensors, FEWEST_WINDOWS):
        items = sensors.values[start:stop]
        if items.ndim > 2:
            items = items.max(axis=-1)  # over time
        vectors = np.nan_to_num(items.reshape(len(items), -1).astype(float))
        departures = np.abs(vectors - np.median(vectors, axis=0))
        usual = departures.mean(axis=0)
        scaled = np.divide(departures, usual, out=np.zeros_like(departures), where=usual > 0)
        found.append(start + _outstanding(np.linalg.norm(scaled, axis=1)[None], DISTANCE_RATIO))
    return np.concatenate(found)


def emphasised(is_event: Array, owner: Array) -> Array:
    """Positions of as many examples as there are, in which each row's events are repeated to their share."""
    chosen = np.arange(len(owner))
    for row in np.unique(owner[is_event]):
        own = np.arange(*np.searchsorted(owner, [row, row + 1]))
        events, others = own[is_event[own]], own[~is_event[own]]
        kept = others[evenly(len(others), round(len(own) * (1 - EVENT_SHARE)))]
        repeats = len(own) - len(kept)
        chosen[own] = np.r_[kept, events[np.arange(repeats) * len(events) // repeats]]
    return chosen


def with_events_repeated(sensors: Ragged, events: Array) -> Ragged:
    """A copy of these rows' items, in which each row's events have their share."""
    positions, owner = sensors.slide(1)
    values = sensors.values[positions[emphasised(np.isin(positions, events), owner)]]
    return packed(sensors, values, np.bincount(owner))


def shifted(starts: Array, owner: Array, events: Array, stride: int) -> Array:
    """The windows' starts, with each repeat of an event moved along by another part of the stride.

    Every window between two that hold an event holds it too. So a network meets it at many places in a window, and
    can't learn the few windows by heart.
    """
    movable = np.isin(starts, events) & np.isin(starts + stride, events)
    number_in_row = np.arange(len(owner)) - np.searchsorted(owner, owner)
    return np.asarray(starts + np.where(movable, number_in_row * GOLDEN % 1 * stride, 0).astype(int))


def _long_enough(sensors: Ragged, length: int) -> list[tuple[int, int]]:
    spans = zip(sensors.start.tolist(), sensors.stop.tolist(), strict=True)
    return [(start, stop) for start, stop in spans if stop - start >= length]


def _outstanding(sizes: Array, ratio: float) -> Array:
    """The windows that exceed the usual size so many times over, on a channel where that is rare.

    `sizes` is channels × windows.
    """
    usual = np.median(sizes, axis=1, keepdims=True)
    beyond = (sizes > ratio * usual) & (usual > 0)
    is_rare = beyond.mean(axis=1) <= RARE
    return np.flatnonzero(beyond[is_rare].any(axis=0))
