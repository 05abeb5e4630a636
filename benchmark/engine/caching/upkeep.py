"""The cache's sizes, and pruning. Only files with the names that the engine gives are ever removed."""

from __future__ import annotations

import re
import shutil
import time
from pathlib import Path

from ...cache import Cache
from ...errors import BenchError

KINDS = {
    "jobs": "predictions of finished jobs",
    "arrays": "features, windows and scalograms",
    "views": "indexes of those arrays",
    "shared": "work that jobs share, such as teachers",
    "facts": "checksums of large files, and imports",
    "logs": "logs of failed methods",
    "data": "downloaded data sets, which are never pruned",
}
OWN_NAME = re.compile(r"[0-9a-f]{32}(\.log|\.lock)?|[0-9a-f]{64}")
DAY = 86400  # seconds


def sizes(cache: Cache) -> dict[str, tuple[int, int]]:
    """The entries and the bytes of each kind."""
    entries = {kind: _entries(cache, kind) for kind in KINDS}
    return {kind: (len(paths), sum(map(_bytes, paths))) for kind, paths in entries.items()}


def prune(cache: Cache, days: float) -> tuple[int, int]:
    """Remove what no run has used for this many days. Returns the entries and the bytes that went."""
    if cache.sweep():
        raise BenchError(f"A run is using the cache at {cache.root}. Prune it when that run has ended.")
    before = time.time() - days * DAY
    dated = (path for kind in KINDS if kind not in ("arrays", "data") for path in _entries(cache, kind))
    old = {path for path in dated if path.stat().st_mtime < before}
    kept = (cache.read("views", path.name, touch=False) for path in _entries(cache, "views") if path not in old)
    indexed = {index["sha256"] for index in kept if isinstance(index, dict)}
    old |= {path for path in _entries(cache, "arrays") if path.name not in indexed}
    freed = sum(map(_bytes, old))
    for path in old:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    return len(old), freed


def _entries(cache: Cache, kind: str) -> list[Path]:
    return [path for path in (cache.root / kind).glob("*") if kind == "data" or OWN_NAME.fullmatch(path.name)]


def _bytes(path: Path) -> int:
    return sum(file.stat().st_size for file in (path.rglob("*") if path.is_dir() else [path]) if file.is_file())
