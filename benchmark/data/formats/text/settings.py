"""What an instrument's settings, above or beside its samples, say of their rate and their number."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...names import words
from ..rates import Rate, rate_in_setting
from .cells import EITHER
from .delimited import Head
from .headers import SampleBlock

ROWS_BESIDE = 30  # an oscilloscope lists its settings to the left of this many samples, at most
_SETTING = re.compile(r"([^\d\t]*[^\d\s:=])[\s:=]+(\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?)(?![\d.,])\s*([^\d\s]*)")
_COUNT_NAME = re.compile(r"record length|(number of )?samples( per channel)?|number of (data )?points")


def stated_rate(head: Head, block: SampleBlock) -> Rate | None:
    rates = (rate_in_setting(name, value, unit) for name, value, unit in _settings(head, block))
    return next(filter(None, rates), None)


def declared_count(head: Head, block: SampleBlock) -> int | None:
    return next((int(value) for name, value, _ in _settings(head, block) if _COUNT_NAME.fullmatch(words(name))), None)


def _settings(head: Head, block: SampleBlock) -> Iterator[tuple[str, float, str]]:
    """The name, number and unit of each row that starts with a name and a number."""
    has_some_beside = 0 in block.text_places and not block.header
    last = block.first_row + ROWS_BESIDE if has_some_beside else block.first_row - 1
    for row, cells in head.items():
        if row > last:
            break
        found = _SETTING.match(" ".join(cells[:4]))
        if found and not re.fullmatch(EITHER, found[2]):
            yield found[1], float(found[2].replace(",", ".")), found[3]
