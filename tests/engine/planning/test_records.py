"""What a run records of its rows, and what it keeps when it is run again."""

import json

import numpy as np
import pytest

from benchmark.data.checks.finding import Finding
from benchmark.engine.planning.plan import make_plan
from benchmark.engine.rehearsal import rehearse
from benchmark.plugins import using
from benchmark.records import RunRecord
from tests.engine.planning.lives import InProcess, entries, lives, lives_table, ran, study_of
from tests.harness import demo

HEADER = """
import time
import numpy as np
from benchmark import NotApplicable, Prediction, register_features, register_method

class Mean:
    def fit_rows(self, rows):
        self.mean = np.nanmean(rows.y)
    def predict_rows(self, rows):
        return Prediction(np.full(len(rows), self.mean))
"""


@pytest.fixture
def plugin(tmp_path):
    def load(source):
        (tmp_path / "mine.py").write_text(HEADER + source)
        return using([tmp_path / "mine.py"])

    return load


def test_a_record_is_the_same_after_it_is_stored():
    record = ran(lives(limit=0.3), tasks="wear,rul,fault", splits="tool:test=T1").record
    assert RunRecord.from_json(json.loads(json.dumps(record.to_json()))) == record


def test_a_finding_marks_the_rows_that_see_its_cause(monkeypatch):
    found = [
        Finding("Proven.", "leak", inputs=("sensors",), channels=("force",)),
        Finding("Suspected.", "warning", inputs=("clock",)),
        Finding("Harmless."),
    ]
    monkeypatch.setattr("benchmark.engine.collecting.run_record.findings", lambda *data: found)
    methods = ["linear", "linear:channels=sound", "linear:inputs=history"]
    results = ran(lives(), methods, splits="tool:test=T1")
    assert {name: (entry.leaky, entry.leak, entry.warnings) for name, entry in entries(results).items()} == {
        "linear": (True, "Proven.", ()),
        "linear:channels=sound": (False, "", ()),
        "linear:inputs=history": (True, "Proven.", ()),
        "dummy": (False, "", ()),
        "clock": (False, "", ("Suspected.",)),
    }


def test_a_plugin_that_counts_a_lifes_rows_is_leaky(plugin):
    source = """
class Counting(Mean):
    def predict_rows(self, rows):
        return Prediction(np.concatenate([np.arange(len(life))[::-1] for life in rows.lives()]).astype(float))

class Drawing(Mean):
    def predict_rows(self, rows):
        return Prediction(self.mean + np.random.normal(size=len(rows))[::-1])

register_method("counting")(lambda task: Counting())
register_method("drawing")(lambda task: Drawing())
"""
    with plugin(source):
        found = entries(ran(lives(lives_table().assign(failed=True)), "counting,drawing", tasks="rul"))
    assert "reads the future" in found["counting"].leak
    assert not found["drawing"].leaky


def test_a_table_stores_what_its_folds_hold_out():
    table = lives_table().assign(machine=np.repeat([1, 2, 3], 24))
    tables = ran(lives(table), "dummy", splits="case:draw=true,loco:by=machine,forward,mixed:draw=true").record.tables
    found = [(table.holds_out, table.by) for table in tables]
    assert found == [("tools", ""), ("tools", "machine"), ("later recordings", ""), ("recordings", "")]


def test_more_seeds_recompute_no_fit_of_a_method_that_trains_side_by_side(plugin):
    with plugin("register_method('abreast', together=4)(lambda task: Mean())"):
        unordered = lives(lives_table(seed=5).drop(columns="order"))
        counts = [ran(unordered, "abreast", seeds=seeds).record.jobs for seeds in (1, 3)]
    assert [(each.computed, each.cached) for each in counts] == [(2 * 6, 0), (2 * 12, 2 * 6)]


def test_a_plugin_in_place_of_a_built_in_is_recorded(plugin):
    with plugin("register_method('knn')(lambda task: Mean())"):
        found = entries(ran(lives(), ["knn", "linear"], splits="tool:test=T1"))
    assert (found["knn"].hides, found["linear"].hides) == (('method "knn"',), ())


def test_costs_count_the_features_that_a_prediction_needs(plugin):
    slow = "register_features('slow')(lambda windows, rate: time.sleep(0.01) or {'mean': windows.mean(-1)})"
    with plugin(slow):
        fits = ran(demo(":tools=3:recordings=4"), "linear:features=slow", splits="tool:test=T1").fits
    for_each_row = (fits["view_seconds"] / fits["predicted"]).set_axis(fits["method"])
    assert for_each_row["linear:features=slow"] >= 0.01
    assert for_each_row["clock"] == 0


def test_shuffling_finds_the_channel_that_matters():
    found = ran(lives(), importance=True).importances.query("method == 'linear'").set_index(["group", "name"])
    assert found["increase"]["channel", "force"] > 0.1
    assert abs(found["increase"]["channel", "sound"]) < 0.005


def test_a_rehearsal_finds_what_the_run_would_skip(plugin):
    source = """
class Choosy(Mean):
    def check_rows(self, rows):
        if "T6" not in rows.tool:
            raise NotApplicable("It needs T6.")

def refuse(task):
    raise NotApplicable("It never applies.")

register_method("choosy")(lambda task: Choosy())
register_method("never")(refuse)
"""
    with plugin(source):
        plan = make_plan(study_of(lives(), "choosy,never,linear"), InProcess(), with_views=False)
        rehearse(plan, InProcess())
    found = [(each.failure and each.failure.reason, len(each.fits)) for each in plan.contenders[:3]]
    assert found == [("It needs T6.", 0), ("It never applies.", 0), (None, 6)]
