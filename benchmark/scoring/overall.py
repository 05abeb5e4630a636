"""One ranking over data sets: each method's skill and win rate, with intervals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Array
from .intervals import ALPHA, FEWEST_TOOLS, Estimate, quantile
from .pools import Pool
from .standings import Standings

RATIOS = (0.01, 100.0)  # of an error to the baseline's, so that no one data set decides
DRAWS, FEWEST_DRAWS = 1000, 100
MOST_DRAWN = 2_000_000  # tools, over all the draws of one table
DIGITS = 9  # of a ratio's logarithm: errors that agree so far are a tie


@dataclass(frozen=True)
class Skilled:
    """One method over a pool's data sets."""

    rank: int
    skill: Estimate
    win_rate: Estimate
    datasets: int  # on which it has a fair score; variants count once
    fit_seconds: float  # of one fold, as a geometric mean over those
    missing: Sequence[str]  # the data sets on which it has none, and counts as the baseline
    developed_on: Sequence[str]
    suspected_on: Sequence[str]  # where a leak is suspected in its score
    audited: bool
    published: bool


@dataclass(frozen=True)
class Overall:
    """The methods that have a fair score on some of a pool's data sets, best first."""

    pool: Pool
    methods: Mapping[str, Skilled]

    @classmethod
    def of(cls, pool: Pool) -> Overall:
        names = list(dict.fromkeys(method for member in pool.members for method in member.fair))
        ratios = [_log_ratios(member, names) for member in pool.members]
        of_ratio = _summarised(pool, [each.clip(*np.log(RATIOS)) for each in ratios])
        of_wins = _summarised(pool, [_win_rates(each) for each in ratios])
        losses = of_ratio[0].round(DIGITS)
        methods = {}
        for index in np.argsort(losses, kind="stable"):
            rank = 1 + int(np.sum(losses < losses[index]))
            skill, win_rate = _skill(*of_ratio[:, index]), _win_rate(len(pool.families), *of_wins[:, index])
            methods[names[index]] = _skilled(pool, names[index], rank, skill, win_rate)
        return cls(pool, methods)


def _log_ratios(standings: Standings, methods: Sequence[str]) -> Array:
    """Each method's error over the baseline's, as draws × methods. The first row is the tools as they are."""
    table = standings.table
    assert table.baseline is not None
    tools = len(table.tools)
    draws = int(np.clip(MOST_DRAWN // tools, FEWEST_DRAWS, DRAWS))
    # One seed for all tables, so that variants of a data set are drawn alike.
    drawn = np.random.default_rng(0).multinomial(tools, np.full(tools, 1 / tools), draws)
    counts = np.vstack([np.ones(tools), drawn])

    def errors(method: str) -> Array:
        scores = standings.methods[method].totals.resampled(counts)
        return (1 - scores if table.kind.is_classification else scores).clip(min=np.finfo(float).tiny)

    baseline = np.log(errors(table.baseline))
    logs = np.column_stack([np.log(errors(method)) if method in standings.fair else baseline for method in methods])
    ratios: Array = logs - baseline[:, None]
    return ratios


def _win_rates(ratios: Array) -> Array:
    """In each draw, the share of the other methods that have a larger error. A tie counts as half."""
    rivals = ratios.shape[1] - 1
    beaten: Array = pd.DataFrame(ratios.round(DIGITS)).rank(axis=1, ascending=False).to_numpy() - 1
    return beaten / rivals if rivals else np.full(ratios.shape, np.nan)


def _summarised(pool: Pool, figures: Sequence[Array]) -> Array:
    """From each table's draws × methods: the mean over data sets, and how far its interval reaches on each side.

    Drawing data sets gives one variance, and drawing tools within them another. The first contains the second, but
    may come out smaller by chance, so the larger counts. The t distribution allows for the few data sets.
    """
    values, variances = [], []
    for family in pool.families:
        draws = min(len(figures[position]) for position in family)
        own = np.mean([figures[position][:draws] for position in family], axis=0)
        tools = min(len(pool.members[position].table.tools) for position in family)
        values.append(own[0])
        variances.append(own[1:].var(axis=0) * tools / max(tools - 1, 1))
    count = len(values)
    within = np.mean(variances, axis=0) / count
    if count > 1:
        arm = quantile(count - 1) * np.sqrt(np.maximum(np.var(values, axis=0, ddof=1) / count, within))
    else:
        arm = (quantile(tools - 1) if tools >= FEWEST_TOOLS else np.nan) * np.sqrt(within)
    return np.array([np.mean(values, axis=0), arm])


def _skill(log_ratio: float, arm: float) -> Estimate:
    skill, low, high = 1 - np.exp([log_ratio, log_ratio + arm, log_ratio - arm]).clip(*RATIOS)
    return Estimate(float(skill), float(low), float(high))


def _win_rate(datasets: int, share: float, arm: float) -> Estimate:
    """A method that won or lost everywhere shows no spread. The limits leave room for data sets that were not met."""
    if datasets == 1:  # then it only restates a rank
        return Estimate(float(share))
    unmet = (1 - (ALPHA / 2) ** (1 / datasets)) / 2  # there, it would win half its duels
    low = min(share - arm, share * (1 - unmet))
    high = max(share + arm, share + (1 - share) * unmet)
    return Estimate(float(share), float(np.maximum(low, 0)), float(np.minimum(high, 1)))


def _skilled(pool: Pool, method: str, rank: int, skill: Estimate, win_rate: Estimate) -> Skilled:
    families = [[pool.members[position] for position in family] for family in pool.families]
    ran = list(filter(None, ([member for member in family if method in member.fair] for family in families)))
    entries = [member.table.entries[method] for family in ran for member in family]
    seconds = [[member.costs[method].fit_seconds for member in family] for family in ran]
    with np.errstate(divide="ignore"):
        fit_seconds = float(np.exp(np.mean([np.log(own).mean() for own in seconds])))
    return Skilled(
        rank=rank,
        skill=skill,
        win_rate=win_rate,
        datasets=len(ran),
        fit_seconds=fit_seconds,
        missing=[member.table.record.dataset for member in pool.members if method not in member.fair],
        developed_on=[entry.dataset for entry in entries if entry.developed_here],
        suspected_on=[entry.dataset for entry in entries if entry.warnings],
        audited=all(entry.audited for entry in entries),
        published=all(entry.reference for entry in entries),
    )
