"""The rules, their remedies, and the report of what was tried."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from ..engine.running.calls import Failure

REMEDIES = {
    "shapes": "It must fit, and return one finite value a row. If it suits only some tasks, list them in tasks=.",
    "determinism": "Seed every random generator from task.seed, and keep nothing in a global or in a class attribute.",
    "test labels": "Learn only from what fit is given: keep nothing between fits, and load no labels yourself.",
    "later recordings": "Fit every scaler in fit, and smooth, pool or count over a tool's earlier rows alone.",
    "other tools": "Fit every scaler in fit, and start anything that runs along a life anew for each of rows.lives().",
    "inspections": "Correct a row from its own tool's earlier inspections alone. rows.last_inspection has the latest.",
    "search space": "Return only the function's own parameters from search, each with a default, in ranges that work.",
    "loads": "Return Dataset.build(table, ...), with a tool column and wear or a label.",
    "folds": "Yield Fold(name, train=, test=) with no row on both sides, and draw from recordings.rng alone.",
    "value": "Return one number for y_true and y_pred, or NaN where it is undefined.",
    "features": "Return {statistic: windows × channels}, the same each time, and also for a window of zeros.",
    "other windows": "Compute along the last axis alone: windows come a few at a time, in any company.",
    "labels": "Return Labels with one number or class index for each row of dataset.table, and NaN where it has none.",
    "tool's end": "Register the task with from_end=True, so that a split that trains on a tested tool is marked leaky.",
    "reads": "Return Samples, with columns of one length, and the same each time.",
}


@dataclass(frozen=True)
class Check:
    """One rule, tried on one thing that a plugin registers."""

    subject: str
    rule: str
    problem: str = ""
    skipped: str = ""  # why it could not be tried

    @classmethod
    def of(cls, subject: str, rule: str, outcome: str | Failure) -> Check:
        """From what is wrong, which is empty if nothing is; or from the failure of the attempt."""
        if not isinstance(outcome, Failure):
            return cls(subject, rule, outcome)
        if outcome.skipped:
            return cls(subject, rule, skipped=outcome.reason)
        return cls(subject, rule, outcome.reason + _place(outcome.log))

    def __str__(self) -> str:
        if self.problem:
            return f"FAILED  {self.subject}: {self.rule}\n        {self.problem}\n        {REMEDIES[self.rule]}"
        if self.skipped:
            return f"skipped {self.subject}: {self.rule}. {self.skipped.rstrip('. ')}"
        return f"ok      {self.subject}: {self.rule}"


@dataclass(frozen=True)
class Report:
    """All the checks of a plugin."""

    checks: tuple[Check, ...]

    def __str__(self) -> str:
        return "\n".join(map(str, self.checks))

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if check.problem]

    def require(self) -> None:
        """For a test: raise AssertionError with each failure and its remedy, or where nothing could be tried."""
        if self.failures or all(check.skipped for check in self.checks):
            raise AssertionError("\n".join(map(str, self.failures or self.checks)))


def _place(log: str) -> str:
    """The last line of a traceback that is in the plugin's own code."""
    frames = re.findall(r'File "(.+?)", line (\d+)', log)
    others = (str(Path(__file__).parents[1]), sys.prefix, sys.base_prefix, "<")
    theirs = [(file, line) for file, line in frames if not file.startswith(others)]
    return " ({}, line {})".format(*theirs[-1]) if theirs else ""
