import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from benchmark import BenchError, Dataset, NotApplicable
from benchmark_datasets.demo import demo
from benchmark_methods.neural import Recipe
from benchmark_methods.neural.devices import running_on
from benchmark_methods.neural.network import infer
from benchmark_methods.neural.stage import Progress

CPU = torch.device("cpu")


def trainer_of(fold, train=None):
    return next(fold.method(fold.task, **fold.options).trainers(fold.train if train is None else train, CPU))


def test_registering_imports_no_torch():
    code = "import sys, benchmark_methods.neural; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_windows_are_the_views_own_memory_and_values(fold):
    given = fold("del-lstm")
    trainer, sensors = trainer_of(given), given.train.sensors
    assert np.shares_memory(trainer.examples.items.numpy(), sensors.values)
    expected = trainer.encoding.channels.apply(given.task.view.examples(sensors)[0].mT).mT
    np.testing.assert_allclose(trainer.examples.batch(slice(None)).x, expected, atol=1e-5)


def test_early_stopping_holds_out_whole_tools_and_restores_the_best_weights(fold):
    trainer = trainer_of(fold("encdec:epochs=200:patience=3:rate=0.03"))
    network, parts = trainer.network(), trainer.parts()
    train, held = (set(trainer.rows.tool[part.owner]) for part in (parts.train, parts.validation))
    assert not train & held
    trainer.train("stage", network, parts)
    losses = trainer.curves[0]["validation"]
    assert len(losses) == np.argmin(losses) + 1 + 3
    examples = parts.validation.thinned(trainer.recipe.examples)
    error = infer(network, examples)[:, 0].numpy() - examples.labels
    assert np.mean(error**2) == pytest.approx(min(losses), rel=1e-4)


def test_with_one_tool_or_no_patience_every_row_trains_for_every_epoch(fold):
    given = fold("encdec:epochs=5:patience=1")
    one_tool = given.fit(given.train.take(given.train.tool == "T2"))
    for model in (one_tool, fold("encdec:epochs=5:patience=none").fit()):
        (curve,) = model.diagnostics["curves"]
        assert (len(curve["train"]), curve["validation"]) == (5, [])


def test_the_only_tool_of_a_class_is_never_held_out(fold):
    given = fold("encdec", "fault")
    rows = replace(given.train, y=np.where(given.train.tool == "T2", 2.0, given.train.y % 2))
    trainer = trainer_of(given, rows)
    assert all("T2" not in rows.tool[trainer.parts().validation.owner] for _ in range(20))


@pytest.mark.parametrize("method", ["lstm", "del", "kd", "cnn-lstm"])
def test_a_class_that_training_lacks_has_no_probability(fold, method):
    given = fold(method, "fault")
    probabilities = given.predict(given.train.take(given.train.y != 1)).probabilities
    assert not probabilities[:, 1].any()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_oversampling_draws_the_classes_equally(fold):
    trainer = trainer_of(fold("lstm:batch=1", "fault"))
    trainer = replace(trainer, recipe=replace(trainer.recipe, examples=None))
    parts = trainer.parts()
    drawn = parts.train.labels[trainer.stage("stage", trainer.network(), parts).draw()]
    assert set(np.unique(drawn, return_counts=True)[1]) == {np.bincount(parts.train.labels.astype(int)).max()}


def test_the_rate_is_halved_on_a_plateau():
    progress = Progress("stage", Recipe(rate=1, decay="plateau"))
    for loss in (3, 2, 2, 2, 2):
        progress.record(1, loss)
    assert progress.rate == 1
    progress.record(1, 2)
    assert progress.rate == 0.5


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
    together, members = model.predict(given.test).value, []
    for network in list(model.learner.networks):
        model.learner.networks = torch.nn.ModuleList([network])
        members.append(model.predict(given.test).value)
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
