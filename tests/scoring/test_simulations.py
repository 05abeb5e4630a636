"""False claims and power, in a few seeded simulations. `python -m tests.perf.verdicts` gives the whole table."""

import numpy as np
import pytest

from benchmark.scoring.intervals import rmse_interval, share_interval
from benchmark.scoring.paired import Difference
from tests.scoring import simulated as sim

STUDIES = 400
RARE = 0.075  # 5%, and two standard errors of so many studies


@pytest.mark.parametrize("study", [sim.wear, sim.steady_wear, sim.states, sim.bearings, sim.rare_faults])
@pytest.mark.parametrize("tools", [8, 16])
def test_two_equal_methods_are_seldom_parted(study, tools):
    assert sim.rate(STUDIES, lambda rng: sim.verdict(study(rng, 2, tools)) != "unclear") <= RARE


def test_tools_that_share_a_fold_and_err_together_are_less_evidence():
    folds = np.arange(20) % 5

    def parted(blocks):
        def outcome(rng):
            return sim.verdict(sim.of_squares(sim.squared_errors(rng, 2, 20, 0, folds)), blocks) != "unclear"

        return sim.rate(STUDIES, outcome)

    assert parted(folds) < 0.1 < 0.15 < parted(None)  # five folds are few: the rate stays a little above 5%


@pytest.mark.parametrize("study", [sim.wear, sim.states])
def test_the_best_of_ten_equal_methods_seldom_beats_an_equal_baseline(study):
    assert sim.rate(200, lambda rng: sim.some_beat_the_last(study(rng, 11, 12))) <= RARE


@pytest.mark.parametrize("study", [sim.wear, sim.states])
def test_among_equal_methods_each_keeps_its_star_and_none_is_named_the_winner(study):
    assert sim.rate(150, lambda rng: sim.first_has_a_star(study(rng, 5, 12))) >= 0.9
    assert sim.rate(150, lambda rng: sim.names_a_winner(study(rng, 3, 12))) <= RARE


def test_steady_gains_are_found():
    assert sim.rate(100, lambda rng: sim.verdict(sim.steady_states(rng, 2, 16)) == "better") >= 0.97
    assert sim.rate(100, lambda rng: sim.verdict(sim.steady_wear(rng, 2, 16, worse=1.3)) == "better") >= 0.8


@pytest.mark.parametrize("tools", [8, 16])
def test_intervals_cover_the_rmse_and_a_difference_of_two(tools):
    rng = np.random.default_rng(0)
    pairs = [[each.score for each in sim.wear(rng, 2, tools, worse=1.5)] for _ in range(STUDIES)]
    assert 0.9 <= np.mean([sim.covers(rmse_interval(a.value, a.influence, None), 1) for a, _ in pairs]) <= 0.99
    assert np.mean([sim.covers(Difference(a, b).interval(), -0.5) for a, b in pairs]) >= 0.9


@pytest.mark.parametrize(
    ("skill", "failing"),
    [((4, 2), 0), ((0.5, 0.1), 0), ((49, 1), 0.1)],
    ids=["fair", "all or nothing", "nearly perfect but for rare tools"],
)
def test_intervals_cover_macro_f1(skill, failing):
    def score(rng, tools):
        right = rng.beta(*skill, (1, tools)) * (rng.random(tools) >= failing)
        return sim.of_classes(rng, sim.mixed_tools(rng, tools), right)[0].score

    truth = score(np.random.default_rng(1), 20_000).value

    def covered(rng):
        found = score(rng, 8)
        return sim.covers(share_interval(found.value, found.influence, None), truth)

    assert sim.rate(STUDIES, covered) >= 0.95


def test_useless_sensors_are_seldom_credited_with_a_saving_and_good_ones_are():
    assert sim.rate(100, lambda rng: sim.claims_a_saving(sim.replay(rng, 12, [None] * 5))) <= RARE
    assert sim.rate(100, lambda rng: sim.claims_a_saving(sim.replay(rng, 30, [0.03]))) >= 0.8
