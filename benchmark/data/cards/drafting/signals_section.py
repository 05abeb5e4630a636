"""Drafts a card's `signals`."""

from __future__ import annotations

import contextlib
import re
from dataclasses import dataclass, field
from pathlib import Path

from ....errors import BenchError
from ...formats.layout import Layout
from ...formats.parts import Excerpt
from ...formats.rates import Certainty, Rate
from ...formats.samples import Channels, Wanted
from ...formats.signal_files import open_samples
from ...formats.tables import FileTable
from ...names import bracketed, named_like, words
from ...wording import some
from ..channel_list import list_channels
from ..paths import Folder, fill
from ..roles import is_numeric
from ..sampling import FILES_CHECKED_FIRST, Place, source_in_files
from .folders import guess_template
from .guesses import Roles
from .lines import Draft, Told

FILES_OF_VARIABLES = (".mat", ".h5", ".hdf5", ".npz", ".tdms")


@dataclass(frozen=True)
class FoundFiles:
    """Where the table's recordings appear to be."""

    template: str
    paths: list[Path]  # for each row
    by: list[str] = field(default_factory=list)
    is_own_table: bool = False


def find_recordings(table: FileTable, roles: Roles, folder: Folder, files: list[str]) -> FoundFiles | None:
    """A file for each row; or files that several rows share, with what tells their recordings apart."""
    others = [name for name in files if folder.root / name != Path(table.source)]
    template = guess_template(table, roles, folder, files) or (others[0] if len(others) == 1 else None)
    if template is None:
        return None
    paths = [folder.locate(name) for name in fill(template, table)]
    is_timed = roles["start"] and roles["end"]
    has_variables = len(others) == 1 and paths[0].suffix.lower() in FILES_OF_VARIABLES
    if is_timed or has_variables or 2 * len(set(paths)) > len(paths):
        return FoundFiles(template, paths)
    with contextlib.suppress(BenchError):
        names = open_samples(next(filter(Path.is_file, paths)), Wanted(peek=True)).names
        shared = [name for name in [*roles["order"], *roles["unit"]] if named_like([name], names)][:1]
        tool = [name for name in roles["tool"] if named_like([name], names)][:1]
        if shared:
            repeats = table.text(shared[0]).duplicated().any()
            return FoundFiles(template, paths, [*tool, *shared] if repeats else shared)
    return None


def draft_signals(draft: Draft, prefix: str, found: FoundFiles, table: FileTable, roles: Roles, told: Told) -> None:
    """`prefix` leads from the card to the folder."""
    draft.add("signals", None)
    draft.add("  files", prefix + found.template, "guess: a name in braces is a column of the table")
    if found.by:
        draft.add("  by", found.by if len(found.by) > 1 else found.by[0], "guess: tells a file's recordings apart")
    if roles["start"] and roles["end"]:
        draft.add("  start", roles["start"][0], "guess: where the cut starts in its file, in seconds")
        draft.add("  end", roles["end"][0], "guess: where it ends")

    rows = {path: row for row, path in reversed(list(enumerate(found.paths))) if path.is_file()}
    by = {name: table.text(name).tolist() for name in found.by}
    places = [
        Place(path, Layout(), Excerpt(tuple((name, cells[row]) for name, cells in by.items())) if by else None)
        for path, row in sorted(rows.items(), key=lambda pair: pair[1])
    ]
    labels = [*roles["wear"], *roles["label"][:1], *roles["rul"]]
    others = table.names if found.is_own_table else [*roles["tool"], *roles["order"], *found.by]
    try:
        channels, passed = list_channels(places[0].path, Layout(), labels, others, _first_wear(table, roles, found))
    except BenchError as error:
        _rate(draft, [], roles, told)
        draft.ask("  # channels", None, str(error))
    else:
        channels = _without_files_number(channels, places[0].path)
        _rate(draft, _own_rates(places[:FILES_CHECKED_FIRST] if told.rate else places, channels), roles, told)
        passes = f"; null passes over {some(passed)}" if passed else ""
        draft.add("  channels", list(channels), f"guess, from {places[0].path.name}{passes}")
    for name in [name for name in roles["settings"] if _is_rpm(name) and is_numeric(table, name)][:1]:
        draft.add("  speed", name, "guess: revolutions a minute")
    draft.add("  # window", 1024, "samples")


def _without_files_number(channels: Channels, path: Path) -> tuple[str | None, ...]:
    """Where 118.mat holds X118_DE_time, other files hold other numbers."""
    number = re.compile(rf"(?<!\d)0*{re.escape(path.stem)}(?!\d)")
    if len(path.stem) > 1 and all(number.search(name) for name in channels if name):
        return tuple(name and number.sub("*", name) for name in channels)
    return tuple(channels)


def _first_wear(table: FileTable, roles: Roles, found: FoundFiles) -> list[float]:
    """The wear of the first row that has a file."""
    row = next(row for row, path in enumerate(found.paths) if path.is_file())
    with contextlib.suppress(BenchError):
        return list(table.numbers(roles["wear"]).iloc[row].dropna())
    return []


def _own_rates(places: list[Place], channels: Channels) -> list[Rate]:
    """Those of all files that can be read; none if any of them gives no rate."""
    rates = []
    for place in places:
        with contextlib.suppress(BenchError):
            rate = place.own_rate(channels)
            if rate is None or not rate.is_usable:
                return []
            rates.append(rate)
    return rates


def _rate(draft: Draft, own: list[Rate], roles: Roles, told: Told) -> None:
    listed = f"{some(f'{hz:g}' for hz in sorted({rate.hz for rate in own}))} Hz"
    lowest = min(own, key=lambda rate: rate.hz, default=None)
    if told.rate and any(rate.contradicts(told.rate) for rate in own):
        draft.ask("  rate", told.rate, f"the files themselves say {listed}. Remove this line to use theirs")
    elif told.rate:
        draft.add("  rate", told.rate, "samples per second")
    elif lowest and all(rate.equals(lowest.hz) for rate in own):
        start = "samples per second" if lowest.trust is Certainty.STATED else "guess"
        draft.add("  rate", lowest.hz, f"{start}, by {source_in_files(lowest)}")
    elif lowest:
        draft.add("  resample", lowest.hz, f"each file gives its own rate ({listed}), and all are brought to this")
    elif roles["rate"]:
        draft.add("  rate", roles["rate"][0], "guess: this column has the samples per second")
    else:
        draft.ask("  rate", None, "give the samples per second")


def _is_rpm(name: str) -> bool:
    has_unit = bool({"rpm", "1/min", "r/min"} & set(bracketed(name)))
    return has_unit or bool(re.search(r"\brpm\b|(spindle|shaft) speed|drehzahl|转速|回転数", words(name)))
