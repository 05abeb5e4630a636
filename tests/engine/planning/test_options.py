"""Rule 11, and the options that choose a method's inputs."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from benchmark import BenchError, MethodName, registry
from benchmark.engine.planning.choices import MethodChoice
from benchmark.options import bind, describe, parse
from benchmark.plugins import using
from tests.engine.planning.lives import entries, lives, lives_table, planned, ran
from tests.harness import demo


def small_demo():
    return demo(":tools=4:recordings=6")


@pytest.mark.parametrize(
    ("method", "signals", "split", "task"),
    [
        ("cnn1d:features=del", True, "tool", "wear"),
        ("cnn1d:reduce=pca", True, "tool", "wear"),
        ("linear:denoise=true", False, "tool", "wear"),
        ("linear:features=del", False, "tool", "wear"),
        ("linear:window=256", False, "tool", "wear"),
        ("linear:stride=64", True, "mixed-windows", "wear"),
        ("linear:inputs=clock:features=del", True, "tool", "wear"),
        ("linear:inputs=settings:channels=force", True, "tool", "wear"),
        ("linear:lasso-alpha=0.1", True, "tool", "wear"),
        ("linear:interpolate=false", False, "tool", "wear"),
        ("linear:interpolate=false", True, "tool", "fault"),
        ("linear:monotone=true", True, "tool", "fault"),
        ("dummy:denoise=true", True, "tool", "wear"),
        ("dummy:inputs=sensors", True, "tool", "wear"),
        ("clock:inputs=all", True, "tool", "wear"),
    ],
)
def test_an_option_that_nothing_uses_skips_its_row(method, signals, split, task):
    contender = planned(small_demo() if signals else lives(), method, splits=split, tasks=task)[method]
    assert contender.status == "skipped"
    assert method.rpartition(":")[2].partition("=")[0] in contender.failure.reason


def test_each_option_that_is_used_changes_the_predictions():
    options = ["features=del", "denoise=true", "window=128", "stride=100", "channels=force", "reduce=pca", "inputs=all"]
    methods = ["linear", "linear:interpolate=false", *(f"linear:{option}" for option in options)]
    predictions = ran(demo(), methods, splits="tool:test=T1").predictions.groupby("method")["y_pred"].agg(tuple)
    assert predictions[methods].is_unique


def test_history_uses_the_features_of_a_method_that_reads_windows():
    method = "cnn1d:inputs=sensors+history:features=del"
    assert planned(small_demo(), method)[method].status == "ok"


def test_the_order_of_joined_names_changes_nothing():
    same = ["linear:features=kd+del:channels=current+force", "linear:channels=force+current:features=del+kd"]
    one, other = (planned(small_demo(), same)[name] for name in same)
    assert [fit.key for fit in one.fits] == [fit.key for fit in other.fits]


def test_all_inputs_are_those_that_the_data_set_has():
    def inputs(dataset):
        return planned(dataset, "linear:inputs=all")["linear:inputs=all"].task.inputs

    assert inputs(small_demo()) == ("sensors", "settings", "clock", "history")
    assert inputs(lives()) == ("sensors", "clock", "history")
    assert inputs(lives(lives_table().drop(columns="order"))) == ("sensors",)


def test_a_methods_channels_give_what_a_data_set_of_those_channels_gives():
    results = ran(lives(), ["linear", "linear:channels=force"])
    alone = ran(lives().with_channels(["force"])).predictions.query("method == 'linear'")
    chosen = results.predictions.query("method == 'linear:channels=force'")
    np.testing.assert_allclose(chosen["y_pred"], alone["y_pred"])
    found = {name: (entry.channels, entry.variant_of) for name, entry in entries(results).items()}
    assert found["linear"] == (("force", "sound"), "linear")
    assert found["linear:channels=force"] == (("force",), "linear")
    assert found["clock"] == ((), "clock")


@pytest.mark.parametrize("settings", [{"methods": "linear:channels=forse"}, {"lost_sensor": "forse"}])
def test_a_misspelt_channel_is_refused(settings):
    with pytest.raises(BenchError, match='Did you mean "force"'):
        planned(lives(), **settings)


def test_only_an_option_that_is_declared_to_name_a_method_depends_on_it():
    def named(text):
        return [entry.name for entry in MethodChoice.of(text).entries()]

    assert named("knn:features=lstm") == ["knn"]
    assert named("lstm:epochs=auto") == ["lstm"]
    assert named("finetune:backbone=lstm") == ["finetune", "lstm"]


def test_an_option_may_be_named_like_a_keyword_of_python():
    def method(task, with_: tuple[MethodName, ...] = ()): ...

    assert bind("", parse("blend:with=knn+svm").options, method) == [{"with_": ("knn", "svm")}]
    assert describe(method) == [("with", "a method, joined by +", "")]


def test_a_baseline_is_any_method_that_is_registered_as_one(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from benchmark import register_method\n"
        "from sklearn.linear_model import Ridge\n"
        "register_method('age', inputs='clock', baseline=True)(lambda task: Ridge())\n"
        "register_method('feeds', inputs='settings', baseline=True)(lambda task: Ridge())\n"
    )
    with using([tmp_path / "mine.py"]):
        assert list(planned(lives())) == ["linear", "dummy", "clock", "age"]
    assert "age" not in registry.methods.entries


def test_a_regressor_does_every_task_with_numbers():
    results = ran(lives(limit=0.3, states=(0.2,)), [Ridge()], tasks="wear,rul,state", splits="tool:test=T1")
    statuses = {entry.task: entry.status for entry in results.record.entries if entry.method == "Ridge"}
    assert statuses == {"wear": "ok", "rul": "ok", "state": "skipped"}
