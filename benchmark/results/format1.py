"""Opens results in format 1, which left much to be understood from names, and had no checksums of its files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .. import registry
from ..records import FIT_KEY, ROW_KEY, TABLE_KEY, RunRecord
from ..scoring.standings import Standings
from ..scoring.table import grouped, tables_of
from .refusals import not_of_this_run

Stored = Mapping[str, Any]
Frames = dict[str, pd.DataFrame]
BASELINES = ("dummy", "clock")
SUSPICION = "May give the "  # wear or fault away
COPY = "a duplicate of the tested recording"


def frames_of(manifest: Stored) -> list[str]:
    return ["predictions", "fits", "folds", *(["noisy"] if "noisy.parquet" in manifest["outputs"] else [])]


def migrated(folder: Path, manifest: Stored, frames: Frames) -> tuple[RunRecord, Frames]:
    _check_rows(folder, manifest, frames)
    if "noisy" in frames:
        frames = {**frames, "noisy": frames["noisy"].assign(fault="noise", channel="", amount=np.nan)}
    record = RunRecord.from_json(_record(manifest, frames))
    _check_scores(folder, record, frames)
    return record, frames


def _record(manifest: Stored, frames: Frames) -> Stored:
    datasets = {
        name: {**data, "suspicions": [finding for finding in data["findings"] if finding.startswith(SUSPICION)]}
        for name, data in manifest["datasets"].items()
    }
    folds = grouped(frames["folds"], TABLE_KEY)
    predictions = grouped(frames["predictions"], TABLE_KEY)
    tables = {}
    for table in manifest["tables"]:
        key = _key(table, TABLE_KEY)
        kind = registry.tasks[table["task"]].kind
        tables[key] = {
            **table,
            "kind": kind,
            "unit": "" if kind.is_classification else datasets[table["dataset"]]["unit"],
            "holds_out": _held_out(table, folds[key], predictions[key]) if key in predictions else "",
            "by": "condition" if table["split"].startswith("loco") and "by=condition" in table["split"] else "",
            "advice": "Remove one of the two copies, and run again." if COPY in table["leak"] else "",
        }
    entries = []
    for entry in manifest["entries"]:
        table = tables[_key(entry, TABLE_KEY)]
        inputs = [name for name in entry["inputs"].split("+") if name]
        understood = {
            "inputs": inputs,
            "trials": entry["trials"] or 0,
            "budget": entry.get("budget", manifest["study"]["budget"]),
            "leaky": table["leaky"],
            "leak": table["leak"],
            "warnings": _warnings(datasets[entry["dataset"]], inputs),
            "baseline": entry["method"] in BASELINES,
        }
        entries.append(entry | understood)
    return {**manifest, "format": 2, "datasets": datasets, "tables": list(tables.values()), "entries": entries}


def _warnings(data: Stored, inputs: list[str]) -> list[str]:
    """A suspicion names ready-made features or settings."""

    def bears(suspicion: str) -> bool:
        if any(feature in suspicion for feature in data.get("features", ())):
            return "sensors" in inputs or "history" in inputs
        return "settings" in inputs

    return list(filter(bears, data["suspicions"]))


def _held_out(table: Stored, folds: pd.DataFrame, predictions: pd.DataFrame) -> str:
    if not ((folds["train"] > 0) & (folds["test"] > 0)).any():
        return "tools"
    if not table["leaky"]:
        return "later recordings"
    return "windows" if predictions["window"].notna().any() else "recordings"


def _key(stored: Stored, names: list[str]) -> tuple[str, ...]:
    return tuple(stored[name] for name in names)


def _rows_by_fit(frame: pd.DataFrame) -> pd.Series:
    return frame.reindex(columns=FIT_KEY).groupby(FIT_KEY).size()


def _check_rows(folder: Path, manifest: Stored, frames: Frames) -> None:
    """Every fit has predictions, and every method of a table the same number in each fold, with noise too."""
    path = folder / "predictions.parquet"
    counts = _rows_by_fit(frames["predictions"])
    scored = {_key(entry, ROW_KEY) for entry in manifest["entries"] if entry["status"] == "ok"}
    if {key[: len(ROW_KEY)] for key in counts.index} != scored:
        raise not_of_this_run(path, "it holds other methods or tables")
    if set(counts.index) != set(_rows_by_fit(frames["fits"]).index):
        raise not_of_this_run(path, "it holds other folds or seeds than fits.parquet")
    if (counts.groupby([*TABLE_KEY, "repeat", "fold"]).nunique() > 1).any():
        raise not_of_this_run(path, "some methods lack rows that others have")
    for rows in grouped(frames.get("noisy", pd.DataFrame()), ["snr_db"]).values():
        with_noise = _rows_by_fit(rows)
        if (with_noise != counts.reindex(with_noise.index)).any():
            raise not_of_this_run(folder / "noisy.parquet", "it holds other rows than predictions.parquet")


def _check_scores(folder: Path, record: RunRecord, frames: Frames) -> None:
    """The predictions give the counts and scores of that run's leaderboard.csv, as far as it can still be read."""
    try:
        board = pd.read_csv(folder / "leaderboard.csv", dtype=dict.fromkeys(ROW_KEY, str))
        written = board.set_index(ROW_KEY)[["n", "rmse", "macro_f1"]].astype(float).to_dict("index")
    except (OSError, KeyError, ValueError):
        return
    every_frame = dict.fromkeys(("noisy", "replay", "censored", "importances", "totals"), pd.DataFrame()) | frames
    for table in tables_of(record, every_frame):
        for method, standing in Standings.of(table).methods.items():
            then = written.get(standing.entry.key)
            if then is None:
                continue
            same_score = np.isclose(then[table.kind.metric], standing.score.value, rtol=1e-4, atol=0)
            if then["n"] != standing.rows or not same_score:
                why = f"its rows for {method} do not give the count and score in leaderboard.csv"
                raise not_of_this_run(folder / "predictions.parquet", why)
