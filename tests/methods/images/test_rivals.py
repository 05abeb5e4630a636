import numpy as np
import pytest
import torch
from sklearn.base import BaseEstimator, RegressorMixin

from benchmark import Windowing, register_method, registry
from benchmark_methods.images.planes import Planes, PlanesAndSamples
from benchmark_methods.images.rivals import Autoencoder
from benchmark_methods.neural import Blueprint, backbone_named
from tests.harness import demo, entry_of, fitted

RIVALS = ["cnn1d", "cwt-cnn", "cnn-cae", "vit-attention", "fusion-1d2d", "attention-cnn"]
NOISE = np.random.default_rng(0).standard_normal((2, 256))


@pytest.mark.parametrize("method", RIVALS)
def test_a_rival_learns_the_simulated_wear_of_unseen_tools(method):
    windows = "" if method == "cnn1d" else ":windows=4"
    entry = entry_of(demo(), "wear", "case:draw=true", f"{method}:epochs=15{windows}")
    model, fit = fitted(entry, fold := entry.contest.folds[0])
    truth = entry.contest.rows.y[fold.scored]
    assert np.mean((model.predict(fit.test).value[fit.scored] - truth) ** 2) < 0.5 * truth.var()


@pytest.mark.parametrize("method", RIVALS)
@pytest.mark.parametrize(("budget", "size", "channels", "window"), [("paper", "auto", 2, 1000), ("quick", 9, 1, 3)])
def test_every_weight_of_a_rival_is_trained_at_any_size(method, budget, size, channels, window):
    backbone, options = backbone_named(method), {"window": None, "stride": None, "denoise": False, "size": size}
    items = backbone.view(options, budget).compute(
        np.resize(NOISE, (channels, window)), Windowing(1000, window, window)
    )
    example = torch.from_numpy(items.T if method == "cnn1d" else items[0])
    torch.manual_seed(0)
    module = backbone.build(Blueprint(tuple(example.shape), 1, 4, 0.0, budget), **backbone.own(options))
    output = module(torch.stack([example, -example]))
    features, penalty = output if isinstance(output, tuple) else (output, 0)
    (features.sum() + penalty).backward()
    assert features.ndim == 2
    assert all(weight.grad is not None and weight.grad.isfinite().all() for weight in module.parameters())


def test_the_autoencoder_learns_to_restore_images():
    torch.manual_seed(0)
    images = torch.randn(16, 2, 2, 2).repeat_interleave(8, dim=2).repeat_interleave(8, dim=3)
    module = Autoencoder(Blueprint((2, 16, 16), 1, 16, 0.0, "quick"), reconstruction=1)
    optimiser = torch.optim.Adam(module.parameters(), 1e-2)
    for _ in range(60):
        optimiser.zero_grad()
        (loss := module(images)[1]).backward()
        optimiser.step()
    assert loss < 0.1 * images.var()


def test_a_unit_only_shifts_the_planes():
    view = Planes(size=32)
    np.testing.assert_allclose(view.draw(1e-9 * NOISE + 1e-6) - view.draw(NOISE), np.log(1e-9), atol=1e-3)
    assert np.isfinite(view.draw(np.full((1, 256), 9.995))).all()


def test_the_fused_view_holds_each_plane_and_then_its_samples():
    planes, samples = np.split(PlanesAndSamples(size=16).draw(5 * NOISE + 2), [16 * 16], axis=1)
    np.testing.assert_array_equal(planes.reshape(2, 16, 16), Planes(size=16).draw(5 * NOISE + 2))
    np.testing.assert_allclose(samples, ((NOISE.T - NOISE.mean(axis=1)) / NOISE.std(axis=1)).T, atol=1e-6)


class Shapes(RegressorMixin, BaseEstimator):
    def fit(self, x, y):
        self.shape = x.shape


def test_a_plugin_gets_the_scalograms_view_by_name():
    register_method("shapes", view="scalograms")(lambda task: Shapes())
    try:
        entry = entry_of(demo(":tools=2"), "wear", "tool", "shapes")
        model, fit = fitted(entry, entry.contest.folds[0])
    finally:
        del registry.methods.entries["shapes"]
    assert model.learner.estimator.shape == (fit.train.labelled.sum(), 3, 64, 64)
