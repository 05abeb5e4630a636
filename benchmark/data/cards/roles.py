"""Gives a table's columns their roles: tool, order, settings, labels and features."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...errors import BenchError
from ..dataset import STANDARD_COLUMNS, Dataset, as_text
from ..formats.numbers import BLANKS, looks_numeric
from ..formats.tables import FileTable
from ..names import folded, is_pattern, matches
from ..wording import counted, some
from .card import Columns, Meaning, validated

ROW_ORDER = "row"
TOTALS = r"(?i)(grand )?(totals?|sum|summe|gesamt|mean|average|avg|mittelwert):?"
WITH_UNIT = r"[$€£]? ?[+-]?\d+([.,]\d+)? ?[^\d]{0,10}"
NAMING_ROLES = ("tool", "case", "condition", "recording", "capture")


@dataclass(frozen=True)
class Cast:
    """A table in the standard columns of `Dataset`, still in the file's order and with its row numbers."""

    table: pd.DataFrame
    settings: tuple[str, ...]
    features: pd.DataFrame | None
    notes: tuple[str, ...]

    def build(self, meaning: Meaning, where: str, **fields: Any) -> Dataset:
        try:
            return Dataset.build(
                self.table,
                settings=self.settings,
                features=self.features,
                notes=self.notes,
                unit=meaning.unit or "",
                states=meaning.states,
                classes=meaning.classes,
                **fields,
            )
        except BenchError as error:
            raise BenchError(f"{where}: {error}") from error


def frame_dataset(frame: pd.DataFrame | FileTable, given: dict[str, Any]) -> Dataset:
    """See `Dataset.from_frame`."""
    if not isinstance(frame, pd.DataFrame | FileTable):
        raise BenchError(f"A data set is a name, a card, a DataFrame or a Dataset, not a {type(frame).__name__}.")
    table = frame if isinstance(frame, FileTable) else FileTable.of(frame, "DataFrame")
    meaning = validated(Meaning, {key: given[key] for key in given if key in Meaning.model_fields}, table.source)
    roles = {"tool": "tool"} | {role: role for role in STANDARD_COLUMNS if matches(role, table.names)}
    roles |= {key: given[key] for key in given if key not in Meaning.model_fields}
    columns = validated(Columns, roles, table.source)
    notes: tuple[str, ...] = ()
    if "features" not in given:
        taken = _found(table, columns.named)
        others = table.cells.loc[:, [name not in taken for name in table.names]]
        columns = columns.model_copy(update={"features": tuple(name for name in others if _numeric(table, name))})
        if columns.features:
            notes = (f"Every other column of numbers is taken as a sensor's feature: {some(columns.features, 12)}.",)
    found = cast(table, columns)
    return replace(found, notes=notes + found.notes).build(meaning, table.source, name=meaning.name or "dataframe")


def cast(table: FileTable, columns: Columns, reserved: Collection[str] = ()) -> Cast:
    """Apply the roles. A pattern of features passes over `reserved` columns, as it does over those with a role."""
    if table.cells.empty:
        raise BenchError(f"{table.source} has no rows.")
    _refuse_totals(table)
    wear = _found(table, columns.wear, strict=True)
    features = _features(table, columns, reserved)
    settings = _settings(table, columns)
    targets = {*wear, *_found(table, [columns.label] if columns.label else [])}
    times = {role: name for role in ("order", "clock") if (name := getattr(columns, role))}
    inputs = [*features, *settings.values(), *_found(table, list(times.values()))]
    if both := targets.intersection(inputs):
        raise BenchError(f'{table.source}: "{min(both)}" is the label, so it cannot also be an input. Remove one use.')

    standard = _identities(table, columns)
    counted_times = {
        role: order for role, name in times.items() if (order := _count(table, role, name, standard)) is not None
    }
    read_times = {role: table.find(name)[0] for role, name in times.items() if role not in counted_times}
    categories = _found(table, columns.categories, strict=True)
    numeric = [own for own in settings.values() if own not in categories and _numeric(table, own, setting=True)]
    numbers = table.numbers([*wear, *read_times.values(), *numeric, *features])
    standard |= counted_times | {role: _filled(table, own, numbers[own]) for role, own in read_times.items()}
    inputs_read = numbers.mask(np.isinf(numbers))
    if wear:
        standard["wear"] = numbers[wear].max(axis=1, skipna=False)

    # Other columns stay, for splits to group by. None may pass for a standard column by its name alone.
    used = {*features, *targets, *settings.values(), *standard}
    others = {name: name for name in table.unique_names if name not in used}
    kept = {
        _free_name(name): inputs_read[own] if own in numbers else _names(table, own, checked=own in settings.values())
        for name, own in (others | settings).items()
    }
    return Cast(
        pd.DataFrame(standard | kept),
        tuple(map(_free_name, settings)),
        inputs_read[features] if features else None,
        tuple(_wear_notes(numbers[wear])),
    )


def _free_name(name: str) -> str:
    return f"{name}_column" if name in STANDARD_COLUMNS else name


def _found(table: FileTable, wanted: Collection[str], *, strict: bool = False) -> list[str]:
    """The file's names for these, each once. Unless strict, those that it lacks are passed over."""
    names = table.names
    found = (table.find(each) if strict else [names[place] for place in matches(each, names)] for each in wanted)
    return list(dict.fromkeys(name for group in found for name in group))


def _features(table: FileTable, columns: Columns, reserved: Collection[str]) -> list[str]:
    taken = set(_found(table, [*columns.model_copy(update={"features": ()}).named, *reserved]))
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


def _numeric(table: FileTable, name: str, *, setting: bool = False) -> bool:
    """Whether a column is of numbers. A setting with only some is an error, as one typo would make it a category."""
    column = table.cells[table.find(name)[0]]
    if pd.api.types.is_numeric_dtype(column) or isinstance(column.dtype, pd.CategoricalDtype):
        return bool(pd.api.types.is_numeric_dtype(column))
    text = table.text(name)
    text = text[~text.str.lower().isin(BLANKS)]
    numeric = text.map(looks_numeric).astype(bool)
    if setting and numeric.any() and not numeric.all():
        row = numeric.idxmin()
        advice = table.hint or "Mend the cell or, if these are names, list the column under categories:."
        raise BenchError(f'{table.at(row, name)} is "{text[row]}", though other rows have numbers. {advice}')
    if setting and not numeric.any() and len(text) and text.str.fullmatch(WITH_UNIT).all():
        raise BenchError(
            f'{table.at(text.index[0], name)} is "{text.iloc[0]}". '
            "Take the unit out of the cells or, if these are names, list the column under categories:."
        )
    return bool(numeric.any() and numeric.mean() > 0.5)


def _identities(table: FileTable, columns: Columns) -> dict[str, pd.Series]:
    """The columns that name things."""
    named = {"tool": pd.Series("tool", index=table.cells.index, dtype=str)}
    for role in NAMING_ROLES:
        parts = [_filled(table, name, _names(table, name).replace("", None)) for name in getattr(columns, role)]
        if parts:
            named[role] = parts[0].str.cat(parts[1:], sep=" ") if parts[1:] else parts[0]
    if columns.label:
        named["label"] = _names(table, columns.label)
    if "case" in named and (named["tool"].groupby(named["case"]).nunique() > 1).any():
        named["case"] = named["tool"] + " " + named["case"]  # cases were numbered within each tool
    return named


def _refuse_totals(table: FileTable) -> None:
    if (totals := as_text(table.cells.iloc[-3:, 0]).str.fullmatch(TOTALS)).any():
        row = totals.idxmax()
        raise BenchError(
            f"{table.source}, row {row} looks like totals. Remove it, or set last_row: {row - 1} in the card."
        )


def _names(table: FileTable, column: str, *, checked: bool = True) -> pd.Series:
    """A column of names. One tool under two spellings would be on both sides of a split, so that is an error."""
    names = table.text(column).str.normalize("NFKC").str.replace(r"\s+", " ", regex=True)
    if checked:  # "none" is a usual name for the healthy class, or for a coolant
        names = names.mask(names.str.lower().isin({*BLANKS} - {"none"}), "")
    seen: dict[str, str] = {}
    for row, name in names.drop_duplicates().items() if checked else ():
        key = re.sub(r"^0+(?=\d+$)|(?<=\d)[.,]0+$", "", folded(name))
        if seen.setdefault(key, name) != name:
            raise BenchError(
                f'{table.at(row, column)} is "{name}", and an earlier row has "{seen[key]}". '
                "Spell them alike if they are the same, or more differently if they are not."
            )
    return names


def _filled(table: FileTable, name: str, values: pd.Series) -> pd.Series:
    if (empty := values.isna() | values.isin([np.inf, -np.inf])).any():
        advice = "Fill it in on every row. If the data ends above this row, set last_row: in the card."
        raise BenchError(f"{table.at(empty.idxmax(), name)} is empty. {table.hint or advice}")
    return values


def _count(table: FileTable, role: str, name: str, named: dict[str, pd.Series]) -> pd.Series | None:
    """1, 2, 3 within each tool, where the order is that of the rows or of dates; otherwise None."""
    tool = named["tool"]
    if role != "order":
        return None
    if name == ROW_ORDER and not matches(name, table.names):
        return tool.groupby(tool).cumcount() + 1.0
    text = table.text(name)
    if not text.str.match(r"\d{1,4}([-/.])\d{1,2}\1\d{2,4}(?!\d)").any():
        return None
    dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    if (unread := dates.isna() | ~text.str.match(r"\d{4}")).any():
        raise BenchError(
            f'{table.at(unread.idxmax(), name)} is "{text[unread].iloc[0]}". Write dates as 2024-01-31, '
            f"or set order: {ROW_ORDER} if the rows are in order."
        )
    return dates.groupby(tool).rank(method="min")


def _wear_notes(wear: pd.DataFrame) -> Iterator[str]:
    known = wear.notna()
    if len(empty := wear.columns[~known.any()]) and known.any(axis=None):
        yield f"The wear column {some(empty)} is empty, so no recording counts as measured. Remove it from the card."
    elif (partial := known.any(axis=1) & ~known.all(axis=1)).any():
        yield (
            f"Wear is empty in some of its columns ({some(wear.columns[~known[partial].all()])}) for "
            f"{counted(partial.sum(), 'recording')}, in row {some(wear.index[partial])}. They count as unmeasured."
        )
