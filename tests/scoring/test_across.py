from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmark.scoring.across import across_frames, rank_methods
from tests.report.made_up import made_up, with_record

# The AUCs on 14 data sets in Demšar (2006), table 6. The paper ranks one 0.975 above another, hence 0.9751.
DEMSAR = {
    "C4.5": [0.763, 0.599, 0.954, 0.628, 0.882, 0.936, 0.661, 0.583, 0.775, 1.0, 0.94, 0.619, 0.972, 0.957],
    "C4.5+m": [0.768, 0.591, 0.971, 0.661, 0.888, 0.931, 0.668, 0.583, 0.838, 1.0, 0.962, 0.666, 0.981, 0.978],
    "C4.5+cf": [0.771, 0.59, 0.968, 0.654, 0.886, 0.916, 0.609, 0.563, 0.866, 1.0, 0.965, 0.614, 0.9751, 0.946],
    "C4.5+m+cf": [0.798, 0.569, 0.967, 0.657, 0.898, 0.931, 0.685, 0.625, 0.875, 1.0, 0.962, 0.669, 0.975, 0.97],
}


def test_friedman_nemenyi_and_wilcoxon_match_demsar_2006():
    table = pd.DataFrame(DEMSAR)
    ranking = rank_methods(list(table), -table.to_numpy())
    assert list(ranking.mean_ranks.values()) == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    assert (ranking.statistic, ranking.critical_difference) == pytest.approx((10.228, 1.254), abs=5e-4)
    assert ranking.p == pytest.approx(0.0167, abs=5e-5)
    assert ranking.pairs[0].p == pytest.approx(0.011, abs=5e-4)


def test_friedman_with_ties_matches_scipy():
    losses = np.random.default_rng(0).integers(4, size=(12, 5)).astype(float)
    ranking = rank_methods(list("abcde"), losses)
    assert (ranking.statistic, ranking.p) == pytest.approx(tuple(stats.friedmanchisquare(*losses.T)))


def test_a_clean_sweep_has_the_exact_p_and_holm_steps_down():
    losses = np.random.default_rng(0).random((8, 4)) + np.array([0, 2, 2.2, 2.3])
    pairs = sorted(rank_methods(list("abcd"), losses).pairs, key=lambda pair: pair.p)
    assert pairs[0].p == pytest.approx(2 / 2**8)
    expected = np.maximum.accumulate([min((6 - place) * pair.p, 1) for place, pair in enumerate(pairs)])
    assert [pair.p_holm for pair in pairs] == pytest.approx(expected)


def test_differences_that_tie_in_decimals_tie_here():
    tenths = np.array([[8, 7], [3, 2], [5, 7], [9, 6], [4, 5], [7, 3]])
    expected = stats.wilcoxon(*tenths.T, method="asymptotic").pvalue
    assert rank_methods(["a", "b"], tenths / 10).pairs[0].p == pytest.approx(expected)


def test_identical_methods_differ_in_nothing():
    ranking = rank_methods(["a", "b"], np.zeros((5, 2)))
    assert (ranking.statistic, ranking.p, ranking.pairs[0].p, ranking.groups) == (0, 1, 1, [["a", "b"]])


def test_groups_are_the_longest_runs_within_the_critical_difference():
    ranking = rank_methods(list("abcd"), np.tile(np.arange(4.0), (10, 1)))
    assert 1 < ranking.critical_difference < 2
    assert ranking.groups == [["a", "b"], ["b", "c"], ["c", "d"]]


def test_clean_and_leaky_tables_are_never_ranked_together():
    results = made_up(datasets=("a", "b", "c", "d"), failed=("knn",))
    tables = (replace(each, leaky=True) if each.dataset in "cd" else each for each in results.record.tables)
    entries = (replace(each, leaky=True) if each.dataset in "cd" else each for each in results.record.entries)
    results = with_record(results, tables=tuple(tables), entries=tuple(entries))
    ranks, _ = across_frames(results.across)
    assert (ranks["datasets"] == 2).all()
    assert results.across[0].left_out == ["knn"]
    expected = results.leaderboard.dropna(subset="rank").groupby(["leaky", "method"])["rank"].mean()
    assert ranks.set_index(["leaky", "method"])["mean_rank"].to_dict() == expected.to_dict()
