"""How much sound recordings moved from cut to cut, and whether a new one has moved more."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array
from ...learning.parts import part
from .scale import Scale, factor, mean_of_highest, quantile
from .swaps import Swaps
from .verdict import Verdict, doubtful

FEWEST_STEPS = 8  # in training, to know what is usual
LEAST_USUAL = 0.05  # however steady a measure was, it may move this much
LEAST_GAIN = np.log(1.65)  # of one channel: a smaller change is never flagged
LEAST_COMMON_GAIN = np.log(1.4)  # of all channels
ALWAYS_SHARP = np.log(2.5)  # of all channels: such a rise is flagged even where training saw tools fail
NEARLY_DOUBLE = np.log(1.75)
LEAST_CHANGE = 2.0  # times the usual step, over a third of the measures
SHARP = 1 / 3  # the share of the channels that must rise beyond their limits, for the tool to count as broken
DRIFT = 0.15  # the limits grow with this power of the cuts since the recording that is compared with

# The share of the training steps that each check may flag.
GAIN_ALARMS = 0.025  # of all channels together
RARE = 0.001  # of one channel that is too restless for a doubling to show
COMMON_ALARMS = 0.005
CHANGE_ALARMS = 0.004

# The ways in which a channel's size can change, the most worth noticing first.
PURE_RISE, RISE, FALL = range(3)  # a pure rise leaves the shape as it was, as a gain does


@part("step-check")
@dataclass(frozen=True)
class Steps:
    """Limits on one channel's gain, on the gain of all channels, and on any other change."""

    usual: Array  # how far each measure moves from one cut to the next
    gain_limits: Array  # ways × channels
    common_limits: Array  # for a fall and for a rise
    change_limit: float
    swaps: Swaps | None

    @classmethod
    def fit(cls, scale: Scale, before: Array, after: Array) -> Steps | None:
        """From pairs of consecutive recordings. None where there are too few."""
        if len(before) < FEWEST_STEPS:
            return None
        steps = scale.apply(after) - scale.apply(before)
        usual = np.hypot(np.nan_to_num(quantile(np.abs(steps), 0.95)), LEAST_USUAL)
        gains = _gains(scale, usual, steps)
        common = np.quantile(_common(scale, gains), [COMMON_ALARMS, 1 - COMMON_ALARMS])
        changes = mean_of_highest(np.abs(steps) / usual, 1 / 3)
        return cls(
            usual=usual,
            gain_limits=_gain_limits(_by_way(scale, usual, steps, gains)),
            common_limits=np.clip(np.abs(common), LEAST_COMMON_GAIN, [np.inf, ALWAYS_SHARP]),
            change_limit=max(LEAST_CHANGE, float(np.quantile(changes, 1 - CHANGE_ALARMS))),
            swaps=Swaps.fit(scale, after, before, usual),
        )

    def judge(self, scale: Scale, values: Array, before: Array, cuts: int = 1) -> Verdict:
        """Of a recording, against one that was made so many cuts before it."""
        lasting = self.judge_lasting(scale, values, before, cuts)
        if not lasting.is_ok:
            return lasting
        scores = np.abs(scale.apply(values) - scale.apply(before)) / self.usual
        if mean_of_highest(scores, 1 / 3) <= self.change_limit * cuts**DRIFT:
            return Verdict()
        worst = scale.name(int(np.nanargmax(scores)))
        return doubtful(f"{worst} has changed far more than is usual from cut to cut. Check the sensor and the tool.")

    def judge_lasting(self, scale: Scale, values: Array, before: Array, cuts: int = 1) -> Verdict:
        """The faults that stay until someone mends them: swapped channels, a changed gain, or a broken tool."""
        if self.swaps and not (swapped := self.swaps.judge(scale, values, before)).is_ok:
            return swapped
        steps = scale.apply(values) - scale.apply(before)
        gains = _gains(scale, self.usual, steps)
        slack = cuts**DRIFT
        excess = _by_way(scale, self.usual, steps, gains) / (self.gain_limits * slack)
        rising = excess[[PURE_RISE, RISE]].max(axis=0)
        common = float(_common(scale, gains))
        all_moved = abs(common) > self.common_limits[int(common > 0)] * slack
        if all_moved and (common > 0 or rising.max() <= 1):
            verdict = _moved(scale, int((gains * np.sign(common)).argmax()), common, with_others=len(gains) > 1)
        elif excess.max() > 1:
            worst = int((rising if rising.max() > 1 else excess[FALL]).argmax())  # a fall must not hide a rise
            verdict = _moved(scale, worst, float(gains[worst]), with_others=False)
        else:
            return Verdict()
        is_sharp = (all_moved and common > 0) or ((rising > 1) & (gains > NEARLY_DOUBLE)).mean() >= SHARP
        return replace(verdict, sharp_rise=bool(is_sharp))


def _moved(scale: Scale, channel: int, gain: float, *, with_others: bool) -> Verdict:
    subject = f'"{scale.channels[channel]}" ' + ("and the other channels are" if with_others else "is")
    change = f"{subject} at {factor(gain)} the size in the tool's last sound recording."
    if gain > 0:
        return doubtful(f"A sharp rise: {change} The tool may be broken, or a gain was changed: look at the tool.")
    return doubtful(f"A sharp fall: {change} Check the gain. If the tool was changed, say so with --new-tool.")


def _gains(scale: Scale, usual: Array, steps: Array) -> Array:
    """The logarithm of each channel's change of gain, as its steadiest sizes show it."""
    weights = scale.sizes / scale.as_gains(usual)[:, None] ** 4
    known = np.isfinite(steps)
    totals = np.where(known, scale.as_gains(steps), 0) @ weights
    return np.asarray(totals / np.maximum(known @ weights, 1e-300))


def _common(scale: Scale, gains: Array) -> Array:
    sized = scale.sizes.any(axis=0)
    return np.asarray(np.median(gains[..., sized] if sized.any() else gains, axis=-1))


def _by_way(scale: Scale, usual: Array, steps: Array, gains: Array) -> Array:
    """Ways × (steps ×) channels: how far each has gone that way."""
    unexplained = np.abs(steps - gains[..., scale.channel] * scale.power) > usual
    is_pure = unexplained.astype(float) @ scale.members <= 0.1 * scale.members.sum(axis=0)
    return np.stack([gains * is_pure, gains, -gains])


def _gain_limits(by_way: Array) -> Array:
    """A channel may move as far as it nearly ever did. As many as the alarms allow are held to less than double."""
    limits = np.maximum(np.quantile(by_way, 1 - RARE, axis=1), LEAST_GAIN)
    flagged = (by_way > limits[:, None]).any(axis=(0, 2))
    for way, beyond in enumerate(by_way > NEARLY_DOUBLE):
        for channel in np.argsort(beyond.sum(axis=0), kind="stable"):
            if (flagged | beyond[:, channel]).mean() <= GAIN_ALARMS:
                flagged |= beyond[:, channel]
                limits[way, channel] = min(limits[way, channel], NEARLY_DOUBLE)
    return np.asarray(limits)
