"""Reads the plain values that come with a recording, however the user typed them."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Mapping
from typing import Any

from ..errors import BenchError
from .checks.settings import CLOCK, Ranges
from .needs import Needs, require
from .recordings import Timing

DURATION = r"[\d.]+(:[\d.,]+)+"


def text(value: Any) -> str:
    """As a table's cell would be read: the tool 3.0 is the tool 3."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None or value != value else str(value).strip()


def number(value: Any, what: str) -> float:
    try:
        found = float(value)
    except (TypeError, ValueError, OverflowError):
        raise BenchError(f'{what} is "{value}", not a number.') from None
    if math.isinf(found):
        raise BenchError(f"{what} is {found}, not a finite number.")
    return found


def clock(value: Any, card: Mapping[str, Any]) -> tuple[float, Timing]:
    """A number, a time such as 0:01:30, or a date, which is read as the training card read its own."""
    if value is None:
        return math.nan, "numbers"
    if isinstance(value, numbers.Number) or re.fullmatch(r"\s*[+-]?\d*\.?\d+([eE][+-]?\d+)?\s*", str(value)):
        return number(value, "The clock"), "numbers"
    from ..data.formats.dates import read_moment

    moment = read_moment(str(value), (card.get("reading") or {}).get("layout", {}).get("dates"))
    if math.isnan(moment):
        raise BenchError(f'The clock is "{value}". Give a number, a time such as 0:01:30, or a date.')
    is_date = not re.fullmatch(rf"{DURATION}|\d+,\d+", str(value).strip())
    return moment, "dates" if is_date else "numbers"


def wear(value: Any) -> float:
    measured = math.nan if value is None else number(value, "The wear")
    if measured < 0:
        raise BenchError(f"The wear is {measured:g}, and cannot be below 0.")
    return measured


def settings(given: Mapping[str, Any], needs: Needs, ranges: Ranges) -> dict[str, float | str]:
    """Those that training had. One that the model does not read is only checked, and may be absent or empty."""
    flags = " ".join(f'"{name}=VALUE"' for name in needs.settings)
    require("setting", needs.settings, given, remedy=f"On the command line, add --set {flags}.")
    typed: dict[str, float | str] = {}
    for name, seen in ranges.items():
        if name == CLOCK or name not in given:
            continue
        is_empty = not text(given[name])
        if is_empty and name not in needs.settings:
            continue
        if "names" in seen:
            typed[name] = text(given[name])
        else:
            typed[name] = math.nan if is_empty else number(given[name], f'The setting "{name}"')
    return typed
