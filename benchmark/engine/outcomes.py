"""What a worker hands back from one fit, and what the cache keeps of it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..arrays import Array
from ..learning.learner import Prediction
from ..learning.margins import Tradeoff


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
                "clean": _stored(self.clean),
                "noisy": [_stored(prediction) for prediction in self.noisy],
                "tradeoff": self.tradeoff and vars(self.tradeoff),
                "shuffled": [vars(each) for each in self.shuffled],
            }
        ).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Outcome:
        plain = json.loads(stored)
        typed = {
            "clean": Prediction(**_arrays(plain["clean"])),
            "noisy": tuple(Prediction(**_arrays(each)) for each in plain["noisy"]),
            "every_row": None if plain["every_row"] is None else np.array(plain["every_row"], dtype=float),
            "tradeoff": plain["tradeoff"] and Tradeoff(**_arrays(plain["tradeoff"])),
            "shuffled": tuple(
                Shuffled(each["kind"], each["name"], np.array(each["values"], dtype=float))
                for each in plain["shuffled"]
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


def _stored(prediction: Prediction) -> dict[str, Array | None]:
    return {name: getattr(prediction, name) for name in ("value", "probabilities", "low", "high")}


def _arrays(lists: Mapping[str, Any]) -> dict[str, Array]:
    return {name: np.array(values, dtype=float) for name, values in lists.items() if values is not None}
