"""How much sound recordings moved from cut to cut, and whether a new one has moved more."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...learning.parts import part
from .scale import Scale, factor, mean_of_highest, quantile
from .swaps import Swaps
from .verdict import Verdict, doubtful

FEWEST_STEPS = 8  # in training, to know what is usual
LONGEST_RUN_IN = 3  # recordings
LEAST_USUAL = 0.05  # however steady a measure was, it may move this much
LEAST_GAIN = np.log(1.65)  # of one channel: a smaller change is never flagged
LEAST_COMMON_GAIN = np.log(1.4)  # of all channels
ALWAYS_SHARP = np.log(2.5)  # of all channels: such a rise is flagged even where training saw tools fail
NEARLY_DOUBLE = np.log(1.75)
LEAST_CHANGE = 2.0  # times the usual step, over a third of the measures
SHARP = 1 / 3  # the share of the channels that must rise beyond their limits, for the tool to count as broken
DRIFT = 0.15  # the limits grow with this power of the cuts since the recording that is compared with

# For how many recordings a new level stays doubtful. Tools and workpieces also change in steps, and then stay.
GAIN_LASTS = 10  # where it looks just like a change of gain
RISE_LASTS = 3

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
    run_in: int  # after so many of a new tool's recordings, all channels rise by leaps

    @classmethod
    def fit(cls, scale: Scale, before: Array, after: Array, places: Array) -> Steps | None:
        """From pairs of consecutive recordings, with the first one's place in its life. None where they are too few."""
        run_in = _run_in(scale, scale.apply(after) - scale.apply(before), places)
        before, after = before[places >= run_in], after[places >= run_in]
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
            common_limits=np.clip(np.abs(common), LEAST_COMMON_GAIN, [NEARLY_DOUBLE, ALWAYS_SHARP]),
            change_limit=max(LEAST_CHANGE, float(np.quantile(changes, 1 - CHANGE_ALARMS))),
            swaps=Swaps.fit(scale, after, before, usual),
            run_in=run_in,
        )

    def judge(self, scale: Scale, values: Array, before: Array, cuts: int, place: float) -> Verdict:
        """Of a recording, against the one so many cuts before it, which had this place in the tool's life."""
        steps, slack = scale.apply(values) - scale.apply(before), cuts**DRIFT
        if place < self.run_in and _common(scale, _gains(scale, self.usual, steps)) > 2 * LEAST_USUAL:
            return Verdict()
        if self.swaps and not (swapped := self.swaps.judge(scale, values, before)).is_ok:
            return swapped
        if not (moved := self._judge_sizes(scale, steps, slack)).is_ok:
            return moved
        scores = np.abs(steps) / self.usual
        if mean_of_highest(scores, 1 / 3) <= self.change_limit * slack:
            return Verdict()
        worst = scale.name(int(np.nanargmax(scores)))
        return doubtful(f"{worst} has changed far more than is usual from cut to cut. Check the sensor and the tool.")

    def _judge_sizes(self, scale: Scale, steps: Array, slack: float) -> Verdict:
        gains = _gains(scale, self.usual, steps)
        by_way = _by_way(scale, self.usual, steps, gains)
        is_pure = by_way[PURE_RISE] != 0
        excess = by_way / (self.gain_limits * slack)
        rising = excess[[PURE_RISE, RISE]].max(axis=0)
        common = float(_common(scale, gains))

        if abs(common) > self.common_limits[int(common > 0)] * slack and (common > 0 or rising.max() <= 1):
            name = scale.channels[int((gains * np.sign(common)).argmax())]
            subject = f'"{name}" and the other channels are' if len(gains) > 1 else f'"{name}" is'
            like_a_gain = is_pure.mean() >= 0.5
            if common < 0:  # wear does not make a tool quieter
                return _moved(subject, common, lasts=np.inf if like_a_gain else 1)
            return _moved(subject, common, sharp_rise=True, lasts=GAIN_LASTS if like_a_gain else RISE_LASTS)
        if excess.max() <= 1:
            return Verdict()
        worst = int((rising if rising.max() > 1 else excess[FALL]).argmax())  # a fall must not hide a rise
        is_sharp = bool(((rising > 1) & (gains > NEARLY_DOUBLE)).mean() >= SHARP)
        was_steady = self.gain_limits[PURE_RISE, worst] <= LEAST_GAIN
        lasts = RISE_LASTS if is_sharp else 1
        if is_pure[worst] and was_steady:
            lasts = GAIN_LASTS
        return _moved(f'"{scale.channels[worst]}" is', float(gains[worst]), sharp_rise=is_sharp, lasts=lasts)


def _moved(subject: str, gain: float, *, sharp_rise: bool = False, lasts: float) -> Verdict:
    change = f"{subject} at {factor(gain)} the size in the tool's last sound recording."
    if gain > 0:
        reason = f"A sharp rise: {change} The tool may be broken, or a gain was changed: look at the tool."
    else:
        reason = f"A sharp fall: {change} Check the gain. If the tool was changed, say so with --new-tool."
    return doubtful(reason, sharp_rise=sharp_rise, lasts=lasts)


def _run_in(scale: Scale, steps: Array, places: Array) -> int:
    """The first cuts of some processes only graze the work, so that most tools' signals leap from one to the next."""
    common = _common(scale, _gains(scale, np.ones(steps.shape[1]), steps))
    later = np.median(np.abs(common)) if len(common) else 0.0
    for place in range(LONGEST_RUN_IN):
        if place not in places or np.median(common[places == place]) < max(LEAST_COMMON_GAIN / 2, 4 * later):
            return place
    return LONGEST_RUN_IN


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
