"""The one rule for all networks: each stage is rehearsed on inner folds to choose its epochs, then run on all rows.

The rehearsals of a stage advance in step, so that every epoch is judged on all the training tools at once.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from benchmark import Array, HeldOut, Rows, Task, inner_folds

from .encoding import Encoding, StoredItems
from .fitted import Networks, predict
from .frozen import frozen_parameters
from .judge import Held, Judge, plain_score
from .network import Network
from .schedule import EpochChoice, Schedule
from .setup import Setup
from .stage import Stage
from .together import Turn, run_epochs
from .trainer import Course, Trainer

# Training pauses at each epoch: it yields the networks whose turn it is, and is sent their losses. So the epochs of
# several fits can share their steps.
Epochs = Generator[list[Turn], list[float], None]


@dataclass
class Training:
    """All the copies of one fit's network."""

    task: Task
    rows: Rows
    rehearsals: list[Course]  # one for each inner fold
    members: list[Course]  # of the ensemble, each on all rows
    curves: list[dict[str, Any]] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)  # on held-out rows, for the report

    @classmethod
    def of(cls, setup: Setup, task: Task, rows: Rows, device: torch.device) -> Training:
        recipe = setup.recipe(task.budget)
        stored = StoredItems.of(rows, task, device)

        def course(own: Rows, encoding: Encoding, key: list[int], held: Held | None = None) -> Course:
            rng = np.random.default_rng([task.seed, *key])
            return setup.strategy(
                Trainer(task, own, stored, encoding, setup.backbone, recipe, setup.options, rng, held)
            )

        def encoded(own: Rows) -> Encoding:
            return Encoding.fit(own, task, recipe.steps, setup.backbone.scaled, stored.events)

        folds = [] if recipe.patience is None else inner_folds(rows, task)
        if task.tuning:
            folds = folds[:1]  # a trial is itself one of three inner fits
        rehearsals = [
            course(fold.train, encoded(fold.train), [1, number], Held.of(fold, rows, task))
            for number, fold in enumerate(folds)
        ]
        encoding = encoded(rows)
        members = [course(rows, encoding, [0, number]) for number in range(recipe.ensemble)]
        return cls(task, rows, rehearsals, members)

    def epochs(self) -> Epochs:
        for number in range(len(self.members[0].stages)):
            rehearsed = [course.stages[number] for course in self.rehearsals]
            yield from self.stage(rehearsed, [course.stages[number] for course in self.members])

    def stage(self, rehearsed: Sequence[Stage], final: Sequence[Stage]) -> Epochs:
        """Rehearse a stage, and then run it on all rows. With nothing to judge it by, it gets all its epochs."""
        rehearsal = Schedule(final[0].name, final[0].recipe)
        schedules = [Schedule(stage.name, stage.recipe) for stage in final]
        able = [stage for stage in rehearsed if len(stage.examples)]
        if any(stage.judge for stage in able):
            epochs = yield from _rehearse(able, rehearsal)
            schedules = [rehearsal.again(epochs) for _ in final]
        else:
            yield from _run([(stage, Schedule(stage.name, stage.recipe)) for stage in able])
        yield from _run([turn for turn in zip(final, schedules, strict=True) if len(turn[0].examples)])

        shown = rehearsal if rehearsal.epoch else schedules[0]
        if shown.epoch:
            curve = {"name": shown.name, "train": shown.train, "validation": shown.validation}
            self.curves.append(curve | {"epochs": schedules[0].epoch})
        if watched := [(stage.watch, stage.network) for stage in rehearsed if stage.watch]:
            self.note_score(final[0].watched_as, watched)

    def note_score(self, label: str, judged: Sequence[tuple[Judge, torch.nn.Module]]) -> None:
        truth = np.concatenate([judge.truth for judge, _ in judged])
        predicted = np.concatenate([judge.predict(network).value for judge, network in judged])
        self.scores[label] = plain_score(truth, predicted, self.task)

    def held_out(self, seen: Array) -> HeldOut | None:
        """The rehearsals' predictions, at the chosen epochs. `seen` marks its own among all the training rows."""
        predicted = []
        for course in self.rehearsals:
            trainer = course.trainer
            assert trainer.held is not None
            fold = trainer.held.fold
            examples = trainer.held_examples.of_rows(fold.where).thinned_by_row(trainer.recipe.pooled)
            prediction = predict([course.network], examples, trainer.encoding, trainer.absent)
            predicted.append((np.flatnonzero(seen)[fold.held], prediction))
        return HeldOut.of(len(seen), predicted) if predicted else None

    def networks(self) -> Networks:
        for course in self.members:
            _end_training(course.network)
        trainer = self.members[0].trainer
        return Networks(
            self.task,
            trainer.encoding,
            [course.architecture for course in self.members],
            [_weights(course.network) for course in self.members],
            trainer.absent,
            trainer.recipe.pooled,
            trainer.recipe.embeddings,
        )

    def diagnostics(self) -> dict[str, Any]:
        parameters = sum(weight.numel() for course in self.members for weight in course.network.parameters())
        parameters += frozen_parameters(self.task.view)
        notes = list(self.members[0].notes)
        found: dict[str, Any] = {"curves": self.curves, "parameters": parameters, "notes": notes}
        if self.scores:
            found["held_out"] = self.scores
            found["held_out_metric"] = "accuracy" if self.task.is_classification else "RMSE"
        return found


def train(fits: Iterable[Epochs]) -> None:
    """Run several fits to their ends, an epoch of each at a time."""
    waiting = {fit: turns for fit in fits if (turns := next(fit, None))}
    while waiting:
        losses = iter(run_epochs([turn for turns in waiting.values() for turn in turns]))
        for fit, turns in list(waiting.items()):
            try:
                waiting[fit] = fit.send([next(losses) for _ in turns])
            except StopIteration:
                del waiting[fit]


def _rehearse(stages: Sequence[Stage], schedule: Schedule) -> Generator[list[Turn], list[float], int]:
    """Train the copies in step until patience runs out. Returns the chosen epochs, and leaves each copy there."""
    judged = [(stage.judge, stage.network) for stage in stages if stage.judge]

    def held_out_losses() -> Array:
        return np.concatenate([judge.losses(network) for judge, network in judged])

    groups = np.concatenate([judge.groups for judge, _ in judged])
    choice = EpochChoice(groups, start=held_out_losses() if stages[0].works_untrained else None)
    chosen = [_weights(stage.network) for stage in stages]
    while not schedule.done:
        train_losses = yield [(stage, schedule) for stage in stages]
        losses = held_out_losses()
        schedule.record(float(np.mean(train_losses)), float(losses.mean()))
        if choice.consider(schedule.epoch, losses):
            chosen = [_weights(stage.network) for stage in stages]
    for stage, weights in zip(stages, chosen, strict=True):
        stage.network.load_state_dict(weights)
        stage.moments.clear()
    return choice.epochs


def _run(turns: list[Turn]) -> Epochs:
    """All the epochs of these schedules, which are equally long."""
    while turns and not turns[0][1].done:
        losses = yield turns
        for (_, schedule), loss in zip(turns, losses, strict=True):
            schedule.record(loss)
    for stage, _ in turns:
        stage.moments.clear()


def _end_training(network: torch.nn.Module) -> None:
    for each in network.cpu().eval().modules():
        while isinstance(each, Network) and each.hooks:
            each.hooks.pop().remove()


def _weights(network: torch.nn.Module) -> dict[str, Tensor]:
    """A copy, each tensor in memory of its own: cuDNN keeps a recurrent layer's in one shared buffer."""
    return {name: value.clone() for name, value in network.state_dict().items()}
