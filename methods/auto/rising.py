"""Wear does not fall, so a dip in a tool's predictions is mostly noise."""

from __future__ import annotations

import numpy as np

from benchmark import Array


def latest_of_rising_fits(values: Array) -> Array:
    """At each step, the last point of the least-squares rising curve through the values so far.

    This is the pooling of adjacent violators, read off as it goes. A running maximum would keep a spike for life;
    here the later values wear it down.
    """
    blocks: list[tuple[float, int]] = []
    latest = np.empty(len(values))
    for step, value in enumerate(values.tolist()):
        total, count = value, 1
        while blocks and blocks[-1][0] * count > total * blocks[-1][1]:
            earlier_total, earlier_count = blocks.pop()
            total, count = total + earlier_total, count + earlier_count
        blocks.append((total, count))
        latest[step] = total / count
    return latest
