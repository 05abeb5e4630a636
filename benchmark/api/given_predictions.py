"""Reads predictions that were made elsewhere, in the forms that users have them."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array
from ..data.names import as_text
from ..data.wording import counted, some
from ..errors import BenchError
from ..learning.learner import Prediction

INTERVAL = ["y_low", "y_high"]


def read_prediction(name: str, given: Any, table: pd.DataFrame, classes: tuple[str, ...], scored: Array) -> Prediction:
    """One prediction for each row of the table. Only those at the `scored` positions must be there."""
    try:
        frame = _aligned(given, table)
        lacking = scored[frame.iloc[scored].isna().any(axis=1).to_numpy()]
        if len(lacking):
            first = table["recording"].iloc[lacking[0]]
            raise BenchError(
                f'there is none for {counted(len(lacking), "scored row")}, such as "{first}".'
                " All methods in a table are scored on the same rows, so predict each test row of each fold."
            )
        # So that what stands in the other rows, which are never read, cannot be refused.
        is_scored = np.isin(np.arange(len(frame)), scored)
        frame = frame.iloc[np.where(is_scored, np.arange(len(frame)), scored[0])]
        return _classes(frame, classes) if classes else _numbers(frame)
    except BenchError as error:
        raise BenchError(f'The predictions "{name}": {error}') from None


def _aligned(given: Any, table: pd.DataFrame) -> pd.DataFrame:
    """By position, unless they carry the table's own index in another order, as folds put end to end do."""
    try:
        frame = pd.DataFrame(given if isinstance(given, pd.Series | pd.DataFrame | dict) else np.asarray(given))
    except (ValueError, TypeError) as error:
        raise BenchError("give an array, a Series or a DataFrame, with one row for each row of data.table.") from error
    if len(frame) != len(table):
        raise BenchError(
            f"there are {len(frame):,}, and data.table has {counted(len(table), 'row')}."
            " Give one for each row, with NaN for those that are not scored."
        )
    for index in (table.index, pd.Index(table["recording"])):
        if frame.index.is_unique and frame.index.isin(index).all():
            return frame.loc[index]
    return frame


def _numbers(frame: pd.DataFrame) -> Prediction:
    if frame.shape[1] == 1:
        return Prediction(_finite(frame)[:, 0])
    if set(frame) != {"y_pred", *INTERVAL}:
        raise BenchError(f"there are {frame.shape[1]} columns. Give one, or a DataFrame of y_pred, y_low and y_high.")
    value, low, high = _finite(frame[["y_pred", *INTERVAL]]).T
    if (low > high).any():
        raise BenchError("y_low is above y_high in some rows. Swap the two columns.")
    return Prediction(value, low=low, high=high)


def _classes(frame: pd.DataFrame, classes: tuple[str, ...]) -> Prediction:
    if frame.shape[1] == 1:
        index = _class_indices(frame.iloc[:, 0].infer_objects(), classes)
        return Prediction(index.astype(float), np.eye(len(classes))[index])
    probabilities = _finite(frame[list(classes)] if set(frame) == set(classes) else frame)
    is_shares = (probabilities >= 0).all() and np.allclose(probabilities.sum(axis=1), 1, atol=1e-3)
    if probabilities.shape[1] != len(classes) or not is_shares:
        raise BenchError(f"probabilities must sum to 1, with a column for each of {some(classes, 12)}, in that order.")
    return Prediction.of_classes(probabilities)


def _class_indices(given: pd.Series, classes: tuple[str, ...]) -> Array:
    """From the classes' names or their indices."""
    by_name: Array = pd.Index(classes).get_indexer(as_text(given))
    are_names = bool((by_name >= 0).all())
    are_indices = pd.api.types.is_numeric_dtype(given) and given.astype(float).isin(range(len(classes))).all()
    if are_indices and are_names and (by_name != given).any():
        raise BenchError(f"the numbers could be the names of the classes {some(classes)}, or their indices. Give text.")
    if not (are_names or are_indices):
        raise BenchError(
            f'"{given[by_name < 0].iloc[0]}" is no class. Give the names {some(classes, 12)}, or their indices from 0.'
        )
    return by_name if are_names else np.asarray(given, dtype=int)


def _finite(frame: pd.DataFrame) -> Array:
    try:
        values: Array = frame.to_numpy(float)
    except (ValueError, TypeError) as error:
        raise BenchError(f"they must be numbers ({error}).") from error
    if not np.isfinite(values).all():
        raise BenchError("some are infinite. Give finite numbers.")
    return values
