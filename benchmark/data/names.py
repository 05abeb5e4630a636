"""Names of columns, channels and tools: how they are matched, sorted and written."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from ..errors import did_you_mean

if TYPE_CHECKING:
    import pandas as pd

_BRACKETED = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")


def folded(name: str) -> str:
    """A name without its letter case and spaces."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def words(name: str) -> str:
    """A name's words in lower case, without what stands in brackets: `ToolWear_max [mm]` gives `tool wear max`."""
    bare = _BRACKETED.sub(" ", unicodedata.normalize("NFKC", name))
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare)
    return " ".join(re.findall(r"[^\W_]+", parted.casefold()))


def bracketed(name: str) -> list[str]:
    """What stands in brackets, which is usually a unit."""
    return [folded(inside) for inside in _BRACKETED.findall(unicodedata.normalize("NFKC", name))]


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def matches(wanted: str, names: Sequence[str]) -> list[int]:
    """The positions of a name or pattern. The closest spelling wins, so force `F` and feed `f` can both be named."""
    if wanted in names:
        return [place for place, name in enumerate(names) if name == wanted]
    if not is_pattern(wanted):
        key = _bare(wanted)
        return [place for place, name in enumerate(names) if name and _bare(name) == key]
    pattern = folded(wanted).replace("[", "[[]")  # brackets hold units here, as in "depth [mm]"
    return [place for place, name in enumerate(names) if name and _fits(name, pattern)]


def named_like(wanted: Iterable[str], names: Sequence[str]) -> list[str]:
    """The names that fit any of the wanted ones, each once."""
    return list(dict.fromkeys(names[place] for each in wanted for place in matches(each, names)))


def matched(wanted: Sequence[str], names: Sequence[str]) -> int:
    """How many of the wanted names are there."""
    worded = [name for name in names if name.strip("0123456789+-.,") or name in wanted]  # most rows are numbers
    return sum(bool(matches(name, worded)) for name in wanted)


def suggestion(wanted: str, names: Iterable[str]) -> str:
    """`did_you_mean` for columns and channels. One of another axis or number is another thing, and is never offered."""
    own_axes, own_numbers = _axes(wanted), _numbers(wanted)

    def may_be_meant(name: str) -> bool:
        if own_axes and _axes(name) != own_axes:
            return False
        return not own_numbers or _numbers(name) in ([], own_numbers)

    return did_you_mean(wanted, filter(may_be_meant, names))


def natural(text: str) -> list[int | str]:
    """A sort key that puts T2 before T10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", text))]


def as_text(column: pd.Series) -> pd.Series:
    """A column as names: 3.0 becomes "3", and an empty cell becomes ""."""
    names = {value: f"{value:.15g}" if isinstance(value, float) else str(value) for value in column.dropna().unique()}
    return column.astype(object).map(names).fillna("").astype(str)


def _bare(name: str) -> str:
    return folded(name).replace("_", "").lstrip("#")  # NumPy writes a header as a comment


def _fits(name: str, pattern: str) -> bool:
    with_underscores = "_".join(name.split())
    return fnmatchcase(folded(name), pattern) or fnmatchcase(folded(with_underscores), pattern)


def _axes(name: str) -> set[str]:
    """The axes in names such as `Vib X`, `fz`, `accy` and `X1_Current`."""
    text = " ".join([words(name), *bracketed(name)])
    return set(re.findall(r"(?<![a-z])(?:[a-z]|acc|accel|vib|force)?([xyz])+(?![a-z])", text))


def _numbers(name: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", words(name))]
