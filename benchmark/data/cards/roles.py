"""Gives a table's columns their roles: tool, order, settings, labels and features."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ...errors import BenchError
from ..columns import STANDARD_COLUMNS
from ..formats.tables import FileTable
from ..formats.text.cells import BLANKS, TOTALS, looks_numeric
from ..names import as_text, is_pattern, named_like
from ..wording import counted, some
from .card import Columns, Meaning
from .identities import checked_names, fault_labels, identities, plain_names, require_filled
from .progress import Progress, counts_rows, read_progress

WITH_UNIT = r"[$€£]? ?[+-]?\d+([.,]\d+)? ?[^\d]{0,10}"
YES = ("true", "yes", "y", "1", "1.0", "x", "failed", "broken", "ja", "wahr")
NO = ("false", "no", "n", "0", "0.0", "censored", "suspended", "running", "ok", "nein", "falsch", *BLANKS)


@dataclass(frozen=True)
class Cast:
    """A table in the standard columns of `Dataset`, still in the file's order, and what else a `Dataset` takes."""

    table: pd.DataFrame
    notes: tuple[str, ...]
    fields: dict[str, Any] = field(default_factory=dict)


def cast(table: FileTable, columns: Columns, meaning: Meaning, reserved: Collection[str] = ()) -> Cast:
    """Apply the roles. A pattern of features passes over `reserved` columns, as it does over those with a role."""
    if table.cells.empty:
        raise BenchError(f"{table.source} has no rows.")
    refuse_totals(table)
    wear = _find_all(table, columns.wear)
    features = _features(table, columns, reserved)
    settings = _settings(table, columns)
    clocks = {role: name for role in ("order", "clock") if (name := getattr(columns, role))}
    targets = named_like(columns.targets, table.names)
    inputs = [*features, *settings.values(), *named_like(clocks.values(), table.names)]
    if both := set(targets).intersection(inputs):
        raise BenchError(f'{table.source}: "{min(both)}" is the label, so it cannot also be an input. Remove one use.')

    standard = identities(table, columns)
    tool = standard["tool"]
    times = {role: time for role, name in clocks.items() if (time := read_progress(table, role, name, tool))}
    plain_clocks = {role: table.find_one(name) for role, name in clocks.items() if role not in times}
    life = [table.find_one(columns.rul)] if columns.rul else []
    categories = _find_all(table, columns.categories)
    numeric = [own for own in settings.values() if own not in categories and _is_numeric_setting(table, own)]
    numbers = table.numbers([*wear, *life, *plain_clocks.values(), *numeric, *features])

    notes = [*_wear_notes(numbers[wear]), *(time.assumed for time in times.values() if time.assumed)]
    standard |= {role: require_filled(table, clocks[role], time.values) for role, time in times.items()}
    standard |= {role: require_filled(table, own, numbers[own]) for role, own in plain_clocks.items()}
    if wear:
        standard["wear"] = numbers[wear].max(axis=1, skipna=False)
    if life:
        standard["rul"] = numbers[life[0]]
    if columns.label:
        standard["label"], label_notes = fault_labels(table, columns.label, meaning)
        notes += label_notes
    if columns.failed:
        standard["failed"] = _yes_or_no(table, columns.failed).groupby(tool).transform("any")
    elif meaning.failed:
        standard["failed"] = pd.Series(True, index=table.cells.index)

    finite = numbers.mask(np.isinf(numbers))
    others = _other_columns(table, finite, settings, used={*features, *targets, *standard})
    fields = {
        "settings": tuple(map(_free_name, settings)),
        "features": finite[features] if features else None,
        "order_is_row": counts_rows(table, columns.order),
        **_meaning_fields(meaning, standard.get("label")),
        **_clock_fields(times.get("order"), times.get("clock")),
    }
    return Cast(pd.DataFrame(standard | others), tuple(notes), fields)


def refuse_totals(table: FileTable) -> None:
    totals = as_text(table.cells.iloc[-3:, 0]).str.fullmatch(TOTALS)
    if totals.any():
        row = totals.idxmax()
        raise BenchError(
            f"{table.source}, row {row} looks like totals. Remove it, or set last_row: {row - 1} in the card."
        )


def is_numeric(table: FileTable, name: str) -> bool:
    """Whether most of a column's filled cells are numbers."""
    column = table.cells[table.find_one(name)]
    if pd.api.types.is_numeric_dtype(column):
        return True
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    return bool(table.filled(name).map(looks_numeric).astype(bool).mean() > 0.5)


def _is_numeric_setting(table: FileTable, name: str) -> bool:
    """A setting with only some numbers is an error, as one typo would make it a category."""
    column = table.cells[name]
    if pd.api.types.is_numeric_dtype(column) or isinstance(column.dtype, pd.CategoricalDtype):
        return is_numeric(table, name)
    text = table.filled(name)
    numeric = text.map(looks_numeric).astype(bool)
    if numeric.any() and not numeric.all():
        row = numeric.idxmin()
        advice = table.hint or "Mend the cell or, if these are names, list the column under categories:."
        raise BenchError(f'{table.at(row, name)} is "{text[row]}", though other rows have numbers. {advice}')
    if len(text) and not numeric.any() and text.str.fullmatch(WITH_UNIT).all():
        raise BenchError(
            f'{table.at(text.index[0], name)} is "{text.iloc[0]}". '
            "Take the unit out of the cells or, if these are names, list the column under categories:."
        )
    return bool(numeric.any())


def _other_columns(
    table: FileTable, numbers: pd.DataFrame, settings: dict[str, str], used: set[str]
) -> dict[str, pd.Series]:
    """The settings, and the columns that no role has used, for splits to group by."""
    columns = {}
    for name in table.unique_names:
        if name not in used and name not in settings.values():
            columns[_free_name(name)] = numbers[name] if name in numbers else plain_names(table, name)
    for name, own in settings.items():
        columns[_free_name(name)] = numbers[own] if own in numbers else checked_names(table, own)
    return columns


def _meaning_fields(meaning: Meaning, labels: pd.Series | None) -> dict[str, Any]:
    classes = meaning.classes
    if not classes and meaning.blank and labels is not None and meaning.blank in labels.to_numpy():
        classes = (meaning.blank,)  # it comes first, as the healthy class does
    unit = meaning.unit or ""
    return {"unit": unit, "states": meaning.states, "classes": classes, "limit": meaning.limit, "cap": meaning.cap}


def _clock_fields(order: Progress | None, clock: Progress | None) -> dict[str, Any]:
    return {
        "order_is_date": order is not None and order.is_date,
        "clock_is_date": clock is not None and clock.is_date,
        "clock_unit": clock.unit if clock else "",
    }


def _free_name(name: str) -> str:
    """No column may pass for a standard one by its name alone."""
    return f"{name}_column" if name in STANDARD_COLUMNS else name


def _find_all(table: FileTable, wanted: Collection[str]) -> list[str]:
    """The file's names for these, each once."""
    return list(dict.fromkeys(name for each in wanted for name in table.find(each)))


def _features(table: FileTable, columns: Columns, reserved: Collection[str]) -> list[str]:
    with_roles = columns.model_copy(update={"features": ()}).named
    taken = set(named_like([*with_roles, *reserved], table.names))
    found = []
    for wanted in columns.features:
        free = [name for name in table.find(wanted) if name not in taken or not is_pattern(wanted)]
        if not free:
            raise BenchError(f'{table.source}: every column that fits the features "{wanted}" has another role.')
        found += free
    return list(dict.fromkeys(found))


def _settings(table: FileTable, columns: Columns) -> dict[str, str]:
    """Each setting's name in the card, and its name in the file."""
    names: dict[str, str] = {}
    for wanted in (*columns.settings, *columns.categories):
        for own in table.find(wanted):
            names.setdefault(own, own if is_pattern(wanted) else wanted)
    return {name: own for own, name in names.items()}


def _yes_or_no(table: FileTable, name: str) -> pd.Series:
    text = table.text(name).str.lower()
    unread = ~text.isin([*YES, *NO])
    if unread.any():
        row = unread.idxmax()
        raise BenchError(
            f'{table.at(row, name)} is "{table.text(name)[row]}". Write yes for a tool that ran to its end, or else no.'
        )
    return text.isin(YES)


def _wear_notes(wear: pd.DataFrame) -> Iterator[str]:
    known = wear.notna()
    empty = wear.columns[~known.any()]
    partly = known.any(axis=1) & ~known.all(axis=1)
    if len(empty) and known.any(axis=None):
        yield f"The wear column {some(empty)} is empty, so no recording counts as measured. Remove it from the card."
    elif partly.any():
        yield (
            f"Wear is empty in some of its columns ({some(wear.columns[~known[partly].all()])}) for "
            f"{counted(partly.sum(), 'recording')}, in row {some(wear.index[partly])}. They count as unmeasured."
        )
