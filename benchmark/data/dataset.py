"""A data set: one table row for each recording, and the way to each recording's samples."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array
from ..errors import BenchError, NotApplicable, did_you_mean

if TYPE_CHECKING:
    import pandas as pd

    from .formats.tables import FileTable

STANDARD_COLUMNS = ("recording", "tool", "case", "condition", "capture", "order", "clock", "wear", "label")


@dataclass(frozen=True)
class Source:
    """A recording in a file. `reader(path, *arguments)` returns channels × samples, in a worker process.

    The reader is a module-level function, and the arguments have a stable `repr`: both are part of the cache key.
    """

    reader: Callable[..., Array]
    path: Path
    arguments: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Signals:
    """The samples of every recording, in the table's order: channels × samples, in memory or in a file."""

    channels: tuple[str, ...]
    rate: float  # Hz, for every recording: a reader resamples
    sources: Sequence[Source | Array]
    window: int = 1024
    stride: int | None = None  # by default, windows overlap by half
    steady: bool = True  # drop the entry and exit of each cut
    picked: tuple[int, ...] | None = None  # which of a source's channels are `channels`; by default all

    def only(self, names: Sequence[str]) -> Signals:
        """The same recordings with fewer channels."""
        stored = self.picked or range(len(self.channels))
        kept = pick_channels(names, self.channels)
        return replace(self, channels=tuple(self.channels[i] for i in kept), picked=tuple(stored[i] for i in kept))


@dataclass(frozen=True)
class Dataset:
    """Recordings with their labels. Make one with `Dataset.build`.

    `table` is sorted by tool and order, and has these columns, then any others that splits may group by:

    recording, tool, case, condition   text; `recording` is unique
    capture                            text, shared by recordings that were cut from one original recording
    order, clock                       numbers; all NaN where recordings have no order
    wear                               a number; NaN where it was not measured
    label                              the fault's name; empty where there is none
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

    def __post_init__(self) -> None:
        if list(self.states) != sorted(set(self.states)) or not np.isfinite(self.states).all():
            raise BenchError(f"The state thresholds {list(self.states)} must be numbers that rise.")

    @classmethod
    def build(cls, table: pd.DataFrame, **fields: Any) -> Dataset:
        """Complete a table that has at least a `tool` column, and sort it together with its signals and features."""
        given = cls(table, **fields)
        given = replace(given, own_clock="clock" in table)
        table = _completed(table.reset_index(drop=True), given.settings)
        for part in (given.features, given.signals.sources if given.signals else None):
            if part is not None and len(part) != len(table):
                raise BenchError(f"The table has {len(table)} rows, but there are {len(part)} recordings.")
        labels = sorted(set(table["label"]) - {""}, key=natural)
        classes = (*given.classes, *(label for label in labels if label not in given.classes))
        tool_rank = {tool: rank for rank, tool in enumerate(sorted(set(table["tool"]), key=natural))}
        by_life = np.lexsort((table["order"].to_numpy(), table["tool"].map(tool_rank).to_numpy()))
        return replace(given, table=table, classes=classes).take(by_life)

    @staticmethod
    def from_frame(frame: pd.DataFrame | FileTable, **roles: Any) -> Dataset:
        """A data set of ready-made features, with its columns named as a card names them.

        It takes the keys under a card's `columns:`, and `name`, `unit`, `states` and `classes`. A column called tool,
        order, clock, case, condition, wear or label has that role by default. Unless `features` is given, they are all
        other columns of numbers.
        """
        from .cards.roles import frame_dataset

        return frame_dataset(frame, roles)

    def take(self, rows: Array) -> Dataset:
        """The recordings at these positions."""
        signals, features = self.signals, self.features
        return replace(
            self,
            table=self.table.iloc[rows].reset_index(drop=True),
            signals=None if signals is None else replace(signals, sources=[signals.sources[row] for row in rows]),
            features=None if features is None else features.iloc[rows].reset_index(drop=True),
        )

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
        wear = self.table["wear"].notna().any()
        has = {"wear": wear, "state": wear and self.states, "fault": (self.table["label"] != "").any()}
        return tuple(name for name, present in has.items() if present)

    def class_names(self, task: str) -> tuple[str, ...]:
        """The classes of a task, in index order."""
        if task != "state":
            return self.classes if task == "fault" else ()
        edges = [f"{edge:g}" for edge in self.states]
        names = [f"below {edges[0]}", *map("{} to {}".format, edges, edges[1:]), f"from {edges[-1]}"]
        return tuple(f"{name} {self.unit}".strip() for name in names)

    def labels(self, task: str) -> Array:
        """Each recording's wear or class index; NaN where the data set gives none."""
        if task not in self.tasks:
            lacks = {"wear": "wear", "state": "state thresholds" if "wear" in self.tasks else "wear"}
            raise NotApplicable(f"The data set has no {lacks.get(task, 'fault labels')}.")
        if task == "fault":
            index = {name: number for number, name in enumerate(self.classes)}
            return np.array([index.get(label, np.nan) for label in self.table["label"]], dtype=float)
        wear: Array = self.table["wear"].to_numpy(dtype=float)
        return wear if task == "wear" else wear_states(wear, self.states)


def pick_channels(names: Sequence[str], channels: Sequence[str]) -> list[int]:
    """The positions of the named channels, in their stored order."""
    for name in names:
        if name not in channels:
            raise BenchError(f'No channel "{name}".{did_you_mean(name, channels)} There are: {", ".join(channels)}.')
    return [index for index, name in enumerate(channels) if name in names]


def wear_states(wear: Array, thresholds: Sequence[float]) -> Array:
    """The state index of each wear value, as floats; NaN stays NaN."""
    # Without the margin, wear of 0.2 that was interpolated or converted from µm could land just below 0.2.
    edges = np.asarray(thresholds) * (1 - 1e-9)
    return np.where(np.isnan(wear), np.nan, np.digitize(wear, edges))


def natural(text: str) -> list[int | str]:
    """A sort key that puts T2 before T10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", text))]


def as_text(column: pd.Series) -> pd.Series:
    """A column as names: 3.0 becomes "3", and an empty cell becomes ""."""
    names = {value: f"{value:.15g}" if isinstance(value, float) else str(value) for value in column.dropna().unique()}
    return column.astype(object).map(names).fillna("").astype(str)


def _of_tool(setting: pd.Series, tool: pd.Series) -> pd.Series:
    """A tool's only value stands in its empty cells, or each would make another case of that tool."""
    known = setting.where(setting != "").groupby(tool)
    return setting.mask(known.transform("nunique") == 1, known.transform("first"))


def _completed(table: pd.DataFrame, settings: Sequence[str]) -> pd.DataFrame:
    """The table with every standard column: those that it lacks are derived from the others."""
    import pandas as pd

    if table.empty:
        raise BenchError("The data set has no recordings.")
    for name in ("tool", *settings):
        if name not in table:
            raise BenchError(f'The table has no column "{name}".{did_you_mean(name, map(str, table))}')

    def text(name: str, default: Any) -> pd.Series:
        return as_text(table[name]) if name in table else pd.Series(default, index=table.index, dtype=str)

    def number(name: str, default: Any) -> pd.Series:
        return table[name].astype(float) if name in table else pd.Series(default, index=table.index, dtype=float)

    tool = text("tool", "")
    described = [f"{name}=" + _of_tool(as_text(table[name]), tool) for name in settings]
    condition = text("condition", list(map(" ".join, zip(*described, strict=True))) if settings else "all")
    one_condition = condition.groupby(tool).transform("nunique") == 1
    order = number("order", number("clock", np.nan))
    clock = number("clock", order)
    recording = text(
        "recording", tool + "/" + (order.groupby(tool).rank(method="first", na_option="top")).map("{:.0f}".format)
    )
    standard = {
        "recording": recording,
        "tool": tool,
        "case": text("case", tool.where(one_condition, tool + " " + condition)),
        "condition": condition,
        "capture": text("capture", recording),
        "order": order,
        "clock": clock,
        "wear": number("wear", np.nan),
        "label": text("label", ""),
    }
    problems = {
        "has no tool": tool == "",
        "has no order, though others have": order.isna() & order.notna().any(),
        "has no clock, though others have": clock.isna() & clock.notna().any(),
        "has infinite wear": np.isinf(standard["wear"]),
        "is listed twice": recording.duplicated(),
    }
    for problem, rows in problems.items():
        if rows.any():
            raise BenchError(f'Recording "{recording[rows].iloc[0]}" {problem}.')
    return pd.concat([pd.DataFrame(standard), table.drop(columns=list(standard), errors="ignore")], axis=1)
