"""Distillation: a student learns from the labels, and from a teacher's encoder outputs and predictions."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from benchmark import NotApplicable, Rows, SideData, Task, wear_states

from .backbones import EncoderDecoder
from .examples import Encoding, Examples
from .learner import Plan
from .losses import Objective, response_loss
from .network import Network, Output
from .trainer import Parts, Trainer, supervised_loss


def distil(trainer: Trainer, teacher: Plan, weights: tuple[float, float, float], temperature: float) -> Network:
    # Made first, so that the student starts from the weights, and stops on the rows, that it would have alone.
    student, parts = trainer.network(), trainer.parts()
    recipe = replace(teacher.recipe(trainer.task.budget), steps=trainer.recipe.steps, patch=trainer.recipe.patch)
    tutor = replace(trainer, backbone=teacher.backbone, recipe=recipe, options=teacher.options)
    if trainer.task.side is None:
        guide, shown = tutor.network(), parts.train
        tutor.train("teacher", guide, parts)
    else:
        guide, shown = _borrowed(tutor, trainer.task.side, parts)
    guide.eval()
    with torch.no_grad():
        learnt, taught = _hints(student(parts.train.batch(slice(2))), guide(shown.batch(slice(2))))
    widths = learnt.shape[-1], taught.shape[-1]
    bridge = (nn.Identity() if widths[0] == widths[1] else nn.Linear(*widths)).to(trainer.device)

    def loss(chosen: Tensor, objective: Objective, _: float) -> Tensor:
        batch = parts.train.batch(chosen)
        with torch.no_grad():
            guidance = guide(shown.batch(chosen))
        output = student(batch)
        learnt, taught = _hints(output, guidance)
        losses = (
            supervised_loss(output, batch.y, objective),
            functional.mse_loss(bridge(learnt), taught),
            response_loss(output.value, guidance.value, temperature),
        )
        return torch.stack([weight * each for weight, each in zip(weights, losses, strict=True)]).sum() / sum(weights)

    trainer.train("student", student, parts, loss, helpers=[bridge])
    return student


def _hints(student: Output, teacher: Output) -> tuple[Tensor, Tensor]:
    """The two encoders' outputs. A student with no encoder matches its features to their mean over the steps."""
    assert teacher.encoded is not None
    if student.encoded is None:
        return student.features, teacher.encoded.mean(dim=1)
    return student.encoded.float(), teacher.encoded


def _borrowed(tutor: Trainer, side: SideData, parts: Parts) -> tuple[Network, Examples]:
    """A teacher from another data set, and the training examples as it reads them.

    Its encoder, decoder and head stay as they were trained. Only its input projection is fitted to this fold: anew
    for other sensors, and onwards from its own, with its own scaling, for the same ones.
    """
    task, rows = replace(tutor.task, inputs=("sensors",), side=None), _in_students_terms(side, tutor.task)
    recipe = tutor.recipe
    encoding = Encoding.fit(rows, task, recipe.steps)
    examples = encoding.examples(rows, tutor.device)
    abroad = Trainer(task, rows, encoding, examples, tutor.backbone, recipe, {}, np.random.default_rng(0))
    guide = _trained_once(abroad, side).requires_grad_(False)
    torch.manual_seed(int(tutor.rng.integers(2**63)))  # whether the teacher was trained or loaded

    assert rows.sensors is not None
    assert tutor.rows.sensors is not None
    same = rows.sensors.names == tutor.rows.sensors.names and rows.sensors.cut == tutor.rows.sensors.cut
    own = encoding if same else Encoding.fit(tutor.rows, task, recipe.steps)
    items = replace(own, steps=tutor.encoding.steps).examples(tutor.rows, tutor.device)

    def as_read(part: Examples) -> Examples:
        return replace(items, index=part.index, owner=part.owner, y=part.y)

    assert isinstance(guide.backbone, EncoderDecoder)
    if not same:
        fresh = replace(tutor, examples=items).network().backbone
        assert isinstance(fresh, EncoderDecoder)
        guide.backbone.steps, guide.backbone.projection = fresh.steps, fresh.projection
    guide.backbone.projection.requires_grad_(True)
    shown = Parts(as_read(parts.train), parts.validation and as_read(parts.validation))
    tutor.train("teacher's projection", guide, shown, trained=same)
    return guide, shown.train


def _trained_once(trainer: Trainer, side: SideData) -> Network:
    """The same teacher for every fold, seed and trial that may see the same rows."""
    torch.manual_seed(0)
    network, task = trainer.network(), trainer.task

    def train() -> None:
        trainer.train("teacher", network, trainer.parts())

    if task.store is None:
        train()
        return network
    terms = (side.digest, task.name, task.classes, task.reduce, task.budget, trainer.recipe, trainer.device.type)
    path = task.store / f"teacher-{hashlib.sha256(repr(terms).encode()).hexdigest()[:32]}.safetensors"
    task.store.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        seal = path.with_suffix(".sha256")  # written last, so that a cut or damaged teacher is trained again
        if not (path.exists() and seal.exists() and seal.read_bytes() == _checksum(path)):
            train()
            # Copies, because cuDNN keeps a recurrent layer's weights in one shared buffer.
            weights = {name: value.cpu().clone() for name, value in network.state_dict().items()}
            save_file(weights, path)
            seal.write_bytes(_checksum(path))
        network.load_state_dict(load_file(path))
    return network


def _checksum(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def _in_students_terms(side: SideData, task: Task) -> Rows:
    """The teacher's labelled rows, with as many states as the student has, or with the student's faults."""
    rows = side.rows.take(side.rows.labelled)
    if task.name == "fault":
        shared = [task.classes.index(name) if name in task.classes else np.nan for name in side.classes]
        rows = replace(rows, y=np.array(shared, dtype=float)[rows.y.astype(int)], classified=True)
    if len(np.unique(rows.y[rows.labelled])) < 2:
        what = "faults that this data set has too" if task.name == "fault" else "wear values"
        raise NotApplicable(f"Without the tested tools, the teacher's data set {side.name} has under two {what}.")
    if task.name == "state":
        count = len(task.classes)
        equal_sizes = np.quantile(rows.y, np.arange(1, count) / count)
        states = side.states if len(side.states) == count - 1 else tuple(equal_sizes)
        rows = replace(rows, y=wear_states(rows.y, states), states=states, classified=True)
    return rows
