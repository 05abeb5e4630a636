"""Join the results of several runs, where their rows can be ranked together."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from ..data.wording import some
from ..errors import BenchError
from ..records import FIXED, ROW_KEY, DatasetRecord, EntryRecord, RunRecord, TableRecord
from ..scoring.table import FAULT_KEY, grouped
from . import Results
from .joined import apart, with_published

Key = tuple[str, ...]
STATUSES = ("ok", "failed", "skipped")  # of one row in several runs, the earliest status is kept
OF_A_ROW = ("predictions", "fits", "noisy", "replay", "censored", "importances")


def merge(runs: Mapping[str, Results]) -> Results:
    """One report's results from runs by name. A row that differs between two is kept twice, with its run's name."""
    taken_apart = {name: apart(run) for name, run in runs.items()}
    merged = _merge_own({name: own for name, (own, _, _) in taken_apart.items()})
    entries: dict[Key, EntryRecord] = {}
    totals: dict[Key, pd.DataFrame] = {}
    for name, (_, published, sums) in taken_apart.items():
        for entry in published:
            if entries.setdefault(entry.key, entry) != entry:
                raise BenchError(
                    f"Cannot rank {name} with the others: it joined another reference, in which {', '.join(entry.key)} "
                    "differs. Run all against one, which trains nothing again."
                )
        totals = grouped(sums, ROW_KEY) | totals
    return with_published(merged, list(entries.values()), _stacked(totals.values())) if entries else merged


def _merge_own(runs: Mapping[str, Results]) -> Results:
    datasets = _datasets(runs)
    tables = _tables(runs)
    rows = _Rows()
    for name, run in runs.items():
        frames = {frame: grouped(run.frames[frame], ROW_KEY) for frame in OF_A_ROW}
        for entry in run.record.entries:
            rows.add(entry, name, {frame: own[entry.key] for frame, own in frames.items() if entry.key in own})
        for key, replayed in frames["replay"].items():
            if key[-1] == FIXED:
                rows.frames["replay"].setdefault(key, replayed)
    joined = {name: _stacked(parts.values()) for name, parts in rows.frames.items()}
    folds = _stacked(run.folds for run in runs.values()).drop_duplicates(ignore_index=True)
    record = replace(_provenance(runs), datasets=datasets, tables=tables, entries=tuple(rows.entries.values()))
    return Results(record, folds=folds, **joined)


class _Rows:
    """The leaderboard's rows so far, under their names in the report."""

    def __init__(self) -> None:
        self.entries: dict[Key, EntryRecord] = {}
        self.frames: dict[str, dict[Key, pd.DataFrame]] = {name: {} for name in OF_A_ROW}
        self._names: dict[Key, list[str]] = {}  # what each row of the runs has been called

    def add(self, entry: EntryRecord, run: str, frames: Mapping[str, pd.DataFrame]) -> None:
        if entry.status != "ok":
            known = self.entries.get(entry.key, entry)
            self.entries[entry.key] = min(known, entry, key=lambda each: STATUSES.index(each.status))
            return
        method = self._name(entry, run, frames["predictions"])
        key = (*entry.table_key, method)
        if key in self.frames["predictions"]:
            entry = _twins(self.entries[key], entry)
        self.entries[key] = replace(entry, method=method)
        for name, rows in frames.items():
            parts = rows.groupby(FAULT_KEY, sort=False, dropna=False) if name == "noisy" else [((), rows)]
            for level, part in parts:
                self.frames[name].setdefault((*key, *map(str, level)), part.assign(method=method))

    def _name(self, entry: EntryRecord, run: str, predictions: pd.DataFrame) -> str:
        """The first name that is free, or that holds the same predictions."""
        known = self._names.setdefault(entry.key, [])
        kept = self.frames["predictions"]

        def suits(name: str) -> bool:
            key = (*entry.table_key, name)
            return key not in kept or _same(kept[key], predictions)

        known.append(next(filter(suits, itertools.chain(known, _names(entry.method, run)))))
        return known[-1]


def _names(method: str, run: str) -> Iterator[str]:
    """What a row may be called. A run that is itself a merge may have taken the first few."""
    yield from (method, f"{method} ({run})")
    yield from (f"{method} ({run}, {number})" for number in itertools.count(2))


def _same(a: pd.DataFrame, b: pd.DataFrame) -> bool:
    # Which probability columns a run has depends on its other data sets.
    a, b = (rows.drop(columns="method").dropna(axis=1, how="all").reset_index(drop=True) for rows in (a, b))
    return bool(a.equals(b))


def _twins(kept: EntryRecord, twin: EntryRecord) -> EntryRecord:
    """One entry for the same predictions. A leak that either run saw stays."""
    return replace(
        kept,
        leaky=kept.leaky or twin.leaky,
        leak=kept.leak or twin.leak,
        warnings=tuple(dict.fromkeys([*kept.warnings, *twin.warnings])),
        metrics=twin.metrics | kept.metrics,
        metric_errors=twin.metric_errors | kept.metric_errors,
    )


def _stacked(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def _datasets(runs: Mapping[str, Results]) -> dict[str, DatasetRecord]:
    found: dict[str, tuple[str, DatasetRecord]] = {}
    for name, run in runs.items():
        for dataset, data in run.record.datasets.items():
            first, known = found.setdefault(dataset, (name, data))
            # A run with no end of life has no replay and no life left, so it cannot disagree on those.
            ends = {(each.limit, each.cap) for each in (known, data)} - {(None, None)}
            if known.checksum != data.checksum or len(ends) > 1:
                files = sorted({file for file, _ in known.files.items() ^ data.files.items()})
                cause = f"the files differ: {some(files, 3)}" if files else "its table or options differ"
                raise BenchError(
                    f'Cannot rank {first} and {name} together: the data of "{dataset}" is not the same ({cause}). '
                    "Run both on the same data with one release, or report them apart."
                )
            found[dataset] = (
                first,
                replace(data if known.limit is None and ends else known, classes=data.classes | known.classes),
            )
    return {dataset: data for dataset, (_, data) in found.items()}


def _tables(runs: Mapping[str, Results]) -> tuple[TableRecord, ...]:
    found: dict[Key, tuple[str, TableRecord]] = {}
    for name, run in runs.items():
        for table in run.record.tables:
            first, known = found.setdefault(table.key, (name, table))
            refusal = f"Cannot rank {first} and {name} together: the"
            if known.folds and table.folds and table.folds != known.folds:
                raise BenchError(
                    f"{refusal} folds of {', '.join(table.key)} are not the same, so the methods were trained or "
                    "tested on other rows. Run both with one release, or report them apart."
                )
            if len({known.late_cost, table.late_cost} - {None}) > 1:
                raise BenchError(
                    f"{refusal} tool changes of {', '.join(table.key)} were replayed at other costs. Run both with one "
                    "--late-cost, which trains nothing again."
                )
            if not known.folds or (known.late_cost is None and table.late_cost is not None):
                found[table.key] = name, table
    every = (table for run in runs.values() for table in run.record.tables)
    unlike = {table.key: table.unlike_reference for table in every if table.unlike_reference}
    return tuple(replace(table, unlike_reference=unlike.get(table.key, ())) for _, table in found.values())


def _provenance(runs: Mapping[str, Results]) -> RunRecord:
    """How the runs were made, without their data sets, tables and entries."""
    records = [run.record for run in runs.values()]
    jobs = [asdict(record.jobs) for record in records]
    joined = {
        "command": "\n".join(dict.fromkeys(record.command for record in records)),
        "study": _joined([asdict(record.study) for record in records]),
        "versions": _joined([record.versions for record in records]),
        "hardware": _joined([record.hardware for record in records]),
        "seconds": sum(record.seconds for record in records),
        "jobs": {name: sum(counts[name] for counts in jobs) for name in jobs[0]},
    }
    reference = next((record.reference for record in records if record.reference), None)
    return replace(RunRecord.from_json(joined | {"datasets": {}, "tables": [], "entries": []}), reference=reference)


def _joined(records: list[dict[str, Any]]) -> dict[str, Any]:
    """Lists are united, and other values that differ are named in turn."""

    def distinct(values: Iterable[Any]) -> list[Any]:
        return list({repr(value): value for value in values}.values())

    joined: dict[str, Any] = {}
    for name in dict.fromkeys(name for record in records for name in record):
        values = distinct(record[name] for record in records if name in record)
        if all(isinstance(value, tuple) for value in values):
            joined[name] = distinct(item for value in values for item in value)
        else:
            joined[name] = values[0] if len(values) == 1 else " and ".join(filter(None, map(str, values)))
    return joined
