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
    if not is_pattern(wanted):
        key = _bare(wanted)
        return [place for place, name in enumerate(names) if name and _bare(name) == key]
    pattern = folded(wanted).replace("[", "[[]")  # brackets hold units here, as in "depth [mm]"
    spellings = ((folded(name), folded("_".join(name.split()))) if name else () for name in names)
    return [place for place, each in enumerate(spellings) if any(fnmatchcase(name, pattern) for name in each)]


def named_like(wanted: Sequence[str], names: Sequence[str]) -> list[str]:
    """The names that fit any of the wanted ones, each once."""
    return list(dict.fromkeys(names[place] for each in wanted for place in matches(each, names)))


def _bare(name: str) -> str:
    return folded(name).replace("_", "").lstrip("#")  # NumPy writes a header as a comment


def matched(wanted: Sequence[str], names: Sequence[str]) -> int:
    """How many of the wanted names are there."""
    words = [name for name in names if name.strip("0123456789+-.,") or name in wanted]  # most rows are numbers
    return sum(bool(matches(name, words)) for name in wanted)
