"""The sampling rate that a file gives itself, and how far to trust it."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from enum import Enum

from ..names import bracketed, folded, words

DAY = 86_400  # seconds
SAME_RATE = 0.01  # two rates within this share of each other are one
LEAST_ERROR = 1e-5  # instruments print an interval with about six digits
SECONDS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds", "sek", "秒"], 1.0),
    **dict.fromkeys(["ms", "msec", "millis", "millisecond", "milliseconds"], 1e-3),
    **dict.fromkeys(["us", "μs", "usec", "micros", "microsecond", "microseconds"], 1e-6),
    **dict.fromkeys(["min", "minutes"], 60.0),
    "ns": 1e-9,
}
HERTZ = {"hz": 1.0, "khz": 1e3, "mhz": 1e6, "s/s": 1.0, "ks/s": 1e3, "sa/s": 1.0, "ksa/s": 1e3, "sps": 1.0}
_POSSIBLE_UNITS = (1.0, 1e-3, 1e-6, 1e-9, 60.0, DAY)  # of a time that names none, in seconds

_RATE_NAME = re.compile(r"sampl(e|ing) ?(rate|freq|frequency)|fs|sr|abtast(rate|frequenz)|采样频?率|サンプリング周波数")
_INTERVAL_NAME = re.compile(r"sampl(e|ing) ?(interval|period)|sample ?time|delta t|dt")


class Certainty(Enum):
    """From the most to the least."""

    STATED = "It is a time or a rate, and has a unit."
    UNIT_ASSUMED = "It names no unit, and seconds or Hz are likely."
    UNIT_UNKNOWN = "It names no unit, and counts in whole numbers."
    GUESSED = "It has no name, and only rises as a time does."


@dataclass(frozen=True)
class Rate:
    hz: float
    source: str  # completes "by ...", as in: by its column "Time (s)"
    error: float = LEAST_ERROR  # as a share of `hz`
    trust: Certainty = Certainty.STATED

    @classmethod
    def stated(
        cls, hz: float | None, source: str, error: float = LEAST_ERROR, trust: Certainty = Certainty.STATED
    ) -> Rate | None:
        """The roundest rate within the error, since 1 / 0.000606 s stands for 1650 Hz."""
        if hz is None or not 0 < hz < math.inf:
            return None
        error = max(error, LEAST_ERROR)
        roundings = (float(f"{hz:.{digits}g}") for digits in range(1, 8))
        return cls(next(each for each in roundings if abs(each - hz) <= error * hz), source, error, trust)

    @classmethod
    def of_interval(cls, seconds: float | None, source: str, last_digit: float = 0.0) -> Rate | None:
        """`last_digit` is what the interval was rounded to. LabVIEW and others write exactly 1 if they know none."""
        if not seconds or seconds == 1:
            return None
        return cls.stated(1 / seconds, source, last_digit / 2 / seconds)

    @property
    def is_usable(self) -> bool:
        """Whether it can stand in for a rate that the card does not give."""
        return self.trust is not Certainty.UNIT_UNKNOWN

    def equals(self, hz: float) -> bool:
        return abs(self.hz - hz) <= (SAME_RATE + self.error) * hz

    def unit_to_fit(self, hz: float) -> float | None:
        """The unit of the file's times, in seconds, under which it was recorded at `hz`; None if there is none."""
        units = (1.0,) if self.trust is Certainty.STATED else _POSSIBLE_UNITS
        return next((unit for unit in units if self.equals(hz * unit)), None)

    def contradicts(self, hz: float) -> bool:
        return self.trust in (Certainty.STATED, Certainty.UNIT_ASSUMED) and self.unit_to_fit(hz) is None


def better_rate(measured: Rate | None, stated: Rate | None) -> Rate | None:
    """Time stamps with a unit overrule a setting, which may be from before the file was thinned out."""
    if measured is None or stated is None:
        return measured or stated
    if measured.trust is Certainty.STATED and not stated.equals(measured.hz) and not measured.equals(stated.hz):
        return measured
    by_trust = list(Certainty)
    return min(stated, measured, key=lambda rate: (by_trust.index(rate.trust), rate.error))


def name_and_unit(name: str) -> tuple[str, str]:
    """A name's words, and its unit of time or frequency: `Time [ms]` and `time_ms` both give `time` and `ms`."""
    worded = words(name)
    first, _, last = worded.rpartition(" ")
    if first and (last in SECONDS or last in HERTZ):
        return first.removesuffix(" in"), last
    return worded, next(iter(bracketed(name)), "")


def rate_in_setting(name: str, value: float, unit: str = "") -> Rate | None:
    """The rate that a named number gives, such as `Fs = 25600` or `Sample Interval, 5e-4`; None for any other."""
    worded, unit_in_name = name_and_unit(name)
    is_rate = _RATE_NAME.fullmatch(worded)
    if not (is_rate or _INTERVAL_NAME.fullmatch(worded)) or not value > 0:
        return None
    unit = unit_in_name or folded(unit)
    source = f'its setting "{name.strip(" :=#")}"'
    if unit in HERTZ:
        return Rate.stated(value * HERTZ[unit], source)
    if unit in SECONDS:
        return Rate.stated(1 / (value * SECONDS[unit]), source)
    if is_rate:
        return Rate.stated(value, source, trust=Certainty.UNIT_ASSUMED)
    return Rate.stated(1 / value, source, trust=Certainty.UNIT_ASSUMED if value < 1 else Certainty.UNIT_UNKNOWN)
