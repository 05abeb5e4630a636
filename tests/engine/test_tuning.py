import numpy as np
import pytest

from benchmark import Prediction, Task
from benchmark.engine.planning.choices import MethodChoice
from benchmark.engine.tuning import tune
from tests.harness import demo, entry_of
from tests.learning.made_up import worn_tools


def training(split="tool"):
    entry = entry_of(demo(), "wear", split, "linear")
    fit = entry.fit(entry.fits[0].fold, seed=0)
    return fit.task, fit.train


class Constant:
    def __init__(self, value, seen=None):
        self.value, self.seen = value, seen

    def fit_rows(self, rows):
        self.trained = rows

    def predict_rows(self, rows):
        if self.seen is not None:
            self.seen.append((self.trained, rows))
        return Prediction(np.full(len(rows), self.value))


def space(trial):
    return {"value": trial.suggest_float("value", 0, 1), "other": trial.suggest_int("other", 0, 9)}


def test_the_search_finds_the_mean_and_prunes():
    task, rows = training()
    tuned = tune(lambda task, value, other: Constant(value), space, {}, task, rows, 30)
    assert tuned.params["value"] == pytest.approx(rows.y[rows.measured].mean(), abs=0.03)
    assert any(trial["loss"] is None for trial in tuned.history)


@pytest.mark.parametrize(("split", "column"), [("tool", "tool"), ("mixed", "recording")])
def test_inner_folds_are_grouped_as_the_outer_ones_are(split, column):
    seen = []
    tune(lambda task, value, other: Constant(value, seen), space, {}, *training(split), 1)
    assert len(seen) == 3
    for train, test in seen:
        assert not set(getattr(train, column)) & set(getattr(test, column))
        assert bool(set(train.tool) & set(test.tool)) == (split == "mixed")
        assert np.isnan(test.y).all()


def test_an_option_that_is_set_is_left_out_of_the_search():
    given = set()

    def method(task, value, other):
        given.add(value)
        return Constant(value)

    assert set(tune(method, space, {"value": 0.7}, *training(), 4).params) == {"other"}
    assert given == {0.7}
    assert tune(method, space, {"value": 0.7, "other": 1}, *training(), 4).history == []


def test_a_grid_is_searched_whole_and_once():
    tuned = tune(lambda task, value: Constant(value), {"value": [0.0, 0.2, 0.9]}, {}, *training(), 20)
    assert (len(tuned.history), tuned.params) == (3, {"value": 0.2})
    assert tune(lambda task, value: Constant(value), {"value": [0.0, 0.2]}, {"value": 1}, *training(), 20).params == {}


def test_the_searchs_held_out_errors_are_not_those_of_its_luckiest_trial():
    class Guess(Constant):
        def predict_rows(self, rows):
            return Prediction(np.random.default_rng([self.value, len(rows)]).normal(size=len(rows)))

    task, rows = training()
    best, reported = [], []
    for first in range(0, 200, 20):
        tuned = tune(lambda task, value: Guess(value), {"value": range(first, first + 20)}, {}, task, rows, 20)
        best.append(min(trial["loss"] or np.inf for trial in tuned.history) * np.nanstd(rows.y))
        reported.append(np.sqrt(np.nanmean((tuned.held_out.prediction.value - rows.y) ** 2)))
    truth = np.sqrt(1 + np.nanmean(rows.y**2))
    assert np.mean(best) < 0.92 * truth
    assert np.mean(reported) == pytest.approx(truth, rel=0.05)


def test_with_many_rows_only_the_best_few_trials_see_them_all():
    rows, seen = worn_tools(np.random.default_rng(0), [500] * 6), []
    grid = {"value": np.linspace(0, 2.5, 11).tolist()}
    tuned = tune(lambda task, value: Constant(value, seen), grid, {}, Task("wear"), rows, 20)
    sizes = [train.labelled.sum() for train, _ in seen]
    assert (tuned.params, set(sizes), sizes.count(2000)) == ({"value": 1.25}, {1000, 2000}, 8)
    assert (tuned.held_out.fold >= 0).all()


def test_rough_trials_are_scored_on_a_share_of_the_held_rows_and_finalists_on_all():
    asked = []

    class Choosy(Constant):
        def predict_at(self, rows, positions):
            asked.append(len(positions))
            return Prediction(np.full(len(positions), self.value))

    rows = worn_tools(np.random.default_rng(0), [1000] * 6)
    tuned = tune(lambda task, value: Choosy(value), {"value": np.linspace(0, 2.5, 11)}, {}, Task("wear"), rows, 20)
    assert (tuned.params, set(asked)) == ({"value": 1.25}, {1000})
    assert np.isfinite(tuned.held_out.prediction.value).all()


def test_what_an_estimator_makes_of_its_rows_is_made_once_for_each_inner_fold():
    made = []

    class Shrunk:
        def __init__(self, value):
            self.value = value

        def fit(self, x, y, once):
            assert once("labels", lambda: made.append(y) or y).tolist() == y.tolist()

        def predict(self, x):
            return np.full(len(x), self.value)

    tune(lambda task, value, other: Shrunk(value), space, {}, *training(), 6)
    assert len(made) == 3


@pytest.mark.parametrize(
    ("method", "trials"),
    [("linear:alpha=2", 0), ("gp:smoothness=1.5", 0), ("knn:k=2", 5), ("knn:k=2:weights=uniform", 0)],
)
def test_a_row_with_nothing_left_to_search_has_no_trials(method, trials):
    assert MethodChoice.of(method).trials(5) == trials


def test_a_search_thins_its_rows_only_from_twice_the_number_that_its_method_allows():
    def sizes(rough_rows):
        rows, seen = worn_tools(np.random.default_rng(0), [300] * 6), []
        tune(lambda task, value: Constant(value, seen), {"value": range(8)}, {}, Task("wear"), rows, 8, rough_rows)
        return {train.labelled.sum() for train, _ in seen}

    assert (sizes(1000), sizes(300)) == ({1200}, {300, 1200})
