"""What `auto` is made of: registered methods, each through the lenses that suit it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from benchmark import Array, Features, Learner, Rows, Task, method_named

from ..boosting import gb
from ..clock.learner import Clock
from ..kernels import gp_ensemble, svm
from ..lenses.comparisons import RATIOS, Contrasts, Ratios
from ..lenses.levels import Adjusted, Logarithms
from ..lenses.selection import KEPT, Columns
from ..lenses.through import FitLens, Through, feature_names
from ..linear import linear
from ..portfolio.learner import Member, Portfolio
from ..portfolio.weights import Caution, total_gain
from ..trees import extra_trees
from .guests import guest_task

CAUTION = Caution(tolerance=8, convincing=(0, 1.1), evidence=total_gain, fewest_blocks=5)
# The squared error of probabilities says less about macro-F1 than that of numbers does about RMSE.
CAUTION_FOR_CLASSES = replace(CAUTION, tolerance=24)
BLIND = ("settings", "clock")
HISTORY_FORMS = 4  # columns that history adds for each feature
PAIRS = 150  # of features, whose ratios the trees see
FEW_ROWS = 400
MANY_TOOLS = 20  # with fewer, a member that seldom leads would mostly be picked by luck


@dataclass(frozen=True)
class Effort:
    """What a budget allows. It counts work and not seconds, so the same rows and seed give the same model."""

    folds: int  # of held-out tools
    folds_of_few: int  # where rows are few, each tool matters more and a fit costs less
    trees: int
    cells: int  # rows × columns, for a member made of trees
    rows: int  # for any other member


QUICK = Effort(folds=2, folds_of_few=2, trees=6, cells=50_000, rows=400)
FULL = Effort(folds=4, folds_of_few=6, trees=60, cells=250_000, rows=2500)


def portfolio(task: Task, guests: Sequence[str] = ()) -> Learner:
    invited = [_guest(name, task) for name in dict.fromkeys(guests)]

    def members(task: Task, rows: Rows) -> list[Member]:
        return [*_own_members(task, rows), *(make(rows) for make in invited)]

    effort = _effort(task)
    folds = effort.folds_of_few if task.size <= FEW_ROWS else effort.folds
    caution = CAUTION_FOR_CLASSES if task.is_classification else CAUTION
    return Portfolio(task, members, caution=caution, folds=folds)


def _own_members(task: Task, rows: Rows) -> list[Member]:
    """Those with a share make up the even blend. The others must earn their weight."""
    blind = replace(task, inputs=tuple(name for name in task.inputs if name in BLIND), view=None)
    has_sensors = blind.inputs != task.inputs
    name = "clock" if "clock" in task.inputs else "settings or the mean"
    clock = partial(Clock, favour_rare=False)
    if not has_sensors:
        return [Member(name, clock, blind)]
    # Through no lens, so that it is fitted again on the others' folds. Its own, of one tool each, would flatter it.
    fallback = Member(name, _through([], clock), blind, share=0, plain=True)
    task = replace(task, view=Features() if "sensors" in task.inputs else None)
    choose = _for_classes if task.is_classification else _for_numbers
    return [fallback, *choose(task, _statistics(rows)), *_specialists(task, rows), *_for_many_tools(task, rows)]


def _for_numbers(task: Task, columns: Array) -> list[Member]:
    trees = _effort(task).trees
    given = Columns.given(columns)
    adjusted: list[FitLens] = [given, Logarithms.fit, Adjusted.fit, Ratios.fit]
    width = len(columns) + min(len(columns), RATIOS)
    # History can betray which tool a row belongs to, and ranking can miss a feature. These trees have neither.
    present = task
    if "sensors" in task.inputs:
        present = replace(task, inputs=tuple(name for name in task.inputs if name != "history"))
    whole = _through(adjusted, extra_trees, trees=trees, columns=0.3)
    # Nor is the effect of settings always a line, so these trees see the features as they are.
    promising = _through([given, Logarithms.fit, Columns.promising], extra_trees, trees=trees, columns=0.25)
    boosted = _through(adjusted, gb, trees=trees, rate=min(7 / trees, 0.4), columns=0.06)
    return [
        Member("gp-ensemble", _through([given], gp_ensemble), task, share=3.5),
        Member("extra-trees", whole, present, most_labels=_rows(present, width)),
        Member("extra-trees on promising features", promising, task, most_labels=_rows(task, min(len(columns), KEPT))),
        Member("gb", boosted, task, most_labels=2 * _rows(task, len(columns))),
    ]


def _for_classes(task: Task, columns: Array) -> list[Member]:
    effort = _effort(task)
    given = Columns.given(columns)
    logarithms: list[FitLens] = [given, Logarithms.fit]
    grown = partial(_through, method=extra_trees, trees=2 * effort.trees, columns=0.2)
    trees = grown([*logarithms, partial(Contrasts.fit, pairs=PAIRS)])
    adjusted = grown([*logarithms, Adjusted.fit, partial(Contrasts.fit, pairs=PAIRS, draw=1)])
    for_trees = _rows(task, len(columns) + PAIRS // 2)
    return [
        Member("extra-trees", trees, task, share=2, most_labels=for_trees),
        Member("extra-trees on adjusted features", adjusted, task, share=2, most_labels=for_trees),
        Member("linear", _through([*logarithms, Contrasts.fit], linear), task, most_labels=effort.rows),
        Member("gp-ensemble", _through([given], gp_ensemble), task),
    ]


def _specialists(task: Task, rows: Rows) -> list[Member]:
    """A linear model on each feature set that sees what general statistics miss, and would drown among them."""
    members = []
    for name, mark in (("orders", "__order_"), ("rocket", "__rocket_")):
        columns = np.flatnonzero([mark in each for each in feature_names(rows)])
        if len(columns):
            make = _through([Columns.given(columns), Logarithms.fit], linear)
            members.append(Member(f"linear on {name}", make, task, share=0, most_labels=_effort(task).rows))
    return members


def _for_many_tools(task: Task, rows: Rows) -> list[Member]:
    """A smooth function of all the promising features needs many tools, and can then lead."""
    if task.is_classification or len(np.unique(rows.first)) < MANY_TOOLS:
        return []
    make = _through([Columns.given(_statistics(rows)), Logarithms.fit, Columns.promising], svm)
    return [Member("svm", make, task, share=0, most_labels=_effort(task).rows)]


def _guest(name: str, task: Task) -> Callable[[Rows], Member]:
    """Refuses at once a guest that cannot apply."""
    entry = method_named(name)
    own = guest_task(entry, task)

    def member(rows: Rows) -> Member:
        lenses = [Columns.given(_statistics(rows))] if rows.pooled else []
        return Member(f"with {name}", _through(lenses, entry.function), own)

    return member


def _statistics(rows: Rows) -> Array:
    """The columns of all feature sets but `rocket`, unless there is no other."""
    of_rocket = np.array(["__rocket_" in name for name in feature_names(rows)])
    return np.flatnonzero(~of_rocket | of_rocket.all())


def _through(lenses: Sequence[FitLens], method: Callable[..., Any], **options: Any) -> Callable[[Task], Through]:
    return partial(Through, fits=lenses, make=partial(method, **options))


def _rows(task: Task, features: int) -> int:
    """How many labelled rows a member may learn from."""
    columns = features * (("sensors" in task.inputs) + HISTORY_FORMS * ("history" in task.inputs))
    return max(FEW_ROWS, _effort(task).cells // columns)


def _effort(task: Task) -> Effort:
    return QUICK if task.budget == "quick" else FULL
