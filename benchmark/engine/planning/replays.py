"""Decides whether a table's tested tools can be replayed."""

from __future__ import annotations

import numpy as np

from ...data.dataset import Dataset
from ...learning.rows import Rows
from ...tasks.kind import TaskKind
from .folds import PlannedFold


def why_not_replayed(dataset: Dataset, kind: TaskKind, rows: Rows, folds: list[PlannedFold]) -> str:
    """For a data set with an end of life: what stands in the way, and what to do about it. Empty if nothing does."""
    if reason := dataset.why_no_life():
        return reason
    if not kind.from_end and dataset.limit is None:
        return (
            f"A predicted {kind.noun} says when to change a tool only against a limit. Give one, as `limit` in the"
            " card, or run the task rul."
        )
    if any(fold.official for fold in folds) or not all(_tests_whole_lives(rows, fold) for fold in folds):
        return "The replay needs the whole lives of unseen tools, which this split does not test. The split tool does."
    if not dataset.ends()["recorded"].any():
        return "No tool was recorded up to the end of its life, so none can be replayed. Add recordings to the end."
    return ""


def _tests_whole_lives(rows: Rows, fold: PlannedFold) -> bool:
    tested = np.zeros(len(rows), bool)
    tested[rows.first[fold.test]] = True
    of_tested_tools = tested[rows.first]
    return np.array_equal(np.flatnonzero(of_tested_tools), fold.test) and not of_tested_tools[fold.train].any()
