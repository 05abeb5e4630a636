"""The Universal File Format's data set 58, as text or binary, through pyuff."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ....errors import BenchError, import_extra
from ....registry import register_format
from ..rates import SECONDS, Rate
from ..samples import Column, Samples, Wanted

DELIMITER = b"    -1"  # before and after each data set
FUNCTION = 58
GENERAL, TIME_RESPONSE = 0, 1  # kinds of function
FREQUENCY = 18  # a kind of abscissa
DIRECTIONS = {1: "X", 2: "Y", 3: "Z", 4: "RX", 5: "RY", 6: "RZ"}


@register_format("uff", suffixes=[".uff", ".unv", ".uff58", ".bunv"])
def read_uff(path: Path, wanted: Wanted) -> Samples:
    """Time records in the Universal File Format (UFF58). Each is a channel."""
    with _closed(path) as whole:
        file = import_extra("pyuff", "formats").UFF(str(whole))
        functions = [file.read_sets(place) for place, kind in enumerate(file.get_set_types()) if kind == FUNCTION]
    records = [function for function in functions if _is_time_record(function)]
    if not records:
        holds = "only spectra or other functions" if functions else "no data set 58"
        raise BenchError(f"{path} is a UFF file with {holds}. Export the time records as UFF58.")
    columns = [
        Column.of(name, record["data"][: record["num_pts"]], _rate(record))
        for name, record in zip(_names(records), records, strict=True)
    ]
    first = records[0]
    time = None if first["abscissa_spacing"] else Column.of("time [s]", first["x"] * _unit(first))
    return Samples(columns, declared=min(record["num_pts"] for record in records), time=time)


@contextmanager
def _closed(path: Path) -> Iterator[Path]:
    """The file or, if it was cut short, a copy that ends properly. pyuff would pass over its last data set."""
    content = path.read_bytes()
    if content[-200:].rstrip(b"\0\x1a \r\n").endswith(DELIMITER):
        yield path
        return
    if content[-200:].isascii():
        content = content[: content.rfind(b"\n") + 1]  # the last number may be cut short too
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        copy.write_bytes(content + DELIMITER + b"\n")
        yield copy


def _is_time_record(function: dict[str, Any]) -> bool:
    if function["data"].dtype.kind == "c":
        return False
    is_general = function["func_type"] == GENERAL and function["abscissa_spec_data_type"] != FREQUENCY
    return bool(function["func_type"] == TIME_RESPONSE or is_general)


def _names(records: list[dict[str, Any]]) -> list[str]:
    """Their titles or, where those do not tell them apart, their points and directions; or else their numbers."""
    titles = [record["id1"].strip() for record in records]
    points = [f"{record['rsp_node']} {DIRECTIONS.get(abs(record['rsp_dir']), '')}".strip() for record in records]
    for names in (titles, points):
        if len(set(names) - {"", "NONE", "0"}) == len(records):
            return names
    return [""] * len(records)


def _unit(record: dict[str, Any]) -> float:
    return SECONDS.get(record["abscissa_axis_units_lab"].strip().lower(), 1.0)


def _rate(record: dict[str, Any]) -> Rate | None:
    is_even = record["abscissa_spacing"]
    return Rate.of_interval(record["abscissa_inc"] * _unit(record), "its UFF header") if is_even else None
