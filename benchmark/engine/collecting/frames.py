"""The frames of a run: its predictions beside their labels, its costs and its folds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Array
from ...cache import digest
from ...learning.learner import Prediction
from ...records import TABLE_KEY, UNINSPECTED
from ..outcomes import Outcome, columns
from ..planning.contenders import Contender, PlannedFit
from ..planning.contests import Contest


@dataclass(frozen=True)
class Finished:
    """A contender that has an outcome for each of its fits."""

    contender: Contender
    contest: Contest
    fits: list[PlannedFit]
    outcomes: list[Outcome]

    @classmethod
    def of(cls, contender: Contender) -> Finished:
        assert contender.contest is not None
        outcomes = [Outcome.from_bytes(contender.outcomes[fit.key]) for fit in contender.fits]
        return cls(contender, contender.contest, contender.fits, outcomes)

    @property
    def table_key(self) -> tuple[str, ...]:
        return tuple(self.contender.names[name] for name in TABLE_KEY)

    def predictions(self) -> pd.DataFrame:
        """Of the scored rows."""
        return having(self._clean, "y_true")

    def censored(self) -> pd.DataFrame:
        """Predictions for the rows whose life is known only to be at least so long."""
        at_least = self.contest.rows.at_least[np.concatenate([fit.fold.kept for fit in self.fits])]
        kept = [*self.contender.names, "seed", "repeat", "fold", "recording", "tool", "order", "at_least", "y_pred"]
        return self._clean.assign(at_least=at_least).loc[self._clean["y_true"].isna(), kept]

    def under_faults(self) -> Iterator[pd.DataFrame]:
        for number, fault in enumerate(self.contender.faults):
            frame = self._frame([outcome.noisy[number] for outcome in self.outcomes])
            yield having(frame, "y_true").assign(
                snr_db=fault.amount if fault.kind == "noise" else np.nan,
                fault=fault.kind,
                channel=fault.channel or "",
                amount=fault.amount,
            )

    def costs(self) -> pd.DataFrame:
        """Each fit's times, with those of the features or pictures that it rests on, and its diagnostics."""
        store = self.contender.store
        view_seconds = sum(store.seconds(request).sum() for request in set(self.contender.requests.values()))
        for_each_row = float(view_seconds) / len(self.contest.rows)
        rows = [
            self.contender.names
            | {
                "seed": fit.seed,
                "repeat": fit.fold.repeat,
                "fold": fit.fold.name,
                "fit_seconds": outcome.fit_seconds + for_each_row * fit.fold.train_runs.size,
                "predict_seconds": outcome.predict_seconds,
                "view_seconds": for_each_row * outcome.predicted,
                "predicted": outcome.predicted,
                "diagnostics": outcome.diagnostics,
            }
            for fit, outcome in zip(self.fits, self.outcomes, strict=True)
        ]
        return pd.DataFrame(rows)

    def importances(self) -> pd.DataFrame:
        """By how much the error over all of a run's folds grows, when a channel or an input is shuffled."""
        if not self.contender.importances:
            return pd.DataFrame()
        runs: dict[tuple[int, int], list[tuple[PlannedFit, Outcome]]] = defaultdict(list)
        for fit, outcome in zip(self.fits, self.outcomes, strict=True):
            runs[fit.seed, fit.fold.repeat].append((fit, outcome))
        rows = [
            {**self.contender.names, "seed": seed, "repeat": repeat, "group": group, "name": name, "increase": increase}
            for (seed, repeat), members in runs.items()
            for (group, name), increase in self._increases(members).items()
        ]
        return pd.DataFrame(rows)

    def _increases(self, members: list[tuple[PlannedFit, Outcome]]) -> dict[tuple[str, str], float]:
        truth = self.contest.rows.y[np.concatenate([fit.fold.kept for fit, _ in members])]
        scored = ~np.isnan(truth)

        def loss(predicted: Array) -> float:
            return self.contest.kind.loss(truth[scored], predicted[scored])

        shuffled = [{(each.kind, each.name): each.values for each in outcome.shuffled} for _, outcome in members]
        clean = [outcome.clean.value for _, outcome in members]
        increases: dict[tuple[str, str], float] = {}
        for subject in dict.fromkeys(subject for of_fold in shuffled for subject in of_fold):
            # Each is draws × rows. A fold whose model does not see the subject predicts as it did.
            parts = [of_fold.get(subject, own[None]) for of_fold, own in zip(shuffled, clean, strict=True)]
            count = max(map(len, parts))
            draws = np.hstack([np.broadcast_to(part, (count, part.shape[1])) for part in parts])
            increases[subject] = float(np.mean([loss(draw) for draw in draws])) - loss(np.concatenate(clean))
        return increases

    @cached_property
    def _clean(self) -> pd.DataFrame:
        frame = self._frame([outcome.clean for outcome in self.outcomes])
        if self.contender.split.common.inspect:
            frame[UNINSPECTED] = np.concatenate([outcome.noisy[-1].value for outcome in self.outcomes])
        return frame

    def _frame(self, predictions: Sequence[Prediction]) -> pd.DataFrame:
        return prediction_frame(self.contender.names, self.contest, self.fits, predictions)


def prediction_frame(
    names: Mapping[str, str], contest: Contest, fits: Sequence[PlannedFit], predictions: Sequence[Prediction]
) -> pd.DataFrame:
    """Each fit's predictions of the rows that its fold keeps, beside their labels."""
    parts = [columns(prediction) for prediction in predictions]
    predicted = {
        name: np.concatenate([part.get(name, np.full(len(part["y_pred"]), np.nan)) for part in parts], dtype=float)
        for name in dict.fromkeys(["y_pred", "y_low", "y_high", *parts[0]])
    }

    def described(kept: Array) -> dict[str, Any]:
        window = np.full(len(kept), np.nan) if contest.window is None else contest.window[kept]
        return {
            "recording": contest.frame["recording"].array[kept],
            "window": pd.array(window, "Int64"),
            "case": contest.frame["case"].array[kept],
            "tool": contest.frame["tool"].array[kept],
            "order": contest.rows.order[kept],
            "y_true": contest.rows.y[kept],
        }

    return frame_of(names, contest, fits, [fit.fold.kept for fit in fits], described, predicted)


def frame_of(
    names: Mapping[str, str],
    contest: Contest,
    fits: Sequence[PlannedFit],
    rows: Sequence[Array],
    described: Callable[[Array], Mapping[str, Any]],
    own: Mapping[str, Array],
) -> pd.DataFrame:
    """Each fit's `rows`: which fit they are from, the columns that are `described`, and a method's `own`.

    All but the last are the same for a table's methods. They are made once, since their text is most of the memory.
    """
    positions, sizes = np.concatenate(rows), [len(each) for each in rows]

    def shared() -> dict[str, Any]:
        return {
            **{column: _repeated(names[column], len(positions)) for column in TABLE_KEY},
            "method": None,
            "seed": np.repeat([fit.seed for fit in fits], sizes),
            "repeat": np.repeat([fit.fold.repeat for fit in fits], sizes),
            "fold": pd.Index([fit.fold.name for fit in fits]).repeat(sizes),
            **described(positions),
        }

    key = (described.__qualname__, digest(positions, [fit.seed for fit in fits]))
    method = _repeated(names["method"], len(positions))
    return pd.DataFrame({**contest.rows.once(key, shared), "method": method, **own}, copy=False)


def having(frame: pd.DataFrame, column: str) -> pd.DataFrame:
    """The rows with a value in this column. Where all have one, nothing is copied."""
    return frame[frame[column].notna()] if frame[column].hasnans else frame


def _repeated(text: str, count: int) -> pd.Index:
    return pd.Index([text]).repeat(count)


def fold_sizes(key: tuple[str, ...], contest: Contest) -> pd.DataFrame:
    """How many rows each tool gives to each side of each fold."""
    code, tools = contest.frame["tool"].factorize()
    train = np.array([np.bincount(code[fold.train], minlength=len(tools)) for fold in contest.folds])
    test = np.array([np.bincount(code[fold.test], minlength=len(tools)) for fold in contest.folds])
    fold, tool = np.nonzero(train + test)
    return pd.DataFrame(
        {
            **dict(zip(TABLE_KEY, key, strict=True)),
            "repeat": np.array([each.repeat for each in contest.folds])[fold],
            "fold": pd.Index([each.name for each in contest.folds])[fold],
            "tool": tools[tool],
            "train": train[fold, tool],
            "test": test[fold, tool],
        }
    )
