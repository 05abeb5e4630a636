"""Rows: what a method is fitted on, and what it predicts."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..arrays import Array
from ..data.wear import wear_states
from ..grouping import deal, later_part, run_starts, tool_starts
from .censoring import censoring_weights
from .ragged import Ragged

Value = TypeVar("Value")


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
    y: Array  # a number or a class index; NaN for an unlabelled row
    wear: Array  # NaN where it is unknown
    interpolated: Array  # the label was not measured, but lies between two of these rows' measurements
    at_least: Array  # the life left that a censored row was seen to have; NaN for the others
    inspected: Array  # wear that the row reveals to its tool's later rows; NaN for the others
    clock: Array | None = None
    settings: Mapping[str, Array] = field(default_factory=dict)  # numbers or text
    pooled: Ragged | None = None  # the features view, where it is the method's view or `history` needs it
    sensors: Ragged | None = None  # the method's view
    states: tuple[float, ...] = ()  # turn `wear` into `y`; empty where `y` is not a wear state
    classified: bool = False  # `y` is a class index
    forward: bool = False  # inner folds hold out the later part of each tool's life, not groups
    from_wear: bool = True  # `y` is the wear or its state, and so is interpolated with it

    # What is known of each tool's end. These are labels, so rows to be predicted have none of them.
    age: Array | None = None  # the row's clock, whether or not that is an input
    end: Array | None = None  # its tool's end on that clock; for a censored tool, when it was last seen
    ended: Array | None = None  # its tool reached that end

    @classmethod
    def new(cls, tool: Array, recording: Array, order: Array) -> Rows:
        """Rows without labels or inputs, grouped by tool."""
        nothing = np.full(len(tool), np.nan)
        never = np.zeros(len(tool), bool)
        group = np.unique(tool, return_inverse=True)[1]
        return cls(
            tool,
            recording,
            order,
            group,
            target=never,
            y=nothing,
            wear=nothing,
            interpolated=never,
            at_least=nothing,
            inspected=nothing,
        )

    def __len__(self) -> int:
        return len(self.tool)

    @cached_property
    def features(self) -> Array:
        """Rows × features, unscaled. Ready-made features may hold NaN."""
        return self.features_at(slice(None))

    def features_at(self, positions: Array | slice) -> Array:
        """Those of some rows, without keeping a copy of all."""
        assert self.pooled is not None, "These rows carry no features view."
        return np.asarray(self.pooled.values[self.pooled.start[positions]], dtype=float)

    @property
    def labelled(self) -> Array:
        return ~np.isnan(self.y)

    @property
    def measured(self) -> Array:
        return self.labelled & ~self.interpolated

    @cached_property
    def weights(self) -> Array | None:
        """For a fit on the labelled rows alone: weights that make up for censored lives. None if there are none."""
        if np.isnan(self.at_least).all() or self.age is None or self.end is None or self.ended is None:
            return None
        tools = np.unique(self.first)
        return censoring_weights(self.age + self.y, self.end[tools], self.ended[tools])

    @cached_property
    def first(self) -> Array:
        """For each row, the position of its tool's first row among these."""
        return tool_starts(self.tool)

    @cached_property
    def last_inspection(self) -> Array:
        """For each row, the position of its tool's latest earlier inspection, or -1."""
        positions = np.arange(len(self))
        so_far = np.maximum.accumulate(np.where(np.isnan(self.inspected), -1, positions))
        # Rows of one order, such as a recording's windows, are not earlier than each other.
        same_time = run_starts((positions == self.first) | (self.order != np.roll(self.order, 1)))
        before = np.r_[-1, so_far][same_time]
        return np.where(before >= self.first, before, -1)

    @property
    def since_inspection(self) -> Array:
        """How many recordings each row lies after its last inspection. It means nothing for a row that has none."""
        return np.asarray(np.arange(len(self)) - self.last_inspection)

    def lives(self) -> list[Array]:
        """The positions of each tool's rows, earliest first."""
        return np.split(np.arange(len(self)), np.unique(self.first)[1:])

    def first_halves(self) -> Array:
        """The positions of the earlier half of each tool's rows."""
        return np.concatenate([life[: (len(life) + 1) // 2] for life in self.lives()])

    def take(self, rows: Array) -> Rows:
        """Some of the rows, by mask or rising positions. Interpolated labels are made anew, from those rows alone."""
        changes: dict[str, Any] = {"settings": {name: value[rows] for name, value in self.settings.items()}}
        for each in fields(self):
            value = getattr(self, each.name)
            if isinstance(value, np.ndarray):
                changes[each.name] = value[rows]
            elif isinstance(value, Ragged):
                changes[each.name] = value.take(rows)
        taken = replace(self, **changes)
        return taken.interpolate(taken.interpolated)

    def interpolate(self, missing: Array) -> Rows:
        """The same rows, where each `missing` one that lies between two measurements of its tool is labelled."""
        if not self.from_wear or not missing.any():
            return self
        wear = np.where(missing, np.nan, self.wear)
        for life in self.lives():
            known = life[~np.isnan(wear[life])]
            wanted = life[missing[life]]
            if len(known) and len(wanted):
                wear[wanted] = np.interp(self.order[wanted], self.order[known], wear[known], np.nan, np.nan)
        y = wear_states(wear, self.states) if self.states else wear
        return replace(self, y=y, wear=wear, interpolated=missing & ~np.isnan(wear))

    def of_wear(self) -> Rows:
        """The same rows, labelled with their wear."""
        nothing = np.full(len(self), np.nan)
        return replace(self, y=self.wear, states=(), classified=False, from_wear=True, at_least=nothing)

    def inspecting(self, every: int, early: int = 0) -> Rows:
        """The same rows, where each tool's every-th measurement of wear is an inspection, or the one `early` before."""
        measured = ~np.isnan(self.wear) & ~self.interpolated
        so_far = np.cumsum(measured)
        number: Array = so_far - (so_far - measured)[self.first]
        chosen = measured & ((number + early) % every == 0)
        return replace(self, inspected=np.where(chosen, self.wear, np.nan))

    def keeping_labels(self, kept: Array) -> Rows:
        """The same rows, with labels on the marked ones alone. The others stay, since a tool's history needs them."""
        y, wear = np.where(kept, self.y, np.nan), np.where(kept, self.wear, np.nan)
        return replace(self, y=y, wear=wear, interpolated=self.interpolated & kept)

    def unlabelled(self) -> Rows:
        """The same rows with no label of any kind. Inspections stay."""
        nothing = np.full(len(self), np.nan)
        bare = replace(self, y=nothing, wear=nothing, interpolated=np.zeros(len(self), bool))
        return replace(bare, at_least=nothing, age=None, end=None, ended=None)

    def to_predict(self, test: Array, past: Array) -> tuple[Rows, Array]:
        """The `test` rows without labels, among their tools' earlier rows from `past`; and where they stand."""
        last = np.full(len(self), -np.inf)
        np.fmax.at(last, self.first[test], self.order[test])
        earlier = past[self.order[past] <= last[self.first[past]]]
        positions = np.r_[test, earlier]
        rising = np.argsort(positions, kind="stable")
        return self.unlabelled().take(positions[rising]), np.argsort(rising)[: len(test)]

    def folds(self, count: int, seed: int) -> list[tuple[Array, Array]]:
        """Positions (train, validation) of up to `count` inner folds, grouped as the outer ones are.

        Each side has a measured row; score on those alone. With one group there is nothing to hold out, and no fold.
        """
        measured = self.measured
        if self.forward:
            held = [later_part(self.tool, self.order, 1 / max(count, 3))]
        else:
            strata = np.where(measured, self.y if self.classified else 0.0, np.nan)
            dealt = deal(self.group, strata, count, np.random.default_rng(seed))
            held = [dealt == fold for fold in range(count)]
        usable = (mask for mask in held if measured[mask].any() and measured[~mask].any())
        return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in usable]

    def once(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Compute something from these rows once, and share it between the trials of a search."""
        memory: dict[Hashable, Value] = vars(self).setdefault("_memory", {})
        if key not in memory:
            memory[key] = compute()
        return memory[key]
