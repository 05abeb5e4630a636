"""Results on disk, in format 2: a Parquet file for each frame, and run.json with the record and their checksums."""

import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import BenchError
from ..folder import MANIFEST, files_in, publish, settled
from ..records import RunRecord
from . import format1
from .refusals import damaged, not_of_this_run

FORMAT = 2
ALWAYS = ("predictions", "fits", "folds")  # the others are stored where they have rows
FRAMES = (*ALWAYS, "noisy", "replay", "censored", "importances", "totals")


def save(
    folder: Path, record: RunRecord, frames: Mapping[str, pd.DataFrame], also: Callable[[Path], None] | None
) -> list[Path]:
    def write(draft: Path) -> None:
        listed = {}
        for name, frame in frames.items():
            if name in ALWAYS or len(frame):
                path = draft / f"{name}.parquet"
                frame.to_parquet(path, index=False, compression="zstd")
                listed[name] = {"rows": len(frame), "sha256": _checksum(path)}
        if also:
            also(draft)
        manifest = {"format": FORMAT, **record.to_json(), "frames": listed, "outputs": [*files_in(draft), MANIFEST]}
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")

    return publish(folder, write)


def load(folder: Path) -> tuple[RunRecord, dict[str, pd.DataFrame]]:
    with settled(folder):
        manifest = _read_manifest(folder)
        try:
            if manifest["format"] == 1:
                frames = {name: _read_frame(folder, name) for name in format1.frames_of(manifest)}
                return format1.migrated(folder, manifest, frames)
            listed = {name: manifest["frames"][name] for name in FRAMES if name in (*ALWAYS, *manifest["frames"])}
            frames = {name: _checked(folder, name, **facts) for name, facts in listed.items()}
            return RunRecord.from_json(manifest), frames
        except BenchError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise damaged(folder / MANIFEST) from error


def _read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        raise BenchError(f"{folder} holds no results: there is no {MANIFEST}. Give the --out folder of a `bench run`.")
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        newer = manifest["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(path) from error
    if newer:
        writer = manifest.get("versions", {}).get("wearbench", "of a later release")
        raise BenchError(
            f"{path} has format version {manifest['format']}, from wearbench {writer}. "
            f"This release reads up to format version {FORMAT}. Upgrade wearbench."
        )
    return manifest


def _read_frame(folder: Path, name: str) -> pd.DataFrame:
    path = folder / f"{name}.parquet"
    try:
        return pd.read_parquet(path)
    except (OSError, ValueError) as error:
        raise damaged(path) from error


def _checked(folder: Path, name: str, rows: int, sha256: str) -> pd.DataFrame:
    path = folder / f"{name}.parquet"
    frame = _read_frame(folder, name)
    if len(frame) != rows:
        raise not_of_this_run(path, f"it has {len(frame):,} rows, where that run wrote {rows:,}")
    if _checksum(path) != sha256:
        raise not_of_this_run(path, "its checksum differs, so it is from another run or was changed")
    return frame


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
