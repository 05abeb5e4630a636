"""Turns a file's bytes into text, and its first lines into rows of cells."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

from ....errors import BenchError
from ...names import folded
from ..layout import HEAD_ROWS, Layout

MAX_BYTES = 10**9  # of one text file, and of what a workbook unpacks to
MAX_COLUMNS = 20_000
DELIMITERS = ["\t", ";", "|", ",", " "]  # in order of preference: commas and spaces also occur inside cells
EAST_ASIAN = ("gb18030", "cp932")  # these take in GBK and Shift-JIS
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", *EAST_ASIAN]
_BLOCK = 2**15  # bytes

Head = dict[int, list[str]]  # rows by their number from 1. Cells are stripped, and empty rows are left out


@dataclass(frozen=True)
class Top:
    """The first lines of a text file."""

    text: str
    encoding: str
    delimiter: str
    rows: Head
    starts: dict[int, int]  # the byte at which each row starts; empty for UTF-16 and UTF-32
    size: int  # in bytes


def decode(path: Path, encoding: str | None = None) -> str:
    _refuse_large(path)
    return _decoded(path, path.read_bytes(), encoding)[0]


def read_top(path: Path, layout: Layout) -> Top:
    """Enough lines to hold any header, and some samples below it."""
    _refuse_large(path)
    count = HEAD_ROWS + (layout.first_row or 0)
    raw = _first_bytes(path, count)
    is_wide = b"\0" in raw[:1000]  # so a line's end is more than one byte
    byte_lines = raw.splitlines(keepends=True)[:count]
    text, encoding = _decoded(path, raw if is_wide else b"".join(byte_lines), layout.encoding)
    lines = list(islice(io.StringIO(text, newline=None), count))
    delimiter = layout.delimiter or find_delimiter("".join(lines[: layout.last_row]))

    reader = split_rows(lines, delimiter)
    line_starts = [0, *accumulate(map(len, byte_lines))]
    rows, starts, lines_read = {}, {}, 0
    for number, cells in enumerate(islice(reader, layout.last_row), start=1):
        stripped = [cell.strip() for cell in cells]
        refuse_wide(path, len(stripped))
        if any(stripped):
            rows[number] = stripped
        if not is_wide:
            starts[number] = line_starts[lines_read]
        lines_read = reader.line_num
    return Top("".join(lines), encoding, delimiter, rows, starts, line_starts[-1])


def split_rows(lines: Iterable[str], delimiter: str) -> Any:
    """A `csv.reader` of the lines. Between spaces, an indent and NumPy's # before a header make no column."""
    if delimiter == " ":
        lines = _unindented(lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def find_delimiter(head: str, markers: Sequence[str] = ()) -> str:
    """Ask the library about one telling line: the one with the card's names, or else one of numbers."""
    if '"' in head:
        head = re.sub(r'(?<![^\s,;|])"(?:[^"]|"")*"', lambda cell: re.sub(r"[\s,;|]", "", cell[0]), head)
    unquoted = head.replace('"', "").replace("'", "")
    lines = [line for line in unquoted.split("\n") if line.strip("".join(DELIMITERS))] or [""]
    line = _line_with_most(markers, lines) or _line_of_numbers(lines)
    sniffer = csv.Sniffer()
    sniffer.preferred = DELIMITERS
    try:  # tabs stay: in a row that ends in a gap, they are all that shows its commas to be decimal
        return sniffer.sniff(line.strip(" ")[:2000], "".join(DELIMITERS)).delimiter
    except csv.Error:
        return "\t"  # one column


def refuse_wide(path: Path, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise BenchError(f"{path} is over the limit of {MAX_COLUMNS:,} columns. Samples go in rows, not in columns.")


def _refuse_large(path: Path) -> None:
    if path.stat().st_size > MAX_BYTES:
        raise BenchError(f"{path} is over the limit of {MAX_BYTES / 1e9:g} GB of text. Split it, or use Parquet.")


def _first_bytes(path: Path, lines: int) -> bytes:
    """More than this many whole lines, or else the whole file."""
    with path.open("rb") as file:
        raw = file.read(_BLOCK)
        while max(raw.count(b"\n"), raw.count(b"\r")) <= lines and (more := file.read(len(raw))):
            raw += more
    return raw


def _decoded(path: Path, raw: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and its encoding."""
    from charset_normalizer import from_bytes

    if encoding is not None:
        return raw.decode(encoding).removeprefix("\ufeff"), encoding
    for found in from_bytes(raw, cp_isolation=ENCODINGS, threshold=1.0):
        text = str(found)
        # Western "µm" and "°C" also spell one Chinese character each, so only a word of two counts.
        if found.encoding in EAST_ASIAN and not re.search("[\u3040-\u30ff\u4e00-\u9fff]{2}", text):
            continue
        if "\0" not in text and (b"\0" in raw or not found.encoding.startswith("utf_16")):
            return text.removeprefix("\ufeff"), found.encoding
    if b"\0" in raw:
        raise BenchError(
            f"{path} is damaged, or in a binary format that is not read. Export it as CSV from its own program."
        )
    raise BenchError(f"{path} is not text in a usual encoding. Save it as UTF-8, or set encoding: in the card.")


def _unindented(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        yield re.sub(r"^# *(?=[A-Za-z])", "", line.lstrip(" \t")) if "#" in line else line.lstrip(" \t")


def _line_with_most(markers: Sequence[str], lines: list[str]) -> str | None:
    """The last of the lines that hold the most of these names."""
    keys = [re.sub("[,;|_]", "", folded(marker)) for marker in markers]

    def named(line: str) -> int:
        plain = folded(line).replace("_", "")
        return sum(key in plain for key in keys)

    best = max(reversed(lines), key=named) if keys else ""
    return best if named(best) else None


def _line_of_numbers(lines: list[str]) -> str:
    """The last lines may be cut short, or close the file with words."""
    numbered = [line for line in lines[-30:] if re.match(r"\W*\d", line)] or lines
    return max(numbered[-2:], key=lambda line: len(re.findall(r"\d+", line)))
