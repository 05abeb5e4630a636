import collections
import io
import json
import pickle
import re
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

import benchmark
from benchmark import BenchError, NotApplicable
from benchmark.learning.parts import part
from benchmark.serving.format2 import reader, writer
from benchmark.serving.model_file import pack, unpack
from benchmark.serving.trust import Trust
from tests.harness import demo, entry_of, every_method, fitted

HERE = Trust(frozenset({__name__.partition(".")[0]}))


def saved_and_loaded(value, trust=HERE):
    return reader.read(zipfile.ZipFile(io.BytesIO(writer.write({}, {"value": value}, trust))), trust)["value"]


@pytest.mark.parametrize(
    "task", ["wear", "state", *(pytest.param(t, marks=pytest.mark.slow) for t in ("fault", "rul"))]
)
@pytest.mark.parametrize("method", every_method())
def test_every_method_is_saved_as_parts_alone_and_predicts_the_same(method, task):
    is_network = benchmark.method_named(method).network
    quick = f"{method}:epochs=1" if is_network else method
    split = "cross-condition" if is_network else "tool"
    try:
        entry = entry_of(demo(":recordings=5:samples=512"), task, split, quick)
        model, fit = fitted(entry, entry.contest.folds[0])
    except NotApplicable:
        assert task == "rul"
        return
    packed = pack({}, {"model": replace(model, diagnostics={}), "requests": entry.requests})
    tree = zipfile.ZipFile(io.BytesIO(packed)).read("model.json").decode()
    assert not re.findall(r'"(?:object|skops|container)": "[^"]*"', tree)
    before, after = model.predict(fit.test), unpack(io.BytesIO(packed))[1]["model"].predict(fit.test)
    for name in ("value", "probabilities", "low", "high"):
        if getattr(before, name) is not None:
            np.testing.assert_allclose(getattr(after, name), getattr(before, name), atol=1e-6)


def test_plain_values_and_arrays_come_back_as_they_were():
    plain = [None, True, 1, -np.inf, "µm", b"\0", (1, [2]), {"a.b": 1}, {(1, 2): 3}, Path("a/b"), {1}, slice(2), 1j]
    plain += [collections.OrderedDict(a=1), collections.defaultdict(list, a=[1]), collections.deque([1]), np.float32(2)]
    for value, loaded in zip(plain, saved_and_loaded(plain), strict=True):
        assert (type(loaded), loaded) == (type(value), value)
    arrays = [np.eye(3)[:, :2].T, np.array(3), np.zeros((0, 2), bool), np.array(["a", "µm"]), np.array([1j])]
    arrays += [np.array([None, "a"]), np.array(["2024-01-31"], "M8[D]")]
    for array, loaded in zip(arrays, saved_and_loaded(arrays), strict=True):
        np.testing.assert_array_equal(loaded, array, strict=True)


def test_a_part_outlives_its_class_being_renamed_and_gaining_a_field(monkeypatch):
    monkeypatch.setattr("benchmark.learning.parts._BY_NAME", {})

    @part("line")
    @dataclass
    class Line:
        slope: float

    packed = pack({}, {"model": Line(2.0)})
    monkeypatch.setattr("benchmark.learning.parts._BY_NAME", {})

    @part("line")
    @dataclass
    class Straight:
        slope: float
        offset: float = 0.0

    assert unpack(io.BytesIO(packed))[1]["model"] == Straight(2.0, 0.0)


class Slotted:
    __slots__ = ("itself", "network", "pipeline", "rng")


class Halving:
    def fit(self, x, y):
        self.function = np.median
        return self

    def transform(self, x):
        return x / 2


def test_a_plugins_object_keeps_its_estimators_modules_and_generators_whole():
    import torch
    from sklearn.cluster import FeatureAgglomeration
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.pipeline import make_pipeline

    x, model = np.random.default_rng(0).normal(size=(30, 4)), Slotted()
    model.pipeline = make_pipeline(Halving(), FeatureAgglomeration(), RandomForestClassifier(3)).fit(x, x[:, 0] > 0)
    model.network = torch.nn.TransformerEncoderLayer(4, 2, 8, activation="gelu").eval()
    model.itself, model.rng = model, np.random.default_rng(1)
    loaded = saved_and_loaded(model)
    assert loaded.itself is loaded
    assert loaded.rng.random() == model.rng.random()
    np.testing.assert_array_equal(loaded.pipeline[-1].feature_importances_, model.pipeline[-1].feature_importances_)
    np.testing.assert_array_equal(loaded.pipeline.predict_proba(x), model.pipeline.predict_proba(x))
    torch.testing.assert_close(loaded.network(torch.ones(2, 4)), model.network(torch.ones(2, 4)))


@pytest.mark.parametrize("value", [lambda x: x, Halving(), re.compile("a")], ids=["lambda", "class", "library"])
def test_what_cannot_be_loaded_is_not_saved(value):
    with pytest.raises(BenchError, match="cannot be saved"):
        saved_and_loaded(value, Trust())


def rewritten(model, path, member, value):
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, json.dumps(value) if name == member else old.read(name))
    return path


@pytest.mark.parametrize("name", ["pathlib:Path.touch", "sklearn.base:np.save", "benchmark.engine.jobs:Job"])
@pytest.mark.parametrize("kind", ["container", "object", "name"])
def test_a_file_that_names_other_code_is_refused(of_sensors, tmp_path, kind, name):
    tree = {"model": {kind: name, "with": [{"path": str(tmp_path / "ran")}]}}
    with pytest.raises(BenchError, match="not trusted"):
        benchmark.load(rewritten(of_sensors, tmp_path / "odd.model", "model.json", tree))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kind", ["build", "new", "name"])
def test_a_file_of_format_1_that_names_other_code_is_refused(tmp_path, kind):
    arguments = {"id": 1, "list": [{"id": 2, "path": str(tmp_path / "ran")}]}
    empty = {"state": None, "items": {"id": 3, "list": []}, "pairs": {"id": 4, "list": []}}
    texts = {"card": {"format": 1}, "content": {"id": 0, kind: "pathlib:Path.touch", "with": arguments, **empty}}
    np.savez(tmp_path / "odd", **{name: np.frombuffer(json.dumps(text).encode(), "u1") for name, text in texts.items()})
    with pytest.raises(BenchError, match="not trusted"):
        benchmark.load(tmp_path / "odd.npz")
    assert not (tmp_path / "ran").exists()


def test_newer_damaged_and_pickled_files_are_refused(of_sensors, tmp_path):
    card = benchmark.load(of_sensors).card | {"format": 99}
    with pytest.raises(BenchError, match="format 99"):
        benchmark.load(rewritten(of_sensors, tmp_path / "new.model", "card.json", card))
    for content in (of_sensors.read_bytes()[:2000], pickle.dumps({})):
        (tmp_path / "bad.model").write_bytes(content)
        with pytest.raises(BenchError, match="damaged"):
            benchmark.load(tmp_path / "bad.model")
