"""Notices two channels that have changed places."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...grouping import evenly
from ...learning.parts import part
from .scale import Scale
from .verdict import Verdict, doubtful

FALSE_ALARMS = 0.004  # of the training recordings
LEAST_EVIDENCE = 1.0
BETTER = 1.5  # times. Where all has changed, some exchange always fits a little better
FARTHEST = 1e6  # usual distances, which keeps corrupt values finite
EXAMINED = 2000  # training recordings
MOST_CHANNELS = 64  # with more, any two may look alike


@part("swap-check")
@dataclass(frozen=True)
class Swaps:
    """Compares a recording with a reference: channel for channel, and with two channels exchanged."""

    usual: Array  # how far each measure usually lies from its reference
    limit: float

    @classmethod
    def fit(cls, scale: Scale, values: Array, references: Array, usual: Array) -> Swaps | None:
        """None where the channels do not have the same statistics."""
        if not scale.are_alike or len(scale.channels) > MOST_CHANNELS:
            return None
        unlimited = cls(usual, np.inf)
        rows = evenly(len(values), EXAMINED)
        evidence = [unlimited._evidence(scale, values[row], references[row]).max() for row in rows]
        return cls(usual, max(LEAST_EVIDENCE, float(np.quantile(evidence, 1 - FALSE_ALARMS))))

    def judge(self, scale: Scale, values: Array, reference: Array) -> Verdict:
        evidence = self._evidence(scale, values, reference)
        if evidence.max() <= self.limit:
            return Verdict()
        first, second = (scale.channels[index] for index in divmod(int(evidence.argmax()), len(evidence)))
        return doubtful(f'"{first}" and "{second}" each look like the other. Check if they were swapped.', lasts=np.inf)

    def _evidence(self, scale: Scale, values: Array, reference: Array) -> Array:
        """Channels × channels: how much better the two fit the reference once they are exchanged."""
        count = len(scale.channels)
        as_each = scale.apply(np.tile(values.reshape(count, -1), count))  # each channel in the place of every one
        distance = np.nan_to_num((as_each - scale.apply(reference)) / self.usual).reshape(count, count, -1)
        # Student's t, since any one measure may jump. Four measures count as fully independent, and more do not.
        surprise = 2 * np.log(np.hypot(1, 2 * distance.clip(-FARTHEST, FARTHEST)))
        cost = surprise.sum(axis=2) / max(1, distance.shape[2] / 4)
        own = np.diag(cost)
        return np.asarray(own[:, None] + own - BETTER * (cost + cost.T))
