"""The CNN-ViT paper's method: a network on the shared trainer, whose head gives way to a vote once it is trained."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from torch import nn

from benchmark import HeldOut, Prediction, Rows, Task, part, pool

from ..neural.devices import or_cpu, running_on
from ..neural.examples import Examples, packed
from ..neural.fitted import Networks
from ..neural.network import infer
from ..neural.setup import Setup, refuse_unused, refuse_unused_on
from ..neural.trainer import Course
from ..neural.training import Training, train
from ..neural.weights import Weights
from .fusion import fuse
from .pretrained import Pretrained
from .vote import Vote, combine, mean_of, weigh


@part("voting-learner", keeps=("networks", "votes"))
class VotingLearner:
    """The rehearsals' held-out rows weigh the learners, since on its own rows a network makes each look perfect."""

    networks: Networks
    votes: list[Vote]  # one for each network

    def __init__(
        self, task: Task, setup: Setup, tuned: Sequence[Weights], learners: Sequence[str], majority: bool
    ) -> None:
        """`tuned` are the branches that learn. The frozen ones are in the view."""
        refuse_unused([setup], task)
        self.task = task
        self.setup = setup
        self.tuned = tuned
        self.learners = learners
        self.majority = majority
        self.held: HeldOut | None = None

    def check_rows(self, rows: Rows) -> None:
        refuse_unused_on(rows, self.setup, self.task)

    def fit_rows(self, rows: Rows) -> Mapping[str, Any]:
        self.check_rows(rows)
        branches = [Pretrained.load(weights) for weights in self.tuned]
        options = {**self.setup.options, "branches": [branch.form for branch in branches]}
        setup = replace(self.setup, options=options, strategy=partial(fuse, branches=branches))
        with running_on(self.task.device) as device:
            training = Training.of(setup, self.task, rows, device)
            train([training.epochs()])
            rehearsed = [self._rehearsed(course) for course in training.rehearsals]
            votes = [self._vote(course) for course in training.members]
        weights = votes[0].weights
        if rehearsed:
            held = [course.trainer.held.fold.held for course in training.rehearsals if course.trainer.held]

            def gathered(predictions: Sequence[Prediction]) -> HeldOut:
                return HeldOut.of(len(rows), list(zip(held, predictions, strict=True)))

            if not self.majority:
                weights = weigh([gathered(own) for own in zip(*rehearsed, strict=True)], rows, self.task)
            self.held = gathered([combine(answers, weights, self.majority) for answers in rehearsed])
        self.votes = [replace(vote, weights=weights) for vote in votes]
        self.networks = training.networks()
        return training.diagnostics() | {"vote": dict(zip(self.learners, weights.tolist(), strict=True))}

    def held_out_rows(self, rows: Rows) -> HeldOut | None:
        return self.held

    def predict_rows(self, rows: Rows) -> Prediction:
        with running_on(or_cpu(self.networks.task.device)) as device:
            examples = self.networks.examples(rows, device)
            seen = [_through(network, examples, rows) for network in self.networks.members(examples)]
        prediction = mean_of([vote.predict(each) for vote, each in zip(self.votes, seen, strict=True)])
        if not self.networks.embeddings:
            return prediction
        assert seen[0].sensors is not None
        return replace(prediction, embeddings=pool(*seen[0].sensors.items()))

    def _vote(self, course: Course) -> Vote:
        seen = _through(course.network, course.trainer.examples, course.trainer.rows)
        return Vote.fit(self.task, self.learners, self.majority, seen)

    def _rehearsed(self, course: Course) -> list[Prediction]:
        """Each learner's predictions for the rows that this rehearsal held out."""
        trainer = course.trainer
        assert trainer.held is not None
        fold = trainer.held.fold
        seen = _through(course.network, trainer.held_examples, fold.test)
        return [answer.take(fold.where) for answer in self._vote(course).answers(seen)]


def _through(network: nn.Module, examples: Examples, rows: Rows) -> Rows:
    """The same rows, with the dense layer's output for each window as their view."""
    features = infer(network, examples, features=True).cpu().numpy()
    assert rows.sensors is not None
    names = tuple(f"dense {number}" for number in range(features.shape[1]))
    return replace(
        rows, sensors=packed(replace(rows.sensors, names=names, windowing=None), features, np.bincount(examples.rows))
    )
