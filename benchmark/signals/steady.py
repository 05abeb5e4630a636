"""The steady part of a cut, found from one recording alone.

Each channel gives two envelopes, block by block: its spread and the size of its offset. An envelope that rises from
an end of the recording to one flat plateau shows an entry or an exit. The cut is what most channels' plateaus share.
"""

import numpy as np

from ..arrays import Array

BLOCKS = 64
SHORTEST_BLOCK = 8  # samples
FEWEST_BLOCKS = 32  # with fewer, noise can pass for a plateau
SHORTEST_CUT = 0.25  # of the recording: anything shorter is a burst
LEAST_RISE = 1.25  # plateau ÷ idle
AGREEMENT = 0.7  # the share of the channels that must have settled

# These are shares of the rise from idle to the plateau, so that a sensor's unit does not matter.
ENGAGED = 0.3  # above this, the tool is in the work
TOLERANCE = 0.03  # within this, and twice the plateau's scatter, the envelope has settled
MOST_SCATTER = 0.12  # the median distance from the plateau's level
MOST_SWING = 0.4  # the 95th percentile of that distance; more, and the recording holds several passes


def steady_cut(signal: Array) -> tuple[int, int]:
    """The samples `start:stop` between the tool's entry and its exit; all of them where it shows neither.

    Every length is a share of the recording, so the answer is the same at any sampling rate.
    """
    samples = signal.shape[1]
    size = max(samples // BLOCKS, SHORTEST_BLOCK)
    count = samples // size
    if count < FEWEST_BLOCKS:
        return 0, samples
    by_channel = [_plateaus(channel[: count * size].reshape(count, size)) for channel in signal]
    starts = sorted(max(plateau.start for plateau in found) for found in by_channel if found)
    stops = sorted((min(plateau.stop for plateau in found) for found in by_channel if found), reverse=True)
    if not starts:
        return 0, samples
    # Sensors settle at different speeds. The slow ones decide, but not the slowest of many: it may have dropped out.
    rank = round(AGREEMENT * (len(starts) - 1))
    start, stop = starts[rank], stops[rank]
    if stop - start < SHORTEST_CUT * count:
        return 0, samples
    return start * size, samples if stop == count else stop * size


def _plateaus(blocks: Array) -> list[range]:
    mean = blocks.mean(axis=1)
    centred = blocks - mean[:, None]
    envelopes = np.sqrt(np.vecdot(centred, centred)), np.abs(mean)
    return [plateau for plateau in map(_plateau, envelopes) if plateau is not None]


def _plateau(envelope: Array) -> range | None:
    """The blocks in which an envelope has settled, if it shows a cut."""
    shortest = round(SHORTEST_CUT * len(envelope))
    idle, high = min(envelope[0], envelope[-1]), np.sort(envelope)[-shortest]
    if high <= LEAST_RISE * idle:
        return None
    engaged = np.flatnonzero(envelope >= idle + ENGAGED * (high - idle))
    start, stop = int(engaged[0]), int(engaged[-1]) + 1
    for _ in range(2):  # the first estimates of the level and the scatter still hold the ramps
        level = np.median(envelope[start:stop])
        if level <= LEAST_RISE * idle:
            return None
        distance = np.abs(envelope - level) / (level - idle)
        scatter = np.median(distance[start:stop])
        near = distance <= TOLERANCE + 2 * scatter
        # Three blocks in a row, since an entry that overshoots passes through the level on its way.
        settled = np.flatnonzero(near[:-2] & near[1:-1] & near[2:])
        if not len(settled):
            return None
        start, stop = int(settled[0]), int(settled[-1]) + 3
    flat = scatter <= MOST_SCATTER and np.mean(distance[start:stop] > MOST_SWING) <= 0.05
    return range(start, stop) if flat and stop - start >= shortest else None
