"""The leak audit: whether a fold is leaky is computed from its rows, whatever the split claims."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array

if TYPE_CHECKING:
    import pandas as pd

    from ..records import HeldOut
    from ..tasks.kind import TaskKind

Sides = tuple[Array, Array]  # the training and the scored positions of a fold
UNCHANGED = 0.1  # of the range of all labels: a tool whose own vary less shows only measuring noise
HOLD_OUT_TOOLS = "Hold out whole tools, with the split tool."


@dataclass(frozen=True)
class Leak:
    """What training gives away, and what would stop it."""

    text: str
    advice: str


@dataclass(frozen=True)
class _Grouping:
    """Rows that belong together, numbered. A row with the code -1 belongs with no other."""

    code: Array
    names: Array

    @classmethod
    def of(cls, column: Array) -> _Grouping:
        names, code = np.unique(np.asarray(column, dtype=str), return_inverse=True)
        return cls(np.where((names == "")[code], -1, code), names)

    def shared(self, train: Array, test: Array) -> Array:
        """The tested positions whose group is in training too."""
        trained_on = np.zeros(len(self.names) + 1, bool)
        trained_on[self.code[train]] = True
        trained_on[-1] = False
        found: Array = test[trained_on[self.code[test]]]
        return found

    def name(self, row: int) -> str:
        return str(self.names[self.code[row]])


class Audit:
    """The checks on the folds of one table.

    `contents` are equal for rows whose recordings are copies of each other, and empty where that is unknown.
    """

    def __init__(self, table: pd.DataFrame, contents: Array, kind: TaskKind, labels: Array) -> None:
        self.kind, self.labels = kind, labels
        self.order = table["order"].to_numpy(float)
        self.content = _Grouping.of(contents)
        self.recording = _Grouping.of(table["recording"].to_numpy())
        self.capture = _Grouping.of(table["capture"].to_numpy())
        self.case = _Grouping.of(table["case"].to_numpy())
        self.tool = _Grouping.of(table["tool"].to_numpy())

    def first_leak(self, folds: Iterable[Sides]) -> Leak | None:
        checks = (self._same_recording, self._copy, self._not_earlier, self._known_end, self._recognised_tool)
        found = (check(train, test) for train, test in folds for check in checks)
        return next(filter(None, found), None)

    def holds_out(self, sides: Callable[[], Iterable[Sides]]) -> HeldOut:
        """The largest unit that stands on one side alone in every fold. `sides` gives the folds anew each time."""

        def apart(grouping: _Grouping) -> bool:
            return not any(len(grouping.shared(train, test)) for train, test in sides())

        if apart(self.tool):
            return "tools"
        if apart(self.case):
            return "cases"
        if not any(self._not_earlier(train, test) for train, test in sides()):
            return "later recordings"
        return "recordings" if apart(self.recording) else "windows"

    def _same_recording(self, train: Array, test: Array) -> Leak | None:
        shared = self.capture.shared(train, test)
        if not len(shared):
            return None
        return Leak(f'Training holds part of the tested recording "{self.recording.name(shared[0])}".', HOLD_OUT_TOOLS)

    def _copy(self, train: Array, test: Array) -> Leak | None:
        copied = self.content.shared(train, test)
        if not len(copied):
            return None
        twin = train[self.content.code[train] == self.content.code[copied[0]]][0]
        copy, tested = self.recording.name(twin), self.recording.name(copied[0])
        return Leak(
            f'Training holds "{copy}", a duplicate of the tested recording "{tested}".',
            f'Remove the copy, "{copy}" or "{tested}", from the table. `bench check` lists every duplicate.',
        )

    def _not_earlier(self, train: Array, test: Array) -> Leak | None:
        seen = self.tool.shared(train, test)
        if not len(seen):
            return None
        latest = np.full(len(self.tool.names), -np.inf)
        np.maximum.at(latest, self.tool.code[train], np.nan_to_num(self.order[train], nan=np.inf))
        later = self.order[seen] > latest[self.tool.code[seen]]
        if later.all():
            return None
        tool = self.tool.name(seen[~later][0])
        text = f'Training holds recordings of the tested tool "{tool}" that are not known to be earlier.'
        return Leak(text, HOLD_OUT_TOOLS)

    def _known_end(self, train: Array, test: Array) -> Leak | None:
        """A label that counts down to a tool's end tells that end, however early its row is."""
        seen = self.tool.shared(train, test)
        if not (self.kind.from_end and len(seen)):
            return None
        tool = self.tool.name(seen[0])
        return Leak(f'The training labels of the tested tool "{tool}" tell when its life ends.', HOLD_OUT_TOOLS)

    def _recognised_tool(self, train: Array, test: Array) -> Leak | None:
        """Where a tool's label never changes, a method has only to recognise the tool."""
        train = train[~np.isnan(self.labels[train])]
        seen = np.unique(self.tool.code[self.tool.shared(train, test)])
        if not len(seen):
            return None
        constant = self._unchanged(seen, np.concatenate([train, test]))
        # A short life may stay within one wear state by chance. Tools that were worn beforehand all do.
        if self.kind.from_wear and len(constant) <= len(seen) / 2:
            return None
        # Guessing the commonest label takes no recognition, so tools that stay healthy give nothing away.
        values, counts = np.unique(self.labels[train], return_counts=True)
        last_trained = np.zeros(len(self.tool.names), int)
        np.maximum.at(last_trained, self.tool.code[train], train)
        is_unusual = self.labels[last_trained] != values[counts.argmax()]
        telling = constant[is_unusual[constant]]
        if not len(telling) and not self.kind.from_wear and np.ptp(self.labels[test]) > 0:
            # Faults may set in after a sound start, and still be all that the tested recordings show.
            settled = self._unchanged(seen, np.concatenate([last_trained[seen], test]))
            telling = settled[is_unusual[settled]] if len(settled) == len(seen) else telling
        if not len(telling):
            return None
        return Leak(
            f'The {self.kind.noun} of the tested tool "{self.tool.names[telling[0]]}" never changes from that of its'
            " recordings in training, so a method has only to recognise the tool.",
            HOLD_OUT_TOOLS,
        )

    def _unchanged(self, tools: Array, rows: Array) -> Array:
        """Those of these tools that have one label in all these rows."""
        lowest, highest = np.full(len(self.tool.names), np.inf), np.full(len(self.tool.names), -np.inf)
        np.fmin.at(lowest, self.tool.code[rows], self.labels[rows])
        np.fmax.at(highest, self.tool.code[rows], self.labels[rows])
        scatter = 0 if self.kind.is_classification else UNCHANGED * np.ptp(self.labels[rows])
        unchanged: Array = tools[highest[tools] - lowest[tools] <= scatter]
        return unchanged
