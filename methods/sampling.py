"""Which training rows a small model learns from, and which it holds out in closed form."""

from __future__ import annotations

import numpy as np

from benchmark import Array, Rows, Task, evenly

FOLDS = 20  # up to this many groups, each is held out alone
FORWARD_FOLDS = 3  # the last third of each life is held out


def held_positions(rows: Rows, task: Task) -> list[Array]:
    """The rows of each inner fold, for a learner to which more folds cost little."""
    count = FORWARD_FOLDS if rows.forward else FOLDS
    return rows.once(("held", task.seed), lambda: [held for _, held in rows.folds(count, task.seed)])


def fold_numbers(rows: Rows, task: Task) -> Array:
    """Each row's fold among `held_positions`, or -1."""
    numbers = np.full(len(rows), -1)
    for number, held in enumerate(held_positions(rows, task)):
        numbers[held] = number
    return numbers


def sample(rows: Rows, most: int) -> Array:
    """At most `most` labelled rows, evenly spaced. Measured ones come first, and each class has an equal claim."""
    measured = np.flatnonzero(rows.measured)
    pools = [measured]
    if rows.classified:
        pools = sorted((measured[rows.y[measured] == each] for each in np.unique(rows.y[measured])), key=len)
    chosen = np.arange(0)
    for done, pool in enumerate(pools):
        room = (most - len(chosen)) // (len(pools) - done)
        chosen = np.r_[chosen, pool[evenly(len(pool), room, ends=True)]]
    interpolated = np.flatnonzero(rows.interpolated)
    return np.sort(np.r_[chosen, interpolated[evenly(len(interpolated), most - len(chosen))]])


def with_fewer_labels(rows: Rows, most: int) -> Rows:
    """The same rows, with labels on a `sample` alone. The others stay, since a tool's history needs them."""
    if rows.labelled.sum() <= most:
        return rows
    return rows.keeping_labels(np.isin(np.arange(len(rows)), sample(rows, most)))


def label_weights(rows: Rows) -> Array:
    """How much each row's label counts: 1, or its weight where lives are censored, and 0 for a row without one."""
    return rows.labelled.astype(float) if rows.weights is None else rows.weights


def class_counts(y: Array, task: Task) -> Array:
    """Of the labels, with a class that has none counted once."""
    counts = np.bincount(y[~np.isnan(y)].astype(int), minlength=len(task.classes))
    return np.asarray(np.maximum(counts, 1.0))


def reweighted(probabilities: Array, gains: Array) -> Array:
    """With each class's odds multiplied by its gain, as undoes the balance of a `sample`."""
    odds = probabilities * gains
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
