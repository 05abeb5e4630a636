"""Small simulated tables of tool lives, and whole studies on them in the test's own process."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmark import Dataset
from benchmark.engine.collecting.collect import collect
from benchmark.engine.execute import execute
from benchmark.engine.planning.plan import make_plan
from benchmark.engine.running.calls import attempt
from benchmark.plugins import load_installed
from benchmark.study import Study

load_installed()

RATES = (0.031, 0.036, 0.042, 0.049, 0.057, 0.012)  # mm a cut. In 12 cuts, the last tool stays under 0.3 mm


class InProcess:
    """An executor without workers, which gives failures as workers do."""

    def run(self, calls):
        return ((tag, attempt(call.function)) for tag, call in calls)


def lives_table(rates=RATES, cuts=12, seed=0):
    """The force follows the wear, and the sound is noise."""
    rng = np.random.default_rng(seed)
    tool, cut = np.divmod(np.arange(len(rates) * cuts), cuts)
    wear = np.array(rates)[tool] * (cut + 1) + rng.normal(0, 0.002, len(tool))
    return pd.DataFrame(
        {
            "tool": [f"T{each + 1}" for each in tool],
            "order": cut + 1,
            "wear": wear,
            "force__rms": 100 + 200 * wear + rng.normal(0, 2, len(tool)),
            "sound__rms": rng.normal(5, 1, len(tool)),
        }
    )


def lives(table=None, **fields):
    table = lives_table() if table is None else table
    features = table.filter(like="__")
    built = Dataset.build(table.drop(columns=list(features)), features=features, unit="mm", name="lives")
    return replace(built, **fields)


def study_of(dataset, methods="linear", **settings):
    return Study.resolve(datasets=[dataset], methods=methods, **{"trials": 0, "budget": "quick", "jobs": 1} | settings)


def planned(dataset, methods="linear", **settings):
    """Each method's contender, in a study of one table."""
    plan = make_plan(study_of(dataset, methods, **settings), InProcess())
    return {contender.method.name: contender for contender in plan.contenders}


def ran(dataset, methods="linear", **settings):
    plan = make_plan(study_of(dataset, methods, **settings), InProcess())
    return collect(plan, execute(plan, InProcess()), seconds=0)


def entries(results):
    return {entry.method: entry for entry in results.record.entries}
