"""Arrays in the cache: written a recording at a time, named by their content, and memory-mapped by the workers."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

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


@dataclass(frozen=True)
class Index:
    """What the cache knows of a stored view, as JSON."""

    sha256: str  # of its array, which is also that file's name
    dtype: str
    item: Sequence[int]  # the shape of one
    counts: Sequence[int]  # the items of each recording
    names: Sequence[str]
    seconds: float  # that one recording took to compute


class Writer:
    """Appends recordings' items to a file, which ends up named by its content."""

    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self.path = cache.scratch("arrays")
        self.file = self.path.open("wb")
        self.hashed = hashlib.sha256()
        self.counts: list[int] = []
        self.seconds: list[float] = []
        self.form: tuple[str, tuple[int, ...]] | None = None  # the type and shape of an item

    def suits(self, items: Array) -> bool:
        return self.form in (None, (items.dtype.str, items.shape[1:]))

    def add(self, items: Array, seconds: float = 0.0, counts: Sequence[int] | None = None) -> None:
        """The items of one recording, or of several with these `counts`."""
        self.form = items.dtype.str, items.shape[1:]
        content = items.tobytes()
        self.file.write(content)
        self.hashed.update(content)
        self.counts += [len(items)] if counts is None else counts
        self.seconds.append(seconds)

    def finish(self, names: Sequence[str]) -> Index:
        """Its time is the median, since a worker's first recording also pays for imports."""
        assert self.form is not None
        self.file.close()
        name = self.hashed.hexdigest()
        if not self.cache.holds_array(name):  # a whole copy may be mapped by a worker, and is left alone
            self.cache.keep(self.path, "arrays", name)
        return Index(name, *self.form, self.counts, names, float(np.median(self.seconds)))

    def close(self) -> None:
        self.file.close()
        self.path.unlink(missing_ok=True)
