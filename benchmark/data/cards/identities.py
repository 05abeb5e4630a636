"""Reads the columns that name things: tools, cases, recordings and fault labels."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from ...errors import BenchError
from ..formats.tables import FileTable
from ..formats.text.cells import BLANKS
from ..names import folded
from ..wording import counted
from .card import Columns, Meaning
from .role_names import is_healthy_class

NAMING_ROLES = ("tool", "case", "condition", "recording", "capture")
UNKNOWN = "unknown"  # as `blank:`, it says that a blank label is no class
_NO_NAME = set(BLANKS) - {"none"}  # "none" is a usual name for the healthy class, or for a coolant


def identities(table: FileTable, columns: Columns) -> dict[str, pd.Series]:
    named = {"tool": pd.Series("tool", index=table.cells.index, dtype=str)}
    for role in NAMING_ROLES:
        parts = [require_filled(table, name, _or_nan(checked_names(table, name))) for name in getattr(columns, role)]
        if parts:
            first, *others = parts
            named[role] = first.str.cat(others, sep=" ") if others else first
    if "case" in named and (named["tool"].groupby(named["case"]).nunique() > 1).any():
        named["case"] = named["tool"] + " " + named["case"]  # cases were numbered within each tool
    return named


def plain_names(table: FileTable, column: str) -> pd.Series:
    return table.text(column).str.normalize("NFKC").str.replace(r"\s+", " ", regex=True)


def checked_names(table: FileTable, column: str) -> pd.Series:
    """A column of names, with "" for a blank."""
    names = plain_names(table, column)
    names = names.mask(names.str.lower().isin(_NO_NAME), "")
    _refuse_two_spellings(table, column, names)
    return names


def fault_labels(table: FileTable, column: str, meaning: Meaning) -> tuple[pd.Series, list[str]]:
    """Each row's class, or "" where it has none; and any notes. A declared class counts even if it looks blank."""
    written = plain_names(table, column)
    declared = {name.lower(): name for name in meaning.classes if name.lower() in _NO_NAME}
    labels = checked_names(table, column).mask(written.str.lower().isin(declared), written.str.lower().map(declared))
    may_be_class = labels == ""
    if meaning.blank == UNKNOWN or not may_be_class.any():
        return labels, []
    if meaning.blank is not None:
        return labels.mask(may_be_class, meaning.blank), []
    sizes = labels[labels != ""].value_counts()
    if sizes.empty:
        return labels, []

    row = may_be_class.idxmax()
    spellings = [f'"{cell}"' if cell else "empty" for cell in written[may_be_class].unique()]
    found = f"{column} is {' or '.join(spellings)} in {counted(int(may_be_class.sum()), 'row')}"
    question = (
        "If they are a class, such as the healthy one, name it in the card: blank: healthy. "
        f"If not, set blank: {UNKNOWN}."
    )
    if len(spellings) > 1:
        question += " If only one spelling is a class, also list that under classes:."
    has_healthy = bool(meaning.classes) or any(map(is_healthy_class, sizes.index))
    if not has_healthy and may_be_class.sum() >= sizes.min():
        raise BenchError(f"{table.source}: {found}, first in row {row}. {question}")
    return labels, [f"{found}, which are not scored. {question}"]


def require_filled(table: FileTable, name: str, values: pd.Series) -> pd.Series:
    empty = values.isna() | values.isin([np.inf, -np.inf])
    if empty.any():
        row = empty.idxmax()
        advice = "Fill it in on every row."
        if empty.loc[row:].all() and not empty.all() and not table.file_rows:
            advice += f" If the data ends above this row, set last_row: {row - 1} in the card."
        raise BenchError(f"{table.at(row, name)} is empty. {table.hint or advice}")
    return values


def _or_nan(names: pd.Series) -> pd.Series:
    return names.where(names != "")


def _refuse_two_spellings(table: FileTable, column: str, names: pd.Series) -> None:
    """One tool under two spellings would be on both sides of a split."""
    seen: dict[str, str] = {}
    for row, name in names.drop_duplicates().items():
        key = re.sub(r"^0+(?=\d+$)|(?<=\d)[.,]0+$", "", folded(name))
        if seen.setdefault(key, name) != name:
            raise BenchError(
                f'{table.at(row, column)} is "{name}", and an earlier row has "{seen[key]}". '
                "Spell them alike if they are the same, or more differently if they are not."
            )
