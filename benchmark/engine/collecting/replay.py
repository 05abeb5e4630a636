"""The replay: after each recording of an unseen tool, whether a method would have it come out.

Margins and the fixed interval come from each fold's training tools. They are chosen here, and not in the workers, so
that another cost of a late change retrains nothing.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Array
from ...cache import digest
from ...learning.margins import Lives, fixed_interval, headroom
from ...records import FIXED, TABLE_KEY
from ..planning.contenders import PlannedFit
from ..planning.contests import Contest
from ..planning.folds import PlannedFold
from ..planning.lineup import TableKey
from ..planning.plan import Plan
from ..planning.rows import training_rows
from .frames import Finished, frame_of, having


def method_replay(finished: Finished, late_cost: float) -> pd.DataFrame:
    """A method that predicted no held-out tool to its end has nothing to choose a margin from, and gets none."""
    task = finished.contender.task
    assert task is not None
    predicted = np.concatenate([np.asarray(outcome.every_row, dtype=float) for outcome in finished.outcomes])
    margins = [outcome.tradeoff.margin(late_cost) if outcome.tradeoff else 0.0 for outcome in finished.outcomes]
    margin = np.repeat(margins, [len(fit.fold.test) for fit in finished.fits])
    room = headroom(predicted, task)
    assert room is not None
    return _frame(finished.contender.names, finished.contest, finished.fits, predicted, margin, room <= margin)


def fixed_replay(key: TableKey, contest: Contest, plan: Plan) -> pd.DataFrame:
    """Its `margin` is the age at which a tool comes out: NaN, and never, where no training tool reached its end."""
    late_cost = plan.study.late_cost
    stored_as = digest(FIXED, contest.fold_keys, late_cost, plan.code.module(fixed_interval.__module__))
    intervals = plan.cache.remember(stored_as, lambda: [_interval(contest, fold, late_cost) for fold in contest.folds])
    interval = np.repeat(np.array(intervals, dtype=float), [len(fold.test) for fold in contest.folds])
    age = contest.frame["clock"].to_numpy(float)[np.concatenate([fold.test for fold in contest.folds])]
    names = dict(zip(TABLE_KEY, key, strict=True)) | {"method": FIXED}
    fits = [PlannedFit("", fold, seed=0) for fold in contest.folds]
    return _frame(names, contest, fits, np.full(len(age), np.nan), interval, age >= interval)


def _interval(contest: Contest, fold: PlannedFold, late_cost: float) -> float | None:
    train = training_rows(contest.rows.take(fold.train), np.isin(fold.train, fold.withheld), interpolate=False)
    lives = Lives.of(train)
    assert lives is not None
    return fixed_interval(lives, late_cost)


def _frame(
    names: Mapping[str, str], contest: Contest, fits: Sequence[PlannedFit], y_pred: Array, margin: Array, change: Array
) -> pd.DataFrame:
    lives = Lives.of(contest.rows)
    assert lives is not None

    def described(tested: Array) -> dict[str, Any]:
        of_table = {name: contest.frame[name].array[tested] for name in ("recording", "tool", "order", "clock", "wear")}
        return of_table | {"end": lives.end[tested], "ended": lives.ended[tested]}

    own = {"y_pred": y_pred, "margin": margin, "change": change}
    return having(frame_of(names, contest, fits, [fit.fold.test for fit in fits], described, own), "end")
