"""Talks to a warm model through JSON lines: one object in, and one out."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..errors import BenchError, did_you_mean
from .saved import SavedModel

# Each key of a line, with the other spellings that it has on the command line.
KEYS = {
    "tool": (),
    "recording": ("file",),
    "clock": (),
    "settings": ("set",),
    "wear": (),
    "new_tool": ("new-tool",),
    "id": (),
}
SPELLINGS = {spelling: key for key, others in KEYS.items() for spelling in (key, *others)}


def replies(model: SavedModel, lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """One for each line that is not blank. A bad line gets `{"error": ...}`, and changes nothing."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        echo: dict[str, Any] = {}
        try:
            asked = _parsed(line)
            echo = {key: asked[key] for key in ("id", "tool") if key in asked}
            yield echo | _answer(model, asked)
        except Exception as error:  # a plugin or a file reader may raise anything, and the machine must go on
            explained = str(error) if isinstance(error, BenchError | OSError) else repr(error)
            yield echo | {"error": f"Line {number}: {explained}"}


def as_line(reply: Mapping[str, Any]) -> str:
    """Strict JSON in ASCII, with null for a missing number."""
    return json.dumps(_without_nan(reply), allow_nan=False)


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        asked = json.loads(line)
    except ValueError as error:
        raise BenchError(f"this is not JSON ({error}).") from None
    if not isinstance(asked, dict):
        raise BenchError('give an object, such as {"tool": "T1", "recording": "cut-7.csv", "clock": 7}.')
    return asked


def _answer(model: SavedModel, given: dict[str, Any]) -> dict[str, Any]:
    for spelling in given:
        if spelling not in SPELLINGS:
            raise BenchError(f'unknown key "{spelling}".{did_you_mean(spelling, KEYS)} The keys are {", ".join(KEYS)}.')
    asked = {SPELLINGS[spelling]: value for spelling, value in given.items() if value is not None}
    if not isinstance(asked.get("tool"), str | int | float):
        raise BenchError('name the tool, as "tool": "T1".')
    if not isinstance(asked.get("settings", {}), dict):
        raise BenchError('give the settings as an object, such as {"feed": 0.2}.')
    if not isinstance(asked.setdefault("new_tool", False), bool):
        raise BenchError('"new_tool" is true or false.')
    asked.pop("id", None)
    return model.predict_one(**asked)


def _without_nan(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_nan(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_without_nan(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
