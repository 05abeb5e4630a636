import itertools
import typing

import pytest
import torch
from torch.nn import functional

from benchmark_methods.distillation import Decoder, Encoder
from benchmark_methods.neural import Blueprint, backbone_named
from benchmark_methods.neural.backbones import EncoderDecoder, FeatureSteps, Layer, Parallel


def blueprint(shape, axis, width=8, budget="quick", patch=None):
    return Blueprint(shape, axis, width, 0.1, budget, patch)


def published(name, shape, axis):
    backbone = backbone_named(name)
    return backbone.build(blueprint(shape, axis, backbone.paper.width, "paper", backbone.paper.patch))


def test_all_72_encoder_decoder_pairs_pass_a_gradient_to_their_input():
    pairs = list(itertools.product(typing.get_args(Encoder), typing.get_args(Decoder)))
    assert len(pairs) == 72
    for encoder, decoder in pairs:
        x = torch.randn(3, 4, 5, requires_grad=True)
        features, _, encoded = EncoderDecoder(blueprint((4, 5), 2), encoder, decoder)(x)
        features.square().sum().backward()
        assert (features.ndim, encoded.shape) == (2, (3, 4, 8))
        assert x.grad.abs().sum(dim=(0, 2)).all(), (encoder, decoder)


@pytest.mark.parametrize("kind", ["gru", "bigru", "lstm", "bilstm", "birnn"])
def test_a_summary_is_the_output_at_the_end_of_each_direction(kind):
    layer, x = Layer(kind, 3, 4), torch.randn(2, 5, 3)
    steps = layer(x)
    torch.testing.assert_close(layer.summary(x), torch.cat([steps[:, -1, :4], steps[:, 0, 4:]], dim=1))


def test_a_patch_holds_consecutive_samples_of_every_channel():
    x = torch.tensor([[[0, 1, 2, 3, 4], [10, 11, 12, 13, 14]]])
    assert FeatureSteps(blueprint((2, 5), 1, patch=2))(x).tolist() == [[[0, 10, 1, 11], [2, 12, 3, 13]]]


def test_the_fused_convolution_equals_three_separate_ones():
    parallel, x = Parallel(2, 4, pool=3), torch.randn(5, 2, 20)
    apart = torch.cat([functional.conv1d(x, branch.weight, padding="same") for branch in parallel.branches], dim=1)
    expected = functional.avg_pool1d(functional.batch_norm(apart, None, None, training=True).relu(), 3)
    torch.testing.assert_close(parallel(x), expected.mT)


def test_the_paper_budget_has_the_published_sizes():
    assert [layer.width for layer in published("lstm", (4, 9), 2).layers] == [64, 32, 32, 16]
    multiscale = published("multiscale", (3, 100), 1)
    assert [tuple(each.weight.shape) for each in multiscale.parallel.branches] == [(64, 3, 3), (64, 3, 5), (64, 3, 7)]
    assert multiscale.parallel(torch.randn(2, 3, 100)).shape == (2, 100, 192)
    assert len(published("del-lstm", (1, 250), 1).layers) == len(published("del-lstm", (6, 250), 1).layers) + 2


def test_the_paper_budget_has_the_published_schedules():
    for name, epochs, patience in [("del-lstm", 1000, 50), ("del-bigru", 1000, 50), ("del-cnn", 4000, 200)]:
        recipe = backbone_named(name).paper
        assert (recipe.epochs, recipe.patience, recipe.rate, recipe.decay) == (epochs, patience, 1e-4, "constant")
        assert (recipe.dropout, recipe.l2, recipe.root, recipe.examples) == (0.1, 1e-5, True, None)
    recipe = backbone_named("encdec").paper
    assert (recipe.batch, recipe.dropout, recipe.rate) == (4, 0.1, 5e-4)
