"""A view's items for some rows, of which each may have any number."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from .windowing import Windowing


@dataclass(frozen=True)
class Ragged:
    """A view of some rows: row i has the items `values[start[i]:stop[i]]`.

    `values` is shared by all folds and holds other rows' items too. Read it only through these rows' own positions.
    """

    open: Callable[[], Array]
    start: Array
    stop: Array
    names: tuple[str, ...]  # of the channels or features
    windowing: Windowing | None = None  # None for ready-made features

    @property
    def values(self) -> Array:
        return self.open()

    def take(self, rows: Array) -> Ragged:
        return replace(self, start=self.start[rows], stop=self.stop[rows])

    def slide(self, length: int, stride: int = 1) -> tuple[Array, Array]:
        """Where each run of `length` items starts in `values`, and its row. A shorter row gives one run."""
        counts = np.maximum(self.stop - self.start - length, 0) // stride + 1
        owner = np.repeat(np.arange(len(counts)), counts)
        within = np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts)
        return self.start[owner] + within * stride, owner

    def items(self) -> tuple[Array, Array]:
        """A copy of these rows' items, and the row of each."""
        index, owner = self.slide(1)
        return self.values[index], owner

    def sequences(self, steps: int) -> tuple[Array, Array]:
        """Positions (sequences × steps) of consecutive items, and the row of each. A short row repeats its first."""
        starts, owner = self.slide(steps)
        ends = np.minimum(starts + steps, self.stop[owner])
        return np.maximum(ends[:, None] + np.arange(-steps, 0), starts[:, None]), owner
