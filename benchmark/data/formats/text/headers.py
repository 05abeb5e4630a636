"""Finds the names, the first sample and any closing lines in the rows of a signal file."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile, zip_longest
from pathlib import Path

from ....errors import BenchError
from ...names import matched, words
from ..samples import NoSamples, Wanted
from .cells import LOOKS_LIKE_TIME, TOTALS, is_blank, is_sample, is_word, looks_numeric
from .delimited import Head

FOOTER_ROWS = 30  # at most
_SUMMARY = re.compile(rf"{TOTALS}|(min|max)(imum)?:?|rms:?|std:?|\D+:")
_NUMBERS_ALONE = re.compile(r"[\d+.,-][\d+.,eE-]*")  # most rows, which need no closer look
_TWINCAT_SETTINGS = ("Symbol", "Data-Type", "SampleTime")  # they lie between its names and its samples
_TITLE = re.compile(r"(?i).*([:=]|\s\d{3}).*|(run|cut|pass|test|trial|tool|experiment|recording|measurement)\W*\d+.*")


@dataclass(frozen=True)
class SampleBlock:
    """Where the samples lie. Rows count from 1, and places in a row from 0."""

    first_row: int
    header: tuple[int, ...]  # empty where there is none
    names: list[str]
    units: list[str]
    text_places: frozenset[int]
    index_places: frozenset[int] = frozenset()  # pandas' row numbers, which are no column of the data

    def name(self, place: int) -> str:
        return _at(self.names, place)

    def unit(self, place: int) -> str:
        return _at(self.units, place)


def find_block(path: Path, head: Head, wanted: Wanted) -> SampleBlock:
    if not head:
        raise NoSamples(f"{path} is empty. Replace it with a whole copy.")
    layout = wanted.layout
    head = dict(list(head.items())[: len(head) - footer_length(list(head.values()))])
    places = _places_of_numbers(head)
    header = _named_header(head, wanted.names) if layout.header is None else layout.header
    first_row = layout.first_row or _first_sample(path, head, places, max(header, default=0))
    index_places: frozenset[int] = frozenset()
    if layout.header is None and not header:
        if not layout.first_row and _numbers_the_columns(head, first_row):
            index_places = frozenset(place for place, cell in enumerate(head[first_row]) if not cell)
            first_row += 1
        else:
            header = _header_above(head, places, first_row, wanted.names)

    names = joined_names([head.get(row, []) for row in header])
    if names:
        names[0] = names[0].removeprefix("#").strip()
    units = head.get(header[-1] + 1, []) if header and header[-1] + 1 < first_row else []
    body = [cells for row, cells in head.items() if row >= first_row]
    if not body:
        raise BenchError(f"{path} has no rows from row {first_row} on. Mend first_row: in the card's signals.")
    others = set(range(max(map(len, body)))) - set(places)
    text_places = frozenset(place for place in others if any(is_word(_at(cells, place)) for cells in body))
    return SampleBlock(first_row, header, names, units, text_places, index_places)


def joined_names(rows: Sequence[Sequence[str]]) -> list[str]:
    """The names in these rows, joined from the top down. An upper name spans the empty cells to its right."""
    names = []
    levels = [""] * len(rows)
    for cells in zip_longest(*rows, fillvalue=""):
        first_own = next((level for level, cell in enumerate(cells) if cell), 0)
        levels = [*levels[:first_own], *cells[first_own:]]
        distinct = dict.fromkeys(levels)  # a merged cell repeats down its rows
        names.append(" ".join(" ".join(distinct).split()))
    return names


def footer_length(rows: list[list[str]]) -> int:
    """How many of the last rows close the file, as `EOF` or a row of totals does.

    Rows of blanks are samples that dropped out, and so are rows that repeat a word such as `ERROR`.
    """
    footer: list[list[str]] = []
    for cells in reversed(rows[-FOOTER_ROWS - 1 :]):
        first = next(cell for cell in cells if cell)
        is_words_alone = is_word(first) and not first[0].isdigit() and not any(map(is_sample, cells))
        if not (is_words_alone or _SUMMARY.fullmatch(first)):
            return len(footer)
        if cells in footer and re.search(r"\w", first):
            break
        footer.append(cells)
    return 0


def _at(cells: Sequence[str], place: int) -> str:
    return cells[place] if place < len(cells) else ""


def _places_of_numbers(head: Head) -> list[int]:
    last = list(head.values())[-3:]
    return sorted({place for cells in last for place, cell in enumerate(cells) if is_sample(cell)})


def _numbers_the_columns(head: Head, row: int) -> bool:
    """Whether the row is 0, 1, 2... above samples with decimals, as pandas heads an array's columns."""
    pairs = [(cell, below) for cell, below in zip(head[row], head.get(row + 1, []), strict=False) if cell]
    counts = len(pairs) > 1 and [cell for cell, _ in pairs] == list(map(str, range(len(pairs))))
    return counts and all("." in below or "," in below for _, below in pairs)


def _named_header(head: Head, names: Sequence[str]) -> tuple[int, ...]:
    """The last row with all the names, since an instrument's settings may list them too; or its first copy."""
    if not names:
        return ()
    for cells in reversed(head.values()):
        if not _NUMBERS_ALONE.fullmatch("".join(cells)) and matched(names, cells) == len(names):
            return (next(row for row in head if head[row] == cells),)
    return ()


def _first_sample(path: Path, head: Head, places: list[int], header: int) -> int:
    """The first row with numbers or blanks in all the places where the later rows have numbers."""
    is_stamped = all(LOOKS_LIKE_TIME.match(cells[0]) for cells in list(head.values())[-3:])
    for row, own_cells in head.items():
        if is_stamped and not re.match(r"\d", own_cells[0]) and not LOOKS_LIKE_TIME.match(own_cells[0]):
            continue  # a setting, whose value lies above a channel
        cells = [_at(own_cells, place) for place in places]
        numbers = sum(map(is_sample, cells))
        if row <= header or not numbers or any(map(is_word, cells)):
            continue
        if len(own_cells) <= places[-1] and 2 * numbers <= len(places):
            continue  # a short row, such as the rate alone
        _refuse_spoilt_rows(path, head, places, header, row)
        return row
    if len([row for row in head if row > header]) <= 2:  # names and units, at most
        raise NoSamples(f"{path} has no row of numbers below its header. Replace it with a whole copy.")
    raise BenchError(
        f"{path} has no row of numbers among its first {len(head)}. Samples go in rows, with a column for each "
        "channel. In the card's signals, set delimiter: if its cells are parted otherwise, or first_row: if they "
        "start further down."
    )


def _refuse_spoilt_rows(path: Path, head: Head, places: list[int], header: int, first_row: int) -> None:
    """Rows of samples with a bad cell must not pass for settings above the first sample."""
    is_set_off = first_row - 1 not in head and first_row + 1 in head  # by an empty line

    def is_spoilt(row: int) -> bool:
        cells = [_at(head[row], place) for place in places]
        numbers = sum(map(looks_numeric, cells))
        if numbers > len(places) / 2:
            return True
        starts_like_a_sample = bool(re.fullmatch(r"[+-]?\d*[.,]\d+", cells[0]))
        return numbers > 0 and not is_set_off and (header > 0 or starts_like_a_sample)

    spoilt = list(takewhile(is_spoilt, (row for row in reversed(head) if header < row < first_row)))
    if not spoilt:
        return
    advice = f"Mend it; or, if it holds no samples, set first_row: {first_row} in the card's signals."
    if len(spoilt) > 1:
        advice = f"So do the rows down to {spoilt[0]}. Mend their cells, or empty those that are gaps."
    raise BenchError(f"{path}, row {spoilt[-1]} mixes text and numbers ({', '.join(head[spoilt[-1]])[:60]}). {advice}")


def _header_above(head: Head, places: list[int], first_row: int, names: Sequence[str]) -> tuple[int, ...]:
    """The row of words above the samples, if it has one for every column. It may have a row of units below it."""
    above = [row for row in reversed(head) if row < first_row]
    for row in above:
        if head[row][0] == "Name" and _at(head.get(row + 1, []), 0).startswith(_TWINCAT_SETTINGS):
            return (row,)
    found: tuple[int, ...] = ()
    for row in above[:2]:
        cells = [_at(head[row], place) for place in places]
        if not all(cells[1:] or cells) or any(map(looks_numeric, cells)):
            break
        found = (row,)
        if not _are_units(cells):
            break
    if found and len(places) == len(names) == 1 and not _names_another(head, found[0], places[0], names[0]):
        return ()
    return found


def _are_units(cells: list[str]) -> bool:
    if len(set(cells)) < len(cells) or any(cell.startswith(("(", "[")) for cell in cells):
        return True
    return cells[0] in ("s", "ms", "sec") or cells in (["N"], ["V"], ["g"], ["A"], ["m/s²"], ["m/s^2"], ["°C"])


def _names_another(head: Head, row: int, place: int, wanted: str) -> bool:
    """Whether the text above a file's only column is the name of another channel, and not a title or a unit."""
    cell = head[row][place]
    worded = words(cell).split()
    below = head.get(row + 1)
    is_title = below is None or any(below[len(head[row]) :]) or len(worded) > 4 or _TITLE.fullmatch(cell)
    return not (is_title or _are_units([cell]) or is_blank(cell) or set(words(wanted).split()) <= set(worded))
