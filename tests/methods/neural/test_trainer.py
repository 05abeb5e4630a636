import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from benchmark import BenchError, Dataset, NotApplicable
from benchmark_datasets.demo import demo
from benchmark_methods.neural.devices import keep_contiguous, running_on
from benchmark_methods.neural.schedule import Schedule


def test_registering_imports_no_torch():
    code = "import sys, benchmark_methods.neural; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_windows_are_the_views_own_memory_and_values(fold):
    given = fold("del-lstm")
    trainer, sensors = given.training().members[0].trainer, given.train.sensors
    assert np.shares_memory(trainer.examples.items.numpy(), sensors.values)
    expected = trainer.encoding.channels.apply(given.task.view.examples(sensors)[0].mT).mT
    np.testing.assert_allclose(trainer.examples.batch(slice(None)).x, expected, atol=1e-5)


@pytest.mark.parametrize("method", ["lstm", "del", "kd", "cnn-lstm"])
def test_a_class_that_training_lacks_has_no_probability(fold, method):
    given = fold(method, "fault")
    probabilities = given.predict(given.train.take(given.train.y != 1)).probabilities
    assert not probabilities[:, 1].any()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_oversampling_draws_the_classes_equally(fold):
    (stage,) = fold("lstm:batch=1", "fault").training().members[0].stages
    labels = stage.examples.labels.astype(int)
    drawn = labels[replace(stage, most=None).draw()]
    assert set(np.unique(drawn, return_counts=True)[1]) == {np.bincount(labels).max()}


def test_rows_are_drawn_by_their_weight_for_censoring(fold):
    given = fold("encdec", "rul", data=":recordings=8:limit=0.4")
    (stage,) = given.training().members[0].stages
    drawn = np.concatenate([stage.examples.rows[stage.draw()].ravel() for _ in range(300)])
    weights = given.train.weights * np.bincount(stage.examples.rows, minlength=len(given.train))
    assert np.ptp(given.train.weights[given.train.labelled]) > 0.1
    np.testing.assert_allclose(np.bincount(drawn, minlength=len(weights)) / len(drawn), weights / weights.sum(), 0.15)


@pytest.mark.parametrize("method", ["lstm", "del", "kd", "pcnn-bilstm", "cnn-lstm", "multiscale"])
def test_short_recordings_work(fold, method):
    assert np.ptp(fold(method, data=demo(recordings=4, samples=16, sensors=1)).predict().value) > 0


@pytest.mark.parametrize("method", ["lstm", "kd", "pcnn-bilstm"])
def test_ready_made_features_with_gaps_are_one_step(fold, method):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"tool": np.repeat(list("abcd"), 20), "order": np.tile(np.arange(20), 4)})
    table["wear"] = table["order"] / 50
    features = pd.DataFrame({"force": table["wear"] + rng.normal(0, 0.01, 80), "gaps": [1.0, np.nan, 2, 3] * 20})
    given = fold(f"{method}:epochs=60:rate=0.01:patience=none", data=Dataset.build(table, features=features, unit="mm"))
    assert np.corrcoef(given.predict().value, given.truth)[0, 1] > 0.9


@pytest.mark.parametrize("method", ["lstm", "del", "kd", "cnn-lstm"])
@pytest.mark.parametrize("other", ["settings", "clock", "history"])
def test_inputs_beside_the_sensors_reach_the_prediction(fold, method, other):
    given = fold(f"{method}:inputs=sensors+{other}")
    model, test = given.fit(), given.test
    changes = {
        "settings": lambda: {"settings": {name: values * 1.2 for name, values in test.settings.items()}},
        "clock": lambda: {"clock": test.clock * 2},
        "history": lambda: {"pooled": test.pooled.take(np.arange(len(test))[::-1])},
    }
    assert (model.predict(replace(test, **changes[other]())).value != model.predict(test).value).any()


def test_without_sensors_a_sequence_network_learns_and_a_raw_one_is_skipped(fold):
    given = fold("encdec:inputs=clock+settings:epochs=30:rate=0.01")
    assert np.corrcoef(given.predict().value, given.truth)[0, 1] > 0.9
    with pytest.raises(NotApplicable, match="no sensors"):
        fold("cnn-lstm:inputs=clock").fit()


def test_an_ensemble_averages_networks_of_different_seeds(fold):
    alone, given = fold("encdec").fit(), fold("encdec:ensemble=3")
    model = given.fit()
    assert model.diagnostics["parameters"] == 3 * alone.diagnostics["parameters"]
    together, networks = model.predict(given.test).value, model.learner.networks
    members = [
        replace(networks, weights=[own]).predict(given.test, np.arange(len(given.test))) for own in networks.weights
    ]
    members = [each.value for each in members]
    np.testing.assert_array_equal(members[0], alone.predict(given.test).value)
    assert (members[1] != members[2]).all()
    np.testing.assert_allclose(together, np.mean(members, axis=0))


def test_a_seed_decides_the_numbers(fold):
    given = fold("del")
    np.testing.assert_array_equal(given.predict().value, given.predict().value)
    assert (given.predict(seed=1).value != given.predict().value).all()


def test_a_row_alone_gets_exactly_the_prediction_that_it_gets_among_others(fold):
    given = fold("del:embeddings=true")
    model = given.fit()
    among, alone = model.predict(given.test), model.predict(given.test.take(np.array([3])))
    assert alone.value[0] == among.value[3]
    np.testing.assert_array_equal(alone.embeddings[0], among.embeddings[3])


def test_severe_cost_leans_towards_the_worst_state(fold):
    def mean(task, cost):
        prediction = fold(f"encdec:rate=0.01:severe-cost={cost}", task).predict()
        return np.mean(prediction.value if task == "wear" else prediction.probabilities[:, -1])

    assert mean("wear", 30) > mean("wear", 1)
    assert mean("state", 30) > mean("state", 1)
    with pytest.raises(NotApplicable, match="worst"):
        mean("fault", 30)


def test_a_loss_that_diverges_names_the_remedy(fold):
    with pytest.raises(BenchError, match=r"del-cnn became NaN or infinite in epoch 1\. Lower the option rate"):
        fold("del-cnn:rate=1e30").fit()


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_an_absent_gpu_is_named(fold):
    with pytest.raises(BenchError, match=r"--device cuda: .* no such GPU"):
        fold("lstm").fit(device="cuda")


def test_a_full_gpu_is_named():
    with pytest.raises(BenchError, match=r"ran out of memory\. Lower --jobs"), running_on("auto"):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")


@pytest.mark.parametrize(
    ("method", "task"),
    [
        ("cnn1d:steps=2", "wear"),
        ("cnn1d:patch=4", "wear"),
        ("lstm:patch=4", "wear"),
        ("fusion-1d2d:patch=4", "wear"),
        ("progressive:backbone=cwt-cnn:patch=4", "wear"),
        ("lstm:inputs=clock:steps=2", "wear"),
        ("kd:teacher=none:temperature=2", "state"),
        ("kd:teacher=none:label-weight=0.9", "state"),
        ("kd:temperature=2", "wear"),
        ("kd:backbone=lstm:decoder=fc", "wear"),
        ("del:combine=mean:patience=none", "wear"),
    ],
)
def test_an_option_that_changes_nothing_is_refused_before_training(fold, method, task):
    with pytest.raises(NotApplicable, match="changes nothing"):
        fold(method, task).training()


def test_an_option_that_a_search_set_is_never_refused(fold):
    given = fold("cnn1d:patch=4")
    assert given.method(replace(given.task, searched=("patch",)), **given.options)


@pytest.mark.parametrize("option", ["patch=4", "width=8", "dropout=0.3", "l2=0.1", "batch=8", "rate=0.01", "epochs=2"])
def test_an_option_that_is_accepted_changes_the_predictions(fold, option):
    usual, changed = (fold(f"del-cnn:patience=none{more}").predict().value for more in ("", f":{option}"))
    assert (usual != changed).all()


def test_where_each_window_is_a_row_it_says_that_there_is_no_sequence(fold):
    assert "no sequence" in fold("lstm", split="mixed-windows").fit().diagnostics["notes"][0]
    assert not fold("lstm").fit().diagnostics["notes"]
    with pytest.raises(NotApplicable, match="steps changes nothing"):
        fold("lstm:steps=1", split="mixed-windows").fit()


def test_the_lasso_keeps_fewer_features_at_a_higher_alpha(fold):
    many, few = (fold(f"lstm:epochs=1:lasso-alpha={alpha}") for alpha in (0.005, 0.3))
    kept_many, kept_few = (each.fit().diagnostics["kept"] for each in (many, few))
    assert 0 < len(kept_few) < len(kept_many)
    assert set(kept_many) < set(many.train.sensors.names)


def test_model_b_reads_the_settings_that_are_numbers_unless_told(fold):
    def read(options):
        given = fold(f"lstm-settings:epochs=1{options}")
        material = np.where(given.train.tool == "T2", "steel", "iron")
        learner = given.fit(replace(given.train, settings={**given.train.settings, "material": material})).learner
        return learner.networks.encoding.beside.names

    assert read("") == ("feed", "depth")
    assert read(":settings=material+feed") == ("feed", "material=steel")
    with pytest.raises(NotApplicable, match=r'no setting "fed"\. They have feed, depth'):
        read(":settings=fed")


def test_a_batch_of_one_trains_or_says_why_not(fold):
    assert np.isfinite(fold("multiscale:batch=1:epochs=1:patience=none").predict().value).all()
    with pytest.raises(BenchError, match="Give batch=2 or more"):
        fold("pcnn-bilstm:batch=1:steps=1").fit()
    with pytest.raises(NotApplicable, match="Give batch=2 or more"):
        fold("coral:batch=1", split="cross-condition").fit()


def test_torch_is_asked_for_determinism_and_left_as_it_was():
    with running_on("cpu"):
        assert torch.are_deterministic_algorithms_enabled()
    assert not torch.are_deterministic_algorithms_enabled()


@pytest.mark.parametrize("method", ["multiscale", "cnn-lstm", "del-cnn", "fusion-1d2d"])
def test_for_an_apple_gpu_every_layer_gets_contiguous_tensors_and_learns_the_same(fold, method):
    layouts, losses = [], []
    for contiguous in (False, True):
        (stage,) = fold(f"{method}:patience=none:bfloat16=false:dropout=0").training().members[0].stages
        if contiguous:
            keep_contiguous(stage.network)
        seen = []
        for layer in stage.network.modules():
            if isinstance(layer, torch.nn.BatchNorm2d | torch.nn.MaxPool2d | torch.nn.LSTM):
                layer.register_forward_hook(lambda _, given, __, seen=seen: seen.append(given[0].is_contiguous()))
        losses.append(stage.run_epoch(Schedule("stage", stage.recipe)))
        layouts.append(all(seen))
    assert layouts == [False, True]
    assert losses[0] == pytest.approx(losses[1], rel=1e-2)
