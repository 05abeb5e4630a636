"""Rows: what a method is fitted on, and what it predicts."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..arrays import Array
from ..data.dataset import wear_states
from ..grouping import deal, later_part
from .views import Windowing

Value = TypeVar("Value")


@dataclass(frozen=True)
class Ragged:
    """A view of some rows: row i has the items `values[start[i]:stop[i]]`.

    `values` is shared by all folds and holds other rows' items too. Read it only through these rows' own positions.
    """

    open: Callable[[], Array]
    start: Array
    stop: Array
    names: tuple[str, ...]  # of the channels or features
    cut: Windowing | None = None  # None for ready-made features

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


@dataclass(frozen=True)
class Rows:
    """Rows of a data set, sorted by tool and order. Each array has one value a row.

    Inputs that the method was not given are None or empty. Rows to be predicted have no label: their `y` is NaN.
    """

    tool: Array
    recording: Array
    order: Array  # NaN where recordings have no order
    group: Array  # rows of one group stay on one side of an inner fold
    target: Array  # in the fold's target domain; all false where it has none
    y: Array  # wear or class index; NaN for an unlabelled row
    wear: Array  # behind `y`, for `wear` and `state`
    interpolated: Array  # the label was not measured, but lies between two of these rows' measurements
    clock: Array | None = None
    settings: Mapping[str, Array] = field(default_factory=dict)  # numbers or text
    pooled: Ragged | None = None  # the features view, where it is the method's view or `history` needs it
    sensors: Ragged | None = None  # the method's view
    states: tuple[float, ...] = ()  # turn `wear` into `y`; empty for other tasks than `state`
    classified: bool = False  # `y` is a class index
    forward: bool = False  # inner folds hold out the later part of each tool's life, not groups

    @classmethod
    def new(cls, tool: Array, recording: Array, order: Array) -> Rows:
        """Rows without labels or inputs, grouped by tool."""
        nothing, never = np.full(len(tool), np.nan), np.zeros(len(tool), bool)
        return cls(tool, recording, order, np.unique(tool, return_inverse=True)[1], never, nothing, nothing, never)

    def __len__(self) -> int:
        return len(self.tool)

    @cached_property
    def features(self) -> Array:
        """Rows × features, unscaled. Ready-made features may hold NaN."""
        assert self.pooled is not None, "These rows carry no features view."
        return np.asarray(self.pooled.values[self.pooled.start], dtype=float)

    @property
    def labelled(self) -> Array:
        return ~np.isnan(self.y)

    @property
    def measured(self) -> Array:
        return self.labelled & ~self.interpolated

    @cached_property
    def first(self) -> Array:
        """For each row, the position of its tool's first row among these."""
        begins = np.flatnonzero(np.r_[True, self.tool[1:] != self.tool[:-1]])
        return np.repeat(begins, np.diff(np.r_[begins, len(self)]))

    def lives(self) -> list[Array]:
        """The positions of each tool's rows, earliest first."""
        return np.split(np.arange(len(self)), np.unique(self.first)[1:])

    def take(self, rows: Array) -> Rows:
        """Some of the rows, by mask or rising positions. Interpolated labels are made anew, from those rows alone."""
        parts = {name: getattr(self, name) for name in self.__dataclass_fields__}
        changes: dict[str, Any] = {name: part[rows] for name, part in parts.items() if isinstance(part, np.ndarray)}
        changes |= {name: part.take(rows) for name, part in parts.items() if isinstance(part, Ragged)}
        taken = replace(self, settings={name: value[rows] for name, value in self.settings.items()}, **changes)
        return taken.interpolate(taken.interpolated)

    def interpolate(self, missing: Array) -> Rows:
        """The same rows, where each `missing` one that lies between two measurements of its tool is labelled."""
        if not missing.any():
            return self
        wear = np.where(missing, np.nan, self.wear)
        for life in self.lives():
            known, wanted = life[~np.isnan(wear[life])], life[missing[life]]
            if len(known) and len(wanted):
                wear[wanted] = np.interp(self.order[wanted], self.order[known], wear[known], np.nan, np.nan)
        y = wear_states(wear, self.states) if self.states else wear
        return replace(self, y=y, wear=wear, interpolated=missing & ~np.isnan(wear))

    def unlabelled(self) -> Rows:
        nothing = np.full(len(self), np.nan)
        return replace(self, y=nothing, wear=nothing, interpolated=np.zeros(len(self), bool))

    def to_predict(self, test: Array, past: Array) -> tuple[Rows, Array]:
        """The `test` rows without labels, among their tools' earlier rows from `past`; and where they stand."""
        last = np.full(len(self), -np.inf)
        np.fmax.at(last, self.first[test], self.order[test])
        positions = np.r_[test, past[self.order[past] <= last[self.first[past]]]]
        rising = np.argsort(positions, kind="stable")
        return self.unlabelled().take(positions[rising]), np.argsort(rising)[: len(test)]

    def folds(self, count: int, seed: int) -> list[tuple[Array, Array]]:
        """Positions (train, validation) of up to `count` inner folds, grouped as the outer ones are.

        Each side has a measured row; score on those alone. With one group there is nothing to hold out, and no fold.
        """
        if self.forward:
            held = [later_part(self.tool, self.order, 1 / max(count, 3))]
        else:
            strata = self.y if self.classified else np.where(self.labelled, 0.0, np.nan)
            dealt = deal(self.group, np.where(self.measured, strata, np.nan), count, np.random.default_rng(seed))
            held = [dealt == fold for fold in range(count)]
        usable = (mask for mask in held if self.measured[mask].any() and self.measured[~mask].any())
        return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in usable]

    def once(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Compute something from these rows once, and share it between the trials of a search."""
        memory: dict[Hashable, Value] = vars(self).setdefault("_memory", {})
        if key not in memory:
            memory[key] = compute()
        return memory[key]
