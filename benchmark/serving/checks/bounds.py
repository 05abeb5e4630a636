"""The range that sound recordings kept to, and whether a new one lies outside it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...grouping import tool_starts
from ...learning.parts import part
from .scale import Scale, factor, quantile
from .steps import SHARP
from .swaps import Swaps
from .verdict import Verdict, doubtful, withheld

WILDLY_SMALL = np.log(10)  # below the ordinary sizes
NEAR_THE_LOWEST = np.log(4)
AS_IF_DEAD = np.log(50)  # for a spread that collapses while the offset stays
WILDLY_LARGE = np.log(30)  # above the ordinary sizes. A tool that breaks can be ten times as loud
LOUDER = np.log(1.5)  # than the largest size
LEAST_WIDTH = 0.5
LEAST_EXCESS = 0.4  # widths
FEW_TOOLS = 2.0  # further widths, shared among the training tools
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
        width = np.fmax(large - small, LEAST_WIDTH)
        low, high = _without_own_tool(scaled, tools)
        unseen = _by_channel(scale, _excess(scaled, low, high) / width).max(axis=1)
        return cls(
            low=np.fmin.reduce(scaled),
            high=np.fmax.reduce(scaled),
            small=small,
            large=large,
            middle=middle,
            limit=max(LEAST_EXCESS + FEW_TOOLS / len(np.unique(tools)), SPARE * float(np.quantile(unseen, 1 - ALARMS))),
            swaps=Swaps.fit(scale, values, np.broadcast_to(middle, values.shape), width / 2),
        )

    def judge(self, scale: Scale, values: Array, saturated: Array) -> Verdict:
        """`saturated` marks the channels that are clipped, and so may have next to no spread."""
        scaled = scale.apply(values)
        verdict = self._judge_scale(scale, scaled, saturated)
        if verdict.is_ok:
            verdict = self._judge_range(scale, scaled)
        return verdict if verdict.is_ok else self.judge_swaps(scale, values) + verdict

    def judge_swaps(self, scale: Scale, values: Array) -> Verdict:
        return self.swaps.judge(scale, values, self.middle) if self.swaps else Verdict()

    def _judge_scale(self, scale: Scale, scaled: Array, saturated: Array) -> Verdict:
        above, below = scale.as_gains(scaled - self.large), scale.as_gains(self.small - scaled)
        restless = scale.as_gains(self.large - self.small)  # a size that ranged so widely may go as far again
        was_seen = scale.as_gains(self.low - scaled) < NEAR_THE_LOWEST
        below = np.where(saturated[scale.channel] | (below < restless) | was_seen, 0, below)
        too_large = _share(scale, above > np.maximum(WILDLY_LARGE, restless)) >= 0.5
        too_small = (_share(scale, below > WILDLY_SMALL) > 0.5) | (_share(scale, below > AS_IF_DEAD) >= 0.5)
        if too_large.any():
            channel = int(too_large.argmax())
            gain = np.nanmax(above[scale.sizes[:, channel]])
            advice = "Check its unit and its gain, and look at the tool: it may be broken."
        elif too_small.any():
            channel = int(too_small.argmax())
            gain = -np.nanmax(below[scale.sizes[:, channel]])
            advice = "Check its unit, its gain and its cable."
        else:
            return Verdict()
        return withheld(f'Wrong scale: "{scale.channels[channel]}" is at {factor(gain)} its trained size. {advice}')

    def _judge_range(self, scale: Scale, scaled: Array) -> Verdict:
        excess = _excess(scaled, self.low, self.high) / np.fmax(self.large - self.small, LEAST_WIDTH)
        scores = _by_channel(scale, excess)
        if scores.max() <= self.limit:
            return Verdict()
        measure = int((excess * scale.members[:, scores.argmax()]).argmax())
        way = "above" if scaled[measure] > self.high[measure] else "below"
        reason = f"{scale.name(measure)} is far {way} anything in training."
        louder = _share(scale, scale.as_gains(scaled - self.high) > LOUDER) >= 0.5
        if louder.mean() < SHARP:
            return doubtful(f"{reason} Check the sensor, and that this is the machine that the model was made for.")
        return doubtful(f"{reason} The tool may be broken, or a gain was changed: look at the tool.", sharp_rise=True)


def _excess(scaled: Array, low: Array, high: Array) -> Array:
    return np.asarray(np.nan_to_num(np.maximum(np.maximum(low - scaled, scaled - high), 0), posinf=0))


def _by_channel(scale: Scale, scores: Array) -> Array:
    """The mean of the highest third of each channel's scores, which are at least 0."""
    padded = np.concatenate([scores, np.zeros_like(scores[..., :1])], axis=-1)
    ranked = -np.sort(-padded[..., scale.measures_of_channels], axis=-1)
    counts = np.maximum(np.round(scale.members.sum(axis=0) / 3), 1)
    return np.asarray((ranked * (np.arange(ranked.shape[-1]) < counts[:, None])).sum(axis=-1) / counts)


def _share(scale: Scale, marked: Array) -> Array:
    """Of each channel's sizes."""
    return np.asarray(marked.astype(float) @ scale.sizes / np.maximum(scale.sizes.sum(axis=0), 1))


def _without_own_tool(scaled: Array, tools: Array) -> tuple[Array, Array]:
    """For each recording, the lowest and highest values of all the other tools; infinite where they have none."""
    starts, own = np.unique(tool_starts(tools), return_inverse=True)

    def highest(values: Array) -> Array:
        each = np.maximum.reduceat(np.where(np.isfinite(values), values, -np.inf), starts)
        second, first = np.sort(np.vstack([each, np.full_like(each[:1], -np.inf)]), axis=0)[-2:]
        return np.asarray(np.where(each == first, second, first)[own])

    return -highest(-scaled), highest(scaled)
