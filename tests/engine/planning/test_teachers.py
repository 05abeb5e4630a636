"""Rule 10: a teacher's data holds nothing of a tested tool."""

import numpy as np
import pytest

from benchmark.api import dry_run
from benchmark.study import Study
from tests.engine.planning.lives import lives_table, planned

CARD = "table: {}.csv\ncolumns: {{tool: tool, order: order, wear: wear, features: ['*__rms']}}\nunit: {}\n"


def card(folder, name, table, unit="mm"):
    table.to_csv(folder / f"{name}.csv", index=False)
    (folder / f"{name}.yaml").write_text(CARD.format(name, unit))
    return str(folder / f"{name}.yaml")


def taught(dataset, teacher, **settings):
    """For each fold, its tested rows and its teacher's rows."""
    method = f'kd:teacher="{teacher}"'
    contender = planned(dataset, method, **settings)[method]
    return [
        (contender.contest.rows.take(fold.test), contender.fit(fold, 0).task.side.rows) for fold in folds(contender)
    ]


def folds(contender):
    return contender.contest.folds


def renamed(table):
    return table.assign(tool="insert " + table["tool"])


def other_features(table):
    return table.assign(force__rms=np.sqrt(table["force__rms"]), sound__rms=table["sound__rms"] ** 2)


@pytest.mark.parametrize(
    "disguise",
    [
        lambda table: renamed(table).assign(order=table["order"] + 100, wear=table["wear"] * 1.1)[table["order"] > 2],
        lambda table: renamed(other_features(table)).assign(wear=table["wear"] * 1000)[table["order"] != 4],
        lambda table: other_features(table).assign(wear=table["wear"] * 1.1),
    ],
    ids=["the same features", "the same wear in µm", "the same names and sizes"],
)
def test_another_export_of_a_tested_tool_is_kept_from_the_teacher(tmp_path, disguise):
    own, other = card(tmp_path, "own", lives_table()), card(tmp_path, "other", disguise(lives_table()))
    for tested, teachers in taught(own, other):
        tools = {tool.removeprefix("insert ") for tool in teachers.tool}
        assert tools == {"T1", "T2", "T3", "T4", "T5", "T6"} - set(tested.tool)


def test_a_teacher_of_other_tools_keeps_them_all(tmp_path):
    others = lives_table((0.02, 0.03, 0.04), cuts=9, seed=1)
    for _, teachers in taught(card(tmp_path, "own", lives_table()), card(tmp_path, "other", others)):
        assert len(teachers) == len(others)


def test_under_forward_the_teacher_has_only_what_the_fold_trains_on(tmp_path):
    own = card(tmp_path, "own", lives_table())
    ((tested, teachers),) = taught(own, own, splits="forward")
    assert len(teachers) == 6 * 12 - len(tested)
    assert teachers.order.max() < tested.order.min()


def test_the_teacher_has_no_tool_that_a_fold_of_fewer_tools_leaves_out(tmp_path):
    own = card(tmp_path, "own", lives_table())
    assert {len(set(teachers.tool)) for _, teachers in taught(own, own, splits="tool:train=2")} == {2}


def test_fewer_rows_and_channels_do_not_hide_the_same_source(data_dir):
    for tested, teachers in taught("nasa:paper=del:channels=smcDC", "nasa", data_dir=data_dir):
        assert set(teachers.tool) == set(map(str, range(1, 17))) - set(tested.tool)


def test_withheld_labels_are_kept_from_the_teacher_too():
    method = "kd:teacher=demo"
    contender = planned("demo", method, splits="cross-condition:labels=0:draw=true")[method]
    (fold,) = folds(contender)
    hidden = contender.contest.rows.recording[np.r_[fold.test, fold.withheld]]
    teachers = contender.fit(fold, 0).task.side.rows
    assert len(fold.withheld)
    assert set(teachers.recording) == set(contender.contest.rows.recording) - set(hidden)


def test_a_teachers_card_is_relative_to_the_study_file_and_names_the_row_as_typed(tmp_path, monkeypatch):
    (folder := tmp_path / "my study").mkdir()
    card(folder, "own", lives_table())
    card(folder, "other", lives_table(seed=1, cuts=9))
    (folder / "study.yaml").write_text("datasets: own.yaml\nmethods: kd:teacher=other.yaml|none\nbudget: quick\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("benchmark.api.runs.rehearse", lambda plan, executor: None)  # it would import torch
    first, second, *_ = dry_run(Study.resolve("my study/study.yaml", jobs=1)).contenders
    assert (first.method.name, first.side.store.dataset.name) == ("kd:teacher=other.yaml", "other")
    assert (second.method.name, second.side) == ("kd:teacher=none", None)
