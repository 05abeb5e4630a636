import io
import shutil

import numpy as np
import pytest
import torch

import benchmark
from benchmark import Prediction
from benchmark.serving import model_file
from benchmark_methods.cnn_vit import RESNET, VIT
from benchmark_methods.images.embeddings import Embeddings
from benchmark_methods.images.pretrained import Pretrained
from benchmark_methods.images.vote import combine, merit
from benchmark_methods.neural.weights import Weights
from tests.harness import demo, entry_of, fitted

SMALL = ":tools=4:recordings=6"


def first_fold(method, task="fault", dataset="", split="case:draw=true"):
    entry = entry_of(demo(dataset), task, split, method)
    return fitted(entry, entry.contest.folds[0])


def test_the_real_weights_tell_the_simulated_faults_of_unseen_tools():
    entry = entry_of(demo(), "fault", "case", "cnn-vit:width=128:epochs=20")
    hits = []
    for fold in entry.contest.folds:
        model, fit = fitted(entry, fold)
        hits += list(model.predict(fit.test).value[fit.scored] == entry.contest.rows.y[fold.scored])
    assert np.mean(hits) > 0.75  # the commonest class has half


def test_each_picture_is_embedded_once_for_all_methods_and_splits(tiny_vit, monkeypatch):
    a, b = tiny_vit("a", 1), tiny_vit("b", 2)
    calls, compute = [], Embeddings.compute
    monkeypatch.setattr(Embeddings, "compute", lambda *given: calls.append(1) or compute(*given))
    both = entry_of(demo(SMALL), "fault", "tool", f"cnn-vit:resnet={a}:vit={b}").rows().sensors
    alone = [
        entry_of(demo(SMALL), "wear", "mixed", method).rows().sensors.values
        for method in (f"resnet:resnet={a}", f"vit:vit={b}:vote=majority")
    ]
    assert len(calls) == 2 * len(demo(SMALL).table)
    np.testing.assert_array_equal(both.values, np.hstack(alone))


def test_the_joined_view_gives_each_window_its_own_embeddings(tiny_vit):
    method = f"cnn-vit:resnet={tiny_vit('a', 1)}:vit={tiny_vit('b', 2)}:denoise=true"
    entry = entry_of(demo(SMALL + ":samples=200"), "fault", "mixed-windows:window=100:stride=50", method)
    direct = entry.requests["sensors"].compute(demo(SMALL + ":samples=200").signals.sources[1])
    stored = entry.rows().sensors.take(np.flatnonzero(entry.contest.source == 1)).items()[0]
    assert direct.shape == (3, 128)
    np.testing.assert_array_equal(stored, direct)


def test_other_weights_in_a_folder_and_each_ablation_give_other_embeddings(tiny_vit):
    def embedded(options="", seed=0):
        return entry_of(demo(SMALL), "fault", "tool", f"vit:vit={tiny_vit(seed=seed)}{options}").rows().sensors.values

    found = [embedded(), embedded(seed=1), embedded(":edges=false"), embedded(":scales=linear"), embedded(":size=32")]
    assert len({values.tobytes() for values in found}) == len(found)
    assert len(embedded(":windows=3")) == 3 * len(found[0]) < len(embedded(":windows=all"))


def test_without_weights_the_method_fails_with_the_remedy_and_the_others_run(tmp_path):
    method = f"cnn-vit:resnet={tmp_path / 'nothing'}:vit={tmp_path / 'nothing'}"  # no hub name, so nothing is asked for
    board = benchmark.run(datasets=f"demo{SMALL}", tasks="fault", methods=method, budget="quick", trials=0, jobs=1)
    rows = board.leaderboard.set_index("method")
    assert (rows.loc[method, "status"], rows.loc["dummy", "status"]) == ("failed", "ok")
    assert "resnet=FOLDER or vit=FOLDER" in rows.loc[method, "reason"]


def test_a_weighted_vote_can_follow_one_learner_where_a_majority_follows_two():
    predictions = [Prediction.of_classes(np.array([row])) for row in ([0.9, 0.1], [0.4, 0.6], [0.3, 0.7])]
    np.testing.assert_allclose(
        combine(predictions, np.array([0.5, 0.3, 0.2]), majority=False).probabilities, [[0.63, 0.37]]
    )
    majority = combine(predictions, np.ones(3) / 3, majority=True).probabilities
    assert (majority.argmax(), majority.sum()) == (1, pytest.approx(1))


def test_a_tied_majority_goes_to_the_surest_learner():
    rows = ([0.4, 0.3, 0.3], [0.3, 0.4, 0.3], [0.0, 0.1, 0.9])
    assert combine([Prediction.of_classes(np.array([row])) for row in rows], np.ones(3), majority=True).value == 2


def test_merit_is_accuracy_or_the_inverse_of_the_squared_error():
    assert merit(np.array([0, 1, 2, 2]), np.array([0, 1, 2, 0]), classified=True) == 0.75
    assert merit(np.array([1.0, 2.0]), np.array([1.5, 1.5]), classified=False) == 4


def test_the_vote_is_weighed_by_each_learners_error_on_held_out_tools(tiny_vit):
    method = f"vit:vit={tiny_vit()}"
    merits = {}
    for name in ("linear", "mlp", "svm"):
        model, fit = first_fold(f"{method}:learners={name}", "wear")
        held = model.learner.held_out_rows(fit.train)
        merits[name] = 1 / np.mean(np.square(held.prediction.value - fit.train.y)[held.scored(fit.train)])
    model, fit = first_fold(method, "wear")
    assert model.diagnostics["vote"] == pytest.approx({name: m / sum(merits.values()) for name, m in merits.items()})
    assert model.predict(fit.test).low is not None

    x = fit.train.sensors.take(fit.train.labelled).items()[0]
    gain = model.learner.networks.weights[0]["backbone.gain"]
    np.testing.assert_allclose(np.ptp(x, axis=0) * gain.numpy(), np.ptp(x, axis=0) > 0, rtol=1e-5)


def test_the_parameters_include_the_frozen_branches():
    model, _ = first_fold("cnn-vit:width=10", dataset=SMALL)
    resnet18, vit_small = 11_689_512 - 513_000, 22_050_664 - 385_000  # as published, less their heads for ImageNet
    assert model.diagnostics["parameters"] == resnet18 + vit_small + (512 + 384 + 1) * 10 + (10 + 1) * 3


@pytest.mark.parametrize("source", [RESNET, VIT])
def test_bfloat16_hardly_changes_an_embedding(source):
    signal, cut = demo().signals.sources[0], benchmark.Windowing(2000, 256, 128)
    views = (Embeddings(weights=Weights.of(source), most=2, bfloat16=each) for each in (False, True))
    exact, halved = (view.compute(signal, cut) for view in views)
    assert np.linalg.norm(halved - exact) < 0.03 * np.linalg.norm(exact)


@pytest.mark.parametrize(
    ("options", "vote"),
    [(":learners=svm", {"svm": 1}), (":vote=majority", dict.fromkeys(["linear", "mlp", "svm"], 1 / 3))],
)
def test_the_votes_ablations(tiny_vit, options, vote):
    assert first_fold(f"vit:vit={tiny_vit()}{options}")[0].diagnostics["vote"] == pytest.approx(vote)


def test_with_one_training_tool_the_learners_weigh_the_same(tiny_vit):
    model, _ = first_fold(f"vit:vit={tiny_vit()}", "wear", ":tools=2", "tool")
    assert list(model.diagnostics["vote"].values()) == pytest.approx([1 / 3] * 3)


def test_the_clock_helps_an_ensemble_whose_random_weights_see_little(tiny_vit):
    errors = []
    for inputs in ("sensors", "sensors+settings+clock+history"):
        entry = entry_of(demo(), "wear", "mixed:draw=true", f"vit:vit={tiny_vit()}:inputs={inputs}:ensemble=2")
        model, fit = fitted(entry, fold := entry.contest.folds[0])
        errors.append(np.abs(model.predict(fit.test).value[fit.scored] - entry.contest.rows.y[fold.scored]).mean())
    assert errors[1] < 0.7 * errors[0]


def test_embeddings_for_the_report_are_the_dense_layers(tiny_vit):
    model, fit = first_fold(f"vit:vit={tiny_vit()}:embeddings=true:width=24:windows=2")
    assert model.predict(fit.test).embeddings.shape == (len(fit.test), 24)


def test_fine_tuning_moves_both_branches_and_is_saved_whole(tiny_vit):
    sources = RESNET, str(tiny_vit())
    model, fit = first_fold(f"cnn-vit:vit={sources[1]}:finetune=true:epochs=1:patience=none", dataset=SMALL)
    (tuned,) = model.learner.networks.weights
    for number, source in enumerate(sources):
        pretrained = Pretrained.load(Weights.of(source)).named_parameters()
        moves = [(tuned[f"backbone.branches.{number}.{name}"] - old).abs().max() for name, old in pretrained]
        assert 0 < min(moves) <= max(moves) < 1e-2
    expected = model.predict(fit.test).probabilities
    shutil.rmtree(sources[1])
    loaded = model_file.unpack(io.BytesIO(model_file.pack({"entry": "cnn-vit"}, {"model": model})))[1]["model"]
    np.testing.assert_array_equal(loaded.predict(fit.test).probabilities, expected)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_gpu_gives_the_cpus_embeddings():
    signal, cut = demo().signals.sources[0], benchmark.Windowing(2000, 256, 128)
    cpu, cuda = (Embeddings(weights=Weights.of(RESNET), device=name).compute(signal, cut) for name in ("cpu", "cuda"))
    np.testing.assert_allclose(cuda, cpu, atol=1e-3)


def test_a_view_that_was_saved_with_a_gpu_embeds_without_one(tiny_vit, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    signal, cut = demo().signals.sources[0], benchmark.Windowing(2000, 256, 128)
    views = (Embeddings(size=32, weights=Weights.of(str(tiny_vit())), device=name) for name in ("cpu", "cuda"))
    np.testing.assert_array_equal(*(view.compute(signal, cut) for view in views))
