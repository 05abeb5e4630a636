"""The feature LSTM of "Cutting Tool Wear Condition Monitoring in Milling Using Deep Learning and Data Fusion"."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from benchmark import Learner, Task, register_method

from .neural import DEVELOPED_ON, Blueprint, NetworkOptions, Recipe, backbone_named, network_search, register_backbone

if TYPE_CHECKING:
    from torch import nn

STANDARD = Recipe(
    epochs=60,
    batch=32,
    rate=1e-3,
    decay="constant",
    balance="oversample",
    dropout=0.0,
    width=64,
    bfloat16=True,
    examples=1024,
)
PAPER = replace(STANDARD, epochs=100, examples=None, pooled=None)
DEFAULTS = {"features": ("lstm",), "reduce": "lasso"}
TOGETHER = 24  # folds and seeds a job: more gain little


@register_backbone("lstm", view="sequences", standard=STANDARD, paper=PAPER, defaults=DEFAULTS, together=TOGETHER)
def lstm(blueprint: Blueprint) -> nn.Module:
    """Four stacked LSTMs on the window statistics that a lasso keeps (the LSTM paper's Model A)."""
    from .neural.backbones import Recurrent

    return Recurrent(blueprint, "lstm", [blueprint.width // part for part in (1, 2, 2, 4)])


@register_method(
    "lstm-settings",
    search=network_search,
    view=backbone_named("lstm", built_in=True).view,
    inputs=("sensors", "settings"),
    network=True,
    developed_on=DEVELOPED_ON,
    defaults=DEFAULTS,
    shared_options=[NetworkOptions],
    together=TOGETHER,
)
def lstm_settings(task: Task, settings: tuple[str, ...] = (), **options: Any) -> Learner:
    """The feature LSTM, with the cutting settings beside each step's features (the LSTM paper's Model B).

    settings: the ones that it reads. By default those that are numbers, as the paper takes feed and depth and not the
        material; or all, if none is a number.
    """
    from .neural.learner import SettingsLearner
    from .neural.setup import Setup

    return SettingsLearner(task, Setup(backbone_named("lstm", built_in=True), options), settings)
