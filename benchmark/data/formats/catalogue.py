"""Chooses the format of a signal file, and refuses by name the layouts that are not read."""

from __future__ import annotations

import re
from pathlib import Path

from ... import registry
from ...errors import BenchError
from . import built_in
from .samples import Format

_UFF = re.compile(rb"    -1 *\r?\n +\d+b?\b")
_MTCONNECT_LINE = re.compile(rb"\d{4}-\d\d-\d\d[T ][^|]*\|([A-Za-z@][^|]*)\|")
_EXPORT = "Export it as CSV, with a row for each sample and a column for each channel."
_PROPRIETARY = {
    **dict.fromkeys([".dxd", ".dxz", ".d7d"], "a Dewesoft file"),
    **dict.fromkeys([".mf4", ".mdf"], "an ASAM MDF file"),
    **dict.fromkeys([".wfm", ".isf", ".trc"], "an oscilloscope's own file"),
    **dict.fromkeys([".pkl", ".pickle"], "a Python pickle"),
    **dict.fromkeys([".mp3", ".m4a", ".flac", ".ogg"], "compressed sound"),
    ".dwd": "a Kistler DynoWare file",
    ".svdx": "a TwinCAT Scope file",
}


def entry_for(path: Path, name: str | None = None) -> registry.FormatEntry:
    """The format with this name, or else with the file's ending. A plugin's goes before a built-in one."""
    if name is not None:
        return registry.formats[name]
    suiting = [entry for entry in registry.formats.entries.values() if path.suffix.lower() in entry.suffixes]
    return min(suiting, key=lambda entry: entry.is_built_in, default=registry.formats["text"])


def format_of(path: Path, name: str | None = None) -> Format:
    """The function that reads this file. Where its ending says text or nothing, its first bytes tell."""
    function: Format = entry_for(path, name).function
    if name is not None or function is not built_in.delimited.read_text:
        return function
    with path.open("rb") as file:
        top = file.read(4096).removeprefix(b"\xef\xbb\xbf")
    if top.startswith(b"\x89HDF"):
        return built_in.hdf5.read_hdf5
    if top.startswith(built_in.lvm.SIGNATURE):
        return built_in.lvm.read_lvm
    if _UFF.match(top):
        return built_in.uff.read_uff
    _refuse_unread(path, top)
    return function


def known_suffixes() -> set[str]:
    return {suffix for entry in registry.formats.entries.values() for suffix in entry.suffixes}


def _refuse_unread(path: Path, top: bytes) -> None:
    if _is_mtconnect(top):
        raise BenchError(
            f"{path} is an MTConnect log, with name|value pairs that are written when a value changes. That layout "
            f"is not read. {_EXPORT} Hold each value until the next, at a fixed rate."
        )
    kind = _PROPRIETARY.get(path.suffix.lower())
    if top.lstrip().startswith(b"<?xml"):
        kind = "XML"
    elif re.match(rb'\s*(\[\s*)?\{\s*"', top) or path.suffix.lower() == ".json":
        kind = "JSON"
    if kind:
        raise BenchError(f"{path} is {kind}, which is not read. {_EXPORT} Or add its format with a plugin.")


def _is_mtconnect(top: bytes) -> bool:
    if b"<MTConnectStreams" in top:
        return True
    lines = [line for line in top.splitlines()[:20] if line.strip() and not line.startswith(b"*")]
    found = [_MTCONNECT_LINE.match(line) for line in lines]
    names = {each[1] for each in found if each}
    return len(names) > 1 and found[0] is not None
