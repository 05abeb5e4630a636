"""Comparing methods across data sets, with the data sets as units (Demšar 2006)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array
from .intervals import ALPHA
from .pools import Pool
from .standings import Standings

MOST_EXACT = 200  # data sets; beyond, the exact distribution is slow to count, and as good as normal


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    p: float
    p_holm: float


@dataclass(frozen=True)
class Ranking:
    """Friedman's test and then Nemenyi's decide; Wilcoxon's tests of the pairs are given for reference."""

    mean_ranks: dict[str, float]  # in the order given; 1 is best
    statistic: float
    p: float
    critical_difference: float
    pairs: list[Pair]

    @property
    def ranked(self) -> list[str]:
        return sorted(self.mean_ranks, key=self.mean_ranks.__getitem__)

    @property
    def groups(self) -> list[list[str]]:
        """The longest runs of methods that can't be told apart. The first holds the best."""
        ranked = self.ranked
        ranks = self.mean_ranks
        reach = self.critical_difference if self.p < ALPHA else np.inf
        groups: list[list[str]] = []
        for start, first in enumerate(ranked):
            group = [method for method in ranked[start:] if ranks[method] - ranks[first] < reach]
            if not groups or group[-1] != groups[-1][-1]:
                groups.append(group)
        return groups


def rank_methods(methods: Sequence[str], losses: Array) -> Ranking:
    """Rank from data sets × methods, where lower is better."""
    from scipy import stats  # half a second to import, which a report on one data set is spared

    datasets, count = losses.shape
    centred = stats.rankdata(losses, axis=1) - (count + 1) / 2
    # This form of Friedman's statistic corrects for ties, and holds for two methods too.
    statistic = (count - 1) * np.sum(centred.sum(axis=0) ** 2) / np.sum(centred**2) if centred.any() else 0.0
    critical = stats.studentized_range.ppf(1 - ALPHA, count, np.inf) * np.sqrt(count * (count + 1) / (12 * datasets))
    first, second = (side.tolist() for side in np.triu_indices(count, 1))
    p = _signed_rank_p(losses[:, first].T, losses[:, second].T)
    p_holm = _holm(p)
    return Ranking(
        dict(zip(methods, (centred.mean(axis=0) + (count + 1) / 2).tolist(), strict=True)),
        float(statistic),
        float(stats.chi2.sf(statistic, count - 1)),
        float(critical),
        [
            Pair(methods[a], methods[b], float(p[n]), float(p_holm[n]))
            for n, (a, b) in enumerate(zip(first, second, strict=True))
        ],
    )


def _holm(p: Array) -> Array:
    """Holm's correction: the smallest p is multiplied by their number, the next by one less, and so on."""
    order = np.argsort(p)
    corrected = np.empty(len(p))
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return corrected


def _signed_rank_p(a: Array, b: Array) -> Array:
    """Wilcoxon's test of each row: exact without ties or zeros, else the normal approximation with zeros split."""
    from scipy import stats

    size = np.maximum(np.abs(a), np.abs(b)).max(axis=1, keepdims=True)
    # 0.8 − 0.7 and 0.3 − 0.2 are a tie, though not in binary: round to 12 digits of the largest score.
    gaps = np.round((a - b) / 10 ** np.ceil(np.log10(np.where(size > 0, size, 1))), 12)
    tied = (np.diff(np.sort(np.abs(gaps), axis=1), prepend=0) == 0).any(axis=1)
    exact = ~tied & (gaps.shape[1] <= MOST_EXACT)
    p = np.ones(len(gaps))
    for rows, method in ((exact, "exact"), (~exact & gaps.any(axis=1), "asymptotic")):
        if rows.any():
            p[rows] = stats.wilcoxon(gaps[rows], zero_method="zsplit", method=method, axis=1).pvalue
    return p


@dataclass(frozen=True)
class Across:
    """One task and split on several data sets, all clean or all leaky."""

    pool: Pool
    left_out: Sequence[str]  # methods that lack a score on some of them, or have a leak of their own there
    ranking: Ranking

    @property
    def members(self) -> Sequence[Standings]:
        return self.pool.members


def across_datasets(pools: Iterable[Pool]) -> list[Across]:
    found = []
    for pool in pools:
        members = pool.members
        listed = dict.fromkeys(method for member in members for method in member.table.entries)
        shared = [method for method in listed if all(method in member.fair for member in members)]
        if len(members) > 1 and len(shared) > 1:
            left_out = [method for method in listed if method not in shared]
            found.append(Across(pool, left_out, rank_methods(shared, _losses(members, shared))))
    return found


def _losses(members: Sequence[Standings], methods: Sequence[str]) -> Array:
    scores = np.array([[member.methods[method].score.value for method in methods] for member in members])
    if members[0].table.kind.is_classification:
        return -scores
    # As logarithms, a difference in µm weighs no more in Wilcoxon's test than the same one in mm.
    losses: Array = np.log(np.maximum(scores, np.finfo(float).tiny))
    return losses


def across_frames(found: Iterable[Across]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The mean rank of each method, and the test of each pair."""
    ranks = []
    pairs = []
    for across in found:
        pool = across.pool
        ranking = across.ranking
        named = {"task": pool.task, "split": pool.split, "leaky": pool.leaky, "datasets": len(across.members)}
        tests = {"friedman": ranking.statistic, "p": ranking.p, "critical_difference": ranking.critical_difference}
        best = ranking.groups[0]
        ranks += [
            {**named, "method": name, "mean_rank": ranking.mean_ranks[name], "best_group": name in best, **tests}
            for name in ranking.ranked
        ]
        pairs += [named | vars(pair) for pair in ranking.pairs]
    return pd.DataFrame(ranks), pd.DataFrame(pairs)
