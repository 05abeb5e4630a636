from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmark.learning.model import Model
from benchmark_methods.neural import together
from benchmark_methods.neural.abreast import LSTMAbreast


def fit_together(given):
    return Model.fit_together(given[0].method, [(each.options, each.task, each.train, None) for each in given])


@pytest.fixture
def groups(monkeypatch):
    """The size of each group that was trained side by side."""
    sizes, train = [], together._run_abreast
    monkeypatch.setattr(together, "_run_abreast", lambda stages: sizes.append(len(stages)) or train(stages))
    return sizes


def test_states_and_gradients_match_pytorchs_lstm():
    torch.manual_seed(0)
    layers = [torch.nn.LSTM(3, 5, batch_first=True).double() for _ in range(2)]
    x, mix = torch.randn(2, 6, 4, 3).double().requires_grad_(), torch.randn(2, 6, 4, 5)
    expected = torch.stack([layer(own)[0] for layer, own in zip(layers, x, strict=True)])
    (expected * mix).sum().backward()

    def stacked(part):
        return torch.stack([torch.column_stack([part(weight) for weight in layer.parameters()]) for layer in layers])

    weights, steps = stacked(torch.detach), x.detach().permute(2, 0, 3, 1)
    lstm = LSTMAbreast(steps, weights, torch.empty_like(weights))
    for _ in range(2):  # the second pass meets what the first left in its arrays
        torch.testing.assert_close(lstm.forward(steps).permute(1, 3, 0, 2), expected)
        lstm.backward(mix.double().permute(2, 0, 3, 1), to_inputs=True)
        torch.testing.assert_close(lstm.d_inputs.permute(1, 3, 0, 2), x.grad)
        torch.testing.assert_close(lstm.gradient, stacked(lambda weight: weight.grad))


@pytest.mark.parametrize("task", ["wear", "state"])
def test_side_by_side_learns_what_each_would_alone(folds, groups, task, monkeypatch):
    given = list(folds("lstm-settings:bfloat16=false:rate=0.01:epochs=5:patience=1", task))[:3]
    models = fit_together(given)
    assert groups[0] == 9
    monkeypatch.setattr(together, "_suits", lambda stage: False)
    for each, model in zip(given, models, strict=True):
        alone = each.fit()
        assert model.diagnostics["parameters"] == alone.diagnostics["parameters"]
        for part in ("train", "validation"):
            np.testing.assert_allclose(*(one.diagnostics["curves"][0][part] for one in (model, alone)), rtol=1e-3)
        np.testing.assert_allclose(model.predict(each.test).value, alone.predict(each.test).value, atol=1e-3)


@pytest.mark.parametrize("precision", ["true", "false"])
@pytest.mark.parametrize("task", ["wear", "state"])
def test_no_bit_of_a_member_depends_on_the_others(folds, groups, task, precision):
    given = list(folds(f"lstm:bfloat16={precision}:width=64:rate=0.01:epochs=3:patience=1", task))[:4]
    own = given[2]
    scrambled = [replace(each, train=replace(each.train, y=each.train.y[::-1])) for each in given[:2]]
    models = fit_together(given)[2], fit_together([own])[0], fit_together([*scrambled, own])[2]
    assert max(groups) > 3
    for model in models[1:]:
        torch.testing.assert_close(*(m.learner.networks.weights for m in (model, models[0])), rtol=0, atol=0)
        np.testing.assert_array_equal(model.predict(own.test).low, models[0].predict(own.test).low)


def test_networks_that_cannot_share_a_step_train_in_turn(folds, groups):
    given = list(folds("lstm:dropout=0.2"))[:2]
    for each, model in zip(given, fit_together(given), strict=True):
        np.testing.assert_array_equal(model.predict(each.test).value, each.fit().predict(each.test).value)
    assert not groups
