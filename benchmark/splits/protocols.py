"""The built-in splits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import numpy as np
from annotated_types import Ge, Gt, Le, Lt

from ..arrays import Array
from ..errors import NotApplicable, did_you_mean
from ..grouping import deal, later_part
from ..registry import register_split
from .folds import Fold, Recordings

if TYPE_CHECKING:
    import pandas as pd

Folds = Annotated[int, Ge(2)]
Part = Annotated[float, Gt(0), Lt(1)]

MANY_TOOLS = 20
SHARED_FOLDS = 5  # where several tools share a fold
SAME_TOOL_TEST = 0.15  # the transfer paper's 68/17/15


@register_split("case")
def folds_of_cases(recordings: Recordings, *, folds: Folds = 5) -> Iterator[Fold]:
    """Five folds of whole cases."""
    return _dealt(recordings, "case", folds)


@register_split("tool")
def leave_one_tool_out(
    recordings: Recordings, *, test: tuple[str, ...] = (), folds: Folds | None = None
) -> Iterator[Fold]:
    """Test on each tool in turn, or on those that `test` names.

    Above twenty tools, or where each tool has a single class, several tools share a fold, balanced by class.
    `folds` sets their number, where one for each tool would cost too much.
    """
    tools = recordings.groups("tool")
    if test and folds:
        raise NotApplicable('The option "test" gives one fold, so "folds" would change nothing. Leave it out.')
    if folds:
        return _dealt(recordings, "tool", folds)
    if test:
        _require(tools, test)
        return iter([Fold("+".join(test), train=~tools.isin(test), test=tools.isin(test))])
    class_of = _single_classes(recordings, tools)
    if class_of is not None:
        return _dealt(recordings, "tool", int(np.clip(class_of.value_counts().max(), 2, SHARED_FOLDS)))
    if tools.nunique() > MANY_TOOLS:
        return _dealt(recordings, "tool", SHARED_FOLDS)
    return leave_one_case_out(recordings, by="tool")


@register_split("loco")
def leave_one_case_out(recordings: Recordings, *, by: str = "case") -> Iterator[Fold]:
    """Test on each case in turn, or on each value of the column `by`, and train on all the others."""
    group, names = recordings.groups(by).factorize()
    for number, name in enumerate(names):
        yield Fold(name, train=group != number, test=group == number, by=by)


@register_split("cross-condition")
def across_conditions(
    recordings: Recordings,
    *,
    by: str = "condition",
    target: str | None = None,
    labels: Annotated[float, Ge(0), Le(1)] = 1.0,
    same_tool: bool = False,
) -> Iterator[Fold]:
    """Test on each tool, with its condition as the target domain.

    Training has the other conditions, and the target's other tools to adapt on, with a share of their `labels`.
    The tested tool stays out of training under every condition. With `same-tool=true`, 85% of its recordings are
    adapted on instead, and the rest are tested.
    """
    conditions, tools = recordings.groups(by), recordings.table["tool"]
    if target is not None:
        _require(conditions, (target,))
    several = conditions.groupby(tools).nunique() > 1
    for tool, condition in dict.fromkeys(zip(tools, conditions, strict=True)):
        if target not in (None, condition):
            continue
        domain = (conditions == condition).to_numpy()
        own = (tools == tool).to_numpy()
        test = domain & own
        adapt = domain & ~own
        if same_tool:
            test = _draw(recordings, domain & own, SAME_TOOL_TEST, at_least=1)
            adapt = domain & own & ~test
        given = adapt if labels == 1 else _draw(recordings, adapt, labels, at_least=int(labels > 0))
        name = f"{tool} {condition}" if several[tool] else tool
        train = adapt | (~domain & ~own)
        yield Fold(name, train, test, by="recording" if same_tool else "tool", target=domain, withheld=adapt & ~given)


@register_split("mixed")
def folds_of_recordings(recordings: Recordings, *, folds: Folds = 7) -> Iterator[Fold]:
    """Seven stratified folds of whole recordings. Leaky: each tool is on both sides."""
    captures, strata = recordings.groups("capture"), recordings.strata
    testable = recordings.labelled
    if recordings.kind.is_classification:  # a class with one recording stays in training
        testable = (captures.groupby(strata).transform("nunique") > 1).to_numpy()
    fold_of = deal(captures.to_numpy(str), np.where(testable, strata, np.nan), folds, recordings.rng)
    for fold in range(folds):
        test = testable & (fold_of == fold)
        yield Fold(str(fold + 1), train=~test, test=test, by="capture")


@register_split("mixed-windows", recut=True)
def draw_of_windows(recordings: Recordings, *, share: Part = 0.4, oversample: bool = False) -> Iterator[Fold]:
    """40% of the windows, at random. Leaky: each recording is on both sides.

    With `oversample=true`, rows of the rarer classes are copied before the draw, so copies are on both sides too.
    """
    rows, rng = np.arange(len(recordings)), recordings.rng
    if oversample:
        members = [rows[recordings.strata == stratum] for stratum in np.unique(recordings.strata[recordings.labelled])]
        largest = max(map(len, members))
        rows = np.concatenate([rows, *(rng.choice(member, largest - len(member)) for member in members)])
    test, train = np.split(rng.permutation(rows), [round(share * len(rows))])
    yield Fold("1", train, test, by=None)


@register_split("forward")
def later_life(recordings: Recordings, *, share: Part = 0.3) -> Iterator[Fold]:
    """Test on the last 30% of each tool's recordings, and train on the earlier ones."""
    order = recordings.table["order"].to_numpy()
    if np.isnan(order).any():
        raise NotApplicable("The recordings have no order. Name the column under `order:` in the card.")
    later = later_part(recordings.table["tool"].to_numpy(str), order, share)
    yield Fold("1", train=~later, test=later, forward=True)


@register_split("official")
def publishers_partition(recordings: Recordings) -> Iterator[Fold]:
    """The publisher's own training and test sets, scored on the rows that the publisher scores."""
    part = recordings.table["official"]
    test = part.isin(["test", "scored"])
    if not test.any():
        raise NotApplicable("The data set declares no official partition. The split tool suits any data set.")
    scored = part == "scored"
    yield Fold("1", train=part == "train", test=test, scored=scored if scored.any() else test)


def _dealt(recordings: Recordings, by: str, count: int) -> Iterator[Fold]:
    """Folds of whole groups. Faults are balanced; wear labels play no part in who is held out."""
    groups = recordings.groups(by).to_numpy(str)
    strata = recordings.strata if _has_named_classes(recordings) else np.where(recordings.labelled, 0.0, np.nan)
    fold_of = deal(groups, strata, count, recordings.rng)
    for fold in range(count):
        yield Fold(str(fold + 1), train=fold_of != fold, test=fold_of == fold, by=by)


def _single_classes(recordings: Recordings, tools: pd.Series) -> pd.Series | None:
    """Each tool's fault, where every tool has just one."""
    if not _has_named_classes(recordings):
        return None
    faults = recordings.table.assign(fault=recordings.strata)["fault"].dropna().groupby(tools)
    return faults.first() if (faults.nunique() == 1).all() else None


def _has_named_classes(recordings: Recordings) -> bool:
    """Whether the labels are classes that a tool may have or lack, and not stages that every life goes through."""
    return recordings.kind.is_classification and recordings.kind.trend is None


def _draw(recordings: Recordings, among: Array, share: float, *, at_least: int) -> Array:
    """Marks a stratified share of the labelled rows `among`."""
    rows = recordings.rng.permutation(np.flatnonzero(among & recordings.labelled))
    rows = rows[np.argsort(recordings.strata[rows], kind="stable")]
    count = min(max(at_least, round(share * len(rows))), len(rows))
    # Even steps through the rows, which are sorted by stratum, from a random start.
    steps = (np.arange(count) + recordings.rng.random()) * len(rows) / max(count, 1)
    drawn = np.zeros(len(among), bool)
    drawn[rows[steps.astype(int)]] = True
    return drawn


def _require(groups: pd.Series, names: tuple[str, ...]) -> None:
    known = list(groups.unique())
    for name in names:
        if name not in known:
            listed = ", ".join(f'"{each}"' for each in known[:12])
            raise NotApplicable(f'There is no {groups.name} "{name}".{did_you_mean(name, known)} There are {listed}.')
