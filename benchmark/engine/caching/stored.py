"""Arrays in the cache: written a recording at a time, named by their content, and memory-mapped by the workers."""

from __future__ import annotations

import functools
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array
from ...cache import Cache


@dataclass(frozen=True)
class Stored:
    """An array in the cache. It travels to a worker as its path, and is mapped there."""

    path: Path
    dtype: str
    shape: tuple[int, ...]

    def __call__(self) -> Array:
        return _mapped(self)


@functools.lru_cache(maxsize=64)
def _mapped(stored: Stored) -> Array:
    return np.asarray(np.memmap(stored.path, stored.dtype, "r", shape=stored.shape))


class Writer:
    """Appends recordings' items to a file, which ends up named by its content."""

    def __init__(self, cache: Cache) -> None:
        self.cache, self.path = cache, cache.scratch("arrays")
        self.file, self.hashed = self.path.open("wb"), hashlib.sha256()
        self.counts: list[int] = []

    def add(self, items: Array) -> None:
        self.last, content = items, items.tobytes()
        self.file.write(content)
        self.hashed.update(content)
        self.counts.append(len(items))

    def finish(self) -> dict[str, Any]:
        self.file.close()
        name = self.hashed.hexdigest()
        self.path.replace(self.cache.path("arrays", name))
        return {"sha256": name, "dtype": self.last.dtype.str, "item": self.last.shape[1:], "counts": self.counts}

    def close(self) -> None:
        self.path.unlink(missing_ok=True)
        self.file.close()
