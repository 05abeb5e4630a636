import numpy as np
import pytest
from sklearn.linear_model import Ridge

from benchmark_methods.series.convolutions import fit_dilations, transform
from benchmark_methods.series.quantiles import interval_quantiles
from benchmark_methods.series.ridge import _Examples

RNG = np.random.default_rng(0)


@pytest.mark.parametrize("samples", [5, 9, 61, 256])
def test_minirockets_features_are_the_shares_of_a_plain_convolution(samples):
    windows = RNG.normal(size=(4, 3, samples)).astype(np.float32)
    dilations, expected = fit_dilations(windows[1:], 420, np.random.default_rng(0)), []
    for dilation in dilations:
        reach = 4 * dilation.step
        padded = np.pad(windows[0], ((0, 0), (reach, reach)))
        for weights, biases, whole in zip(dilation.weights, dilation.biases, dilation.padded, strict=True):
            spread = np.zeros((3, 2 * reach + 1))
            spread[:, :: dilation.step] = weights.reshape(3, 9)
            output = sum(np.correlate(channel, kernel) for channel, kernel in zip(padded, spread, strict=True))
            inside = output if whole or samples <= 2 * reach else output[reach:-reach]
            expected += [np.mean(inside > bias) for bias in biases]
    assert transform(dilations, windows[:1])[0] == pytest.approx(expected, abs=1e-6)


def test_minirocket_has_the_papers_9996_features():
    windows = RNG.normal(size=(2, 1, 300)).astype(np.float32)
    assert transform(fit_dilations(windows, 10_000, RNG), windows).shape == (2, 9996)


@pytest.mark.parametrize("alphas", [[3.0], [3.0, 50.0]])
def test_the_ridge_on_products_is_scikit_learns(alphas):
    x, y, weights = RNG.normal(2, size=(30, 50)), RNG.normal(1, size=(30, 2)), RNG.uniform(0.5, 2, 30)
    among = np.arange(30) < 24
    used, coefficients, intercepts = _Examples(x @ x.T, np.arange(30), y, weights).solve(among, np.array(alphas))
    expected = Ridge(3.0).fit(x[among], y[among], weights[among]).predict(x)
    assert x @ x[used].T @ coefficients[0] + intercepts[0] == pytest.approx(expected)


def test_quants_first_features_are_the_quantiles_of_the_whole_series():
    series = RNG.normal(size=64)
    expected = np.quantile(series, np.linspace(0, 1, 16))
    expected[1::2] -= series.mean()
    assert interval_quantiles(series, 6, 4)[:16] == pytest.approx(expected)
