"""The tests of chronos download its weights from Hugging Face, 35 MB, the first time."""

import numpy as np
import pytest
import torch

from benchmark import NotApplicable, Windowing
from benchmark_methods.neural import Blueprint, backbone_named
from benchmark_methods.neural.chronos import ChronosEncoder
from benchmark_methods.neural.weights import Weights
from benchmark_methods.series_networks import CHRONOS, ChronosEmbeddings


def built(name, shape, width=8, patch=None):
    torch.manual_seed(0)
    return backbone_named(name).build(Blueprint(shape, 1, width, 0.0, "quick", patch)).eval()


@pytest.mark.parametrize("name", ["inception-time", "tcn", "transformer"])
@pytest.mark.parametrize("shape", [(1, 1), (3, 50)])
def test_every_weight_is_trained_at_any_size(name, shape):
    module = built(name, shape, patch=16)
    features = module(torch.randn(4, *shape))
    features.square().sum().backward()
    assert features.shape[0] == 4
    assert all(weight.grad.isfinite().all() for weight in module.parameters())


def test_inception_time_has_the_published_layers():
    """Counted from the authors' Keras model, with kernels of 39, 19 and 9."""
    convolutions = 32 * 32 * (39 + 19 + 9)
    first = 3 * 32 + convolutions + 3 * 32 + 2 * 128
    later = 128 * 32 + convolutions + 128 * 32 + 2 * 128
    shortcuts = (3 * 128 + 2 * 128) + (128 * 128 + 2 * 128)
    module = built("inception-time", (3, 100), width=32)
    assert sum(weight.numel() for weight in module.parameters()) == first + 5 * later + shortcuts


def test_a_tcn_sees_all_the_past_and_nothing_of_the_future():
    blocks = built("tcn", (2, 256), width=16).double().blocks
    x = torch.randn(8, 2, 1, 256, dtype=torch.double, requires_grad=True)
    for step in (100, 255):
        (gradient,) = torch.autograd.grad(blocks(x)[..., step].sum(), x)
        assert gradient.abs().sum(dim=(0, 1, 2)).nonzero().flatten().tolist() == list(range(step + 1))


def test_the_transformer_reads_each_channel_alone_with_the_same_weights():
    module, x = built("transformer", (2, 64), patch=16), torch.randn(3, 2, 64)
    torch.testing.assert_close(module(x.flip(1)), module(x).roll(8, dims=1))


def test_the_chronos_encoder_gives_what_its_authors_package_does():
    """`ChronosBoltPipeline.embed` of chronos-forecasting gave these means over the tokens."""
    series = torch.sin(0.3 * torch.arange(100.0)) + 0.01 * torch.arange(100.0)
    standard = (series - series.mean()) / series.std(correction=0)
    with torch.no_grad():
        found = ChronosEncoder.load(Weights.of(CHRONOS, "chronos"))(standard[None, None])
    assert found.shape == (1, 1, 256)
    assert found[0, 0, :4].tolist() == pytest.approx([-0.106555, -0.330349, -0.406348, 0.092086], abs=1e-5)


def test_a_gain_changes_only_the_level_and_the_spread_beside_the_chronos_embedding():
    view, cut = ChronosEmbeddings(weights=Weights.of(CHRONOS, "chronos")), Windowing(1000, 2100, 2100)
    signal = np.random.default_rng(0).normal(1, 1, (2, 2100))
    plain, louder = (view.compute(gain * signal, cut).reshape(2, 258) for gain in (1, 10))
    np.testing.assert_allclose(louder[:, :256], plain[:, :256], atol=1e-4)
    np.testing.assert_allclose(louder[:, 256:], np.c_[10 * signal.mean(axis=1), np.log(10 * signal.std(axis=1))], 1e-5)


def test_chronos_trains_one_linear_layer_and_counts_its_encoder(fold):
    given = fold("chronos", data=":tools=3:recordings=4")
    model = given.fit()
    assert {name: weight.shape for name, weight in model.learner.networks.weights[0].items()} == {
        "head.weight": (1, 3 * 258),
        "head.bias": (1,),
    }
    encoder = sum(weight.numel() for weight in ChronosEncoder.load(given.task.view.weights).parameters())
    assert model.diagnostics["parameters"] == encoder + 3 * 258 + 1
    with pytest.raises(NotApplicable, match="width changes nothing"):
        fold("chronos:width=8", data=":tools=3:recordings=4").fit()
