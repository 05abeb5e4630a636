"""The Gaussian processes' algebra, against scikit-learn's and against plain refits."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, DotProduct, Matern, WhiteKernel

from benchmark import Rows
from benchmark_methods.gaussian.algebra import fit_variances
from benchmark_methods.gaussian.likelihood import most_likely
from benchmark_methods.gaussian.process import ProjectedProcess
from benchmark_methods.gp_ensemble.designs import Design, Sample, SmallProcess
from benchmark_methods.sampling import sample, with_fewer_labels


def exact(process, x, y, weights=1):
    own = process.kernel
    kernel = own.local * Matern(own.lengths, nu=own.smoothness) + own.trend * DotProduct(1)
    return GaussianProcessRegressor(kernel, alpha=process.noise / weights, optimizer=None).fit(x, y)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("smoothness", [0.5, 1.0, 1.5, 2.5])
def test_the_process_matches_scikit_learns_exact_posterior_with_and_without_some_rows(smoothness):
    rng = np.random.default_rng(0)
    x, new, weights = rng.normal(size=(40, 2)), rng.normal(size=(9, 2)), rng.uniform(0.5, 2, 40)
    y = np.sin(2 * x[:, 0]) + rng.normal(size=40) * 0.1
    process = ProjectedProcess(smoothness, each_input=True, seed=0).fit(x, y, weights)
    assert process.predict(new) == pytest.approx(exact(process, x, y, weights).predict(new), abs=1e-4)
    smaller = process.without(np.arange(40) < 10)
    assert smaller.predict(new) == pytest.approx(exact(process, x[10:], y[10:], weights[10:]).predict(new), abs=1e-4)


@pytest.mark.parametrize(("smoothness", "each_input", "outputs"), [(0.5, True, 1), (2.5, True, 3), (1.5, False, 1)])
def test_the_most_likely_kernel_is_the_one_that_scikit_learn_finds(smoothness, each_input, outputs):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(30, 4)).repeat(2, axis=0)
    y = np.sin(2 * x[:, :outputs]) + x[:, 3:] / 2 + rng.normal(size=(60, outputs)) * 0.2
    local = ConstantKernel(1, (1e-2, 100)) * Matern([2] * 4 if each_input else 2, (0.2, 200), nu=smoothness)
    prior = local + ConstantKernel(0.075, (2.5e-4, 10)) * DotProduct(1, "fixed") + WhiteKernel(0.1, (1e-3, 2))
    reference = GaussianProcessRegressor(prior).fit(x, y)
    found = most_likely(x, y, smoothness, each_input=each_input)
    own = reference.log_marginal_likelihood(np.log([found.local, *found.lengths, found.trend, found.noise]))
    assert own == pytest.approx(reference.log_marginal_likelihood_value_, abs=1e-3)


def test_a_small_processs_closed_form_equals_fitting_without_the_tool():
    rng = np.random.default_rng(0)
    tool = np.repeat(np.arange(4), 6)
    x, y = rng.normal(size=(24, 4)), rng.normal(size=(4, 6))
    y = 0.5 + 0.1 * (y - y.mean(axis=1, keepdims=True)).reshape(24, 1)  # so that both fits centre the target alike
    same, doubt = tool[:, None] == tool, rng.uniform(0.5, 1, 24)
    design = Design(np.array([0, 1]), np.array([2]), np.array([3]), 1.0, 2, 1, 0.3, 0, 0.1, 0.05)
    _, unseen = SmallProcess.fit(design, Sample(x, y, same, doubt), [np.arange(6)])
    refitted, _ = SmallProcess.fit(design, Sample(x[6:], y[6:], same[6:, 6:], doubt[6:]))
    assert unseen[:6] == pytest.approx(refitted.predict(x[:6]))


def test_variances_match_those_of_a_one_way_analysis_of_variance():
    rng = np.random.default_rng(0)
    y = rng.normal(0, 0.8, (50, 1)) + rng.normal(0, 0.3, (50, 4))
    tool = np.repeat(np.arange(50), 4)
    within = y.var(axis=1, ddof=1).mean()
    between = np.mean(y.mean(axis=1) ** 2) - within / 4
    found = fit_variances([tool[:, None] == tool, np.eye(200)], [0.3, 0.3], y.ravel())
    assert found == pytest.approx([between, within], rel=0.05)


def test_a_sample_keeps_a_rare_class_and_prefers_measured_rows():
    index = np.arange(1000)
    rows = Rows.new(np.full(1000, "T"), index.astype(str), index * 1.0)
    rows = replace(rows, y=(index % 100 == 1) * 1.0, interpolated=index % 2 == 0, classified=True, from_wear=False)
    kept = sample(rows, 50)
    assert (len(kept), rows.y[kept].sum(), rows.measured[kept].all()) == (50, 10, True)
    assert np.array_equal(np.flatnonzero(with_fewer_labels(rows, 50).labelled), kept)
