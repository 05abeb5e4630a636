"""What keeps a study of many jobs small. Its times are measured by tests/perf/overhead.py."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from benchmark import Dataset
from benchmark.api import workers
from benchmark.engine.execute import execute
from benchmark.engine.planning.folds import Runs, SplitChoice
from benchmark.engine.planning.plan import make_plan
from benchmark.engine.planning.rows import labelled_rows
from benchmark.study import Study
from tests.engine.small_study import TOOLS, SmallStudy


def test_many_jobs_share_warm_workers_and_leave_only_their_outcomes_in_memory(tmp_path):
    small = SmallStudy(tmp_path, "method('line', lambda: note('pids', os.getpid()))")
    seeds, settings = 60, {"datasets": small.card, "plugins": small.plugin, "cache_dir": small.cache}
    study = Study.resolve(methods="line", seeds=seeds, jobs=2, **settings)
    with workers(study) as executor:
        plan = make_plan(study, executor)
        tracemalloc.start()
        try:
            counts = execute(plan, executor)
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    outcomes = sum(len(outcome) for entry in plan.contenders for outcome in entry.outcomes.values())
    assert counts.computed == 2 * TOOLS * seeds
    assert len(set(small.notes("pids"))) == 2
    assert peak - outcomes < 1_000_000  # the jobs themselves take over twice that, if they are all built at once


@pytest.mark.parametrize("rows", [[], [0], [0, 1, 2, 7, 8], [3, 3, 4, 4, 4, 9]])
def test_runs_give_their_positions_back(rows):
    assert Runs.of(np.array(rows, dtype=int)).positions().tolist() == rows


def test_a_fold_for_each_of_many_tools_holds_no_list_of_its_training_rows():
    tools, cuts = 200, 100
    table = pd.DataFrame({"tool": np.repeat(range(tools), cuts), "wear": np.tile(np.linspace(0, 1, cuts), tools)})
    dataset, split = Dataset.build(table), SplitChoice.of("loco")
    rows = labelled_rows(dataset, "wear")
    tracemalloc.start()
    try:
        folds = split.draw(dataset, "wear", dataset.table, rows)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert [len(fold.train) for fold in folds] == [(tools - 1) * cuts] * tools
    assert peak < tools * len(table) * 8 / 4
