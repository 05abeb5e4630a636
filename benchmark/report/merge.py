"""Join the results of several runs, where their rows can be ranked together."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from ..errors import BenchError
from ..results import FRAMES, Results
from ..scoring.table import ROW_KEY, TABLE_KEY, Record, grouped, key_of
from . import words

Key = tuple[str, ...]
STATUSES = ("ok", "failed", "skipped")  # of one row in several runs, the earliest status is kept


def merge(runs: Mapping[str, Results]) -> Results:
    """One report's results from runs by name. A row that differs between two is kept twice, with its run's name."""
    datasets, tables = _datasets(runs), _tables(runs)
    entries: dict[Key, Record] = {}
    kept: dict[Key, pd.DataFrame] = {}  # each row's predictions, under its name in the report
    versions: dict[Key, list[str]] = {}  # the names in the report of each row of the runs
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in FRAMES}
    noisy: dict[tuple[Key, float], pd.DataFrame] = {}
    for name, run in runs.items():
        predictions, fits, with_noise = (grouped(frame, ROW_KEY) for frame in (run.predictions, run.fits, run.noisy))
        for entry in run.legacy["entries"]:
            key = key_of(entry, ROW_KEY)
            entry = {"budget": run.legacy["study"]["budget"], **entry}
            if entry["status"] != "ok":
                entries[key] = min(entries.get(key, entry), entry, key=lambda each: STATUSES.index(each["status"]))
                continue
            table, own, known = key[:-1], predictions[key], versions.setdefault(key, [])
            names = itertools.chain(known, _names(entry["method"], name))
            method = next(each for each in names if (*table, each) not in kept or _same(kept[*table, each], own))
            known.append(method)
            if (*table, method) in kept:
                entry = _with_metrics_of(entries[*table, method], entry)
            else:
                kept[*table, method] = own.assign(method=method)
                parts["fits"] += [fits[key].assign(method=method)] if key in fits else []
            entries[*table, method] = {**entry, "method": method}
            for snr_db, rows in with_noise[key].groupby("snr_db", sort=False) if key in with_noise else ():
                noisy.setdefault(((*table, method), snr_db), rows.assign(method=method))
        parts["folds"].append(run.folds)
    parts["predictions"], parts["noisy"] = list(kept.values()), list(noisy.values())
    frames = {name: pd.concat(rows, ignore_index=True) if rows else pd.DataFrame() for name, rows in parts.items()}
    frames["folds"] = frames["folds"].drop_duplicates(ignore_index=True)
    record = {**_provenance(runs), "datasets": datasets, "tables": tables, "entries": list(entries.values())}
    return Results(record, **frames)


def _names(method: str, run: str) -> Iterator[str]:
    """What a row may be called. A run that is itself a merge may have taken the first few."""
    yield from (method, f"{method} ({run})")
    yield from (f"{method} ({run}, {number})" for number in itertools.count(2))


def _same(a: pd.DataFrame, b: pd.DataFrame) -> bool:
    # Which probability columns a run has depends on its other data sets.
    a, b = (rows.drop(columns="method").dropna(axis=1, how="all").reset_index(drop=True) for rows in (a, b))
    return bool(a.equals(b))


def _with_metrics_of(kept: Record, twin: Record) -> dict[str, Any]:
    return {**kept, **{name: twin.get(name, {}) | kept.get(name, {}) for name in ("metrics", "metric_errors")}}


def _datasets(runs: Mapping[str, Results]) -> dict[str, Record]:
    found: dict[str, tuple[str, Record]] = {}
    for name, run in runs.items():
        for dataset, data in run.legacy["datasets"].items():
            first, known = found.setdefault(dataset, (name, data))
            if known["checksum"] != data["checksum"]:
                files = sorted({file for file, _ in known["files"].items() ^ data["files"].items()})
                cause = f"the files differ: {words.listing(files, 3)}" if files else "its table or options differ"
                raise BenchError(
                    f'Cannot rank {first} and {name} together: the data of "{dataset}" is not the same ({cause}). '
                    "Run both on the same data, or report them apart."
                )
            found[dataset] = first, {**known, "classes": data["classes"] | known["classes"]}
    return {dataset: data for dataset, (_, data) in found.items()}


def _tables(runs: Mapping[str, Results]) -> list[Record]:
    found: dict[Key, tuple[str, Record]] = {}
    for name, run in runs.items():
        for table in run.legacy["tables"]:
            key = key_of(table, TABLE_KEY)
            first, known = found.setdefault(key, (name, table))
            if not known["folds"]:
                found[key] = name, table
            elif table["folds"] and table["folds"] != known["folds"]:
                raise BenchError(
                    f"Cannot rank {first} and {name} together: the folds of {', '.join(key)} are not the same, so the "
                    "methods were trained or tested on other rows. Run both with one release, or report them apart."
                )
    return [table for _, table in found.values()]


def _provenance(runs: Mapping[str, Results]) -> dict[str, Any]:
    records = [run.legacy for run in runs.values()]
    return {
        "command": "\n".join(dict.fromkeys(record["command"] for record in records)),
        **{name: _joined([record[name] for record in records]) for name in ("study", "versions", "hardware")},
        "seconds": sum(record["seconds"] for record in records),
        "jobs": {name: sum(record["jobs"][name] for record in records) for name in records[0]["jobs"]},
    }


def _joined(records: list[Record]) -> Record:
    """Lists are united, and other values that differ are named in turn."""

    def distinct(values: Iterable[Any]) -> list[Any]:
        return list({repr(value): value for value in values}.values())

    joined: dict[str, Any] = {}
    for name in dict.fromkeys(name for record in records for name in record):
        values = distinct(record[name] for record in records if name in record)
        if all(isinstance(value, list) for value in values):
            joined[name] = distinct(item for value in values for item in value)
        else:
            joined[name] = values[0] if len(values) == 1 else words.listing(map(str, values))
    return joined
