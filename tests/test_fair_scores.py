"""The rules of a fair score, over every registered method and split."""

import functools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import benchmark
from benchmark import registry
from benchmark.learning.margins import Lives, fixed_interval
from benchmark.options import parameters
from tests.harness import demo, entry_of, every_method, fitted, predict_fold

ALL_INPUTS = ":inputs=all"
SMALL = ":recordings=8"

# Each built-in split, with a task. Tuning is on under `mixed`, where training and test rows lie closest.
TABLES = {
    "case": "wear",
    "tool:inspect=2": "state",
    "tool": "rul",
    "loco:inspect=3": "wear",
    "cross-condition": "fault",
    "mixed": "wear",
    "mixed-windows": "state",
    "forward": "wear",
    "official": "fault",
}

# The only refusals that are expected. Any other fails, or a method that refused everything would pass.
NEED_A_TARGET = {"target-only", "finetune", "progressive", "dann", "coral"}


def is_refused(method, split):
    return method in NEED_A_TARGET and split != "cross-condition"


@functools.cache
def small_demo():
    """With a partition of its own, for the split `official`."""
    dataset = demo(SMALL)
    official = np.where(dataset.table["tool"].isin(["T2", "T7"]), "test", "train")
    return replace(dataset, table=dataset.table.assign(official=official))


def cheap(method):
    entry = registry.methods[method]
    options = {name for function in (entry.function, *entry.shared_options) for name in parameters(function)}
    return method + "".join(f":{name}={value}" for name, value in {"trees": 8, "epochs": 1}.items() if name in options)


def planned(method, split, task):
    entry = registry.methods[method]
    trials = 2 if split == "mixed" and not entry.network else 0
    return entry_of(
        small_demo(), task, split, cheap(method) + (ALL_INPUTS if "sensors" in entry.inputs else ""), trials
    )


def outputs(entry, fold):
    """All that is derived for each kept row: its prediction, probabilities, interval and safety margin."""
    model, fit = fitted(entry, fold)
    prediction = model.predict(fit.test).take(fit.scored)
    margin = model.tradeoff and np.full(len(fit.scored), model.tradeoff.margin())
    parts = (prediction.value, prediction.probabilities, prediction.low, prediction.high, margin)
    return np.column_stack([part for part in parts if part is not None])


def with_other_test_labels(entry, fold):
    """With other labels, wear and ends for the test rows. What inspections revealed stays."""
    rows, tested = entry.contest.rows, np.isin(np.arange(len(entry.contest.rows)), fold.test)
    classes = len(entry.task.classes)
    others = {"y": (rows.y + 1) % classes if classes else 5 + 2 * rows.y, "wear": 5 - rows.wear}
    if rows.end is not None:
        others |= {"at_least": rows.at_least + 7, "end": rows.end * 3, "ended": ~rows.ended}
    changed = replace(rows, **{name: np.where(tested, other, getattr(rows, name)) for name, other in others.items()})
    return replace(entry, contest=replace(entry.contest, rows=changed))


class StoreOfOnly:
    """Nothing is left of any other row, even for a method that reads beyond its own rows."""

    def __init__(self, entry, kept):
        self.dataset, self.views = entry.store.dataset, {}
        for field, request in entry.requests.items():
            own = getattr(entry.rows(), field).take(kept)
            values = np.full_like(own.values, 77)
            index, _ = own.slide(1)
            values[index] = own.values[index]
            self.views[request] = replace(entry.store.view(request), open=functools.partial(np.asarray, values))

    def view(self, request):
        return self.views[request]


def prove_fair(entry, fold):
    expected = outputs(entry, fold)
    np.testing.assert_array_equal(outputs(with_other_test_labels(entry, fold), fold), expected)

    # Without the later half of one tested tool, and so without its length of life, its count of rows, its later
    # inspections, and every other tested tool.
    tools = entry.contest.rows.tool
    own = fold.kept[tools[fold.kept] == tools[fold.kept[-1]]]
    earlier = fold.test[(tools[fold.test] == tools[own[0]]) & (fold.test <= own[(len(own) - 1) // 2])]
    still = np.isin(fold.kept, earlier)
    assert 0 < len(earlier) < len(fold.test)
    shorter = replace(fold, test=earlier, kept=fold.kept[still])
    found = outputs(replace(entry, store=StoreOfOnly(entry, np.union1d(fold.train, earlier))), shorter)
    np.testing.assert_allclose(found, expected[still], rtol=1e-4, atol=1e-5)


def test_every_split_is_tried():
    built_in = {name for name, entry in registry.splits.entries.items() if entry.is_built_in}
    assert {split.partition(":")[0] for split in TABLES} == built_in


@pytest.mark.parametrize("split", TABLES)
@pytest.mark.parametrize("method", every_method())
def test_no_prediction_depends_on_test_labels_later_rows_or_other_tools(method, split):
    """The methods take the folds in turn."""

    def prove():
        entry = planned(method, split, TABLES[split])
        turn = list(registry.methods.entries).index(method) + list(TABLES).index(split)
        prove_fair(entry, entry.contest.folds[turn % len(entry.contest.folds)])

    if is_refused(method, split):
        with pytest.raises(benchmark.NotApplicable, match="target"):
            prove()
    else:
        prove()


@pytest.mark.parametrize(("split", "task"), [*TABLES.items(), ("tool:inspect=2", "rul"), ("case", "rul")])
def test_nor_does_it_in_any_fold(split, task):
    entry = planned("knn", split, task)
    for fold in entry.contest.folds:
        prove_fair(entry, fold)


def test_the_proof_catches_a_method_that_scales_by_its_test_rows():
    class Transductive:
        def fit(self, x, y):
            pass

        def predict(self, x):
            return x[:, 0] - x[:, 0].mean()

    benchmark.register_method("transductive")(lambda task: Transductive())
    try:
        with pytest.raises(AssertionError, match="Not equal to tolerance"):
            test_no_prediction_depends_on_test_labels_later_rows_or_other_tools("transductive", "case")
    finally:
        registry.methods.remove("transductive")


def test_the_proof_catches_a_method_that_counts_the_rows_to_come():
    class Countdown:
        def fit_rows(self, rows):
            pass

        def predict_rows(self, rows):
            return benchmark.Prediction(np.concatenate([life[-1] - life for life in rows.lives()]).astype(float))

    benchmark.register_method("countdown")(lambda task: Countdown())
    try:
        with pytest.raises(AssertionError, match="Not equal to tolerance"):
            test_no_prediction_depends_on_test_labels_later_rows_or_other_tools("countdown", "tool")
    finally:
        registry.methods.remove("countdown")


@pytest.mark.parametrize(("task", "split"), [("state", "mixed"), ("wear", "tool"), ("rul", "tool:inspect=3")])
def test_a_worker_is_never_sent_a_test_label(task, split):
    entry = entry_of(demo(), task, split, "linear" + ALL_INPUTS)
    for fit in entry.job(entry.fits).fits:
        assert np.isnan([fit.test.y, fit.test.wear, fit.test.at_least]).all()
        assert (fit.test.age, fit.test.end, fit.test.ended) == (None, None, None)
        assert np.isnan(fit.test.inspected[fit.scored]).all()
        assert not set(fit.train.recording) & set(fit.test.recording[fit.scored])


@pytest.mark.parametrize("split", ["forward", "mixed"])
def test_where_a_tested_tool_is_trained_on_wear_is_learnt_without_its_end(split):
    entry = entry_of(demo(), "wear", split, "linear")
    assert entry.fit(entry.contest.folds[0], seed=0).train.end is None


@pytest.mark.parametrize(("split", "leaks"), [("forward", True), ("mixed", True), ("tool", False)])
def test_life_left_leaks_wherever_a_tested_tool_is_trained_on(split, leaks):
    assert bool(entry_of(demo(":limit=0.4"), "rul", split, "linear").contest.leak) == leaks


@pytest.mark.parametrize("task", ["wear", "rul"])
def test_a_tools_wear_in_the_data_set_changes_nothing_that_is_derived_for_it(task):
    dataset = demo()
    table, tool = dataset.table, dataset.table["tool"][0]
    changed = replace(dataset, table=table.assign(wear=table["wear"].mask(table["tool"] == tool, table["wear"] * 1.5)))
    derived = []
    for each in (dataset, changed):
        entry = entry_of(each, task, f"tool:test={tool}", "forest:trees=20" + ALL_INPUTS, trials=3)
        model, fit = fitted(entry, entry.contest.folds[0])
        prediction = model.predict(fit.test)
        derived.append(
            [*prediction.value, *prediction.high, model.tradeoff.margin(), fixed_interval(Lives.of(fit.train))]
        )
    assert derived[0] == derived[1]


CLASSICAL = [each for each in every_method() if not registry.methods[each.values[0]].network]


@pytest.mark.parametrize("method", CLASSICAL)
def test_with_wear_shuffled_no_method_beats_dummy(method):
    dataset = demo()
    wear = np.random.default_rng(0).permutation(dataset.table["wear"].to_numpy())
    shuffled = replace(dataset, table=dataset.table.assign(wear=wear))
    entry = entry_of(shuffled, "wear", "case", "dummy")
    truth = np.concatenate([entry.contest.rows.y[fold.scored] for fold in entry.contest.folds])
    own, dummy = ((predict_fold(shuffled, "wear", "case", name) - truth) ** 2 for name in (cheap(method), "dummy"))
    assert (dummy - own).mean() <= 2.5 * (dummy - own).std() / np.sqrt(len(truth))


@pytest.mark.parametrize("method", CLASSICAL)
def test_micrometres_and_millimetres_give_the_same_result(method):
    mm = demo(SMALL)
    table, states = mm.table.assign(wear=mm.table["wear"] * 1000), tuple(1000 * state for state in mm.states)
    um = replace(mm, table=table, states=states, limit=1000 * mm.limit)
    first, second = (predict_fold(each, "wear", "case:draw=true", cheap(method), 3) for each in (mm, um))
    np.testing.assert_allclose(first * 1000, second, rtol=1e-6)


def test_workers_other_methods_and_the_cache_change_no_number(tmp_path):
    study = {"datasets": "demo" + SMALL, "tasks": ["wear", "state"], "splits": "case:folds=2", "trials": 3}
    methods = ["forest:trees=20", "xgboost:trees=20", "lightgbm:trees=20", "svm"]
    one = benchmark.run(**study, methods=methods, jobs=1, cache_dir=tmp_path / "1", out=tmp_path / "one")
    two = benchmark.run(**study, methods=methods[:0:-1], jobs=2, cache_dir=tmp_path / "2")
    pd.testing.assert_frame_equal(
        *(each.predictions.query("method == 'svm'").reset_index(drop=True) for each in (one, two)), check_exact=True
    )
    again = benchmark.run(**study, methods=methods, jobs=2, cache_dir=tmp_path / "2", out=tmp_path / "two")
    assert (again.record.jobs.computed, again.record.jobs.cached, again.record.jobs.failed) == (4, 20, 0)
    assert (tmp_path / "one/predictions.parquet").read_bytes() == (tmp_path / "two/predictions.parquet").read_bytes()
