"""The members of `clock`, and what it predicts for a tool older than any that it has seen."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from benchmark import Array, HeldOut, Prediction, Rows, Tabular, Task, part

from ..average import Average
from ..gaussian.learner import GaussianLearner
from ..gaussian.process import INDUCING_ROWS
from ..linear import linear
from ..portfolio.learner import Member, Portfolio
from ..portfolio.weights import Caution
from .curve import CurveLearner
from .lifetimes import Lifetimes

CAUTION = Caution(tolerance=1, convincing=(1, 3))
FOLDS = 10  # for the members that have no closed form
MANY_ROWS = 10_000  # above this, predicting the held-out rows is most of the work
FOLDS_OF_MANY = 3
INDUCING_PER_INPUT = 32  # the rows that the Gaussian process of so many is projected on
AGE_ROWS = 300  # that the Gaussian process learns from, without settings
SETTINGS_ROWS = 2000
MOST_LENGTHS = 24  # of more inputs, as a setting with many names gives, all share one length scale


@part("clock", keeps=("portfolio", "oldest", "mean", "floor"))
class Clock:
    """Blends the mean, the age alone and the age with settings, as held-out tools favour each."""

    def __init__(self, task: Task, *, favour_rare: bool = True) -> None:
        self.task = task
        folds = FOLDS_OF_MANY if task.size > MANY_ROWS else FOLDS
        self.portfolio = Portfolio(task, _members, caution=CAUTION, folds=folds, favour_rare=favour_rare)

    def fit_rows(self, rows: Rows) -> Mapping[str, Any]:
        y = rows.y[rows.labelled]
        self.mean = float(y.mean())
        self.floor = 0.0 if y.min() >= 0 else -np.inf
        self.oldest = None
        if self.task.kind.from_wear and rows.clock is not None and not rows.forward:
            self.oldest = max(float(rows.clock[rows.labelled].max()), 0) or None
        return self.portfolio.fit_rows(rows)

    def held_out_rows(self, rows: Rows) -> HeldOut | None:
        return self.portfolio.held_out_rows(rows)

    def predict_rows(self, rows: Rows) -> Prediction:
        return self.predict_at(rows, np.arange(len(rows)))

    def predict_at(self, rows: Rows, positions: Array) -> Prediction:
        """A tool that outlives all the training tools wears more slowly than any, so its age says less and less."""
        if self.oldest is None or rows.clock is None:
            return self._above_floor(self.portfolio.predict_at(rows, positions))
        at_oldest = self.portfolio.predict_at(replace(rows, clock=np.minimum(rows.clock, self.oldest)), positions)
        trust = self.oldest / np.maximum(rows.clock[positions], self.oldest)
        return self._above_floor(Prediction(trust * at_oldest.value + (1 - trust) * self.mean))

    def _above_floor(self, prediction: Prediction) -> Prediction:
        return replace(prediction, value=np.maximum(prediction.value, self.floor))


def _members(task: Task, rows: Rows) -> list[Member]:
    """Those with a share make up the even blend, and the others must earn their weight."""
    has_age = "clock" in task.inputs
    has_settings = "settings" in task.inputs and bool(rows.settings)
    lifetimes = []
    if has_age and task.kind.from_end and rows.end is not None and not task.is_classification:
        lifetimes.append(Member("lifetimes", Lifetimes, task, plain=True))
        if has_settings:
            lifetimes.append(Member("lifetimes by settings", partial(Lifetimes, by_settings=True), task, share=0))
        if _longest_is_censored(rows):
            return lifetimes
    members = [Member("mean", Average, task, share=0 if has_age else 1, plain=True), *lifetimes]
    if has_age and rows.forward:
        # The curves level off where their rows end, and the future needs a trend. The tested tools are known ones, so
        # even a useless setting helps, by naming the tool.
        return [*members, replace(_process(task, rows, has_settings), share=1, plain=True)]
    if has_age:
        members.append(Member("curve over age", CurveLearner, task, plain=True))
    if has_age and has_settings and not task.is_classification:
        members.append(Member("curve over age and settings", partial(CurveLearner, by_settings=True), task))
    if has_settings:  # a line can show a strong effect on a handful of tools, and has little room to fit by luck
        members.append(Member("line over age and settings", partial(linear, alpha=1.0), task, share=0, plain=True))
    if has_age or has_settings:
        members.append(_process(task, rows, has_settings))
    return members


def _process(task: Task, rows: Rows, has_settings: bool) -> Member:
    inputs = len(Tabular.fit(rows, task).names)
    inducing = min(INDUCING_PER_INPUT * inputs, INDUCING_ROWS) if task.size > MANY_ROWS else INDUCING_ROWS
    make = partial(
        GaussianLearner,
        smoothness=2.5,
        each_input=inputs <= MOST_LENGTHS,
        merge_repeats=not task.is_classification,
        most_inducing=inducing,
    )
    most_labels = SETTINGS_ROWS if has_settings else AGE_ROWS
    return Member("Gaussian process", make, task, share=0, plain=not has_settings, most_labels=most_labels)


def _longest_is_censored(rows: Rows) -> bool:
    """The tools that ended can then not stand for the longest lives, so a regression would cut life short."""
    if rows.at_least is None or rows.end is None:
        return False
    censored = ~np.isnan(rows.at_least)
    return bool(censored.any() and np.nanmax(rows.end[censored]) >= np.nanmax(rows.end))
