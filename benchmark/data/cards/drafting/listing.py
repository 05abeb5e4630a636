"""A table for a folder that has none, from what the names of its files and folders say."""

from __future__ import annotations

import contextlib
import csv
import io
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ....errors import BenchError
from ...formats.samples import Wanted
from ...formats.signal_files import open_samples
from ...names import natural, words
from ..role_names import TOOL_WORD, is_class
from .folders import name_kind

KINDS_OPENED = 200
_TOOL_NAME = re.compile(rf"(?i)(({TOOL_WORD}|unit)[ _#-]?(\d[\d_-]*|[a-z]\d*)|[tc][_-]?\d+)")
_YEAR_FIRST = re.compile(
    r"(?<!\d)(?P<year>(?:19|20)\d\d)[._-]?(?P<month>0\d|1[0-2])[._-]?(?P<day>[0-3]\d)"
    r"(?:[._ T-]?(?P<hour>[0-2]\d)[._h-]?(?P<minute>[0-5]\d)(?:[._m-]?(?P<second>[0-5]\d))?)?(?!\d)"
)
_DAY_FIRST = re.compile(
    r"(?<!\d)(?P<day>[0-3]\d)\.(?P<month>0\d|1[0-2])\.(?P<year>(?:19|20)\d\d)"
    r"(?:[._ -](?P<hour>[0-2]\d)[._h-]?(?P<minute>[0-5]\d)(?:[._m-]?(?P<second>[0-5]\d))?)?(?!\d)"
)


@dataclass(frozen=True)
class Listing:
    columns: dict[str, list[str]]
    set_apart: list[str]  # files of another shape

    @property
    def text(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(self.columns)
        for file, *others in zip(*self.columns.values(), strict=True):
            # A spreadsheet would take a cell that starts with one of these for a formula.
            writer.writerow([f"./{file}" if file[0] in "=+-@" else file, *(cell.lstrip("=+-@") for cell in others)])
        return text.getvalue()


def list_recordings(folder: Path, files: list[str]) -> Listing:
    """The column `tool` is left empty unless the names plainly give it."""
    kept = _of_the_usual_shape(folder, files)
    levels = _levels(kept)
    class_level, labels = _classes(levels)
    folder_levels = [names for names in levels[:-1] if names != labels] or [[""] * len(kept)]
    folders = ["/".join(filter(None, names)) for names in zip(*folder_levels, strict=True)]
    tools = _tools(levels, class_level)
    possible_tools = None
    if labels is not None and tools not in levels[:-1]:  # in Inner_Bearing_700_T1, neither number need be a bearing's
        possible_tools, tools = tools, None
    if tools is None and labels is None and len(set(folders)) == 1 and _count_in_one_series(levels[-1]):
        tools = [PurePosixPath(folders[0]).name or folder.resolve().name] * len(kept)

    columns = {"file": kept, "tool": tools or [""] * len(kept)}
    if tools is None and len(set(folders)) > 1:
        columns["folder"] = folders
    marks = possible_tools or [re.split(r"[_ -]", name)[0] for name in levels[-1]]
    if tools is None and marks != labels and 1 < len(set(marks)) < len(kept):
        columns["in_name"] = marks
    if labels is None:
        columns |= _order(levels[-1], tools or columns.get("folder") or columns.get("in_name") or folders)
        columns["wear"] = [""] * len(kept)
    else:
        columns["label"] = labels
        numbers = [re.findall(r"\d+(?:\.\d+)?", name) for name in levels[class_level]]
        if class_level < len(levels) - 1 and all(len(found) == 1 for found in numbers):
            columns["setting"] = [number for (number,) in numbers]
    return Listing(columns, sorted(set(files) - set(kept), key=natural))


def _of_the_usual_shape(folder: Path, files: list[str]) -> list[str]:
    """The files with the commonest number of columns. One is opened for each kind of name."""
    kinds = defaultdict(list)
    for file in files:
        kinds[name_kind(file)].append(file)
    if not 1 < len(kinds) <= KINDS_OPENED:
        return files
    widths = {kind: _width(folder / alike[0]) for kind, alike in kinds.items()}
    counts: Counter[int] = Counter()
    for kind, width in widths.items():
        counts[width] += len(kinds[kind]) if width else 0
    usual = max(counts, key=lambda width: (counts[width], width))
    return [file for file in files if widths[name_kind(file)] == usual]


def _width(path: Path) -> int:
    """0 for a file that cannot be read as it is."""
    with contextlib.suppress(BenchError):
        columns = open_samples(path, Wanted(peek=True)).columns
        return sum(1 for column in columns if column.name or not column.is_empty)
    return 0


def _levels(files: list[str]) -> list[list[str]]:
    """Each file's name at each depth: its folders from the top, then its own name without an ending."""
    paths = list(map(PurePosixPath, files))
    depth = max(len(path.parent.parts) for path in paths)
    folders = [[*path.parent.parts, *[""] * depth][:depth] for path in paths]
    names = [path.stem if re.search(r"[^\d.]", path.suffix) else path.name for path in paths]
    return [*map(list, zip(*folders, strict=True)), names]


def _classes(levels: list[list[str]]) -> tuple[int, list[str] | None]:
    """The first level whose names hold words for faults, and each file's class; or -1 and None."""
    for level, names in enumerate(levels):
        worded = [re.findall(r"[^\W\d_]+", name) for name in names]
        in_all = set(worded[0]).intersection(*worded)
        labels = [" ".join(word for word in own if word not in in_all) for own in worded]
        classes = set(labels) - {""}
        if len(classes) > 1 and any(map(is_class, classes)):
            if level == len(levels) - 1 and all(map(is_class, classes)):  # a file's name has other words too
                labels = [" ".join(filter(is_class, label.split())) or label for label in labels]
            return level, labels
    return -1, None


def _tools(levels: list[list[str]], class_level: int) -> list[str] | None:
    """The deepest folders that are named like tools, or else such a word in every file's name."""
    for level in reversed(range(len(levels) - 1)):
        names = levels[level]
        if not all(map(_TOOL_NAME.fullmatch, names)):
            continue
        above = [levels[each] for each in range(level) if each != class_level]
        is_reused = len(set(zip(names, *above, strict=True))) > len(set(names))
        return None if is_reused else names
    found = [_tool_in(name) for name in levels[-1]]
    above = [names for level, names in enumerate(levels[:-1]) if level != class_level]
    is_reused = len(set(zip(found, *above, strict=True))) > len(set(found))
    return found if all(found) and not is_reused else None


def _tool_in(name: str) -> str:
    """`T1` of `T1_cut3`, and `tool_2` of `tool_2_007`. A bare `c3` may count cuts."""
    found = re.search(rf"(?i)(?<![^\W_])(({TOOL_WORD}|unit)[ _#-]?(\d+|[a-z](?![a-z]))|t\d+|^c\d+(?=[ _-]))", name)
    return found[0] if found else ""


def _count_in_one_series(names: list[str]) -> bool:
    """Whether the names differ in nothing but one number, or a time."""
    return len({re.sub(r"\d+(?=\D*$)", "", _YEAR_FIRST.sub("0", name)) for name in names}) == 1


def _order(names: list[str], tools: list[str]) -> dict[str, list[str]]:
    """A column of the times or the numbers in the names, if those put each tool's files in order."""
    stamps = [_YEAR_FIRST.search(name) or _DAY_FIRST.search(name) for name in names]
    times = ["{year}-{month}-{day} {hour}:{minute}:{second}".format(**each.groupdict("00")) for each in stamps if each]
    if len(set(zip(tools, times, strict=False))) == len(names):
        return {"recorded": times}
    numbers = [
        re.findall(r"\d+", words(name).replace(words(tool), "", 1)) for name, tool in zip(names, tools, strict=True)
    ]
    if not all(numbers):
        return {}
    last = [str(int(found[-1])) for found in numbers]
    if len(set(zip(tools, last, strict=True))) == len(names):
        return {"order": last}
    if len(set(zip(tools, map(tuple, numbers), strict=True))) < len(names):
        return {}
    counts: Counter[str] = Counter()  # the names are in their natural order
    order = []
    for tool in tools:
        counts[tool] += 1
        order.append(str(counts[tool]))
    return {"order": order}
