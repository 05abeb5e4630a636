import json
import pickle
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from benchmark import BenchError, NotApplicable, registry
from benchmark.plugins import using
from benchmark_datasets.demo import demo
from benchmark_methods.neural import catalogue, teaching
from benchmark_methods.neural.trainer import Trainer
from tests.harness import entry_of

SHIFTED = "cross-condition"
ADAPTING = ["target-only", "finetune", "progressive", "dann", "coral"]


@pytest.fixture
def stages(monkeypatch):
    """The trainer, network and parts of each stage, by name."""
    seen, train = {}, Trainer.train

    def spy(trainer, name, network, parts, *more, **named):
        seen[name] = trainer, network, parts
        train(trainer, name, network, parts, *more, **named)

    monkeypatch.setattr(Trainer, "train", spy)
    return seen


def domains(stage):
    trainer, _, parts = stage
    return set(trainer.rows.target[parts.train.owner].tolist())


def test_the_meta_learner_sees_only_tools_that_no_base_learner_trained_on(fold, stages):
    fold("del").fit()
    tools = {name: set(trainer.rows.tool[parts.train.owner]) for name, (trainer, _, parts) in stages.items()}
    assert list(tools) == ["del-lstm", "del-bigru", "del-cnn", "meta-learner"]
    assert not tools.pop("meta-learner") & set.union(*tools.values())


def test_progressive_has_the_published_stages_under_the_paper_budget(fold, monkeypatch):
    seen = []

    def note(trainer, name, network, parts, **_):
        recipe = trainer.recipe
        seen.append((pytest.approx(recipe.rate), recipe.batch, recipe.epochs, domains((trainer, network, parts))))

    monkeypatch.setattr(Trainer, "train", note)
    fold("progressive", "state", SHIFTED, budget="paper").fit()
    assert seen == [(1e-3, 64, 50, {False}), (2e-4, 32, 25, {True}), (1e-5, 32, 20, {False, True})]


@pytest.mark.parametrize(("method", "target"), [("source-only", False), ("target-only", True)])
def test_a_one_domain_strategy_sees_nothing_of_the_other(fold, method, target):
    given = fold(method, split=SHIFTED)
    own = given.train.take(given.train.target == target)
    np.testing.assert_array_equal(given.predict().value, given.predict(own).value)


@pytest.mark.parametrize("method", ADAPTING)
def test_without_a_target_it_is_skipped_but_an_inner_fold_goes_on(fold, method):
    given = fold(method)
    with pytest.raises(NotApplicable, match="needs a target domain"):
        given.fit()
    assert np.ptp(given.predict(tuning=True).value) > 0


@pytest.mark.parametrize("method", ADAPTING)
def test_an_inner_fold_may_lack_the_source(fold, method):
    given = fold(method, split=SHIFTED)
    assert np.ptp(given.predict(given.train.take(given.train.target), tuning=True).value) > 0


@pytest.fixture(scope="module")
def lone():
    """A data set whose first tool has a condition to itself."""
    data = demo(recordings=6)
    table = data.table
    return replace(
        data, table=table.assign(condition=table["condition"].mask(table["tool"] == table["tool"][0], "lone"))
    )


@pytest.mark.parametrize(("method", "split"), [("progressive", SHIFTED), ("coral", f"{SHIFTED}:labels=0")])
def test_a_fold_with_no_tool_to_adapt_on_learns_from_the_source(fold, lone, method, split):
    given = fold(method, split=split, data=lone)
    assert not given.train.target.any()
    np.testing.assert_array_equal(given.predict().value, fold("source-only", split=split, data=lone).predict().value)


@pytest.mark.parametrize(
    ("method", "options", "reason"),
    [
        ("target-only", "", "target rows in every fold"),
        ("dann", ":target=lone", "a target domain"),
        ("finetune", ":labels=0", "labels"),
    ],
)
def test_there_is_no_falling_back_where_it_could_never_adapt(fold, lone, method, options, reason):
    with pytest.raises(NotApplicable, match=f"needs {reason}"):
        fold(method, split=SHIFTED + options, data=lone).fit()


@pytest.mark.parametrize("method", ADAPTING[:3])
def test_without_target_labels_fine_tuning_is_skipped(fold, method):
    with pytest.raises(NotApplicable, match="needs labels in the target"):
        fold(method, split=f"{SHIFTED}:labels=0").fit()


@pytest.mark.parametrize("method", ["dann", "coral"])
def test_alignment_learns_from_unlabelled_target_recordings(fold, stages, method):
    given = fold(f"{method}:backbone=encdec", split=f"{SHIFTED}:labels=0")
    target = given.train.target
    fewer = given.train.take(~target | (np.cumsum(target) <= 2))
    assert (given.predict().value != given.predict(fewer).value).all()
    assert list(stages) == ["alignment"]


def test_the_distillation_loss_is_the_weighted_sum_of_its_three_parts(fold, monkeypatch):
    calls = []
    monkeypatch.setattr(Trainer, "train", lambda _, *given, **named: calls.append(given))
    fold("kd:label-weight=5:feature-weight=3:response-weight=2", "state").fit()
    (_, teacher, _), (_, student, parts, loss) = calls
    batch, labels = parts.train.batch(torch.arange(6)), torch.tensor(7.0)
    learnt, taught = student(batch), teacher(batch)
    p, q = taught.value.softmax(dim=1), learnt.value.softmax(dim=1)
    distance, divergence = ((learnt.encoded - taught.encoded) ** 2).mean(), (p * (p / q).log()).sum() / 6
    torch.testing.assert_close(loss(torch.arange(6), lambda *_: labels, 0), 3.5 + 0.3 * distance + 0.2 * divergence)


def test_without_a_teacher_kd_is_the_student_alone(fold):
    alone = fold("kd:teacher=none:decoder=fc").predict().value
    np.testing.assert_array_equal(alone, fold("encdec:encoder=transformer:decoder=fc").predict().value)
    assert (alone != fold("kd:decoder=fc").predict().value).all()


@pytest.mark.parametrize("task", ["wear", "state", "fault"])
@pytest.mark.parametrize("channels", [3, 2], ids=["same sensors", "other sensors"])
def test_a_borrowed_teacher_is_trained_once_and_keeps_its_weights(fold, stages, tmp_path, task, channels):
    given = fold(
        "kd:teacher=demo:width=12:inputs=sensors+settings", task, data=demo(seed=1, recordings=6, sensors=channels)
    )
    first = given.predict(store=tmp_path)
    assert stages.pop("teacher")[0].task.classes == given.task.classes
    again = given.predict(store=tmp_path)
    assert "teacher" not in stages
    np.testing.assert_equal(vars(again), vars(first))
    np.testing.assert_equal(vars(given.predict(store=None)), vars(first))
    (path,) = tmp_path.glob("*.safetensors")
    used = stages["teacher's projection"][1].state_dict()
    assert all(torch.equal(used[name], weight) for name, weight in load_file(path).items() if "projection" not in name)


def test_a_damaged_teacher_is_trained_again(fold, tmp_path):
    given = fold("kd:teacher=demo", data=":seed=1:recordings=6")
    first = given.predict(store=tmp_path).value
    (path,) = tmp_path.glob("*.safetensors")
    whole = path.read_bytes()
    for damaged in (whole[:100], whole[:-100] + bytes(100)):
        path.write_bytes(damaged)
        np.testing.assert_array_equal(given.predict(store=tmp_path).value, first)
        assert path.read_bytes() == whole


def test_a_teacher_from_the_same_data_set_never_sees_the_test_tool(fold, stages):
    given = fold("kd:teacher=demo", data="")
    given.fit(store=None)
    assert set(stages["teacher"][0].rows.tool) == set(given.train.tool)


def test_a_teacher_from_the_same_data_set_never_sees_a_withheld_label():
    entry = entry_of("demo", "wear", "cross-condition:labels=0", "kd:teacher=demo")
    (fit,) = entry.job(entry.jobs[0]).fits
    assert set(fit.task.side.rows.tool) == set(fit.train.tool[~fit.train.target]) != set(fit.train.tool)


def test_a_teacher_with_other_states_is_cut_into_as_many_equal_ones(fold):
    task = fold("kd:teacher=demo", "state", data=":seed=1:recordings=6").task
    counts = np.bincount(teaching._in_students_terms(task.side, replace(task, classes=tuple("abcd"))).y.astype(int))
    assert len(counts) == 4
    assert np.ptp(counts) <= 2


def test_a_teacher_with_other_faults_is_refused(fold):
    given = fold("kd:teacher=demo", "fault", data=":seed=1:recordings=6")
    with pytest.raises(NotApplicable, match="faults that this data set has too"):
        given.fit(side=replace(given.task.side, classes=("inner", "outer", "normal")))


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("dann:backbone=nope", r'Unknown backbone "nope"\. Choose from .*cnn-lstm'),
        ("del:backbone=del-cnn+lstm", "read different views"),
        ("kd:label-weight=0:feature-weight=0:response-weight=0", "all 0"),
        ("lstm:dropout=1", 'does not suit the option "dropout"'),
    ],
)
def test_bad_options_are_refused_before_training(fold, method, message):
    with pytest.raises(BenchError, match=message):
        fold(method)


@pytest.mark.parametrize("strategy", [None, "source-only", *ADAPTING, "kd", "del"])
def test_the_manuals_backbone_runs_under_every_strategy(fold, tmp_path, strategy):
    page = (Path(__file__).parents[3] / "docs/networks.md").read_text(encoding="utf-8")
    (snippet,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (tmp_path / "dilated.py").write_text(snippet, encoding="utf-8")
    with using([tmp_path / "dilated.py"]):
        given = fold(f"{strategy}:backbone=dilated" if strategy else "dilated:kernel=3", "state", SHIFTED)
        model = given.fit()
    assert "Dilated" in [type(module).__name__ for module in model.learner.networks.modules()]
    assert np.ptp(model.predict(given.test).probabilities[:, 0]) > 0


def test_a_notebooks_backbone_travels_with_the_job(monkeypatch):
    monkeypatch.setattr(catalogue, "BACKBONES", dict(catalogue.BACKBONES))
    cell = {"__name__": "__main__", "nn": torch.nn}
    exec("def mine(blueprint): return nn.Flatten()", cell)
    try:
        catalogue.register_backbone("mine")(cell["mine"])
        entry = entry_of(demo(recordings=6), "wear", SHIFTED, "finetune:backbone=mine")
        job = entry.job(entry.jobs[0])
    finally:
        registry.methods.entries.pop("mine", None)
    del catalogue.BACKBONES["mine"]  # as in a worker
    (outcome,) = json.loads(pickle.loads(pickle.dumps(job))())
    assert np.ptp(outcome["clean"]["y_pred"]) > 0
