import io
import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import benchmark
from benchmark import BenchError, registry
from benchmark.cli.main import main
from benchmark.serving import model_file
from tests.harness import demo, entry_of, every_method, fitted, predict_fold


@pytest.mark.parametrize("task", ["wear", "state", "fault"])
@pytest.mark.parametrize("method", every_method())
def test_every_method_predicts_exactly_the_same_once_saved(method, task):
    entry = entry_of(demo(), task, "cross-condition", method)
    model, fit = fitted(entry, entry.table.folds[0])
    before = model.predict(fit.test)
    packed = model_file.pack({}, {"model": model})
    after = model_file.unpack(io.BytesIO(packed))[1]["model"].predict(fit.test)
    for part in ("value", "probabilities", "low", "high"):
        np.testing.assert_array_equal(getattr(before, part), getattr(after, part))


def without_last_tool(dataset):
    last = dataset.table["tool"] == dataset.table["tool"].iloc[-1]
    return dataset.take(np.flatnonzero(~last)), dataset.take(np.flatnonzero(last))


METHOD = "gp:inputs=sensors+settings+clock+history:monotone=true"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "mill.model"
    benchmark.fit(without_last_tool(demo())[0], METHOD, path, trials=0, jobs=1)
    return path


def test_a_saved_model_gives_the_benchmarks_own_predictions(saved):
    new = without_last_tool(demo())[1]
    predicted = benchmark.load(saved).predict(new, jobs=1)
    expected = predict_fold(demo(), "wear", f"tool:test={new.table['tool'][0]}", METHOD)
    np.testing.assert_allclose(predicted["y_pred"][new.table["wear"].notna()], expected, rtol=1e-6)
    assert list(predicted) == ["recording", "tool", "order", "y_pred", "state", "y_low", "y_high", "outside_range"]


def test_one_recording_at_a_time_matches_the_whole_card(saved):
    model, dataset = benchmark.load(saved), demo()
    whole = model.predict(dataset, jobs=1)
    for row in dataset.table.sort_values("order", kind="stable").itertuples():  # the tools take turns
        settings = {name: getattr(row, name) for name in dataset.settings}
        one = model.predict_one(dataset.signals.sources[row.Index], tool=row.tool, clock=row.clock, settings=settings)
        assert one["y_pred"] == pytest.approx(whole["y_pred"][row.Index], rel=1e-7)
        assert one["state"] == whole["state"][row.Index]


def test_it_carries_its_score_on_unseen_tools(saved):
    card = benchmark.load(saved).card
    table = benchmark.run(datasets=[without_last_tool(demo())[0]], methods=[METHOD], trials=0, jobs=1).leaderboard
    assert {m: s["rmse"] for m, s in card["unseen_tools"]["scores"].items()} == dict(zip(table.method, table.rmse))  # noqa: B905
    assert (card["format"], card["dataset"]["unit"]) == (1, "mm")


def test_channels_are_matched_by_name(saved):
    dataset = without_last_tool(demo())[1]
    signals = dataset.signals
    turned = replace(signals, channels=signals.channels[::-1], sources=[each[::-1] for each in signals.sources])
    model = benchmark.load(saved)
    pd.testing.assert_frame_equal(
        model.predict(dataset, jobs=1), model.predict(replace(dataset, signals=turned), jobs=1)
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: replace(d, signals=replace(d.signals, rate=d.signals.rate * 2)), "Hz"),
        (lambda d: replace(d, signals=d.signals.only(d.signals.channels[1:])), "needs the channel"),
        (lambda d: replace(d, table=d.table.drop(columns="feed"), settings=()), 'setting "feed"'),
        (lambda d: replace(d, own_clock=False), "cutting time"),
    ],
)
def test_other_data_gets_a_clear_error(saved, change, message):
    with pytest.raises(BenchError, match=message):
        benchmark.load(saved).predict(change(demo()), jobs=1)


def test_settings_outside_the_trained_range_are_flagged(saved):
    dataset = demo().take(np.arange(3))
    dataset = replace(
        dataset, table=dataset.table.assign(feed=[dataset.table["feed"][0], 99, dataset.table["feed"][0]])
    )
    assert list(benchmark.load(saved).predict(dataset, jobs=1)["outside_range"]) == ["", "feed", ""]


def rewritten(saved, path, **parts):
    with np.load(saved) as arrays:
        texts = {name: np.frombuffer(json.dumps(value).encode(), np.uint8) for name, value in parts.items()}
        with path.open("wb") as file:
            np.savez(file, **{**arrays, **texts})
    return path


@pytest.mark.parametrize("name", ["pathlib:Path.touch", "sklearn.base:np.save", "benchmark.engine.jobs:Job"])
@pytest.mark.parametrize("kind", ["build", "new", "name"])
def test_a_file_that_names_other_code_is_refused(saved, tmp_path, kind, name):
    content = {"id": 0, kind: name, "with": {"id": 1, "list": [{"id": 2, "path": str(tmp_path / "ran")}]}}
    with pytest.raises(BenchError, match="not trusted"):
        benchmark.load(rewritten(saved, tmp_path / "odd.model", content=content))
    assert not (tmp_path / "ran").exists()


def test_newer_damaged_and_pickled_files_are_refused(saved, tmp_path):
    card = benchmark.load(saved).card | {"format": 99}
    with pytest.raises(BenchError, match="format 99"):
        benchmark.load(rewritten(saved, tmp_path / "new.model", card=card))
    for content in (saved.read_bytes()[:5000], pickle.dumps({})):
        (tmp_path / "bad.model").write_bytes(content)
        with pytest.raises(BenchError, match="damaged"):
            benchmark.load(tmp_path / "bad.model")


PLUGIN = """
from benchmark import register_method

class First:
    def fit(self, x, y):
        self.slope = x[:, 0] @ y / len(y)

    def predict(self, x):
        return x[:, 0] * self.slope

@register_method("first-feature")
def first(task):
    return First()
"""


def test_from_the_command_line_with_a_plugin_and_a_table_without_labels(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = pd.DataFrame({"tool": np.repeat(["a", "b", "=c"], 5), "cut": np.tile(range(5), 3), "force": range(15)})
    rows.assign(vb=rows["force"] * 0.02).to_csv("old.csv", index=False)
    rows.to_csv("new.csv", index=False)
    card = "table: {}.csv\ncolumns: {{tool: tool, order: cut, features: [force]{}}}\nunit: mm\n"
    (tmp_path / "old.yaml").write_text(card.format("old", ", wear: vb"))
    (tmp_path / "new.yaml").write_text(card.format("new", ""))
    (tmp_path / "first.py").write_text(PLUGIN)
    predict = ["predict", "m", "new.yaml", "--out", "p.csv"]
    assert main("fit --dataset old.yaml --method first-feature --plugin first.py --out m --jobs 1".split()) == 0  # noqa: SIM905
    registry.methods.entries.pop("first-feature", None)
    assert main(predict) == 2
    assert "--plugin" in capsys.readouterr().err
    assert main([*predict, "--plugin", "first.py"]) == 0
    registry.methods.entries.pop("first-feature", None)
    predicted = pd.read_csv("p.csv")
    np.testing.assert_allclose(np.sort(predicted["y_pred"]), rows["force"] * 0.02, atol=1e-6)
    assert "'=c" in set(predicted["tool"])
    assert main(["fit", "--dataset", "old.yaml", "--method", "linear", "--out", "old.csv"]) == 2
    assert "vb" in pd.read_csv("old.csv")


@pytest.fixture(scope="module")
def on_features(tmp_path_factory):
    """A model of ready-made features and their history, saved over an empty file; and its table without labels."""
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("features") / "model"
    rows = pd.DataFrame({"tool": np.repeat(["a", "b"], 6), "order": np.tile(range(6), 2), "feed": np.repeat([1, 2], 6)})
    rows = rows.assign(force=rng.random(12), sound=rng.random(12))
    wear = rows["force"] - rows.groupby("tool")["force"].transform("first") + 1
    path.touch()
    dataset = benchmark.Dataset.from_frame(rows.assign(wear=wear), settings=["feed"])
    benchmark.fit(dataset, "linear:inputs=sensors+settings+history", path, trials=0, jobs=1)
    return path, rows


def test_a_reused_buffer_a_row_and_a_whole_dataframe_give_the_same_predictions(on_features):
    path, rows = on_features
    model, buffer = benchmark.load(path), np.empty(2)
    for index, expected in enumerate(model.predict(rows, jobs=1)["y_pred"][:6]):
        buffer[:] = rows.loc[index, ["force", "sound"]]
        for tool, recording in {"buffer": buffer, "row": rows.iloc[[index]]}.items():
            assert model.predict_one(recording, tool=tool, settings={"feed": 1})["y_pred"] == pytest.approx(expected)
    with pytest.raises(BenchError, match="must be numbers"):
        model.predict_one(["high", "low"], tool="c", settings={"feed": 1})


def test_predict_names_the_rows_that_it_left_out(saved, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    dataset = demo().take(np.arange(2))
    signals = dataset.signals
    pd.DataFrame(signals.sources[0].T, columns=signals.channels).to_csv("here.csv", index=False)
    dataset.table.assign(file=["here", "lost"]).to_csv("new.csv", index=False)
    columns = {"tool": "tool", "order": "order", "clock": "clock", "settings": dataset.settings}
    card = {"table": "new.csv", "signals": {"files": "{file}.csv", "rate": signals.rate}, "columns": columns}
    (tmp_path / "new.yaml").write_text(json.dumps(card))
    (tmp_path / "out").touch()
    assert main(["predict", str(saved), "new.yaml", "--out", "out", "--jobs=1"]) == 0
    assert "left out: 1 row (lost.csv)" in capsys.readouterr().out


BACKBONE = """
from torch import nn
from benchmark_methods.neural import register_backbone

@register_backbone("tiny")
class Tiny(nn.Module):
    def __init__(self, blueprint):
        super().__init__()
        self.layer = nn.Conv1d(blueprint.channels, 2, 1)

    def forward(self, x):
        return self.layer(x).relu().mean(dim=2)
"""


def test_a_transfer_method_with_a_plugins_backbone_is_fitted_for_a_target(tmp_path):
    (plugin := tmp_path / "tiny.py").write_text(BACKBONE)
    method, path, settings = "coral:backbone=tiny:epochs=1", tmp_path / "model", {"budget": "quick", "jobs": 1}
    with pytest.raises(BenchError, match='no condition "wet"'):
        benchmark.fit(demo(), method, path, target="wet", plugins=[plugin], **settings)
    target = demo().table["condition"][0]
    model = benchmark.fit(demo(), method, path, target=target, plugins=[plugin], **settings)
    assert model.card["unseen_tools"]["scores"][method]["n"] <= (demo().table["condition"] == target).sum()
    assert model.predict(demo().take(np.arange(3)), jobs=1)["y_pred"].notna().all()
    with pytest.raises(BenchError, match=r"the plugin tiny\.py"):
        benchmark.load(path)


def test_a_target_may_have_any_name_and_a_missing_clock_is_asked_for(tmp_path):
    target = 'Ti: grade 5, 1/2"'
    frame = pd.DataFrame({"tool": np.repeat(list("ABCD"), 4), "order": np.tile(np.arange(4), 4)})
    frame = frame.assign(wear=frame["order"] / 10, force=np.arange(16) % 5, condition=np.repeat([target, "steel"], 8))
    model = benchmark.fit(frame, "linear:inputs=sensors+clock", tmp_path / "model", target=target, trials=0, jobs=1)
    assert model.card["unseen_tools"]["scores"]["dummy"]["n"] == 8
    with pytest.raises(BenchError, match=r"the recording's order .* as clock="):
        model.predict_one({"force": 1}, tool="E")
