"""The one rule: choose the epochs on held-out training tools, then train on all rows."""

from dataclasses import replace

import numpy as np
import pytest

from benchmark_methods.neural import Recipe
from benchmark_methods.neural.schedule import EpochChoice, Schedule

TOOLS = np.repeat(np.arange(6), 2)
NOISE = np.repeat([1, -1, 1, -1, 1, -1], 2)


def chosen(*epochs, start=None):
    choice = EpochChoice(TOOLS, start)
    for number, losses in enumerate(epochs, 1):
        choice.consider(number, np.zeros(12) + losses)
    return choice.epochs


def test_a_later_epoch_is_chosen_unless_the_tools_agree_that_it_is_worse():
    assert chosen(5, 2, 2.1 + NOISE) == 3
    assert chosen(5, 2, 2.1 + 0.01 * NOISE) == 2
    assert chosen(5, 2, 4, 1) == 4


def test_the_standard_error_is_that_of_a_paired_test_over_tools():
    differences = np.array([0.3, -0.1, 0.2, 0.0, -0.2, -0.2])
    error = differences.std(ddof=1) / np.sqrt(6)
    assert chosen(2, 2 + np.repeat(differences + 1.99 * error, 2)) == 2
    assert chosen(2, 2 + np.repeat(differences + 2.01 * error, 2)) == 1


def test_a_start_that_works_is_kept_unless_it_is_clearly_beaten():
    assert chosen(1.9 + NOISE, start=np.full(12, 2.0)) == 0
    assert chosen(1.9 + 0.01 * NOISE, start=np.full(12, 2.0)) == 1


def test_the_rate_is_halved_on_a_plateau_and_again_so_on_all_rows():
    schedule = Schedule("stage", Recipe(rate=1, decay="plateau"))
    for loss in (3, 2, 2, 2, 2, 2, 1):
        schedule.record(1, loss)
    assert schedule.rates == [1, 1, 1, 1, 1, 1, 0.5]
    again = schedule.again(7)
    for loss in range(7, 0, -1):
        again.record(loss)
    assert again.done
    assert again.rates == schedule.rates


@pytest.mark.parametrize(
    ("best", "options", "epochs"), [(3, {}, 13), (25, {}, 50), (70, {}, 100), (25, {"patience": 10}, 35)]
)
def test_growing_patience_waits_as_long_as_the_best_epoch_took(best, options, epochs):
    schedule = Schedule("stage", Recipe(epochs=100, patience=10, growing_patience=True).with_options(options))
    while not schedule.done:
        schedule.record(1, abs(schedule.epoch + 1 - best))
    assert schedule.epoch == epochs


def test_a_cosine_falls_over_the_chosen_epochs():
    again = Schedule("stage", Recipe(rate=1, epochs=100)).again(2)
    while not again.done:
        again.record(1)
    assert again.rates == pytest.approx([1, 0.5])


def test_every_training_tool_is_held_out_once_and_the_network_learns_from_all(fold):
    given = fold("encdec:epochs=60:patience=2:rate=0.03")
    training = given.training(run=True)
    held = []
    for course in training.rehearsals:
        tools = set(course.trainer.held.fold.test.tool)
        assert not tools & set(course.trainer.rows.tool)
        held += tools
    assert sorted(held) == sorted(set(given.train.tool))
    (stage,) = training.members[0].stages
    assert set(stage.examples.rows) == set(np.flatnonzero(given.train.labelled))

    (curve,) = training.curves
    best = np.argmin(curve["validation"]) + 1
    assert best <= curve["epochs"] <= len(curve["validation"]) == best + 2


def test_the_held_out_predictions_are_those_of_the_chosen_epoch(fold):
    given = fold("encdec:epochs=60:patience=4:rate=0.03")
    model = given.fit()
    held, y = model.learner.held_out_rows(given.train), given.train.y
    scored = held.scored(given.train)
    (curve,) = model.diagnostics["curves"]
    error = np.mean(np.square(held.prediction.value - y)[scored]) / np.nanvar(y)
    assert error == pytest.approx(curve["validation"][curve["epochs"] - 1], rel=1e-4)
    prediction = model.predict(given.test)
    assert (prediction.low < prediction.high).all()


@pytest.mark.parametrize("method", ["lstm", "encdec", "cnn1d"])
def test_a_tools_labels_do_not_reach_its_own_held_out_predictions(fold, method):
    given = fold(f"{method}:epochs=1")  # with more, they have a say in the choice
    rows = given.train
    own = rows.tool == rows.tool[0]
    changed = replace(rows, y=np.where(own, 2 * rows.y, rows.y), wear=np.where(own, 2 * rows.wear, rows.wear))
    first, second = (given.fit(each).learner.held_out_rows(each).prediction.value for each in (rows, changed))
    np.testing.assert_array_equal(first[own], second[own])
    assert (first != second).any()


@pytest.mark.parametrize("method", ["encdec", "del"])
def test_with_one_tool_or_no_patience_every_epoch_runs_and_there_is_no_interval(fold, method):
    given = fold(f"{method}:epochs=3:patience=1")
    one_tool = given.fit(given.train.take(given.train.tool == "T2"))
    for model in (one_tool, fold(f"{method}:epochs=3:patience=none").fit()):
        assert {(curve["epochs"], len(curve["validation"])) for curve in model.diagnostics["curves"]} == {(3, 0)}
        assert model.predict(given.test).low is None


def test_rows_of_a_class_that_a_fold_never_saw_do_not_judge_it(fold):
    given = fold("encdec", "fault")
    rows = replace(given.train, y=np.where(given.train.tool == "T2", 2.0, given.train.y % 2))
    judges = [course.stages[0].judge for course in given.training(rows).rehearsals]
    assert set(np.concatenate([judge.truth for judge in judges if judge])) == {0, 1}
