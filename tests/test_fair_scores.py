"""The rules of a fair score, over every registered method and split."""

import copy
import functools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import benchmark
from benchmark import registry
from tests.harness import demo, entry_of, every_method, fitted, predict_fold

SPLITS = [name for name, entry in registry.splits.entries.items() if entry.function.__module__.startswith("benchmark.")]
ALL_INPUTS = ":inputs=sensors+settings+clock+history"
SMALL = ":recordings=8"


def outputs(entry, fold):
    """Each scored row's prediction, probabilities and interval."""
    model, fit = fitted(entry, fold)
    prediction = model.predict(fit.test).take(fit.scored)
    parts = (prediction.value, prediction.probabilities, prediction.low, prediction.high)
    return np.column_stack([part for part in parts if part is not None])


@functools.lru_cache(maxsize=1)
def first_fold(method, split):
    """The tasks take turns. Tuning is on under `mixed`, where training and test rows lie closest."""
    entry = registry.methods[method]
    task = ("wear", "state", "wear", "fault")[SPLITS.index(split) % 4]
    trials = 2 if split == "mixed" and not entry.network else 0
    planned = entry_of(demo(SMALL), task, split, method + ALL_INPUTS * ("sensors" in entry.inputs), trials)
    fold = planned.table.folds[0]
    return planned, fold, outputs(planned, fold)


def with_other_test_labels(entry, fold):
    rows = entry.table.rows
    y, wear = rows.y.copy(), rows.wear.copy()
    y[fold.test] = (y[fold.test] + 1) % len(entry.task.classes) if entry.task.classes else 5 - y[fold.test]
    wear[fold.test] = 5 - wear[fold.test]
    return replace(entry, table=replace(entry.table, rows=replace(rows, y=y, wear=wear)))


def with_only(entry, kept):
    """Nothing is left of any other row, even for a method that reads beyond its own rows."""
    views, rows = copy.copy(entry.views), entry.rows()
    views.ready = dict(views.ready)
    for field, request in entry.requests.items():
        own = getattr(rows, field).take(kept)
        values = np.full_like(own.values, 77)
        index, _ = own.slide(1)
        values[index] = own.values[index]
        views.ready[request] = replace(views.ready[request], open=functools.partial(np.asarray, values))
    return replace(entry, views=views)


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("method", every_method())
def test_no_prediction_depends_on_test_labels_later_rows_or_other_tools(method, split):
    entry, fold, expected = first_fold(method, split)
    np.testing.assert_array_equal(outputs(with_other_test_labels(entry, fold), fold), expected)

    tools = entry.table.rows.tool
    own = fold.scored[tools[fold.scored] == tools[fold.scored[-1]]]
    earlier = fold.test[(tools[fold.test] == tools[own[0]]) & (fold.test <= own[(len(own) - 1) // 2])]
    still = np.isin(fold.scored, earlier)
    assert 0 < len(earlier) < len(fold.test)
    shorter = replace(fold, test=earlier, scored=fold.scored[still])
    found = outputs(with_only(entry, np.union1d(fold.train, earlier)), shorter)
    np.testing.assert_allclose(found, expected[still], rtol=1e-4, atol=1e-5)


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
        del registry.methods.entries["transductive"]


def test_a_worker_is_never_sent_a_test_label():
    entry = entry_of(demo(), "state", "mixed", "linear" + ALL_INPUTS)
    for job in entry.jobs:
        (fit,) = entry.job(job).fits
        assert np.isnan(fit.test.y).all()
        assert np.isnan(fit.test.wear).all()
        assert not set(fit.train.recording) & set(fit.test.recording[fit.scored])


def test_a_tools_wear_in_the_data_set_changes_none_of_its_predictions():
    dataset = demo()
    tool = dataset.table["tool"][0]
    changed = replace(
        dataset, table=dataset.table.assign(wear=dataset.table["wear"] * (1 + (dataset.table["tool"] == tool)))
    )
    first, second = (
        predict_fold(each, "wear", f"tool:test={tool}", "forest" + ALL_INPUTS, 4) for each in (dataset, changed)
    )
    np.testing.assert_array_equal(first, second)


CLASSICAL = [each for each in every_method() if not registry.methods[each.values[0]].network]


@pytest.mark.parametrize("method", CLASSICAL)
def test_with_wear_shuffled_no_method_beats_dummy(method):
    dataset = demo()
    wear = np.random.default_rng(0).permutation(dataset.table["wear"].to_numpy())
    shuffled = replace(dataset, table=dataset.table.assign(wear=wear))
    entry = entry_of(shuffled, "wear", "case", "dummy")
    truth = np.concatenate([entry.table.rows.y[fold.scored] for fold in entry.table.folds])
    own, dummy = ((predict_fold(shuffled, "wear", "case", name) - truth) ** 2 for name in (method, "dummy"))
    assert (dummy - own).mean() <= 2.5 * (dummy - own).std() / np.sqrt(len(truth))


@pytest.mark.parametrize("method", CLASSICAL)
def test_micrometres_and_millimetres_give_the_same_result(method):
    mm = demo(SMALL)
    um = replace(mm, table=mm.table.assign(wear=mm.table["wear"] * 1000), states=tuple(1000 * s for s in mm.states))
    first, second = (predict_fold(each, "wear", "case:draw=true", method, 3) for each in (mm, um))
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
    assert again.record["jobs"] == {"computed": 4, "cached": 20, "failed": 0}
    assert (tmp_path / "one/predictions.parquet").read_bytes() == (tmp_path / "two/predictions.parquet").read_bytes()
