import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import f1_score, root_mean_squared_error
from sklearn.model_selection import GridSearchCV, cross_val_predict

import benchmark
from benchmark import BenchError
from benchmark.api.given_predictions import read_prediction
from tests.engine.planning.lives import entries, lives, lives_table, planned


@pytest.fixture(scope="module")
def data():
    """One tool was never measured, and of the others not every cut."""
    table = lives_table()
    wear = table["wear"].mask((table["tool"] == "T3") | (table["order"] == 5))
    return benchmark.load_dataset(lives(table.assign(wear=wear), states=(0.2, 0.4)), jobs=1)


@pytest.mark.parametrize("split", ["tool", "case:folds=2:repeats=2", "forward", "tool:train=2", "mixed:draw=true"])
def test_folds_are_those_of_a_run(data, split):
    contest = planned(data, splits=split)["linear"].contest
    for (train, test), fold in zip(benchmark.folds(data, split, scored_only=True), contest.folds, strict=True):
        assert list(test) == list(fold.scored)
        assert list(train) == [row for row in fold.train if pd.notna(data.table.wear[row])]


def test_scikit_learn_searches_over_the_folds(data):
    search = GridSearchCV(Ridge(), {"alpha": [1e-3, 1e9]}, cv=benchmark.folds(data, scored_only=True), refit=False)
    assert search.fit(data.features(), data.table.wear).best_params_ == {"alpha": 1e-3}


def test_predictions_from_scikit_learn_stand_beside_the_baselines(data, tmp_path):
    predicted = cross_val_predict(LinearRegression(), data.features(), data.table.wear, cv=benchmark.folds(data))
    results = benchmark.score(data, {"mine": predicted}, split="tool", out=tmp_path / "out")
    measured = data.table.wear.notna()
    table = pd.read_csv(tmp_path / "out/leaderboard.csv").set_index("method")
    assert list(table.index) == ["mine", "clock", "dummy"]
    assert table.rmse["mine"] == pytest.approx(root_mean_squared_error(data.table.wear[measured], predicted[measured]))
    assert {name: entry.audited for name, entry in entries(results).items()} == {
        "mine": False,
        "dummy": True,
        "clock": True,
    }
    assert "not audited" in (tmp_path / "out/leaderboard.md").read_text("utf-8").lower()


def test_classes_may_be_names_indices_or_probabilities(data):
    guess = np.arange(len(data)) % 3
    given = {"indices": guess, "names": np.array(data.class_names("state"))[guess], "shares": np.eye(3)[guess]}
    scores = benchmark.score(data, given, task="state").leaderboard.set_index("method")["macro_f1"]
    truth = data.labels("state")
    expected = f1_score(truth[~np.isnan(truth)], guess[~np.isnan(truth)], average="macro")
    assert list(scores[list(given)]) == pytest.approx([expected] * 3)


TABLE = pd.DataFrame({"recording": list("abc")})


def test_a_series_in_the_order_of_its_folds_is_put_in_the_tables_order():
    given = pd.Series([3.0, 1.0, 2.0], index=[2, 0, 1])
    assert list(read_prediction("mine", given, TABLE, (), np.arange(3)).value) == [1, 2, 3]


@pytest.mark.parametrize(
    ("given", "classes", "message"),
    [
        ([1.0, 2.0], (), "there are 2, and data.table has 3 rows"),
        ([1.0, np.nan, 3.0], (), 'none for 1 scored row, such as "b"'),
        ([1.0, np.inf, 3.0], (), "infinite"),
        (["x", "y", "z"], (), "must be numbers"),
        (np.zeros((3, 2, 2)), (), "give an array"),
        (["ok", "ok", "wron"], ("ok", "worn"), '"wron" is no class'),
        ([0.2, 0.9, 1.0], ("ok", "worn"), '"0.2" is no class'),
        ([1, 2, 2], ("1", "2", "3"), "names of the classes"),
        (np.ones((3, 2)), ("ok", "worn"), "sum to 1"),
    ],
)
def test_predictions_that_cannot_be_scored_are_refused(given, classes, message):
    with pytest.raises(BenchError, match=message):
        read_prediction("mine", given, TABLE, classes, np.arange(3))


@pytest.mark.parametrize(
    ("name", "split", "message"),
    [("mine", "case:repeats=2", "repeats"), ("mine", "mixed-windows", "each window"), ("clock", "tool", "another")],
)
def test_what_one_prediction_a_row_cannot_serve_is_refused(data, name, split, message):
    with pytest.raises(BenchError, match=message):
        benchmark.score(data, {name: np.zeros(len(data))}, split)
