"""The labelled rows of a fold, as members take them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchmark import Array, Rows

FOLDS = 20  # up to this many groups, each is held out alone
FORWARD_FOLDS = 3  # the last third of each life is held out


@dataclass(frozen=True)
class Training:
    """Each array has one entry a row."""

    x: Array
    targets: Array
    measured: Array
    tool: Array  # equal for rows that share a departure from the common model
    fold: Array  # -1 for a row that is never held out

    @classmethod
    def of(cls, rows: Rows, x: Array, targets: Array, seed: int) -> Training:
        """`x` covers all the rows, and `targets` the labelled ones."""
        used, fold = rows.labelled, np.full(len(rows), -1)
        for number, (_, held) in enumerate(rows.folds(FORWARD_FOLDS if rows.forward else FOLDS, seed)):
            fold[held] = number
        # A tool's own departure must not reach across folds, since no prediction can draw on it.
        tool = rows.first * (FOLDS + 1) + fold
        return cls(x[used], targets, rows.measured[used], tool[used], fold[used])

    def thinned(self, limit: int) -> Training:
        """At most `limit` rows. Measured ones come first, and each class has an equal claim."""
        kind = np.where(self.measured, self.targets.argmax(axis=1), -1)
        kinds, counts = np.unique(kind[self.measured], return_counts=True)
        chosen: list[int] = []
        for done, each in enumerate([*kinds[np.argsort(counts, kind="stable")], -1]):
            rows = np.flatnonzero(kind == each)
            room = min(len(rows), (limit - len(chosen)) // max(len(kinds) - done, 1))
            chosen += list(rows[np.linspace(0, len(rows) - 1, room).round().astype(int)])
        return Training(**{name: part[np.sort(chosen)] for name, part in vars(self).items()})

    @property
    def same_tool(self) -> Array:
        return np.asarray(self.tool[:, None] == self.tool)
