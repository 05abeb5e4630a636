"""What format 2 has and format 1 lacks, as far as it can be had without the training data."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from ...arrays import Array
from ...engine.caching.requests import Request
from ...learning.model import Model
from ..checks.flaws import MOSTLY, Flaws
from ..checks.scale import channels_of
from ..checks.sensors import SensorChecks
from ..checks.settings import CLOCK
from ..needs import Needs
from ..tools.timeline import NEW_STEPS, Timeline

WITH_INTERVALS = ("auto", "clock", "gp")
SHORTEST = 1 / 8  # of a window
NEW_SHARE = 0.1  # of the clock's range
COUNTER = 4  # a count that ranges over so many usual lives ran on from tool to tool


def completed(
    card: Mapping[str, Any], model: Model, requests: Mapping[str, Request]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The card and the content."""
    data, task = card["dataset"], model.task
    channels = tuple(data["channels"]) if requests else ()
    needs = Needs(
        channels=channels,
        steady_from=channels if card["steady"] else (),
        features=tuple(data["features"]) if requests and not channels else (),
        settings=tuple(name for name in card["ranges"] if name != CLOCK),
        order=bool({"clock", "history"} & set(task.inputs)) or task.monotone,
        clock="clock" in task.inputs,
        history="history" in task.inputs,
    )
    added = {
        "needs": asdict(needs),
        "metric": task.kind.metric,
        "unit": "" if task.is_classification else data["unit"],
        "has_interval": card["entry"] in WITH_INTERVALS and not task.is_classification,
        "predicts_life": False,
        "margin": None,
    }
    checks = SensorChecks(_flaws(needs, model, requests)) if requests else None
    content = {"model": model, "requests": requests, "checks": checks, "timeline": _timeline(card)}
    return {**card, **added}, content


def _flaws(needs: Needs, model: Model, requests: Mapping[str, Request]) -> Flaws:
    """What may have been ordinary in training is not judged: clipping, and in a table some zeros or empty cells."""
    channels = needs.channels or channels_of(needs.features)[0]
    always = np.ones(len(channels))
    if needs.features:
        return Flaws(channels, always > 0, MOSTLY * always, clipped=always, still=always, fewest_samples=0)
    unused = _never_varied(model, channels)
    window = min(request.windowing.window for request in requests.values() if request.windowing)
    return Flaws(channels, unused, unused * always, clipped=always, still=always, fewest_samples=SHORTEST * window)


def _never_varied(model: Model, channels: tuple[str, ...]) -> Array:
    """Marks the channels that were dead all through training, as far as the model's scaling shows it."""
    tabular = getattr(model.learner, "tabular", None)
    scaler = getattr(tabular, "signal", None)
    if scaler is None or scaler.projection is not None or not scaler.names:
        return np.zeros(len(channels), bool)
    owners, members = channels_of(scaler.names)
    constant = {owner for owner, own in zip(owners, members.T, strict=True) if not scaler.gain[own].any()}
    return np.array([channel in constant for channel in channels])


def _timeline(card: Mapping[str, Any]) -> Timeline:
    """The clock stays as the model was trained on it, even where it ran on from tool to tool."""
    data, own_clock, seen = card["dataset"], card["own_clock"], card["ranges"].get(CLOCK)
    life = data["recordings"] / data["tools"]
    new_order = 1 + NEW_STEPS
    new_clock = math.nan if own_clock else new_order
    if seen is not None:
        span = seen["high"] - seen["low"]
        ran_on = seen["low"] > span or (not own_clock and span > COUNTER * life and seen["low"] > new_order)
        new_clock = math.nan if ran_on else seen["low"] + max(NEW_SHARE * span, 0 if own_clock else NEW_STEPS)
    if seen is not None and math.isnan(new_clock) and not own_clock:
        new_order = math.nan  # the order is that same counter
    return Timeline(
        own_clock=own_clock,
        ties_share_age=True,
        new_clock=new_clock,
        new_order=new_order,
        first_count=math.nan if own_clock else 1.0,
        usual_life=life,
        short_life=life / 2,
    )
