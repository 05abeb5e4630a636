"""What a run produced. Every score and figure is derived from this, so a report never trains."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from .errors import BenchError
from .folder import MANIFEST, files_in, publish, settled
from .records import RunRecord
from .scoring import frames
from .scoring.across import Across, across_datasets
from .scoring.plugin_metrics import measured_entries
from .scoring.standings import Standings
from .scoring.table import Record, tables_of

FORMAT = 1
FRAMES = ("predictions", "fits", "folds", "noisy")


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """A run's record (run.json), its predictions, and what its fits and folds were. See docs/outputs.md."""

    record: RunRecord
    predictions: pd.DataFrame
    fits: pd.DataFrame
    folds: pd.DataFrame
    noisy: pd.DataFrame
    replay: pd.DataFrame = field(default_factory=pd.DataFrame)
    censored: pd.DataFrame = field(default_factory=pd.DataFrame)
    importances: pd.DataFrame = field(default_factory=pd.DataFrame)

    @cached_property
    def legacy(self) -> dict[str, Any]:
        if isinstance(self.record, dict):
            return self.record
        record: dict[str, Any] = json.loads(json.dumps(self.record.to_json()))
        for entry in record["entries"]:
            entry["inputs"] = "+".join(entry["inputs"])
        return record

    def __repr__(self) -> str:
        return f"<Results: {len(self.legacy['entries'])} leaderboard rows, {len(self.predictions)} predictions>"

    @cached_property
    def standings(self) -> list[Standings]:
        """The scores and verdicts of each data set, task and split."""
        return [Standings.of(table) for table in tables_of(self.legacy, self.predictions, self.folds)]

    @cached_property
    def across(self) -> list[Across]:
        """The mean ranks of each task and split that was run on several data sets."""
        return across_datasets(self.standings)

    @cached_property
    def entries(self) -> list[Record]:
        """The record's entries, with the values of plugins' metrics."""
        return measured_entries(standings.table for standings in self.standings)

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """One row for each data set, task, split and method."""
        return frames.leaderboard(self.standings, self.entries, self.fits)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """Each method against the best and against the clock."""
        return frames.comparisons(self.standings)

    @cached_property
    def per_tool(self) -> pd.DataFrame:
        """Each method's error on each tool."""
        return frames.per_tool(self.standings)

    @cached_property
    def robustness(self) -> pd.DataFrame:
        """Scores on test recordings with added noise; empty for a run without noise."""
        levels = self.noisy.groupby("snr_db", sort=False) if len(self.noisy) else ()
        noisy = {snr_db: map(Standings.of, tables_of(self.legacy, rows, self.folds)) for snr_db, rows in levels}
        return frames.robustness(self.standings, noisy)

    def save(self, folder: str | Path, also: Callable[[Path], None] | None = None) -> list[Path]:
        """Store the results in place of the folder's last run, all or nothing, with any files that `also` writes."""

        def write(draft: Path) -> None:
            for name in FRAMES:
                if name != "noisy" or len(self.noisy):
                    getattr(self, name).to_parquet(draft / f"{name}.parquet", index=False, compression="zstd")
            if also:
                also(draft)
            outputs = [*files_in(draft), MANIFEST]
            record = {"format": FORMAT, **self.legacy, "entries": self.entries, "outputs": outputs}
            (draft / MANIFEST).write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")

        return publish(Path(folder), write)

    @classmethod
    def load(cls, folder: str | Path) -> Results:
        """Open the output folder of a run."""
        folder = Path(folder)
        with settled(folder):
            record = _read_record(folder)
            has_noise = "noisy.parquet" in record["outputs"]
            stored = {name: _read_frame(folder / f"{name}.parquet") for name in FRAMES if name != "noisy" or has_noise}
        stored.setdefault("noisy", stored["predictions"].iloc[:0].assign(snr_db=0.0))
        del record["format"], record["outputs"]
        return cls(record, **stored)


def _read_record(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        raise BenchError(f"{folder} holds no results: there is no {MANIFEST}. Give the --out folder of a `bench run`.")
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        newer = record["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _damaged(path) from error
    if newer:
        writer = record.get("versions", {}).get("wearbench", "of a later release")
        raise BenchError(
            f"{path} has format version {record['format']}, from wearbench {writer}. "
            f"This release reads up to format version {FORMAT}. Upgrade wearbench."
        )
    if not {"study", "datasets", "tables", "entries", "outputs"} <= record.keys():
        raise _damaged(path)
    return record


def _read_frame(path: Path) -> pd.DataFrame:
    try:
        return pd.read_parquet(path)
    except (OSError, ValueError) as error:
        raise _damaged(path) from error


def _damaged(path: Path) -> BenchError:
    state = "is damaged, or was not written by wearbench" if path.exists() else "is missing"
    return BenchError(f"{path} {state}. Run the study again: its finished jobs come from the cache.")
