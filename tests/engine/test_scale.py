"""What keeps a study of many jobs small. Its times are measured by tests/perf/overhead.py."""

import tracemalloc

from benchmark.api import workers
from benchmark.engine.execute import execute
from benchmark.engine.planning.plan import make_plan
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
