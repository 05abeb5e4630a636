import pickle
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import benchmark
from benchmark import BenchError, NotApplicable, registry
from benchmark.engine.outcomes import Outcome
from benchmark.plugins import using
from benchmark_datasets.demo import demo
from benchmark_methods.neural import Recipe, catalogue, register_backbone
from benchmark_methods.neural.stacking import _held_out_outputs, _meta_stage
from tests.harness import entry_of

SHIFTED = "cross-condition"
ADAPTING = ["target-only", "finetune", "progressive", "dann", "coral"]


@pytest.fixture
def own_backbones(monkeypatch):
    monkeypatch.setattr(catalogue, "PLUGGED_IN", {})


def test_the_meta_learner_learns_from_held_out_outputs_for_every_tool(fold):
    given = fold("del:ensemble=2")
    training = given.training(run=True)
    outputs, owner = _held_out_outputs(training)
    assert set(given.train.tool[owner]) == set(given.train.tool)
    held = training.held_out(np.ones(len(given.train), bool)).prediction.value
    assert training.curves[-1]["name"] == "meta-learner"
    assert training.curves[-1]["epochs"] == 0  # so the stack is still the plain mean
    np.testing.assert_allclose([outputs[owner == row].mean() for row in np.unique(owner)], held[np.unique(owner)], 1e-5)

    course = training.rehearsals[0]
    own = np.setdiff1d(np.arange(len(given.train)), course.trainer.held.fold.held)
    stage = _meta_stage(course, outputs, owner, own)
    assert set(course.trainer.rows.tool[stage.examples.rows]) == set(given.train.tool[own])


def test_the_stack_learns_to_pass_over_a_useless_learner(fold, own_backbones):
    class Blind(torch.nn.Module):
        def __init__(self, blueprint):
            super().__init__()

        def forward(self, x):
            return x.new_zeros(len(x), 1)

    register_backbone("blind", view="sequences")(Blind)
    try:
        method = "del:backbone=encdec+blind:epochs=25:rate=0.02"
        scores = fold(method, data="").fit().diagnostics["held_out"]
        mean = fold(f"{method}:combine=mean", data="").fit().diagnostics["held_out"]
    finally:
        del registry.methods.entries["blind"]
    assert scores["stack"] < 0.9 * scores["plain mean"] < scores["blind"]
    assert mean == {name: score for name, score in scores.items() if name != "stack"}


def test_progressive_has_the_published_stages_under_the_paper_budget(fold):
    given = fold("progressive", "state", SHIFTED, budget="paper")
    stages = given.training().members[0].stages
    found = [
        (
            pytest.approx(each.recipe.rate),
            each.recipe.batch,
            each.recipe.epochs,
            set(given.train.target[each.examples.rows]),
        )
        for each in stages
    ]
    assert found == [(1e-3, 64, 50, {False}), (2e-4, 32, 25, {True}), (1e-5, 32, 20, {False, True})]
    joint = stages[-1]
    drawn = np.concatenate([given.train.target[joint.examples.rows[joint.draw()]].ravel() for _ in range(50)])
    assert drawn.mean() == pytest.approx(0.68 * 560 / (0.68 * 560 + 0.8 * (693 + 563)), abs=0.01)


def test_the_accuracy_on_the_source_is_reported_after_each_stage(fold):
    diagnostics = fold("progressive", "state", SHIFTED).fit().diagnostics
    assert diagnostics["held_out_metric"] == "accuracy"
    assert list(diagnostics["held_out"]) == [
        f"source, after the {name} stage" for name in ("source", "target", "joint")
    ]


def test_alignment_of_no_strength_gets_the_epochs_that_the_source_alone_would(fold):
    options = ":backbone=encdec:dropout=0:epochs=40:patience=1:rate=0.02"
    methods = (f"coral{options}:alignment=0", f"finetune{options}")
    aligned, plain = (fold(method, split=SHIFTED).fit().diagnostics["curves"][0] for method in methods)
    assert aligned["epochs"] == plain["epochs"] < 20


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
def test_alignment_learns_from_unlabelled_target_recordings(fold, method):
    given = fold(f"{method}:backbone=encdec", split=f"{SHIFTED}:labels=0")
    target = given.train.target
    fewer = given.train.take(~target | (np.cumsum(target) <= 2))
    assert (given.predict().value != given.predict(fewer).value).all()
    assert [curve["name"] for curve in given.fit().diagnostics["curves"]] == ["alignment"]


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
def test_the_manuals_backbone_runs_under_every_strategy(fold, tmp_path, own_backbones, strategy):
    page = (Path(__file__).parents[3] / "docs/networks.md").read_text(encoding="utf-8")
    (snippet,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (tmp_path / "dilated.py").write_text(snippet, encoding="utf-8")
    with using([tmp_path / "dilated.py"]):
        given = fold(f"{strategy}:backbone=dilated" if strategy else "dilated:kernel=3", "state", SHIFTED)
        model = given.fit()
    assert any(name.endswith("second.weight") for name in model.learner.networks.weights[0])
    assert np.ptp(model.predict(given.test).probabilities[:, 0]) > 0


def test_a_notebooks_backbone_travels_with_the_job(own_backbones):
    cell = {"__name__": "__main__", "nn": torch.nn}
    exec("def mine(blueprint): return nn.Flatten()", cell)
    try:
        register_backbone("mine")(cell["mine"])
        entry = entry_of(demo(recordings=6), "wear", SHIFTED, "finetune:backbone=mine")
        job = entry.job(entry.fits[:1])
    finally:
        registry.methods.entries.pop("mine", None)
    del catalogue.PLUGGED_IN["mine"]  # as in a worker
    (outcome,) = pickle.loads(pickle.dumps(job)).run()
    assert np.ptp(Outcome.from_bytes(outcome).clean.value) > 0


def test_a_plugins_backbone_hides_a_built_in_one_but_not_in_a_model_fitted_before(fold, own_backbones):
    given = fold("cnn1d")
    model = given.fit()
    catalogue.Backbone("cnn1d", lambda blueprint: torch.nn.Flatten(), "windows", Recipe(), Recipe()).enlist()
    assert not catalogue.backbone_named("cnn1d").is_built_in
    assert np.ptp(model.predict(given.test).value) > 0


SKETCH = """
import torch
from benchmark_methods.neural import register_backbone

@register_backbone("sketch", view="sequences")
class Sketch(torch.nn.Module):
    def __init__(self, blueprint):
        super().__init__()
        self.directions = torch.randn(blueprint.channels, 8)  # neither a weight nor a buffer
        self.norm = torch.nn.BatchNorm1d(8)

    def forward(self, x):
        return self.norm(x.mean(dim=1) @ self.directions)
"""


@pytest.mark.slow
def test_a_plugins_backbone_is_saved_with_all_that_it_holds(fold, tmp_path, own_backbones):
    (tmp_path / "sketch.py").write_text(SKETCH, encoding="utf-8")
    with using([tmp_path / "sketch.py"]):
        given = fold("sketch:ensemble=2:rate=0.03:epochs=15")
        assert np.corrcoef(given.predict().value, given.truth)[0, 1] > 0.8
    data, plugins = demo(tools=2, recordings=6), [tmp_path / "sketch.py"]
    model = benchmark.fit(data, "sketch:epochs=1", tmp_path / "sketch.model", budget="quick", plugins=plugins, jobs=1)
    loaded = benchmark.load(tmp_path / "sketch.model", plugins=plugins)
    np.testing.assert_array_equal(loaded.predict(data)["y_pred"], model.predict(data)["y_pred"])
