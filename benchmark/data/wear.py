"""What wear labels show by themselves: a state, and whether they were measured."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array
from .wording import quantity

if TYPE_CHECKING:
    import pandas as pd

MARGIN = 1 - 1e-9  # without it, wear of 0.2 that was interpolated or converted from µm could land just below 0.2
ON_A_LINE = 0.02  # the bend, as a share of the step, that still counts as straight
MOST_ROUNDING = 0.21  # of a step
FEWEST_BENDS = 12  # with fewer, measurements lie on a line by chance
FEWEST_SPLINE_BENDS = 60
MOST_STAIRS = 0.6  # of the steps between labels: a measurement of every second recording gives half
SMALLEST_STAIR = 2.5  # in the labels' last decimal: slow wear that was merely rounded rises by one at a time


def reaches(wear: Array, limit: float) -> Array:
    return wear >= limit * MARGIN


def wear_states(wear: Array, thresholds: Sequence[float]) -> Array:
    """The state index of each wear value, as floats; NaN stays NaN."""
    edges = np.asarray(thresholds) * MARGIN
    return np.where(np.isnan(wear), np.nan, np.digitize(wear, edges))


def one_state(wear: Array, thresholds: Sequence[float], unit: str) -> str:
    """See `Dataset.why_one_state`."""
    if not thresholds or len(np.unique(wear_states(wear, thresholds))) != 1:
        return ""
    edges = ", ".join(f"{edge:g}" for edge in thresholds)
    return (
        f"The state thresholds ({edges}) leave only one class, since wear runs from {wear.min():g} to "
        f"{quantity(wear.max(), unit)}. Check that both are in the same unit, and give thresholds within that range."
    )


def jumps_in(rising: pd.Series) -> Array:
    """Each value over the one before it, from the second on."""
    return np.asarray(rising / rising.shift())[1:]


def measurements(table: pd.DataFrame) -> pd.DataFrame:
    """The tool, order, clock and wear of each measurement that has a place in its tool's life."""
    measured = table[["recording", "tool", "order", "clock", "wear"]].dropna()
    return measured.drop_duplicates(["tool", "order"])


def looks_interpolated(table: pd.DataFrame) -> bool:
    return share_on_a_line(table) > 0.5 or _on_a_spline(table) or _on_stairs(table)


def _on_stairs(table: pd.DataFrame) -> bool:
    """Each measurement was copied to the recordings before or after it."""
    measured = measurements(table)
    steps = measured["wear"].groupby(measured["tool"]).diff().dropna().abs().round(9)
    stairs = steps[steps > 0]
    if len(steps) < FEWEST_BENDS or stairs.empty or len(stairs) > MOST_STAIRS * len(steps):
        return False
    return bool(stairs.median() > SMALLEST_STAIR * _last_decimal(measured["wear"]))


def _last_decimal(wear: pd.Series) -> float:
    return float(np.diff(np.unique(wear.round(9))).min(initial=np.inf))


def _on_a_spline(table: pd.DataFrame) -> bool:
    """Measured labels bend to and fro at each row, and a formula's hardly ever. A spline turns every few rows."""
    measured = measurements(table)
    tools = measured["tool"]
    bends = measured["wear"].groupby(tools).diff().groupby(tools).diff().round(9)
    turns = bends * bends.groupby(tools).shift()
    onward, back = (turns > 0).sum(), (turns < 0).sum()
    return bool(onward >= FEWEST_SPLINE_BENDS and onward > 1.5 * back and back > 2 * tools.nunique())


def share_on_a_line(table: pd.DataFrame) -> float:
    """The share of the labels that lie on the straight line between their neighbours, by order or by clock."""
    measured = measurements(table)
    tools = measured["tool"]
    inner = int((measured.groupby("tool").size() - 2).clip(lower=0).sum())
    if inner < FEWEST_BENDS:
        return 0.0
    steps = measured[["order", "clock", "wear"]].groupby(tools).diff()
    slopes = steps[["order", "clock"]].rdiv(steps["wear"], axis=0)
    # Labels that were interpolated and then rounded bend by their last decimal. Small steps do so anyway.
    decimal = _last_decimal(measured["wear"])
    rounding = (1.01 * decimal / steps["wear"].abs()).where(lambda share: share <= MOST_ROUNDING, 0)
    allowed = slopes.abs().mul(rounding.clip(lower=ON_A_LINE), axis=0)
    straight = slopes.groupby(tools).diff().abs() < allowed
    return float(straight.groupby(tools).sum().max(axis=1).sum() / inner)
