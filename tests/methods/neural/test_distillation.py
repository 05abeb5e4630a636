import copy
from dataclasses import replace

import numpy as np
import optuna
import pandas as pd
import pytest
import torch

from benchmark import NotApplicable, Ragged, Rows, Store, method_named
from benchmark_datasets.demo import demo
from benchmark_methods.neural import teachers
from benchmark_methods.neural.training import Training
from tests.harness import entry_of

OTHER = ":seed=1:recordings=6"


@pytest.fixture
def abroad(monkeypatch):
    """Each training of a teacher on another data set, and its first weights."""
    seen = []

    class Noted(Training):
        @classmethod
        def of(cls, *given):
            training = Training.of(*given)
            seen.append((training, copy.deepcopy(training.members[0].network.state_dict())))
            return training

    monkeypatch.setattr(teachers, "Training", Noted)
    return seen


def test_the_distillation_loss_is_the_weighted_sum_of_its_three_parts(fold):
    course = fold("kd:label-weight=5:feature-weight=3:response-weight=2", "state").training().members[0]
    teaching, learning = course.stages
    batch = learning.examples.batch(torch.arange(6))
    learnt, taught = learning.network.eval()(batch), teaching.network.eval()(batch)
    p, q = taught.value.softmax(dim=1), learnt.value.softmax(dim=1)
    distance, divergence = ((learnt.encoded - taught.encoded) ** 2).mean(), (p * (p / q).log()).sum() / 6
    found = learning.loss(torch.arange(6), replace(learning, objective=lambda *_: torch.tensor(7.0)), 0)
    torch.testing.assert_close(found, 3.5 + 0.3 * distance + 0.2 * divergence)


def test_without_a_teacher_kd_is_the_student_alone(fold):
    alone = fold("kd:teacher=none:decoder=fc").predict().value
    np.testing.assert_array_equal(alone, fold("encdec:encoder=transformer:decoder=fc").predict().value)
    assert (alone != fold("kd:decoder=fc").predict().value).all()


@pytest.mark.parametrize(
    ("teacher", "words"),
    [("fold", "teaches itself"), ("none", "no teacher"), ("untrained", "untrained"), ("demo", "trained on demo")],
)
def test_a_row_says_what_its_teacher_is(teacher, words):
    options = {"backbone": "encdec", "encoder": "transformer", "decoder": "gru"}
    assert words in method_named("kd").describe(options | {"teacher": None if teacher == "none" else teacher})


def test_three_trials_are_the_papers_three_rates():
    study = optuna.create_study()
    searched = [method_named("kd").search(study.ask()) for _ in range(3)]
    assert searched == [{"rate": rate, "width": "auto"} for rate in (1e-4, 5e-4, 1e-3)]


def test_an_untrained_teacher_learns_only_its_projection(fold):
    given = fold("kd:teacher=untrained:patience=none")
    before, after = (given.training(run=run).members[0].stages[0].network.state_dict() for run in (False, True))
    moved = {name for name in before if not torch.equal(before[name], after[name])}
    assert moved == {"backbone.projection.weight", "backbone.projection.bias"}


@pytest.mark.parametrize("task", ["wear", "state", "fault", "rul"])
@pytest.mark.parametrize("channels", [3, 2], ids=["same sensors", "other sensors"])
def test_a_borrowed_teacher_is_trained_once_and_keeps_its_weights(fold, abroad, tmp_path, task, channels):
    data = demo(seed=1, recordings=6, sensors=channels)
    given = fold("kd:teacher=demo:width=12:inputs=sensors+settings:patience=none", task, data=data)
    given.task = replace(given.task, store=Store(tmp_path, "code"))
    first, again = given.predict(), given.predict()
    ((trained, _),) = abroad
    assert trained.task.classes == given.task.classes
    np.testing.assert_equal(vars(again), vars(first))
    np.testing.assert_equal(vars(given.predict(store=None)), vars(first))
    used = given.training(run=True).members[0].stages[0].network.state_dict()
    for name, weight in trained.networks().weights[0].items():
        assert "projection" in name or torch.equal(used[name], weight)


def test_a_teacher_from_a_table_trains_its_recurrent_weights_on_the_students_steps(fold, abroad, tmp_path):
    table = pd.DataFrame({"tool": np.repeat(list("abcd"), 12), "cut": np.tile(np.arange(12), 4)})
    table["vb"] = table["cut"] / 30
    table.assign(force=np.sqrt(table["vb"] + 1)).to_csv(tmp_path / "cuts.csv", index=False)
    card = "table: cuts.csv\nunit: mm\ncolumns: {tool: tool, order: cut, wear: vb, features: [force]}\n"
    (tmp_path / "card.yaml").write_text(card, encoding="utf-8")
    fold(f"kd:patience=none:teacher={tmp_path / 'card.yaml'}").fit(store=None)
    ((training, before),) = abroad
    after = training.networks()
    assert after.encoding.steps == 4
    recurrent = [name for name in before if "weight_hh" in name]
    assert len(recurrent) == 3
    assert all((before[name] != after.weights[0][name]).all() for name in recurrent)


@pytest.mark.parametrize(
    ("order", "expected"),
    [([1, 2, 3, 1], [[0, 0, 0], [0, 0, 1], [0, 1, 2], [3, 3, 3]]), ([np.nan] * 4, [[n] * 3 for n in range(4)])],
)
def test_a_tables_row_is_lengthened_by_its_own_tools_past(order, expected):
    rows = Rows.new(np.array(list("aaab")), np.arange(4), np.array(order, float))
    sensors = Ragged(lambda: np.arange(4.0)[:, None], np.arange(4), np.arange(1, 5), ("x",))
    longer = teachers._lengthened(replace(rows, sensors=sensors), 3)
    assert longer.values[longer.sequences(3)[0], 0].tolist() == expected


def test_a_teacher_from_the_same_data_set_sees_neither_the_test_tool_nor_a_held_out_one(fold, abroad):
    given = fold("kd:teacher=demo", data="")
    given.task = replace(given.task, store=None)
    training = given.training()
    students = [set(course.trainer.rows.tool) for course in training.rehearsals + training.members]
    assert [set(teacher.rows.tool) for teacher, _ in abroad] == students
    assert students[-1] == set(given.train.tool)
    assert "teaches itself" in training.diagnostics()["notes"][0]


def test_a_teacher_from_the_same_data_set_never_sees_a_withheld_label():
    entry = entry_of("demo", "wear", "cross-condition:labels=0", "kd:teacher=demo")
    fit = entry.fit(entry.contest.folds[0], seed=0)
    assert set(fit.task.side.rows.tool) == set(fit.train.tool[~fit.train.target]) != set(fit.train.tool)


def test_a_teacher_with_other_states_is_cut_into_as_many_equal_ones(fold):
    task = fold("kd:teacher=demo", "state", data=OTHER).task
    rows = teachers.in_students_terms(task.side, replace(task, classes=tuple("abcd")), task.side.rows.labelled)
    counts = np.bincount(rows.y.astype(int))
    assert len(counts) == 4
    assert np.ptp(counts) <= 2


def test_a_teacher_with_other_faults_is_refused(fold):
    given = fold("kd:teacher=demo", "fault", data=OTHER)
    with pytest.raises(NotApplicable, match="faults that this data set has too"):
        given.fit(side=replace(given.task.side, classes=("inner", "outer", "normal")))
