"""The range that sound recordings kept to, and whether a new one lies outside it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...grouping import run_starts
from ...learning.parts import part
from .scale import Scale, factor, mean_of_highest, quantile
from .swaps import Swaps
from .verdict import Verdict, doubtful, withheld

WILDLY_SMALL = np.log(10)  # below the ordinary sizes
WILDLY_LARGE = np.log(30)  # above them. A tool that breaks can be ten times as loud
SHARP = np.log(1.5)  # above the largest size
LEAST_WIDTH = 0.5
LEAST_EXCESS = 0.5  # widths
ALARMS = 0.01  # the share of the recordings of held-out training tools that may be flagged
SPARE = 1.25  # since a few tools understate how much tools differ


@part("range-check")
@dataclass(frozen=True)
class Bounds:
    """Each array has one entry a measure. All but `middle` are on the scale."""

    low: Array
    high: Array
    small: Array  # the ordinary sizes, which a few corrupt training recordings do not move
    large: Array
    middle: Array
    limit: float  # how many widths a channel may lie outside
    swaps: Swaps | None

    @classmethod
    def fit(cls, scale: Scale, values: Array, tools: Array) -> Bounds:
        """`values` is recordings × measures, with each tool's recordings together."""
        scaled = scale.apply(values)
        small, large = quantile(scaled, [0.02, 0.98])
        middle = quantile(values, 0.5)
        width = np.maximum(large - small, LEAST_WIDTH)
        low, high = _without_own_tool(scaled, tools)
        unseen = _by_channel(scale, _excess(scaled, low, high) / width).max(axis=1)
        return cls(
            low=np.fmin.reduce(scaled),
            high=np.fmax.reduce(scaled),
            small=small,
            large=large,
            middle=middle,
            limit=max(LEAST_EXCESS, SPARE * float(np.quantile(unseen, 1 - ALARMS))),
            swaps=Swaps.fit(scale, values, np.broadcast_to(middle, values.shape), width / 2),
        )

    def judge(self, scale: Scale, values: Array, saturated: Array) -> Verdict:
        """`saturated` marks the channels that are clipped, and so may have next to no spread."""
        scaled = scale.apply(values)
        swapped = self.swaps.judge(scale, values, self.middle) if self.swaps else Verdict()
        wild = self._judge_scale(scale, scaled, saturated)
        if not wild.is_ok:
            return wild + swapped
        excess = _excess(scaled, self.low, self.high) / np.maximum(self.large - self.small, LEAST_WIDTH)
        scores = _by_channel(scale, excess)
        if not swapped.is_ok or scores.max() <= self.limit:
            return swapped
        return self._outside(scale, scaled, int((excess * scale.members[:, scores.argmax()]).argmax()))

    def _judge_scale(self, scale: Scale, scaled: Array, saturated: Array) -> Verdict:
        above, below = scale.as_gains(scaled - self.large), scale.as_gains(self.small - scaled)
        if (channel := _mostly(scale, above > WILDLY_LARGE)) is not None:
            gain = np.nanmax(above[scale.sizes[:, channel]])
            advice = "Check its unit and its gain, and look at the tool: it may be broken."
        elif (channel := _mostly(scale, (below > WILDLY_SMALL) & ~saturated[scale.channel])) is not None:
            gain = -np.nanmax(below[scale.sizes[:, channel]])
            advice = "Check its unit, its gain and its cable."
        else:
            return Verdict()
        return withheld(f'Wrong scale: "{scale.channels[channel]}" is at {factor(gain)} its trained size. {advice}')

    def _outside(self, scale: Scale, scaled: Array, measure: int) -> Verdict:
        is_high = scaled[measure] > self.high[measure]
        reason = f"{scale.name(measure)} is far {'above' if is_high else 'below'} anything in training."
        if _mostly(scale, scale.as_gains(scaled - self.high) > SHARP) is None:
            return doubtful(f"{reason} Check the sensor, and that this is the machine that the model was made for.")
        return doubtful(f"{reason} The tool may be broken, or a gain was changed: look at the tool.", sharp_rise=True)


def _excess(scaled: Array, low: Array, high: Array) -> Array:
    return np.asarray(np.nan_to_num(np.maximum(np.maximum(low - scaled, scaled - high), 0), posinf=0))


def _by_channel(scale: Scale, scores: Array) -> Array:
    by_channel = [mean_of_highest(scores[..., members], 1 / 3) for members in scale.members.T]
    return np.stack(by_channel, axis=-1)


def _mostly(scale: Scale, marked: Array) -> int | None:
    """A channel with at least half of its sizes marked, if there is one."""
    shares = marked.astype(float) @ scale.sizes / np.maximum(scale.sizes.sum(axis=0), 1)
    return int(shares.argmax()) if shares.max() >= 0.5 else None


def _without_own_tool(scaled: Array, tools: Array) -> tuple[Array, Array]:
    """For each recording, the lowest and highest values of all the other tools; infinite where they have none."""
    starts, own = np.unique(run_starts(tools != np.roll(tools, 1)), return_inverse=True)

    def highest(values: Array) -> Array:
        each = np.maximum.reduceat(np.where(np.isfinite(values), values, -np.inf), starts)
        second, first = np.sort(np.vstack([each, np.full_like(each[:1], -np.inf)]), axis=0)[-2:]
        return np.asarray(np.where(each == first, second, first)[own])

    return -highest(-scaled), highest(scaled)
