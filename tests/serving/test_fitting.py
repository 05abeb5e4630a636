"""`fit`, and what its model then asks of new data."""

import errno
from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import benchmark
from benchmark import BenchError
from benchmark.cli.main import main
from benchmark.engine.caching import reading
from benchmark.plugins import using
from benchmark.serving.wording import describe_model
from tests.harness import demo, predict_fold
from tests.serving.shop import assert_same, new_tool, quickly_fitted, shop

METHOD = "linear:inputs=all:monotone=true"
COLUMNS = "recording tool order y_pred state y_low y_high outside_range rul rul_low rul_high change status reason"


def without_last_tool():
    last = demo().table["tool"] == demo().table["tool"].iloc[-1]
    return demo().take(np.flatnonzero(~last)), demo().take(np.flatnonzero(last))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return benchmark.fit(without_last_tool()[0], METHOD, tmp_path_factory.mktemp("fit") / "model", trials=0, jobs=1)


def test_a_saved_model_gives_the_benchmarks_own_predictions(model):
    new = without_last_tool()[1]
    predicted = model.predict(new)
    expected = predict_fold(demo(), "wear", f"tool:test={new.table['tool'][0]}", METHOD)
    np.testing.assert_allclose(predicted["y_pred"][new.table["wear"].notna()], expected, rtol=1e-6)
    assert list(predicted) == COLUMNS.split()


def test_it_carries_its_score_and_coverage_on_unseen_tools(model):
    table = benchmark.run(datasets=[without_last_tool()[0]], methods=[METHOD], trials=0, jobs=1).leaderboard
    scores = model.card["unseen_tools"]["scores"]
    assert {method: each["rmse"] for method, each in scores.items()} == table.set_index("method")["rmse"].to_dict()
    coverage = table.set_index("method")["coverage"][METHOD]
    assert f"intervals on unseen tools: {coverage:.0%}" in describe_model(model.card)
    assert (model.card["format"], model.card["dataset"]["unit"]) == (2, "mm")


def test_a_leak_stands_beside_the_score(tmp_path):
    table = shop().table[["tool", "order", "wear"]]
    frame = table.assign(force=np.random.default_rng(0).random(len(table)), flank=1000 * table["wear"])
    card = benchmark.load(quickly_fitted(frame, "linear", tmp_path / "model")).card
    assert "flank" in next(line for line in describe_model(card).splitlines() if "leak" in line.lower())


@pytest.mark.parametrize("method", ["linear", "linear:channels=fy"])
def test_each_recording_is_read_once_for_the_model_and_its_checks(tmp_path, method):
    with mock.patch.object(reading, "survey_recording", wraps=reading.survey_recording) as read:
        quickly_fitted(shop(), method, tmp_path / "model", cache_dir=tmp_path / "cache")
    assert read.call_count == len(shop().table)


def test_a_model_reads_only_the_cuts_that_a_data_set_marks(tmp_path):
    def within(dataset, spans):
        parts = [source[:, start:stop] for source, (start, stop) in zip(dataset.signals.sources, spans, strict=True)]
        return replace(dataset, signals=replace(dataset.signals, sources=parts))

    spans = [(row, 600 + row) for row in range(len(shop().table))]
    marked = replace(shop(), signals=replace(shop().signals, steady=True, marked=spans))
    found, expected = (
        benchmark.load(quickly_fitted(data, "linear", tmp_path / name)).predict(data.take(np.arange(10, 20)))
        for name, data in (("marked", marked), ("cropped", within(shop(), spans)))
    )
    np.testing.assert_allclose(found["y_pred"], expected["y_pred"])


def test_channels_are_matched_by_name(model):
    dataset = without_last_tool()[1]
    signals = dataset.signals
    turned = replace(signals, channels=signals.channels[::-1], sources=[each[::-1] for each in signals.sources])
    pd.testing.assert_frame_equal(model.predict(dataset), model.predict(replace(dataset, signals=turned)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: replace(d, signals=replace(d.signals, rate=d.signals.rate * 2)), "Hz"),
        (lambda d: replace(d, signals=replace(d.signals, channels=("a", "b", "c"))), 'needs the channel "force"'),
        (lambda d: replace(d, table=d.table.drop(columns="feed"), settings=()), 'setting "feed"'),
        (lambda d: replace(d, own_clock=False), "cutting time"),
    ],
)
def test_other_data_gets_a_clear_error(model, change, message):
    with pytest.raises(BenchError, match=message):
        model.predict(change(demo()))


@pytest.mark.parametrize(("data", "method"), [("demo", "linear:channels=current"), ("demo:channels=current", "linear")])
def test_a_model_of_one_sensor_says_which_others_find_its_steady_cut(tmp_path, data, method):
    model = benchmark.load(quickly_fitted(data, method, tmp_path / "model"))
    assert model.card["needs"]["channels"] == ["current"]
    assert model.card["needs"]["steady_from"] == model.card["dataset"]["channels"] == ["force", "vibration", "current"]
    cut = demo().signals.sources[0]
    assert model.predict_one(cut, tool="T")["y_pred"] == pytest.approx(model.predict(data)["y_pred"][0])
    with pytest.raises(BenchError, match='"force" to find the steady cut'):
        model.predict_one({"current": cut[2]}, tool="T")


def test_features_that_follow_the_rotation_get_each_recordings_speed(tmp_path):
    def turning(dataset):
        rpm = 6000 * dataset.table["feed"] + 2400
        signals = replace(dataset.signals, speed=rpm.to_numpy(), orders={"teeth": 3})
        return replace(dataset, table=dataset.table.assign(rpm=rpm), signals=signals)

    model = benchmark.load(quickly_fitted(turning(shop()), "linear:features=orders", tmp_path / "model"))
    life = turning(new_tool())
    one = model.predict_one(life.signals.sources[0], tool="T", settings={"rpm": 3000})
    assert one["y_pred"] == pytest.approx(model.predict(life)["y_pred"][0])
    with pytest.raises(BenchError, match='needs "rpm"'):
        model.predict_one(life.signals.sources[0], tool="T")


def test_a_reused_buffer_a_row_and_a_whole_dataframe_give_the_same_predictions(tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"tool": np.repeat(["a", "b"], 6), "order": np.tile(range(6), 2), "feed": np.repeat([1, 2], 6)})
    rows = rows.assign(force=1 + rng.random(12) / 4, sound=1 + rng.random(12) / 4)
    dataset = benchmark.Dataset.from_frame(rows.assign(wear=rng.random(12)), settings=["feed"])
    (tmp_path / "model").touch()
    model = benchmark.load(quickly_fitted(dataset, "linear:inputs=sensors+settings+history", tmp_path / "model"))
    buffer = np.empty(2)
    for index, expected in enumerate(model.predict(rows)["y_pred"][:6]):
        buffer[:] = rows.loc[index, ["force", "sound"]]
        rows.iloc[[index]].to_csv(tmp_path / "row.csv", index=False)
        for tool, recording in {"buffer": buffer, "row": rows.iloc[[index]], "file": tmp_path / "row.csv"}.items():
            assert model.predict_one(recording, tool=tool, settings={"feed": 1})["y_pred"] == pytest.approx(expected)
    with pytest.raises(BenchError, match="must be numbers"):
        model.predict_one(["high", "low"], tool="c", settings={"feed": 1})


PLUGIN = """
from torch import nn
from benchmark import register_features, register_method
from benchmark_methods.neural import register_backbone

class First:
    def fit(self, x, y):
        self.slope = x[:, 0] @ y / len(y)

    def predict(self, x):
        return x[:, 0] * self.slope

@register_method("first-feature")
def first(task):
    return First()

@register_features("activity")
def activity(windows, rate):
    return {"activity": windows.var(-1)}

@register_backbone("tiny")
class Tiny(nn.Module):
    def __init__(self, blueprint):
        super().__init__()
        self.layer = nn.Conv1d(blueprint.channels, 2, 1)

    def forward(self, x):
        return self.layer(x).relu().mean(dim=2)
"""


@pytest.mark.parametrize(
    ("method", "target"),
    [("first-feature", None), ("linear:features=activity", None), ("coral:backbone=tiny:epochs=1", "feed=0.1")],
)
def test_a_plugins_model_needs_its_plugin(tmp_path, method, target):
    (plugin := tmp_path / "mine.py").write_text(PLUGIN, encoding="utf-8")
    path = quickly_fitted(shop(), method, tmp_path / "model", plugins=[plugin], target=target)
    with pytest.raises(BenchError, match=r"the plugin mine\.py.*--plugin"):
        benchmark.load(path)
    with using([plugin]):
        assert benchmark.load(path).predict(new_tool())["y_pred"].notna().all()


def test_a_plugins_feature_set_is_fitted_in_real_workers(tmp_path):
    (plugin := tmp_path / "mine.py").write_text("from benchmark import register_features\n" + PLUGIN.split("\n\n")[4])
    terms = {"plugins": [plugin], "trials": 0, "jobs": 1}
    fitted = benchmark.fit(shop(tools=3), "linear:features=activity", tmp_path / "model", **terms)
    with using([plugin]):
        assert_same(fitted.predict(new_tool()), benchmark.load(tmp_path / "model").predict(new_tool()))


def test_a_feature_set_may_be_tidied_but_not_changed(tmp_path):
    text = "from benchmark import register_features\n" + PLUGIN.split("\n\n")[4]
    (plugin := tmp_path / "mine.py").write_text(text, encoding="utf-8")
    path = quickly_fitted(shop(), "linear:features=activity+lstm", tmp_path / "model", plugins=[plugin])
    plugin.write_text(text.replace("var(-1)", "std(-1) ** 2"), encoding="utf-8")
    with using([plugin]):
        assert set(benchmark.load(path).predict(new_tool())["status"]) == {"ok"}
    plugin.write_text(text.replace("var(-1)", "std(-1)"), encoding="utf-8")
    with using([plugin]), pytest.raises(BenchError, match='"activity" no longer gives'):
        benchmark.load(path)


def test_a_target_may_have_any_name_and_a_wrong_one_is_refused(tmp_path):
    target = 'Ti: grade 5, 1/2"'
    frame = pd.DataFrame({"tool": np.repeat(list("ABCD"), 4), "order": np.tile(np.arange(4), 4)})
    frame = frame.assign(wear=frame["order"] / 10, force=np.arange(16) % 5, condition=np.repeat([target, "steel"], 8))
    with pytest.raises(BenchError, match='no condition "wet"'):
        quickly_fitted(frame, "linear", tmp_path / "model", target="wet")
    model = benchmark.fit(frame, "linear", tmp_path / "model", target=target, trials=0, jobs=1)
    assert model.card["unseen_tools"]["scores"]["dummy"]["n"] == 8


def test_fit_replaces_nothing_but_a_model(tmp_path):
    (tmp_path / "cuts.csv").write_text("tool,wear\n", encoding="utf-8")
    assert main(["fit", "--dataset", "demo", "--method", "linear", "--out", str(tmp_path / "cuts.csv")]) == 2
    assert (tmp_path / "cuts.csv").read_text(encoding="utf-8") == "tool,wear\n"


def test_a_full_disk_is_named_and_the_last_model_is_kept(of_sensors, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "mill.model").write_bytes(of_sensors.read_bytes())
    monkeypatch.setattr("benchmark.serving.replacing.os", type("os", (), {"fsync": full}))
    with pytest.raises(BenchError, match=r"mill\.model: No space left"):
        quickly_fitted(shop(), "dummy", path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [of_sensors.read_bytes()]
