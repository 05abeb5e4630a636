"""National Instruments' TDMS, through npTDMS."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ....errors import import_extra
from ....registry import register_format
from ..layout import HEAD_ROWS
from ..rates import Rate
from ..reading import kept
from ..samples import Column, Samples, Wanted
from ..variables import Variables, choose


@register_format("tdms", suffixes=".tdms")
def read_tdms(path: Path, wanted: Wanted) -> Samples:
    """The channels in a TDMS file's groups. `wf_increment` gives their rate."""
    variables, declared = kept(_read, path, wanted.peek) if wanted.layout.variable else _read(path, wanted.peek)
    return replace(choose(path, variables, wanted), declared=declared)


def _read(path: Path, peek: bool) -> tuple[Variables, int | None]:
    """The channels and, of a file that was cut short, how many samples it should have."""
    tdms_file = import_extra("nptdms", "formats").TdmsFile
    with tdms_file.open(path) if peek else tdms_file.read(path) as file:
        groups = {
            group.name: {channel.name: _column(channel, HEAD_ROWS if peek else None) for channel in group.channels()}
            for group in file.groups()
        }
        return Variables.of(groups), _declared(file)


def _declared(file: Any) -> int | None:
    statuses = file.file_status.channel_statuses or {}
    for channel in (channel for group in file.groups() for channel in group.channels()):
        status = statuses.get(channel.path)
        if status and status.read_length < status.expected_length:
            return int(len(channel) + status.expected_length - status.read_length)
    return None


def _column(channel: Any, count: int | None) -> Column:
    interval = channel.properties.get("wf_increment")
    rate = Rate.of_interval(interval, "its wf_increment") if isinstance(interval, float) else None
    return Column.of(channel.name, channel[:count] if len(channel) else [], rate)
