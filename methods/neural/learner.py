"""A network as a method: fitted on rows, and predicting rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch
from torch import nn

from benchmark import NotApplicable, Prediction, Rows, Task, pool

from .catalogue import Backbone
from .devices import or_cpu, running_on
from .examples import Encoding
from .network import infer
from .recipes import Recipe
from .together import enlist, train_together
from .trainer import Trainer, supervised


@dataclass(frozen=True)
class Plan:
    """What to train, and how."""

    backbone: Backbone
    options: Mapping[str, Any]
    strategy: Callable[[Trainer], nn.Module] = supervised
    schedule: Mapping[str, Any] = field(default_factory=dict)  # the strategy's changes to the backbone's recipe
    select: Callable[[Rows], Rows] | None = None  # the training rows that it may see, even to scale by

    def recipe(self, budget: str) -> Recipe:
        recipe = replace(self.backbone.paper if budget == "paper" else self.backbone.standard, **self.schedule)
        return (recipe.quick() if budget == "quick" else recipe).with_options(self.options)


class NetworkLearner:
    """One network or an ensemble, with its scaling. Once fitted, it holds neither its plan nor any training row."""

    def __init__(self, task: Task, plan: Plan) -> None:
        self.task, self.recipe = task, plan.recipe(task.budget)
        self.plan: Plan | None = plan
        if self.recipe.severe_cost != 1 and (task.name == "fault" or not task.states):
            raise NotApplicable("severe-cost needs wear states, to know which one is the worst.")
        if "sensors" not in task.inputs and plan.backbone.reads != "sequences":
            raise NotApplicable(f"The backbone {plan.backbone.name} reads signals, and its inputs have no sensors.")

    def fit_rows(self, rows: Rows) -> Mapping[str, Any]:
        assert self.plan is not None, "A learner is fitted once."
        with running_on(self.task.device) as device:
            members = [(trainer, self.plan.strategy(trainer)) for trainer in self.trainers(rows, device)]
            return self.keep(members)

    @staticmethod
    def fit_together(learners: Sequence[NetworkLearner], rows: Sequence[Rows]) -> list[Mapping[str, Any]]:
        """Fit learners whose strategy is `supervised`: side by side where they can be, and otherwise in turn."""
        with running_on(learners[0].task.device) as device:
            members = [
                [enlist(trainer) for trainer in learner.trainers(own, device)]
                for learner, own in zip(learners, rows, strict=True)
            ]
            train_together([member for own in members for member in own])
            return [
                learner.keep([(member.trainer, member.network) for member in own])
                for learner, own in zip(learners, members, strict=True)
            ]

    def trainers(self, rows: Rows, device: torch.device) -> Iterator[Trainer]:
        """Fit the scaling, then yield a trainer for each member, with torch seeded for it."""
        plan = self.plan
        assert plan is not None
        rows = plan.select(rows) if plan.select else rows
        self.encoding = Encoding.fit(rows, self.task, self.recipe.steps, plan.backbone.scaled)
        self.absent = ~np.isin(np.arange(len(self.task.classes)), rows.y)
        examples = self.encoding.examples(rows, device)
        for member in range(self.recipe.ensemble):
            rng = np.random.default_rng([self.task.seed, member])
            torch.manual_seed(int(rng.integers(2**63)))
            yield Trainer(self.task, rows, self.encoding, examples, plan.backbone, self.recipe, plan.options, rng)

    def keep(self, members: Sequence[tuple[Trainer, nn.Module]]) -> Mapping[str, Any]:
        """Take the trained networks as its own, and return the diagnostics."""
        self.networks, self.plan = nn.ModuleList(network for _, network in members).cpu().eval(), None
        curves = [
            curve | {"name": f"{curve['name']}, member {number}"} if len(members) > 1 else curve
            for number, (trainer, _) in enumerate(members, 1)
            for curve in trainer.curves
        ]
        return {"curves": curves, "parameters": sum(weight.numel() for weight in self.networks.parameters())}

    def predict_rows(self, rows: Rows) -> Prediction:
        with running_on(or_cpu(self.task.device)) as device:
            examples = self.encoding.examples(rows, device).thinned_by_row(self.recipe.pooled)
            owner = examples.owner.cpu().numpy()
            self.networks.to(device)
            values = torch.stack([infer(network, examples) for network in self.networks]).cpu().double()
            embeddings = None
            if self.recipe.embeddings:
                embeddings = pool(infer(self.networks[0], examples, features=True).cpu().numpy(), owner)
            self.networks.cpu()
        if self.encoding.wear:
            wear = self.encoding.wear.undo(pool(values.mean(dim=0)[:, 0].numpy(), owner))
            return Prediction(wear, embeddings=embeddings)
        probabilities = values.masked_fill(torch.from_numpy(self.absent), -torch.inf).softmax(dim=2).mean(dim=0)
        return replace(Prediction.of_classes(pool(probabilities.numpy(), owner)), embeddings=embeddings)
