"""Whether a recording's settings and clock lie where training's did. The card has those under "ranges"."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...arrays import Array
from ...data.wording import some
from .verdict import Verdict, doubtful, withheld

CLOCK = "clock"
ROUNDING = 1e-6  # of a range's ends, as when a table was saved in single precision
LONG_LIFE = 0.25  # of the clock's range: a tool may outlast those of training by this much before it is doubted
ANOTHER_CLOCK = 10  # ranges: this far outside, it is another unit or a date

Ranges = Mapping[str, Mapping[str, Any]]


def range_of(values: Array) -> dict[str, Any]:
    """A list of names, or a range of numbers."""
    if values.dtype.kind == "U":
        return {"names": np.unique(values).tolist()}
    return {"low": float(np.fmin.reduce(values)), "high": float(np.fmax.reduce(values))}


def outside(ranges: Ranges, values: Mapping[str, Any]) -> list[str]:
    """The names of the given values that training never reached."""
    return [name for name, seen in ranges.items() if name in values and not _is_inside(seen, values[name])]


def judge_settings(ranges: Ranges, values: Mapping[str, Any]) -> Verdict:
    verdict = Verdict()
    for name in outside(ranges, values):
        verdict += (
            _judge_clock(ranges[name], values[name]) if name == CLOCK else _judge(name, ranges[name], values[name])
        )
    return verdict


def _is_inside(seen: Mapping[str, Any], value: Any) -> bool:
    if "names" in seen:
        return value in seen["names"]
    if np.isnan(seen["low"]):  # training never had a value, so the model makes no use of one
        return True
    return bool(seen["low"] - ROUNDING * abs(seen["low"]) <= value <= seen["high"] + ROUNDING * abs(seen["high"]))


def _judge(name: str, seen: Mapping[str, Any], value: Any) -> Verdict:
    if "names" in seen:
        return doubtful(f'The setting "{name}" is "{value}", and training had only {some(seen["names"])}.')
    given = "empty" if np.isnan(value) else f"{value:g}"
    return doubtful(f'The setting "{name}" is {given}, and training had {_span(seen)}.')


def _judge_clock(seen: Mapping[str, Any], clock: float) -> Verdict:
    excess = max(clock - seen["high"], seen["low"] - clock) / ((seen["high"] - seen["low"]) or 1)
    reason = f"The clock is {clock:g}, and training had {_span(seen)}."
    if excess > ANOTHER_CLOCK:
        return withheld(f"{reason} Give the tool's age, in the unit that training had.")
    return doubtful(reason) if excess > LONG_LIFE else Verdict()


def _span(seen: Mapping[str, Any]) -> str:
    return f"only {seen['low']:g}" if seen["low"] == seen["high"] else f"{seen['low']:g} to {seen['high']:g}"
