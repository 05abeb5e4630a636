"""Gives a DataFrame's columns their roles, by a card's keys or by their own names."""

from __future__ import annotations

from typing import Any

import pandas as pd

from ...errors import BenchError
from ..formats.tables import FileTable
from ..names import matches, named_like
from ..wording import some
from .card import Columns, Meaning, validated
from .roles import NO, YES, cast, is_numeric

ROLES_BY_NAME = ("recording", "tool", "case", "condition", "capture", "order", "clock", "wear", "label")


def frame_fields(frame: pd.DataFrame | FileTable, given: dict[str, Any]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The arguments of `Dataset.build`, for `Dataset.from_frame`."""
    if not isinstance(frame, pd.DataFrame | FileTable):
        raise BenchError(f"A data set is a name, a card, a DataFrame or a Dataset, not a {type(frame).__name__}.")
    table = frame if isinstance(frame, FileTable) else FileTable.of(frame, "DataFrame")
    meant = {key: value for key, value in given.items() if key in Meaning.model_fields}
    if isinstance(given.get("failed"), str):  # it names a column
        del meant["failed"]
    meaning = validated(Meaning, meant, table.source)
    roles = {role: role for role in ROLES_BY_NAME if role == "tool" or matches(role, table.names)}
    roles |= {key: value for key, value in given.items() if key not in meant}
    columns = validated(Columns, roles, table.source)
    columns = columns.model_copy(update={role: role for role in _ends_by_name(table, columns) if role not in given})

    notes = []
    if "features" not in given:
        taken = set(named_like(columns.named, table.names))
        features = tuple(name for name in table.names if name not in taken and is_numeric(table, name))
        columns = columns.model_copy(update={"features": features})
        if features:
            notes.append(f"Every other column of numbers is taken as a sensor's feature: {some(features, 12)}.")
    found = cast(table, columns, meaning)
    return found.table, {**found.fields, "notes": (*notes, *found.notes), "name": meaning.name or "dataframe"}


def _ends_by_name(table: FileTable, columns: Columns) -> list[str]:
    """Which of `rul` and `failed` are columns that fit their names, and have no other role."""
    free = set(table.names) - set(named_like([name for name in columns.named if name != "*"], table.names))
    roles = [role for role in ("rul", "failed") if free.intersection(named_like([role], table.names))]
    if "failed" in roles and not table.text("failed").str.lower().isin([*YES, *NO]).all():
        roles.remove("failed")
    return roles
