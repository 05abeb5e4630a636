"""From a finished plan to its results."""

from __future__ import annotations

from collections.abc import Iterable

import pandas as pd

from ... import records
from ...records import JobCounts
from ...results import Results
from ..planning.plan import Plan
from .frames import Finished, fold_sizes
from .replay import fixed_replay, method_replay
from .run_record import contests_of, run_record


def collect(plan: Plan, jobs: JobCounts, seconds: float) -> Results:
    done = [Finished.of(contender) for contender in plan.contenders if contender.status == "ok"]
    record = run_record(plan, done, jobs, seconds)
    contests = contests_of(plan)
    replayed = [table for table in record.tables if table.late_cost is not None]
    replays = []
    for table in replayed:
        replays += [method_replay(each, plan.study.late_cost) for each in done if each.table_key == table.key]
        replays.append(fixed_replay(table.key, contests[table.key], plan))
    return Results(
        record,
        predictions=stacked((each.predictions() for each in done), records.PREDICTION_COLUMNS),
        fits=stacked((each.costs() for each in done), records.FIT_COLUMNS),
        folds=stacked((fold_sizes(key, contest) for key, contest in contests.items()), records.FOLD_COLUMNS),
        noisy=stacked((frame for each in done for frame in each.under_faults()), records.NOISY_COLUMNS),
        replay=stacked(replays, records.REPLAY_COLUMNS),
        censored=stacked((each.censored() for each in done), records.CENSORED_COLUMNS),
        importances=stacked((each.importances() for each in done), records.IMPORTANCE_COLUMNS),
    )


def stacked(frames: Iterable[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    """The frames one below the other. With no row at all, it still has these columns."""
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=columns)
