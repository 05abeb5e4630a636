"""Simulated studies with a known truth. `pytest -s` prints the rates that docs/statistics.md gives."""

import numpy as np
import pytest

from benchmark.scoring.intervals import difference_interval, rmse_interval, share_interval
from benchmark.scoring.metrics import macro_average
from benchmark.scoring.paired import advantages, clearly_better
from benchmark.scoring.tools import ToolTotals

STUDIES, ROWS = 1000, 10


def squared_errors(rng, methods, tools, spread=0.5, folds=None):
    """Studies × methods × tools. A tool is hard for all methods alike, and each is biased on it in its own way."""
    hardness = np.exp(spread * rng.normal(size=(STUDIES, 1, tools)) - spread**2)  # its square has mean 1
    bias = rng.normal(size=(STUDIES, methods, tools))
    if folds is not None:
        bias = 0.5 * bias + np.sqrt(0.75) * rng.normal(size=bias.shape)[..., folds]
    return hardness**2 * (bias**2 + rng.chisquare(ROWS, bias.shape) / ROWS) / 2  # so the true RMSE is 1


def error_rates(rng, methods, tools):
    hardness = rng.normal(-1, 1, (STUDIES, 1, tools))
    return rng.binomial(ROWS, 1 / (1 + np.exp(-hardness - rng.normal(size=(STUDIES, methods, tools))))) / ROWS


def best_groups(errors, *, relative, blocks=None):
    """Studies × methods: whether each is in the best group."""
    losses = (errors**2 if relative else errors).mean(axis=2)
    beaten = (clearly_better(advantages(e, relative=relative), x, blocks) for e, x in zip(errors, losses, strict=True))
    return np.array([~better.any(axis=0) for better in beaten])


def rmse_estimate(squares, blocks=None):
    totals = ToolTotals(np.ones((1, len(squares), 1)), squares[None, :, None], None)
    return rmse_interval(np.sqrt(squares.mean()), totals.influence, blocks), totals.influence


def rate(name, outcomes):
    print(f"\n{name}: {np.mean(outcomes):.1%}", end="")
    return np.mean(outcomes)


@pytest.mark.parametrize("task", ["wear", "state"])
@pytest.mark.parametrize(("methods", "tools"), [(2, 8), (2, 16), (5, 8), (20, 8)])
def test_equal_methods_seldom_give_a_winner(task, methods, tools):
    rng = np.random.default_rng(0)
    errors = np.sqrt(squared_errors(rng, methods, tools)) if task == "wear" else error_rates(rng, methods, tools)
    groups = best_groups(errors, relative=task == "wear")
    assert rate(f"a winner, {task}, {methods} methods, {tools} tools", groups.sum(axis=1) == 1) <= 0.065
    assert rate("  a given method stays in the group", groups) >= 0.94


def test_tools_that_share_a_fold_and_err_together_give_no_false_winner():
    folds = np.arange(20) % 5
    errors = np.sqrt(squared_errors(np.random.default_rng(1), 2, 20, folds=folds))
    naive, aware = (best_groups(errors, relative=True, blocks=blocks).sum(axis=1) == 1 for blocks in (None, folds))
    assert rate("a winner, folds ignored", naive) > 0.1
    assert rate("a winner, folds heeded", aware) <= 0.065


@pytest.mark.parametrize("bad", [1, 19])
def test_a_method_far_worse_on_all_of_8_tools_leaves_the_best_group_among_20(bad):
    rng = np.random.default_rng(2)
    errors = np.sqrt(squared_errors(rng, 1, 8, spread=1)) * rng.uniform(0.8, 1.25, (STUDIES, 20, 8))
    errors[:, :bad] *= rng.uniform(2, 4, (STUDIES, bad, 8))
    assert rate(f"{bad} far worse left, wear", ~best_groups(errors, relative=True)[:, :bad]) >= 0.99
    rates = rng.uniform(0, 0.3, (STUDIES, 1, 8)) + rng.uniform(0, 0.1, (STUDIES, 20, 8))
    rates[:, :bad] += rng.uniform(0.25, 0.55, (STUDIES, bad, 8))
    assert rate(f"{bad} far worse left, classes", ~best_groups(rates, relative=False)[:, :bad]) >= 0.99


@pytest.mark.parametrize("tools", [8, 16])
@pytest.mark.parametrize("spread", [0, 0.5])
def test_intervals_cover_the_rmse_and_a_difference_of_two(tools, spread):
    covered, difference_covered = [], []
    for a, b in squared_errors(np.random.default_rng(3), 2, tools, spread):
        (first, first_influence), (second, second_influence) = rmse_estimate(a), rmse_estimate(b * 1.5**2)
        gap = difference_interval(first, second, first_influence, second_influence)
        covered.append(first.low <= 1 <= first.high)
        difference_covered.append(gap.low <= -0.5 <= gap.high)
    assert 0.9 <= rate(f"RMSE covered, {tools} tools, spread {spread}", covered) <= 0.99
    assert rate("  difference covered", difference_covered) >= 0.9


def test_the_percentile_bootstrap_would_not_have_covered():
    rng = np.random.default_rng(3)
    resampled = squared_errors(rng, 1, 8)[:, 0] @ rng.multinomial(8, np.ones(8) / 8, 500).T / 8
    low, high = np.quantile(resampled, [0.025, 0.975], axis=1)
    assert rate("percentile bootstrap covered, 8 tools, spread 0.5", (low <= 1) & (high >= 1)) < 0.85


@pytest.mark.parametrize("tools", [8, 16])
@pytest.mark.parametrize(
    ("skill", "failing"),
    [((4, 2), 0), ((9, 0.5), 0), ((0.5, 0.1), 0), ((49, 1), 0.1), ((18, 2), 0.1)],
    ids=["fair", "good", "all or nothing", "nearly perfect but for rare tools", "good but for rare tools"],
)
def test_intervals_cover_macro_f1(tools, skill, failing):
    def f1(rows, missed, predicted):
        return macro_average(2 * (rows - missed), rows + predicted, rows + predicted)

    rng = np.random.default_rng(4)
    rows = rng.multinomial(2 * ROWS, [0.35, 0.5, 0.15], (STUDIES, tools))
    right = rng.beta(*skill, (STUDIES, tools, 1)) * (rng.random((STUDIES, tools, 1)) >= failing)
    missed = rng.binomial(rows, 1 - right)
    counts = np.array([rows, missed, rows - missed + np.roll(missed, 1, axis=2)])
    truth = f1(*counts.sum(axis=(1, 2)))
    studies = counts.swapaxes(0, 1)
    found = [share_interval(f1(*each.sum(axis=1)), ToolTotals(*each[:, None]).influence, None) for each in studies]
    assert rate(f"macro-F1 covered, {tools} tools, {skill}", [each.low <= truth <= each.high for each in found]) >= 0.95
