"""What a worker hands back from one fit, and what the cache keeps of it."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..arrays import Array
from ..learning.learner import Prediction
from ..learning.margins import Tradeoff

Packed = tuple[Sequence[int], str]  # an array's shape, and its bytes as text
DOUBLE = "<f8"
KEPT = ("value", "probabilities", "low", "high")  # of a prediction


@dataclass(frozen=True)
class Shuffled:
    """The scored rows' predictions when one channel or input is taken from other rows."""

    kind: Literal["channel", "input"]
    name: str
    values: Array  # draws × scored rows


@dataclass(frozen=True)
class Outcome:
    """One fold under one seed. It holds no test label."""

    clean: Prediction  # of the scored rows
    noisy: tuple[Prediction, ...]  # the same, under each of the fit's `noisy`
    params: Mapping[str, Any]  # what the search chose
    diagnostics: str  # as JSON
    fit_seconds: float
    predict_seconds: float
    predicted: int  # rows, in that time
    every_row: Array | None = None  # for the replay: a prediction for each test row, scored or not
    tradeoff: Tradeoff | None = None  # for the replay: it gives the safety margin, from training tools alone
    shuffled: tuple[Shuffled, ...] = ()
    foresight: float = 0.0  # by how much predictions move, on average, when their tools' later rows are left out

    def to_bytes(self) -> bytes:
        return to_json(
            vars(self)
            | {
                "clean": _stored(self.clean, KEPT),
                "noisy": [_stored(prediction, KEPT) for prediction in self.noisy],
                "every_row": _packed(self.every_row),
                "tradeoff": self.tradeoff and _stored(self.tradeoff, vars(self.tradeoff)),
                "shuffled": [vars(each) | {"values": _packed(each.values)} for each in self.shuffled],
            }
        ).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Outcome:
        plain = json.loads(stored)
        typed = {
            "clean": Prediction(**_arrays(plain["clean"])),
            "noisy": tuple(Prediction(**_arrays(each)) for each in plain["noisy"]),
            "every_row": plain["every_row"] and _unpacked(plain["every_row"]),
            "tradeoff": plain["tradeoff"] and Tradeoff(**_arrays(plain["tradeoff"])),
            "shuffled": tuple(
                Shuffled(each["kind"], each["name"], _unpacked(each["values"])) for each in plain["shuffled"]
            ),
        }
        return cls(**(plain | typed))


def columns(prediction: Prediction) -> dict[str, Array]:
    """A prediction as the columns of `predictions.parquet`."""
    named = {"y_pred": prediction.value, "y_low": prediction.low, "y_high": prediction.high}
    if prediction.probabilities is not None:
        named |= {f"p_{index}": column for index, column in enumerate(prediction.probabilities.T)}
    return {name: column for name, column in named.items() if column is not None}


def to_json(value: Any) -> str:
    """Arrays become lists, and anything else that JSON lacks becomes its `repr`."""
    return json.dumps(
        value, default=lambda each: each.tolist() if isinstance(each, np.ndarray | np.generic) else repr(each)
    )


def _stored(record: Prediction | Tradeoff, names: Iterable[str]) -> dict[str, Packed | None]:
    return {name: _packed(getattr(record, name)) for name in names}


def _arrays(stored: Mapping[str, Packed | None]) -> dict[str, Array]:
    return {name: _unpacked(packed) for name, packed in stored.items() if packed is not None}


def _packed(values: Array | None) -> Packed | None:
    """As bytes, since writing out the digits of many numbers takes longer than a linear fit."""
    if values is None:
        return None
    return np.shape(values), base64.b64encode(np.asarray(values, DOUBLE).tobytes()).decode()


def _unpacked(packed: Packed) -> Array:
    shape, text = packed
    return np.frombuffer(base64.b64decode(text), DOUBLE).reshape(shape).astype(float)
