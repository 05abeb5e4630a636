"""A network as a method: fitted on rows, and predicting rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from benchmark import Array, HeldOut, NotApplicable, Prediction, Rows, Sequences, Task, part

from .devices import running_on
from .fitted import Networks
from .setup import Setup, refuse_unused, refuse_unused_on
from .training import Epochs, Training, train

ONE_STEP = "Each row gives one step, so the network reads no sequence."


@part("network-learner", keeps=("networks", "settings"))
class NetworkLearner:
    """Trains the networks of a setup, and then predicts with them."""

    networks: Networks
    settings: tuple[str, ...] | None = None  # the ones that it reads, where not all

    def __init__(self, task: Task, setup: Setup, *, beside: Sequence[Setup] = ()) -> None:
        """`beside` are other networks that take the same options."""
        refuse_unused([setup, *beside], task)
        self.task = task
        self.setup = setup
        self.held: HeldOut | None = None

    def check_rows(self, rows: Rows) -> None:
        """Raises `NotApplicable` where these training rows cannot serve it."""
        refuse_unused_on(rows, self.setup, self.task)
        self._seen(rows)

    def fit_rows(self, rows: Rows) -> Mapping[str, Any]:
        return self.fit_together([self], [rows])[0]

    @staticmethod
    def fit_together(learners: Sequence[NetworkLearner], rows: Sequence[Rows]) -> list[Mapping[str, Any]]:
        """Side by side where their networks can be, and otherwise an epoch of each in turn."""
        fits = list(zip(learners, rows, strict=True))
        with running_on(learners[0].task.device) as device:
            trainings = [learner.begin(own, device) for learner, own in fits]
            train([learner.epochs(training) for learner, training in zip(learners, trainings, strict=True)])
            return [learner.keep(training, own) for (learner, own), training in zip(fits, trainings, strict=True)]

    def begin(self, rows: Rows, device: torch.device) -> Training:
        self.check_rows(rows)
        seen = self._seen(rows)
        own = self._with_own_settings(rows if seen.all() else rows.take(seen))
        return Training.of(self.setup, self.task, own, device)

    def epochs(self, training: Training) -> Epochs:
        return training.epochs()

    def keep(self, training: Training, rows: Rows) -> dict[str, Any]:
        """Take the trained networks as its own, and return the diagnostics."""
        self.held = None if self.task.tuning else training.held_out(self._seen(rows))
        self.networks = training.networks()
        diagnostics = training.diagnostics()
        encoding = self.networks.encoding
        if isinstance(encoding.view, Sequences) and encoding.channels:
            if self.task.reduce == "lasso":
                diagnostics["kept"] = list(encoding.channels.names)
            if encoding.steps == 1:
                diagnostics["notes"].append(ONE_STEP)
        return diagnostics

    def held_out_rows(self, rows: Rows) -> HeldOut | None:
        return self.held

    def predict_rows(self, rows: Rows) -> Prediction:
        return self.predict_at(rows, np.arange(len(rows)))

    def predict_at(self, rows: Rows, positions: Array) -> Prediction:
        return self.networks.predict(self._with_own_settings(rows), positions)

    def _seen(self, rows: Rows) -> Array:
        return self.setup.select(rows) if self.setup.select else np.ones(len(rows), bool)

    def _with_own_settings(self, rows: Rows) -> Rows:
        if self.settings is None:
            return rows
        return replace(rows, settings={name: rows.settings[name] for name in self.settings})


@part("settings-learner", keeps=("networks", "settings"))
class SettingsLearner(NetworkLearner):
    """Reads the named settings; or else those that are numbers, if any are."""

    def __init__(self, task: Task, setup: Setup, named: tuple[str, ...]) -> None:
        super().__init__(task, setup)
        self.named = named

    def check_rows(self, rows: Rows) -> None:
        super().check_rows(rows)
        for name in self.named:
            if name not in rows.settings:
                known = ", ".join(rows.settings) or "none"
                raise NotApplicable(f'Its inputs have no setting "{name}". They have {known}.')
        numbers = [name for name, values in rows.settings.items() if values.dtype.kind != "U"]
        wanted = self.named or numbers or list(rows.settings)
        self.settings = tuple(name for name in rows.settings if name in wanted)
