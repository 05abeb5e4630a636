"""Brings a table to one row for each recording: from a column for each tool, or from a row for each sample."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ...errors import BenchError
from ..formats.channels import as_card_list
from ..formats.tables import FileTable
from ..formats.text.cells import BLANKS
from ..names import as_text, named_like
from ..wording import counted
from .card import Columns
from .roles import refuse_totals

TOOL, WEAR = "tool", "wear"  # the columns that `one_column_of_wear` makes
_TOOL_FIELD = "{tool}"


def tool_patterns(tool_columns: Sequence[str]) -> list[str]:
    return [name.replace(_TOOL_FIELD, "*") for name in tool_columns]


def one_column_of_wear(table: FileTable, tool_columns: Sequence[str], columns: Columns) -> FileTable:
    """Each tool's column of wear below the last, under `wear`, with its name under `tool`."""
    refuse_totals(table)
    with_roles = set(named_like([name for name in columns.named if name not in (TOOL, WEAR)], table.names))
    tools: dict[str, str] = {}  # by their columns
    for wanted, pattern in zip(tool_columns, tool_patterns(tool_columns), strict=True):
        tools |= {name: _tool_in(name, wanted) for name in table.find(pattern) if name and name not in with_roles}
    if not tools:
        raise BenchError(f"{table.source}: every column that fits tool_columns: has another role.")
    wear = table.numbers(list(tools))
    shared = table.cells.loc[:, [name not in (*tools, TOOL, WEAR) for name in table.names]]
    lives = [shared.assign(**{TOOL: tool, WEAR: wear[name]}) for name, tool in tools.items()]
    cells = pd.concat(lives)
    return replace(table, cells=cells.reset_index(drop=True), file_rows=cells.index.tolist())


def without_rows_after_life(table: FileTable) -> FileTable:
    """Tools live for different times, so the cells below a tool's last measurement stand for no recording."""
    upwards = table.cells[::-1]
    is_within_life = upwards[WEAR].notna().groupby(upwards[TOOL]).cummax()
    return replace(table, cells=table.cells[is_within_life[::-1]])


def one_row_each(table: FileTable, by: Sequence[str], columns: Columns) -> tuple[FileTable, list[str]]:
    """One row for each recording in a log, with only the columns that describe it; and any notes."""
    keys = pd.concat([_filled(table, table.find_one(name)) for name in by], axis=1).dropna()
    if keys.empty:
        raise BenchError(f"{table.source}: {by[0]} is empty in every row. Mend by: in the card.")
    notes = []
    if left_out := len(table.cells) - len(keys):
        notes.append(f"Samples with no {by[0]}, left out: {counted(left_out, 'row')}.")
    recording = keys.groupby(list(keys), sort=False).ngroup()  # for each row of the log
    first_rows = recording.drop_duplicates().index
    described = {name: table.cells.loc[first_rows, name] for name in _constant_columns(table, recording)}

    must_stay = named_like([*columns.tool, *columns.case, *filter(None, [columns.label])], table.names)
    targets = named_like(columns.targets, table.names)
    for name in named_like(columns.named, table.names):
        values = _filled(table, name).loc[recording.index].groupby(recording)
        changes = values.nunique() > 1
        if changes.any() and name in must_stay:
            raise BenchError(
                f"{table.at(first_rows[changes.idxmax()], name)} changes within one {by[0]}. If the values of "
                f"{by[0]} repeat for each {name}, set by: {as_card_list([name, *by])} in the card's signals."
            )
        if changes.any() and name in targets:
            notes.append(f"{name} changes within {counted(int(changes.sum()), 'recording')}. Its last value counts.")
        chosen = values.last() if name in targets else values.first()
        described[name] = chosen.set_axis(first_rows)
    return replace(table, cells=pd.DataFrame(described)), notes


def _constant_columns(table: FileTable, recording: pd.Series) -> list[str]:
    """Those that are the same at the start, in the middle and at the end of every recording."""
    rows = recording.index.to_series().groupby(recording)
    first, *later = (table.cells.loc[rows.quantile(share, interpolation="lower")] for share in (0, 0.5, 1))

    def is_constant(name: str) -> bool:
        return all(list(as_text(cells[name])) == list(as_text(first[name])) for cells in later)

    return list(filter(is_constant, table.unique_names))


def _tool_in(name: str, wanted: str) -> str:
    """The part of a column's name that stands for {tool}; without that field, the whole name."""
    before, field, after = wanted.partition(_TOOL_FIELD)
    found = re.fullmatch(rf"(?i){re.escape(before)}(.+){re.escape(after)}", name)
    return found[1].strip() if field and found else name


def _filled(table: FileTable, name: str) -> pd.Series:
    """A column with NaN for its blanks."""
    cells = table.cells[name]
    return cells if pd.api.types.is_numeric_dtype(cells) else cells.where(~cells.isin(BLANKS))
