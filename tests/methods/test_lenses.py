"""The lenses, on simulated features whose make-up is known."""

from dataclasses import replace

import numpy as np
import pytest

from benchmark import Task
from benchmark_methods.lenses.comparisons import Contrasts, Ratios
from benchmark_methods.lenses.levels import Adjusted
from tests.methods.shapes import Shape, simulate, with_features

TASK = Task("wear", inputs=("sensors", "settings"))
SHOP = Shape(tools=30, conditions=None, settings=1, useful_settings=1, effect=0.5, to_limit=False)


def test_adjusting_removes_a_setting_and_keeps_the_wear_that_it_speeds():
    train, test = (with_features(rows, np.c_[rows.y + 2 * rows.settings["s0"], rows.y]) for rows in simulate(SHOP))
    adjusted = Adjusted.fit(train, TASK)(test.unlabelled()).features
    assert abs(np.corrcoef(test.features[:, 0], test.y)[0, 1]) < 0.8
    assert np.corrcoef(adjusted[:, 0], test.y)[0, 1] > 0.95
    assert adjusted[:, 1] == pytest.approx(test.y, abs=1e-4)


def test_a_setting_far_from_all_that_were_seen_moves_no_feature_further():
    train, test = simulate(SHOP, new_tools=1)
    lens = Adjusted.fit(train, TASK)
    far, farther = (replace(test, settings={"s0": np.full(len(test), value)}) for value in (5.0, 8.0))
    assert np.array_equal(lens(far).features, lens(farther).features)


def test_a_ratio_cancels_what_two_features_share():
    def forces(rows):
        rng = np.random.default_rng(len(rows))
        hardness = rng.normal(size=len(rows))
        return with_features(rows, np.c_[rng.normal(size=(len(rows), 5)), hardness + rows.y, 3 * hardness])

    train, test = map(forces, simulate(SHOP))
    seen = Ratios.fit(train, TASK)(test.unlabelled())
    assert seen.pooled.names[7] in ("f5 / f6", "f6 / f5")
    assert abs(np.corrcoef(seen.features[:, 7], test.y)[0, 1]) > 0.95


@pytest.mark.parametrize("count", [1, 2, 5, 6])
def test_contrasts_take_each_pair_once(count):
    rows, _ = simulate(Shape(features=count, useful_features=1))
    pairs = [tuple(sorted(pair)) for pair in Contrasts.fit(rows, TASK, pairs=99).pairs.T.tolist()]
    assert sorted(pairs) == [(one, other) for one in range(count) for other in range(one + 1, count)]
