"""Where a teacher's knowledge comes from: the fold itself, another data set, or nowhere."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from safetensors.torch import load, save

from benchmark import Array, NotApplicable, Ragged, Rows, Sequences, SideData, Task, wear_states

from .backbones import EncoderDecoder
from .encoding import Encoding
from .examples import packed
from .network import Network
from .setup import Setup
from .stage import Stage
from .trainer import Trainer
from .training import Training, train

# Given the teacher's trainer for a fold: the stage that fits the teacher to it, and notes for the report.
TeacherOf = Callable[[Trainer], tuple[Stage, list[str]]]

PROJECTION = "teacher's projection"
SHARES_TOOLS = "It partly teaches itself: its teacher's data set holds the student's own training tools."


def from_the_fold(tutor: Trainer) -> tuple[Stage, list[str]]:
    return tutor.stage("teacher", tutor.network()), []


def untrained(tutor: Trainer) -> tuple[Stage, list[str]]:
    """The control for a teacher from another data set: the same in all but that its frozen weights are random."""
    own = _on_sensors_alone(tutor)
    return _projection_stage(own, own.network()), []


def from_other_data(tutor: Trainer) -> tuple[Stage, list[str]]:
    """Its encoder, decoder and head stay as they were trained, and only its input projection is fitted to this fold.

    That is done anew for other sensors; and for the same ones, onwards from its own and with its own scaling.
    """
    side = tutor.task.side
    assert side is not None
    own = _on_sensors_alone(tutor)
    teacher = own.network()
    notes = [SHARES_TOOLS] if any(tool in tutor.rows.tool for tool, _ in side.twins) else []
    usable = side.rows.labelled & ~np.isin(side.rows.tool, _held_out_twins(tutor, side))
    rows = in_students_terms(side, tutor.task, usable)
    if rows is None:  # only a rehearsal can have held out all that there was
        return _projection_stage(own, teacher), notes

    assert rows.sensors is not None
    assert own.rows.sensors is not None
    same_sensors = (rows.sensors.names, rows.sensors.windowing) == (own.rows.sensors.names, own.rows.sensors.windowing)
    steps = own.encoding.steps
    if isinstance(own.task.view, Sequences):
        rows = replace(rows, sensors=_lengthened(rows, steps))
    task = replace(own.task, seed=0, tuning=False)
    setup = Setup(own.backbone, {}, schedule={"steps": steps, "patch": own.recipe.patch})

    def trained() -> bytes:
        training = Training.of(setup, task, rows, own.device)
        train([training.epochs()])
        return save(dict(training.networks().weights[0]))

    terms = (side.digest, np.flatnonzero(~usable).tolist(), task.name, task.classes, task.reduce, task.lasso_alpha)
    key = repr((*terms, setup.recipe(task.budget), own.device.type))
    weights = load(task.store.remember(key, trained) if task.store else trained())
    if same_sensors:
        own = replace(own, encoding=Encoding.fit(rows, task, steps))
        teacher = own.network()
    else:
        weights |= {name: value for name, value in teacher.state_dict().items() if ".projection." in name}
    teacher.load_state_dict(weights)
    return _projection_stage(own, teacher), notes


def check_side(task: Task) -> None:
    side = task.side
    if side is not None and in_students_terms(side, task, side.rows.labelled) is None:
        what = "faults that this data set has too" if _matches_names(task) else "different labels"
        raise NotApplicable(f"Without the tested tools, the teacher's data set {side.name} has under two {what}.")


def in_students_terms(side: SideData, task: Task, usable: Array) -> Rows | None:
    """The marked rows, with as many states as the student has, or with its faults. None with under two labels."""
    rows = side.rows.take(usable)
    if _matches_names(task):
        shared = [task.classes.index(name) if name in task.classes else np.nan for name in side.classes]
        rows = replace(rows, y=np.array(shared, dtype=float)[rows.y.astype(int)], classified=True)
    if len(np.unique(rows.y[rows.labelled])) < 2:
        return None
    if task.is_classification and task.kind.from_wear:
        count = len(task.classes)
        equal_sizes = tuple(np.quantile(rows.y, np.arange(1, count) / count))
        states = side.states if len(side.states) == count - 1 else equal_sizes
        rows = replace(rows, y=wear_states(rows.y, states), states=states, classified=True)
    return rows


def _matches_names(task: Task) -> bool:
    return task.is_classification and not task.kind.from_wear


def _held_out_twins(tutor: Trainer, side: SideData) -> list[str]:
    """The other data set's tools that are the same specimens as those which a rehearsal holds out whole."""
    if tutor.held is None:
        return []
    held = set(tutor.held.fold.test.tool) - set(tutor.rows.tool)
    return [other for own, other in side.twins if own in held]


def _on_sensors_alone(tutor: Trainer) -> Trainer:
    """Another data set has other settings and another clock, so such a teacher reads none."""
    task = replace(tutor.task, inputs=("sensors",), side=None)
    return replace(
        tutor, task=task, encoding=Encoding.fit(tutor.rows, task, tutor.recipe.steps, events=tutor.stored.events)
    )


def _projection_stage(tutor: Trainer, teacher: Network) -> Stage:
    assert isinstance(teacher.backbone, EncoderDecoder)
    teacher.requires_grad_(False)
    teacher.backbone.projection.requires_grad_(True)
    return tutor.stage(PROJECTION, teacher)


def _lengthened(rows: Rows, steps: int) -> Ragged:
    """The teacher's windows, with at least `steps` in each row, so that it trains on sequences as long as it will read.

    A short row, such as one of a table of features, begins with its tool's earlier ones. Without an order or a past,
    it repeats its first window.
    """
    assert rows.sensors is not None
    items, owner = rows.sensors.items()
    counts = np.bincount(owner)
    stop = np.cumsum(counts)
    start = stop - counts
    earliest = np.where(np.isnan(rows.order), start, start[rows.first])
    lengths = np.maximum(counts, steps)
    positions = np.arange(lengths.sum()) + np.repeat(stop - np.cumsum(lengths), lengths)
    return packed(rows.sensors, items[np.maximum(positions, np.repeat(earliest, lengths))], lengths)
