"""LabVIEW's measurement files, through lvm_read."""

from __future__ import annotations

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ....errors import BenchError
from ....registry import register_format
from ..rates import Rate
from ..samples import Column, NoSamples, Samples, Wanted
from ..text.delimited import decode, read_top
from .delimited import read_text

SIGNATURE = b"LabVIEW Measurement"
_HEADER = re.compile(r"LabVIEW Measurement.{0,20000}?End_of_Header\*{3}[\t,]?\r?\n[\t,]?\r?\n", re.DOTALL)
LAST_DIGIT = 1e-6  # LabVIEW prints Delta_X with six decimals, unless it uses an exponent


@register_format("lvm", suffixes=".lvm")
def read_lvm(path: Path, wanted: Wanted) -> Samples:
    """LabVIEW's text. Its segments are joined, and `Delta_X` gives the rate."""
    layout = wanted.layout
    text = _first_segment(read_top(path, layout).text) if wanted.peek else decode(path, layout.encoding)
    counts_rows = layout.header or layout.first_row or layout.last_row
    if counts_rows or not _HEADER.match(text):  # LabVIEW can leave its header out, and Excel pads it with tabs
        return read_text(path, wanted)
    segments = _segments(text)
    if not segments:
        raise NoSamples(f"{path} has a LabVIEW header and no samples. Replace it with a whole copy.")
    first = segments[0]
    names = first["Channel names"]
    if any(segment["Channel names"] != names for segment in segments):
        raise BenchError(f"{path} has segments with different channels. Save each in a file of its own.")

    columns = [Column(name, _joined(segments, place)) for place, name in enumerate(names) if name != "Comment"]
    channels = [place for place, column in enumerate(columns) if column.name != "X_Value"]
    for place, interval in zip(channels, _numbers(first, "Delta_X"), strict=False):
        columns[place] = replace(columns[place], rate=_rate(interval))
    declared = sum(max(_numbers(segment, "Samples"), default=0) for segment in segments)
    return Samples(columns, declared=int(declared))


def _first_segment(top: str) -> str:
    """The top of a file may end inside a later segment's header, which the library cannot read."""
    return "\n".join(re.split(r"\n(?=[\t,]?\n)", top)[:2])


def _segments(text: str) -> list[dict[str, Any]]:
    import lvm_read

    content = lvm_read.read_str(text.rstrip("\r\n"))  # unlike `read`, this neither writes nor loads a pickle
    return [content[number] for number in range(content["Segments"]) if len(content[number]["data"])]


def _joined(segments: list[dict[str, Any]], place: int) -> Any:
    """A column through all segments. Rows do not reach one that is empty throughout."""
    blocks = [segment["data"] for segment in segments]
    return np.concatenate([rows[:, place] if place < rows.shape[1] else np.full(len(rows), np.nan) for rows in blocks])


def _numbers(segment: dict[str, Any], key: str) -> list[float]:
    """A header's number for each channel. Those of the time columns are empty."""
    return [value for value in segment.get(key, ()) if not math.isnan(value)]


def _rate(interval: float) -> Rate | None:
    is_rounded = round(interval, 6) == interval
    return Rate.of_interval(interval, "its Delta_X", LAST_DIGIT if is_rounded else 0)
