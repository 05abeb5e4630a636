"""A reference: published rows that a later run can be ranked among. It keeps sums for each tool, and no recording."""

from __future__ import annotations

import gzip
import json
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from importlib import resources
from pathlib import Path

import numpy as np
import pandas as pd

from ..errors import BenchError, did_you_mean
from ..records import (
    ROW_KEY,
    SHIPPED_REFERENCE,
    TOTAL_COLUMNS,
    DatasetRecord,
    EntryRecord,
    ReferenceRow,
    RunRecord,
    Sketch,
    TableRecord,
)
from ..scoring.standings import Standings
from . import Results
from .joined import apart

FORMAT = 1
FILE = "reference.json.gz"
ROUNDING = 1e-5  # the most by which two sketches of the same numbers differ


@dataclass(frozen=True, eq=False)
class Reference:
    record: RunRecord
    totals: pd.DataFrame

    @classmethod
    def find(cls, given: str | Path) -> Reference:
        """The one that ships with wearbench, a packed file, or the rows that a results folder ran itself."""
        if given == SHIPPED_REFERENCE:
            return cls.load(Path(str(resources.files("benchmark_studies") / FILE)))
        path = Path(given).expanduser()
        if not path.exists():
            hint = did_you_mean(str(given), [SHIPPED_REFERENCE])
            raise BenchError(
                f'There is no reference "{given}".{hint} Give the word {SHIPPED_REFERENCE}, a file from '
                "`bench reference pack`, or the --out folder of a run."
            )
        return cls.of(Results.load(path)) if path.is_dir() else cls.load(path)

    @classmethod
    def of(cls, results: Results) -> Reference:
        own, _, _ = apart(results)
        every = [standings for standings in own.standings if standings.methods]
        if not every:
            raise BenchError("These results have no score of their own to publish.")
        if not all(standings.table.record.fingerprint for standings in every):
            raise BenchError("These results are from an earlier release, with no fingerprint. Run the study again.")
        record = replace(
            own.record,
            study=replace(own.record.study, parts=()),
            datasets={each.table.record.dataset: _bare(each.table.data) for each in every},
            tables=tuple(standings.table.record for standings in every),
            entries=tuple(_published(each, method) for each in every for method in each.table.entries),
            reference=None,
        )
        return cls(record, pd.concat([rows for each in every for rows in _totals(each)], ignore_index=True))

    @classmethod
    def load(cls, path: Path) -> Reference:
        try:
            stored = json.loads(gzip.decompress(path.read_bytes()))
            if stored["format"] <= FORMAT:
                return cls(RunRecord.from_json(stored["record"]), pd.DataFrame(stored["totals"])[TOTAL_COLUMNS])
        except (gzip.BadGzipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
            raise BenchError(f"{path} is damaged, or was not written by `bench reference pack`.") from error
        raise BenchError(f"{path} is from a later release of wearbench. Upgrade wearbench.")

    def save(self, path: Path) -> None:
        stored = {"format": FORMAT, "record": self.record.to_json(), "totals": self.totals.to_dict("list")}
        packed = gzip.compress(json.dumps(stored, separators=(",", ":")).encode(), mtime=0)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.partial")
        draft.write_bytes(packed)
        draft.replace(path)

    @property
    def results(self) -> Results:
        """Its rows alone, with all their scores and verdicts."""
        return Results(self.record, pd.DataFrame(), pd.DataFrame(), pd.DataFrame(), totals=self.totals)

    def loaded_by(self, dataset: str) -> str:
        """The name, with options, that gives one of its data sets."""
        return self.record.datasets[dataset].run_as or dataset

    def plus(self, other: Reference, name: str) -> Reference:
        """With the rows of another, which must be new, and have been run on the same tables."""
        tables = {table.key: table for table in self.record.tables}
        for table in other.record.tables:
            refusal = f"Cannot add {name}: its table {', '.join(table.key)}"
            if table.key not in tables:
                raise BenchError(f"{refusal} is not in the reference. Run it with --against and plain names.")
            inputs = self.record.datasets[table.dataset].inputs, other.record.datasets[table.dataset].inputs
            unlike = [*unlike_test(tables[table.key], table.fingerprint, table.labels), *unlike_inputs(*inputs)]
            if unlike:
                raise BenchError(f"{refusal} differs from the reference in {', '.join(unlike)}.")
        methods = {entry.method for entry in self.record.entries}
        if twice := [entry.method for entry in other.record.entries if entry.method in methods]:
            raise BenchError(f'Cannot add {name}: "{twice[0]}" is published already. Run it under another name.')
        record = replace(self.record, entries=(*self.record.entries, *other.record.entries))
        return Reference(record, pd.concat([self.totals, other.totals], ignore_index=True))


def unlike_test(published: TableRecord, fingerprint: str, labels: Sketch) -> list[str]:
    """What would make a score on these folds and labels another test than the published one."""
    if fingerprint != published.fingerprint:
        return ["the folds"]
    return [] if _alike(labels, published.labels) else ["the labels"]


def unlike_inputs(published: Mapping[str, Sketch], own: Mapping[str, Sketch]) -> list[str]:
    """The inputs that differ, or that only one of two data sets has."""
    return [name for name in {**published, **own} if not _alike(published.get(name, ()), own.get(name, ()))]


def _alike(a: Sketch, b: Sketch) -> bool:
    return len(a) == len(b) and np.allclose(a, b, rtol=0, atol=ROUNDING)


def _bare(data: DatasetRecord) -> DatasetRecord:
    """Without all that names a recording or a file."""
    return replace(data, files={}, notes=(), findings=(), suspicions=())


def _published(standings: Standings, method: str) -> EntryRecord:
    def known(figures: Mapping[str, float]) -> dict[str, float]:
        return {name: value for name, value in figures.items() if not np.isnan(value)}

    entry = standings.table.entries[method]
    row = ReferenceRow(name=method, metrics={}, costs={})
    if standing := standings.methods.get(method):
        entry = standing.entry
        row = replace(row, metrics=known(standing.metrics), costs=known(asdict(standings.costs[method])))
    reason = "It failed when the reference was run." if entry.status == "failed" else entry.reason
    return replace(entry, reason=reason, log="", hyperparameters=(), reference=row)


def _totals(standings: Standings) -> Iterator[pd.DataFrame]:
    table = standings.table
    for method, scored in table.scored.items():
        place = {name: getattr(scored, name) for name in ("seed", "repeat", "fold")}
        rows = pd.DataFrame({**place, "tool": np.array(table.tools)[scored.tool], "rows": 1, "predicted": 0})
        if table.classes:
            by_truth = rows.assign(label=scored.y_true, loss=scored.y_true != scored.y_pred)
            rows = pd.concat([by_truth, rows.assign(label=scored.y_pred, rows=0, loss=False, predicted=1)])
        else:
            rows = rows.assign(label=0, loss=(scored.y_true - scored.y_pred) ** 2)
        sums = rows.astype({"loss": float}).groupby([*place, "tool", "label"], as_index=False).sum()
        yield sums.assign(**dict(zip(ROW_KEY, table.entries[method].key, strict=True)))[TOTAL_COLUMNS]
