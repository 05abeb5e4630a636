"""A model's card and its answers, in sentences."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

from ..data.wording import counted, quantity

Card = Mapping[str, Any]
TITLES = {"rmse": "RMSE", "macro_f1": "Macro-F1"}


def describe_model(card: Card) -> str:
    """What a model is, and what to expect of it."""
    data = card["dataset"]
    trained = f"{counted(data['recordings'], 'recording')} of {counted(data['tools'], 'tool')} of {data['name']}"
    simulated = " (simulated)" if data["simulated"] else ""
    return "\n".join([f"{card['method']}, for {card['task']}, trained on {trained}{simulated}.", *_score(card)])


def describe_use(card: Card) -> str:
    """What the model must be given, and when it changes a tool."""
    return "\n".join([f"Each prediction needs: {'; '.join(_needs(card)) or 'nothing'}.", *_changing(card)])


def describe_answer(tool: str, answer: Mapping[str, Any], card: Card) -> str:
    """One recording's, on one line."""
    found = [answer["status"]]
    if card["task"] in answer and isinstance(answer[card["task"]], str):
        found.append(answer[card["task"]])
    elif not math.isnan(answer["y_pred"]):
        value = _with_interval(answer["y_pred"], answer.get("y_low"), answer.get("y_high"), card["unit"])
        found.append(f"{card['task']} {value}")
        if "rul" in answer and not card["predicts_life"]:
            unit = card["dataset"]["clock_unit"]
            found.append(f"life left {_with_interval(answer['rul'], answer['rul_low'], answer['rul_high'], unit)}")
    if answer.get("change"):
        found.append("change it now")
    return f"{tool}: {', '.join(found)}. {answer['reason']}".strip()


def _with_interval(value: float, low: float | None, high: float | None, unit: str) -> str:
    if low is None or high is None or math.isnan(low):
        return _rounded(value, unit)
    return f"{_rounded(value, unit)} ({_rounded(low)} to {_rounded(high)})"


def _rounded(value: float, unit: str = "") -> str:
    return quantity(float(f"{value:.3g}"), unit)


def _score(card: Card) -> Iterator[str]:
    unseen = card["unseen_tools"]
    if "reason" in unseen:
        yield f"It has no score on unseen tools. {unseen['reason']}"
    else:
        metric = card["metric"]
        title = f"{TITLES[metric]} in {card['unit']}" if card["unit"] else TITLES[metric]
        where = f" under the condition {card['target']}" if card["target"] else ""
        scores = ", ".join(f"{method} {_rounded(figures[metric])}" for method, figures in unseen["scores"].items())
        development = " The method was developed on this data, so that is a development score."
        yield f"{title} on unseen tools{where}: {scores}." + (development if card.get("development_score") else "")
        if (coverage := unseen["scores"].get(card["method"], {}).get("coverage")) is not None:
            yield f"Coverage of its 90% intervals on unseen tools: {coverage:.0%}."
    if card.get("leak"):
        yield f"Leaky, so the score is not what to expect on a new tool. {card['leak']}"
    for warning in card.get("warnings", ()):
        yield f"Suspected leak, which may flatter the score. {warning}"


def _needs(card: Card) -> Iterator[str]:
    needs = card["needs"]
    if needs["channels"]:
        yield f"the channels {', '.join(needs['channels'])} at {card['dataset']['rate']:g} Hz"
    if finders := [name for name in needs["steady_from"] if name not in needs["channels"]]:
        yield f"also {', '.join(finders)}, to find the steady cut"
    if needs["features"]:
        yield counted(len(needs["features"]), "feature")
    turning = [each for each in (needs["speed"], *needs["orders"].values()) if each and each["always"] is None]
    if settings := dict.fromkeys([*needs["settings"], *(each["column"] for each in turning)]):
        yield f"the settings {', '.join(settings)}"
    if needs["clock"]:
        yield "the clock"
    if needs["history"]:
        yield "the tool's recordings since it was new"


def _changing(card: Card) -> Iterator[str]:
    margin, unit, limit = card["margin"], card["unit"], card["dataset"]["limit"]
    if margin is None:
        return
    if card["predicts_life"]:
        when = f"the life left falls to {_rounded(margin, unit)}"
    else:
        when = f"the wear reaches {_rounded(limit - margin, unit)}, for a limit of {quantity(limit, unit)}"
    why = f"That costs least if a late change costs {card['late_cost']:g} tools."
    if not card["margin_is_fitted"]:
        why = "There is no safety margin, since no held-out tool reached its end."
    yield f"It says to change a tool when {when}. {why}"
