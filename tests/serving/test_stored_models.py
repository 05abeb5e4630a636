"""Models that each released format saved, from the simulated demo data set. Every later release must open them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import benchmark
from benchmark.plugins import using
from tests.harness import demo
from tests.serving.stored.life import life

STORED = Path(__file__).parent / "stored"
FORMAT_1 = STORED / "format-1"
LIVES = {
    file.parent / f"{name}.model": columns
    for file in sorted(STORED.glob("*/lives.json"))
    for name, columns in json.loads(file.read_bytes()).items()
}


@pytest.mark.parametrize("path", LIVES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_model_predicts_a_life_as_it_did_when_it_was_saved(path):
    if path.stem.endswith("xgboost"):
        pytest.importorskip("xgboost", "3.1")
    if path == FORMAT_1 / "plugin.model":  # it names scikit-learn's classes as they were when it was saved
        pytest.importorskip("sklearn", "1.9")
    with using([STORED / "stored_plugin.py"]):
        model = benchmark.load(path)
        found = pd.DataFrame(model.predict_one(cut, tool="T", clock=at, settings=given) for cut, at, given in life())
    for column, expected in LIVES[path].items():
        np.testing.assert_allclose(found[column], expected, rtol=1e-4, atol=1e-6, err_msg=column)


def test_an_xgboost_too_old_for_the_model_is_refused(monkeypatch):
    monkeypatch.setattr("xgboost.__version__", "3.0.5")
    cut, at, given = next(life())
    with pytest.raises(benchmark.BenchError, match="upgrade xgboost"):
        benchmark.load(FORMAT_1 / "xgboost.model").predict_one(cut, tool="T", clock=at, settings=given)


@pytest.mark.parametrize(("name", "expected"), json.loads((FORMAT_1 / "expected.json").read_bytes()).items())
def test_format_1_with_its_steady_cut_predicts_as_it_did(name, expected):
    cut = np.sin(np.arange(3000).reshape(3, 1000) ** 1.5) + 1
    model = benchmark.load(FORMAT_1 / f"{name}.model")
    found = model.predict_one(cut, tool="new", settings={"feed": 0.1, "depth": 1.0})
    assert found["y_pred"] == pytest.approx(expected, 1e-4)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda cut: cut * [[1], [0], [1]], 'Dead, with no change at all: "vibration"'),
        (lambda cut: cut * np.nan, "Empty"),
        (lambda cut: cut[:, :10], "far too short"),
    ],
)
def test_format_1_gets_the_checks_that_need_no_statistics(spoil, reason):
    cut, _, _ = next(life())
    answer = benchmark.load(FORMAT_1 / "forest.model").predict_one(spoil(cut), tool="T")
    assert (answer["status"], np.isnan(answer["y_pred"])) == ("withheld", True)
    assert reason in answer["reason"]


def test_format_1_does_not_take_an_old_tool_for_new():
    cut, _, settings = next(life())
    answer = benchmark.load(FORMAT_1 / "gp.model").predict_one(cut, tool="T", clock=15, settings=settings)
    assert answer["status"] == "withheld"


def test_format_1_sees_by_the_order_that_a_tool_is_new_where_it_does_not_read_the_clock():
    model, life = benchmark.load(FORMAT_1 / "linear.model"), demo(":seed=1:recordings=4:tools=1")
    assert set(model.predict(life)["status"]) == {"ok"}
    assert set(model.predict(life.take([2, 3]))["status"]) == {"withheld"}
