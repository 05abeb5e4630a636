"""A data set: one table row for each recording, and the way to each recording's samples."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import registry
from ..arrays import Array
from ..errors import BenchError, NotApplicable
from . import lives
from .clocks import ages, runs_on
from .columns import completed
from .names import natural
from .sources import Signals, Source, channel_of, pick_channels, read_signal
from .wear import looks_interpolated, one_state
from .wording import some

if TYPE_CHECKING:
    import pandas as pd

    from ..tasks.kind import Labels
    from .formats.tables import FileTable


@dataclass(frozen=True)
class Dataset:
    """Recordings with their labels. Make one with `Dataset.build`.

    `table` is sorted by tool and order, and has these columns, then any others that splits may group by:

    recording, tool, case, condition   text; `recording` is unique
    capture                            text, shared by recordings that were cut from one original recording
    order, raw_clock                   numbers, as they were given; all NaN where recordings have no order
    clock                              the tool's age: `raw_clock`, unless that runs on from tool to tool
    wear                               a number; NaN where it was not measured
    label                              the fault's name; empty where there is none
    rul                                the life left where it is given, or NaN; `life_left` has it for every way
    failed                             1 if the tool's last recording is its end, 0 if not, NaN where that is not said
    official                           the publisher's partition: train, test, or scored for a test row that it scores
    """

    table: pd.DataFrame
    settings: tuple[str, ...] = ()  # columns of the table, numbers or text
    signals: Signals | None = None
    features: pd.DataFrame | None = None  # ready-made, one row for each row of the table; NaN for an empty cell
    unit: str = ""
    states: tuple[float, ...] = ()  # wear at a threshold is in the upper state
    classes: tuple[str, ...] = ()  # the faults, the healthy one first
    own_clock: bool = False  # the clock was given, and is not just the order
    simulated: bool = False
    notes: tuple[str, ...] = ()  # sentences for the report: what was missing, dropped or assumed
    files: tuple[Path, ...] = ()  # what was read, beyond the sources' own files: a run stores their checksums
    name: str = ""  # a card's own name; a built-in data set is named as it was typed
    facts: Mapping[str, str] = field(default_factory=dict)  # licence, citation, ...
    source: str = ""  # where the recordings come from, whatever the options: a data set's name, or a table's path
    feature_channels: tuple[str, ...] = ()  # the sensors of features that are named like `AE_RMS`, not `AE__RMS`
    limit: float | None = None  # life ends where wear first reaches this
    cap: float | None = None  # life above this counts as this
    clock_from_first: bool = False  # the clock was counted from each tool's first recording
    clock_unit: str = ""  # such as s or cycles, if it is known
    order_is_date: bool = False
    clock_is_date: bool = False
    order_is_row: bool = False  # the order is only the rows' place in a table
    labels_interpolated: bool = False  # so one label tells of the next

    def __post_init__(self) -> None:
        if list(self.states) != sorted(set(self.states)) or not np.isfinite(self.states).all():
            raise BenchError(f"The state thresholds {list(self.states)} must be numbers that rise.")
        for name, value in {"limit": self.limit, "cap": self.cap}.items():
            if value is not None and not 0 < value < np.inf:
                raise BenchError(f"The {name} is {value:g}, but must be a number above 0.")

    @classmethod
    def build(cls, table: pd.DataFrame, **fields: Any) -> Dataset:
        """Complete a table that has at least a `tool` column, and sort it together with its signals and features."""
        given = replace(cls(table, **fields), own_clock="clock" in table)
        table = completed(table.reset_index(drop=True), given.settings)
        sources = given.signals.sources if given.signals else None
        for part in (given.features, sources):
            if part is not None and len(part) != len(table):
                raise BenchError(f"The table has {len(table)} rows, but there are {len(part)} recordings.")
        labels = sorted(set(table["label"]) - {""}, key=natural)
        classes = (*given.classes, *(label for label in labels if label not in given.classes))

        tool_rank = {tool: rank for rank, tool in enumerate(sorted(set(table["tool"]), key=natural))}
        by_life = np.lexsort((table["order"].to_numpy(), table["tool"].map(tool_rank).to_numpy()))
        dataset = replace(given, table=table, classes=classes).take(by_life)

        dated = given.clock_is_date if given.own_clock else given.order_is_date
        if dated or runs_on(dataset.table["raw_clock"], dataset.table["tool"]):
            dataset = dataset.with_clock(from_first=True)
        interpolated = given.labels_interpolated or looks_interpolated(dataset.table)
        return replace(dataset, labels_interpolated=interpolated)

    @staticmethod
    def from_frame(frame: pd.DataFrame | FileTable, **roles: Any) -> Dataset:
        """A data set of ready-made features, with its columns named as a card names them.

        It takes the keys under a card's `columns:`, and `name`, `unit`, `states`, `classes`, `blank`, `limit` and
        `cap`. `failed` is True, or a column. A column called tool, order, clock, case, condition, wear, label, rul or
        failed has that role by default. Unless `features` is given, they are all other columns of numbers.
        """
        from .cards.frames import frame_fields

        table, fields = frame_fields(frame, roles)
        return Dataset.build(table, **fields)

    def take(self, rows: Array) -> Dataset:
        """The recordings at these positions."""
        signals, features = self.signals, self.features
        return replace(
            self,
            table=self.table.iloc[rows].reset_index(drop=True),
            signals=None if signals is None else signals.take(rows),
            features=None if features is None else features.iloc[rows].reset_index(drop=True),
        )

    def with_clock(self, *, from_first: bool) -> Dataset:
        """The same recordings, with the clock counted from each tool's first recording or just as it was given."""
        clock = ages(self.table, own_clock=self.own_clock) if from_first else self.table["raw_clock"]
        return replace(self, table=self.table.assign(clock=clock), clock_from_first=from_first)

    @property
    def origins(self) -> Array:
        """For each recording, its own file, or else its source and its name there; empty where that is unknown.

        No option changes these, so they tell which recordings two data sets share.
        """
        sources = self.signals.sources if self.signals else ()
        files = [os.path.normpath(each.path) for each in sources if isinstance(each, Source)]
        if len(set(files)) == len(self.table):
            return np.array(files)
        if not self.source:
            return np.full(len(self.table), "")
        return np.array([f"{self.source}::{name}" for name in self.table["recording"]])

    @property
    def channels(self) -> tuple[str, ...]:
        """The sensors. Ready-made features name theirs as `channel__statistic`."""
        if self.signals is not None:
            return self.signals.channels
        named = () if self.features is None else map(self.channel_of, self.features)
        return tuple(dict.fromkeys(filter(None, named)))

    def channel_of(self, feature: str) -> str:
        """The sensor of a ready-made feature; empty where that is unknown."""
        return channel_of(feature, self.feature_channels)

    def with_channels(self, names: Sequence[str]) -> Dataset:
        """The same recordings with only these sensors."""
        if self.signals is not None:
            return replace(self, signals=self.signals.only(names))
        if self.features is None or not self.channels:
            raise BenchError(
                "There are no channels to choose from: no signals, and no feature named channel__statistic."
            )
        pick_channels(names, self.channels)
        return replace(self, features=self.features[[name for name in self.features if self.channel_of(name) in names]])

    def signal(self, recording: str) -> Array:
        """One recording as it was read: channels × samples, with any idle running, and with gaps as NaN."""
        if self.signals is None:
            raise BenchError(f"{self.name or 'The data set'} has no raw signals.")
        names = self.table["recording"]
        rows = np.flatnonzero(names == recording)
        if not len(rows):
            raise BenchError(f'No recording "{recording}". The column "recording" of the table has {some(names, 3)}.')
        return np.array(read_signal(self.signals.sources[rows[0]], self.signals.picked))

    @property
    def has_end(self) -> bool:
        """Whether it says what ends a tool's life. It may be that no tool got there."""
        return lives.has_end(self.table, self.limit)

    def ends(self) -> pd.DataFrame:
        """Where each tool's life ends, on the clock. If it can end in several ways, the earliest counts.

        end        for a censored tool, its last recording
        reached    false for a censored tool
        recorded   it was reached, and the recordings go up to it
        last       its last recording
        at_least   how long it is known to have lived
        """
        return lives.find_ends(self.table, self.limit)

    def life_left(self) -> tuple[Array, Array]:
        """Each recording's remaining life, and a lower bound on it where its tool is censored. Each is NaN otherwise.

        Both are NaN after a tool's end. Raises `NotApplicable`, with the remedy, where life can't be learnt.
        """
        if reason := self.why_no_life():
            raise NotApplicable(reason)
        return lives.life_left(self.table, self.limit, self.cap)

    def why_no_life(self) -> str:
        """Why remaining life can't be learnt here, and what to do about it; empty if it can."""
        return lives.obstacle(self.table, self.limit, self.unit)

    def why_one_state(self) -> str:
        """Why the state thresholds leave nothing to tell apart, and what to do about it; empty if they don't."""
        return one_state(self.table["wear"].dropna().to_numpy(), self.states, self.unit)

    @property
    def ordered(self) -> bool:
        return bool(self.table["order"].notna().all())

    @property
    def inputs(self) -> tuple[str, ...]:
        """The inputs that it can give a method."""
        sensors = self.signals is not None or self.features is not None
        has = {
            "sensors": sensors,
            "settings": self.settings,
            "clock": self.ordered,
            "history": sensors and self.ordered,
        }
        return tuple(name for name, present in has.items() if present)

    @property
    def tasks(self) -> tuple[str, ...]:
        """The registered tasks that it has labels for. The first is its default."""
        return tuple(task for task in registry.tasks.entries if self._has_labels(task))

    def task_labels(self, task: str) -> Labels:
        """What it gives a task to learn. Raises `NotApplicable` with what it lacks."""
        labels: Labels = registry.tasks[task].function(self)
        return labels

    def labels(self, task: str) -> Array:
        """Each recording's number or class index; NaN where the data set gives none."""
        return self.task_labels(task).values

    def class_names(self, task: str) -> tuple[str, ...]:
        """The classes of a task, in index order."""
        return self.task_labels(task).classes

    def _has_labels(self, task: str) -> bool:
        try:
            self.task_labels(task)
        except NotApplicable:
            return False
        return True
