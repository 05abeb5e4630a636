"""How much faster or slower each setting makes a tool wear."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from benchmark import Array, Rows, Scaler, Tabular, Task, part

from ..gaussian.algebra import fit_variances, inverse, unexplained
from ..sampling import fold_numbers, held_positions, sample

RUN_IN = 0.1  # of the mean age: where its logarithm starts to bend
OFFSET = 0.3  # of the mean label, added before the logarithm so that a new tool is no outlier
TUNING_ROWS = 160
ROWS = 600
AGE_VARIANCES = (1.0, 0.5, 0.05, 0.01, 0.05)  # guesses for the terms in age alone
SETTINGS_VARIANCE = 0.1  # of all the settings together
PAIRS_VARIANCE = 0.02
TOOL_VARIANCES = (0.05, 0.05, 0.03, 0.02)  # of a tool's own level, slope and wander, and of a measurement
INTERACTION = 0.4  # a setting's effect on the slope, relative to its effect on the level
GROUPS = 12  # of more columns of settings, several share a variance


def run_in(rows: Rows) -> float:
    assert rows.clock is not None
    return RUN_IN * float(np.abs(rows.clock[rows.labelled]).mean()) or 1.0


def log_age(rows: Rows, bend: float) -> Array:
    assert rows.clock is not None
    return np.asarray(np.sign(rows.clock) * np.log1p(np.abs(rows.clock) / bend))


@part("clock-rates")
@dataclass(frozen=True)
class Rates:
    """A linear mixed model of the label's logarithm, so that the effects of age and of each setting multiply.

    Each training tool has a departure of its own. A setting is believed only as far as the tools bear it out, however
    many rows each has.
    """

    run_in: float
    ages: Scaler
    settings: Tabular
    coefficients: Array

    @classmethod
    def fit(cls, rows: Rows, task: Task) -> tuple[Rates, Array]:
        """Also gives each training row's index, from coefficients that were fitted without its fold."""
        bend = run_in(rows)
        ages = Scaler.fit(_ages(rows, bend)[rows.labelled], ())
        rates = cls(bend, ages, Tabular.fit(rows, task, ["settings"]), np.empty(0))
        terms = rates._terms(rows)
        targets = _standard_logarithm(rows.y)
        groups, guesses = _groups(len(rates.settings.names))
        few = sample(rows, TUNING_ROWS)
        shared = [terms[np.ix_(few, groups == group)] for group in range(len(guesses))]
        components = [*(each @ each.T for each in shared), *_departures(terms[few, 1], rows.first[few])]
        variances = fit_variances(components, [*guesses, *TOOL_VARIANCES], targets[few])

        used = sample(rows, ROWS)
        weighted = terms[used] * variances[groups]
        own = np.tensordot(variances[len(guesses) :], _departures(terms[used, 1], rows.first[used]), 1)
        precision, _ = inverse(weighted @ terms[used].T + own)
        weights = precision @ targets[used]
        index = terms @ (weights @ weighted)
        fold = fold_numbers(rows, task)[used]
        for number, held in enumerate(held_positions(rows, task)):
            inside = np.flatnonzero(fold == number)
            without = weights - precision[:, inside] @ unexplained(precision, weights, inside)
            index[held] = terms[held] @ (without @ weighted)
        return replace(rates, coefficients=weights @ weighted), index

    def __call__(self, rows: Rows) -> Array:
        return np.asarray(self._terms(rows) @ self.coefficients)

    def _terms(self, rows: Rows) -> Array:
        """A cubic in the logarithm of age, the age itself, the settings, and each of them times that logarithm."""
        logarithm, age = self.ages.apply(_ages(rows, self.run_in)).T
        settings = self.settings.apply(rows)
        first, second = _pairs(settings.shape[1])
        settings = np.hstack([settings, settings[:, first] * settings[:, second]])
        cubic = np.polynomial.polynomial.polyvander(logarithm, 3)
        return np.column_stack([cubic, age, settings, INTERACTION * settings * logarithm[:, None]])


def _ages(rows: Rows, bend: float) -> Array:
    return np.column_stack([log_age(rows, bend), np.asarray(rows.clock)])


def _standard_logarithm(y: Array) -> Array:
    above = y - min(np.nanmin(y), 0)
    logarithm = np.log(above / np.nanmean(above) + OFFSET)
    return np.asarray((logarithm - np.nanmean(logarithm)) / np.nanstd(logarithm))


def _groups(settings: int) -> tuple[Array, list[float]]:
    """Which variance each term has, and a guess at each variance."""
    of_age = np.arange(len(AGE_VARIANCES))
    of_settings = len(of_age) + np.arange(settings) % GROUPS
    guesses = [*AGE_VARIANCES, *[SETTINGS_VARIANCE / max(settings, 1)] * min(settings, GROUPS)]
    pairs = len(_pairs(settings)[0])
    of_pairs = np.full(pairs, len(guesses))
    return np.r_[of_age, of_settings, of_pairs, of_settings, of_pairs], [*guesses, PAIRS_VARIANCE / max(pairs, 1)]


def _pairs(settings: int) -> tuple[Array, Array]:
    """The columns whose products are terms too, since an effect may bend, or depend on another setting."""
    return np.triu_indices(settings if settings <= GROUPS else 0)


def _departures(age: Array, tool: Array) -> list[Array]:
    """The covariances that `TOOL_VARIANCES` belong to. `age` is standardised."""
    same = tool[:, None] == tool
    lived = (age - age.min()) / 2
    return [same * 1.0, same * np.outer(lived, lived), same * np.exp(-np.abs(age[:, None] - age) / 2), np.eye(len(age))]
