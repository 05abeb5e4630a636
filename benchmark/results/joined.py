"""Sets published rows beside a run's own, and takes them out again."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ..records import EntryRecord
from . import Results


def with_published(results: Results, entries: Sequence[EntryRecord], totals: pd.DataFrame) -> Results:
    """The results with these rows after their own.

    Where a name is taken, the published row gives way, in every table alike. The published baselines stay the ones
    that all rows are set against, whatever the run itself calls a baseline.
    """
    joined = {entry.table_key for entry in entries}
    own = [replace(each, baseline=False) if each.table_key in joined else each for each in results.record.entries]
    taken = {entry.method for entry in own if entry.table_key in joined}
    every_name = taken | {entry.method for entry in entries}
    names = {name: _free(name, every_name) for name in taken}
    published = [replace(entry, method=names.get(entry.method, entry.method)) for entry in entries]
    record = replace(results.record, entries=(*own, *published))
    return replace(results, record=record, totals=_renamed(totals, names))


def apart(results: Results) -> tuple[Results, list[EntryRecord], pd.DataFrame]:
    """A run's own results; and its published rows with their totals, under the names that they were published by."""
    entries = results.record.entries
    names = {entry.method: entry.reference.name for entry in entries if entry.reference}
    published = [replace(entry, method=entry.reference.name) for entry in entries if entry.reference]
    record = replace(results.record, entries=tuple(entry for entry in entries if not entry.reference))
    return replace(results, record=record, totals=pd.DataFrame()), published, _renamed(results.totals, names)


def _free(name: str, taken: set[str]) -> str:
    while name in taken:
        name = f"{name} (published)"
    return name


def _renamed(totals: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    return totals.assign(method=totals["method"].map(lambda name: names.get(name, name))) if len(totals) else totals
