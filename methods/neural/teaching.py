"""Distillation: a student learns from the labels, and from a teacher's encoder outputs and predictions."""

from __future__ import annotations

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from .losses import response_loss, supervised_loss
from .network import Output
from .setup import Setup
from .stage import Stage
from .teachers import TeacherOf
from .trainer import Course, Trainer


def distil(
    trainer: Trainer, setup: Setup, teacher_of: TeacherOf, weights: tuple[float, float, float], temperature: float
) -> Course:
    """`setup` is the teacher's, and `weights` are those of the labels, the encoder outputs and the predictions."""
    # Made first, so that the student starts from the weights, and draws the batches, that it would have alone.
    student = trainer.network()
    learning = trainer.stage("student", student)

    recipe = replace(setup.recipe(trainer.task.budget), steps=trainer.recipe.steps, patch=trainer.recipe.patch)
    teaching, notes = teacher_of(replace(trainer, backbone=setup.backbone, recipe=recipe, options=setup.options))
    teacher = teaching.network
    shown = teaching.examples  # the student's examples, one for one, as the teacher reads them

    with torch.no_grad():
        learnt, taught = _hints(student(learning.examples.batch(slice(2))), teacher(shown.batch(slice(2))))
    widths = learnt.shape[-1], taught.shape[-1]
    trainer.reseed()  # whether the teacher was trained just now or loaded
    bridge = nn.Identity() if widths[0] == widths[1] else nn.Linear(*widths).to(trainer.device)
    label_share, feature_share, response_share = (weight / sum(weights) for weight in weights)

    def loss(chosen: Tensor, stage: Stage, _: float) -> Tensor:
        batch = stage.examples.batch(chosen)
        if teacher.training:
            teacher.eval()
        with torch.no_grad():
            guidance = teacher(shown.batch(chosen))
        output = student(batch)
        learnt, taught = _hints(output, guidance)
        return (
            label_share * supervised_loss(output, batch.y, stage.objective)
            + feature_share * functional.mse_loss(bridge(learnt), taught)
            + response_share * response_loss(output.value, guidance.value, temperature)
        )

    learning = replace(learning, loss=loss, helpers=[bridge])
    for stage, label in ((teaching, "teacher"), (learning, "student")):
        stage.watch = stage.judge
        stage.watched_as = label
    return Course(trainer, student, trainer.architecture(student), [teaching, learning], notes)


def _hints(student: Output, teacher: Output) -> tuple[Tensor, Tensor]:
    """The two encoders' outputs. A student with no encoder matches its features to their mean over the steps."""
    assert teacher.encoded is not None
    if student.encoded is None:
        return student.features, teacher.encoded.mean(dim=1)
    return student.encoded.float(), teacher.encoded
