"""What a table's columns appear to be."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ....errors import BenchError
from ...formats.tables import FileTable
from ...formats.text.cells import LOOKS_LIKE_TIME
from ...formats.timing import is_named_as_time
from ...names import named_like, words
from ..identities import plain_names
from ..role_names import NUMBER, ROLE_NAMES, TOOL_WORD, has_role, is_class
from ..roles import NO, YES, is_numeric

Roles = dict[str, list[str]]

MOST_CLASSES = 20
FEWEST_SAMPLES = 32  # in one recording of a log
MOST_OFFERED = 8
_SPECIMEN_WORD = re.compile(rf"\b(({TOOL_WORD}|hob|broach) ?(ref|kennung|uid|tag)?|barcode|rfid)$")
_TOOL_IN_NAME = re.compile(
    r"(?i)(?<![^\W_])"
    r"((t|c|tool|cutter|insert|drill|werkzeug|wz|刀具?|工具)[ _#-]?\d+|(tool|cutter)[ _-]?[a-z])(?![^\W_])"
)


@dataclass(frozen=True)
class ToolGuess:
    column: str | None  # None where it is in doubt
    candidates: list[str]


def guess_roles(table: FileTable, features: Sequence[str] = ()) -> Roles:
    """For each role, the columns whose names suggest it and whose cells suit it."""
    told_features = set(named_like([name for name in features if name != "*"], table.names))
    free = [name for name in table.unique_names if name not in told_features]
    roles = {}
    for role in ROLE_NAMES:
        roles[role] = [name for name in free if has_role(name, role) and _suits(table, name, role)]
        free = [name for name in free if name not in roles[role]]
    roles["label"] += [name for name in free if _holds_classes(table, name)]
    return roles


def guess_tool(table: FileTable, roles: Roles, features: Sequence[str] = ()) -> ToolGuess:
    """The tool's column, only where no other could be meant. A wrong one would flatter every score."""
    named = [name for name in roles["tool"] if _count(table, name)]
    units = [name for name in roles["unit"] if _count(table, name) > 1]
    others = _unexplained_names(table, roles, features)
    repeating = [name for name in others if _count(table, name) < len(table.cells)]
    candidates = list(dict.fromkeys([*named, *units, *repeating, *others]))[:MOST_OFFERED]
    if named:
        first = named[0]
        agree = all(_lies_within(table, first, name) and _lies_within(table, name, first) for name in named[1:])
        nest = all(_lies_within(table, first, name) or _lies_within(table, name, first) for name in units)
        tells_apart = _count(table, first) > 1 or not (units or repeating)
        grouped = any(_SPECIMEN_WORD.search(words(name)) and _groups(table, name, first) for name in others)
        return ToolGuess(first if agree and nest and tells_apart and not grouped else None, candidates)
    # An experiment may well reuse a tool. A case or a unit is one, unless something else groups them.
    if len(units) == 1 and re.match(r"case|unit|engine", words(units[0])):
        is_sure = not any(_lies_within(table, units[0], name) for name in repeating)
        return ToolGuess(units[0] if is_sure else None, candidates)
    return ToolGuess(None, candidates)


def possible_settings(table: FileTable, roles: Roles, features: Sequence[str] = ()) -> list[str]:
    """Columns with no role that take a few values."""
    most = min(len(table.cells) // 2, 50)
    return [name for name in _without_role(table, roles, features) if 1 < _count(table, name) <= most][:MOST_OFFERED]


def guess_tool_columns(table: FileTable, roles: Roles, files: Collection[str]) -> list[str]:
    """The card's `tool_columns`, if the table has a column of rising wear for each tool."""
    if not (roles["order"] or roles["clock"] or roles["date"]) or len(roles["tool"]) == 1:
        return []
    in_file_names = {token for name in files for token in re.split(r"[\W_]+", name) if not token.isdigit()}
    shared = {*roles["order"], *roles["clock"], *roles["date"], *roles["settings"]}
    names = [name for name in table.unique_names if name not in shared and is_numeric(table, name)]
    names = [name for name in names if name in in_file_names or _TOOL_IN_NAME.search(name)]
    if len(names) < 2 or not set(roles["wear"]) <= set(names) or not all(_rises(table, name) for name in names):
        return []
    patterns = {_TOOL_IN_NAME.sub("{tool}", name, count=1) for name in names}
    pattern = patterns.pop()
    return [pattern] if not patterns and pattern != "{tool}" else names


def guess_by(table: FileTable, roles: Roles, *, rate_is_told: bool) -> list[str]:
    """The columns that tell recordings apart, if the table is a log with a row for each sample."""
    if not (rate_is_told or any(map(is_named_as_time, table.names))):
        return []
    recordings = [name for name in table.unique_names if re.fullmatch(rf"(recording|file|take){NUMBER}", words(name))]
    for name in [*roles["order"], *recordings, *roles["unit"]]:
        cells = table.cells[name]
        if not 1 < cells.nunique() <= len(cells) / FEWEST_SAMPLES:
            continue
        repeats_in = [tool for tool in roles["tool"][:1] if not _lies_within(table, name, tool)]
        return [*repeats_in, name]
    return []


def _suits(table: FileTable, name: str, role: str) -> bool:
    if role in ("wear", "rul", "rate"):
        return not _holds_words(table, name)
    if role in ("order", "start", "end", "clock", "date"):
        return not _holds_words(table, name) or bool(LOOKS_LIKE_TIME.match(table.filled(name).iloc[0]))
    if role == "failed":
        return bool(table.filled(name).str.lower().isin([*YES, *NO]).all())
    if role == "settings":  # a measured speed or load differs in every row, and is a sensor's
        return _count(table, name) <= max(12, len(table.cells) / 2)
    return True


def _count(table: FileTable, name: str) -> int:
    return int(table.filled(name).nunique())


def _holds_words(table: FileTable, name: str) -> bool:
    top = FileTable(table.cells[[name]].head(200), table.source)
    return len(top.filled(name)) > 0 and not is_numeric(top, name)


def _holds_classes(table: FileTable, name: str) -> bool:
    if not _holds_words(table, name) or re.match(r"file|path|folder", words(name)):
        return False
    values = table.filled(name).unique()
    if not 1 < len(values) <= min(MOST_CLASSES, len(table.cells) - 1):
        return False
    return has_role(name, "wear") or 2 * sum(map(is_class, values)) >= len(values)


def _without_role(table: FileTable, roles: Roles, features: Sequence[str]) -> list[str]:
    taken = {name for names in roles.values() for name in names}
    taken.update(named_like([name for name in features if name != "*"], table.names))
    return [name for name in table.unique_names if name not in taken]


def _unexplained_names(table: FileTable, roles: Roles, features: Sequence[str]) -> list[str]:
    """Columns of words or serial numbers that have no role."""
    names = _without_role(table, roles, features)
    naming = [name for name in names if _is_named_as_a_number(name) or _holds_words(table, name)]
    return [name for name in naming if _count(table, name) > 1 and not _names_files(table, name)]


def _is_named_as_a_number(name: str) -> bool:
    return bool(re.search(r"\b(id|no|nr|number|serial)$", words(name)) or _SPECIMEN_WORD.search(words(name)))


def _groups(table: FileTable, outer: str, inner: str) -> bool:
    return _count(table, outer) < _count(table, inner) and _lies_within(table, inner, outer)


def _names_files(table: FileTable, name: str) -> bool:
    return bool(table.text(name).head(10).str.contains(r"\.[A-Za-z]\w{1,6}$|\d\.\d+\.\d+\.\d").all())


def _lies_within(table: FileTable, inner: str, outer: str) -> bool:
    """Whether rows that share a value of one column also share that of the other."""
    return bool((plain_names(table, outer).groupby(plain_names(table, inner)).nunique() == 1).all())


def _rises(table: FileTable, name: str) -> bool:
    try:
        values = table.numbers([name]).iloc[:, 0].dropna()
    except BenchError:
        return False
    return len(values) < 2 or bool(values.iloc[-1] > values.iloc[0])
