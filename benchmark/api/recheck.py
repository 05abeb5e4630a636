"""Runs some of a reference's rows again, to see whether today's code still gives what was published."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .. import registry
from ..errors import BenchError
from ..options import parse
from ..plugins import using
from ..records import EntryRecord
from ..results import Results
from ..results.reference import Reference
from ..scoring.standings import Standings
from ..scoring.tools import ToolTotals
from ..study import Part, Study
from .joining import Copies
from .runs import run_study


@dataclass(frozen=True)
class Rechecked:
    """A published row's first seed, and the same again."""

    entry: EntryRecord
    published: float  # the ranking metric
    now: float  # NaN where it no longer runs
    change: float  # the largest in any tool's error, as a share of the tools' mean error; for classes, of its rows
    trouble: str = ""


def recheck(study: Study, *, sample: int, seed: int, seconds: float) -> list[Rechecked]:
    """Train a random sample of rows anew, with an empty cache.

    study: gives the reference, the machine, and any data sets, tasks and methods to draw from.
    seconds: only rows that took no longer than this are drawn.
    """
    assert study.against is not None
    reference = Reference.find(study.against)
    if "gpu" not in reference.record.hardware:
        study = study.model_copy(update={"device": "cpu"})
    with using(study.plugins), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        copies = Copies(reference, study)
        cells = list(_repeatable(reference, study, seconds))
        checked: list[Rechecked] = []
        for index in np.random.default_rng(seed).permutation(len(cells)):
            standings, entry = cells[index]
            if len(checked) < sample and (dataset := copies.if_present(entry.dataset)):
                named = {"tasks": entry.task, "splits": [entry.split], "methods": {entry.method: entry.run_as}}
                if entry.baseline:
                    named["methods"] = entry.method
                part = Part.model_validate({"datasets": [dataset], "trials": entry.trials, **named})
                again = {"parts": (part,), "budget": entry.budget, "cache_dir": Path(cache), "out": None}
                checked.append(_compared(standings, entry, run_study(study.model_copy(update=again))))
    if not checked:
        raise BenchError(
            f"No published row can be run again here in {seconds:g} s. Allow more --seconds, name other rows, or set "
            f"BENCH_DATA. {' '.join(copies.lacking.values())}".strip()
        )
    return checked


def _repeatable(reference: Reference, study: Study, seconds: float) -> Iterator[tuple[Standings, EntryRecord]]:
    named = {name: getattr(study, f"{name}s") for name in ("dataset", "task", "method")}
    named = {name: values for name, values in named.items() if f"{name}s" in study.model_fields_set}
    for standings in reference.results.standings:
        for method, rows in standings.table.tested.items():
            entry = standings.table.entries[method]
            fits = len(set(zip(rows.repeat, rows.fold, strict=True)))
            quick = fits * standings.costs[method].fit_seconds <= seconds
            known = registry.methods.entries.get(parse(entry.run_as).name) if entry.run_as else None
            if not (quick and known and all(getattr(entry, name) in values for name, values in named.items())):
                continue
            # Little could move a constant, and another processor's rounding is enough to move a network.
            if "method" in named or not (method == standings.table.constant or known.network):
                yield standings, entry


def _compared(published: Standings, entry: EntryRecord, results: Results) -> Rechecked:
    (standings,) = results.standings
    then = published.methods[entry.method].totals
    runs = len(then.rows) // entry.seeds  # those of the first seed come first
    then = ToolTotals(then.rows[:runs], then.loss[:runs], None if then.predicted is None else then.predicted[:runs])
    if entry.method not in standings.methods:
        return Rechecked(entry, then.score.value, np.nan, np.inf, standings.table.entries[entry.method].reason)
    now = standings.methods[entry.method].totals
    scale = 1.0 if standings.table.classes else then.tool_errors.mean()
    change = np.abs(now.tool_errors - then.tool_errors).max() / (scale or 1)
    # Rows can go to another wrong class, which no tool's error rate shows.
    of_score = abs(now.score.value - then.score.value) if standings.table.classes else 0
    return Rechecked(entry, then.score.value, now.score.value, float(max(change, of_score)))
