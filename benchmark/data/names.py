"""Matches the names in a card to the names in a file."""

import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase


def folded(name: str) -> str:
    """A name without its letter case and spaces."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def matches(wanted: str, names: Sequence[str]) -> list[int]:
    """The positions of a name or pattern. The closest spelling wins, so force `F` and feed `f` can both be named."""
    if wanted in names:
        return [place for place, name in enumerate(names) if name == wanted]
    if is_pattern(wanted):
        pattern = folded(wanted).replace("[", "[[]")  # brackets hold units here, as in "depth [mm]"
        return [place for place, name in enumerate(names) if name and fnmatchcase(folded(name), pattern)]
    key = folded(wanted).replace("_", "")
    return [place for place, name in enumerate(names) if folded(name).replace("_", "") == key]


def matched(wanted: Sequence[str], names: Sequence[str]) -> int:
    """How many of the wanted names are there."""
    return sum(bool(matches(name, names)) for name in wanted)
