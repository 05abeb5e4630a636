"""Where each tool's life ends, and how much of it is left at each recording."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array
from .wear import reaches
from .wording import quantity

if TYPE_CHECKING:
    import pandas as pd

FEWEST_ENDS = 2  # one to learn from, and one to test on


def has_end(table: pd.DataFrame, limit: float | None) -> bool:
    return limit is not None or bool(table[["rul", "failed"]].notna().any(axis=None))


def find_ends(table: pd.DataFrame, limit: float | None) -> pd.DataFrame:
    """See `Dataset.ends`."""
    import pandas as pd

    tools = table["tool"]
    last = table["clock"].groupby(tools, sort=False).max()
    failed = table["failed"].groupby(tools).max().reindex(last.index)
    given = _given_ends(table).reindex(last.index)
    ways = {
        "given": given.where(failed != 0),
        "failed": last.where((failed == 1) & given.isna()),
        "worn": _worn_out(table, limit).reindex(last.index),
    }
    end = pd.DataFrame(ways).min(axis=1)
    reached = end.notna()

    # Under a limit, a tool may have passed it unseen after its last measurement.
    witnessed = table["wear"].notna() if limit is not None else table["clock"].notna()
    survived = table["clock"].where(witnessed).groupby(tools).max().reindex(last.index)
    survived = given.fillna(survived)

    longest_step = table["clock"].groupby(tools).diff().groupby(tools).max().reindex(last.index).fillna(0)
    return pd.DataFrame(
        {
            "end": end.fillna(last),
            "reached": reached,
            "recorded": reached & (end <= last + longest_step),
            "last": last,
            "at_least": end.fillna(survived),
        }
    )


def life_left(table: pd.DataFrame, limit: float | None, cap: float | None) -> tuple[Array, Array]:
    """See `Dataset.life_left`."""
    ends = find_ends(table, limit).loc[table["tool"]]
    reached = ends["reached"].to_numpy()
    left = ends["at_least"].to_numpy() - table["clock"].to_numpy()

    # Life that is given stands as it is, even in another unit than the clock's, unless wear ended it sooner.
    by_column = (ends["at_least"] == _given_ends(table).reindex(ends.index)).to_numpy()
    left = np.where(by_column, table["rul"], left)
    left[left < 0] = np.nan

    known = reached
    if cap is not None:
        known = reached | (left >= cap)
        left = np.minimum(left, cap)
    return np.where(known, left, np.nan), np.where(known, np.nan, left)


def obstacle(table: pd.DataFrame, limit: float | None, unit: str) -> str:
    """See `Dataset.why_no_life`."""
    if not has_end(table, limit):
        return (
            "The data set does not say where life ends. Give a wear limit (`limit: 0.3` in the card, or "
            "`:limit=0.3` after its name), or `failed: true`, or the column of life left as `rul` under columns."
        )
    if table["order"].isna().any():
        return (
            "Remaining life needs each tool's recordings in order. Name the cut number as `order` under the card's "
            "columns, or write `order: row` if the rows are in order."
        )
    ends = find_ends(table, limit)
    ended = int(ends["reached"].sum())
    if ended >= FEWEST_ENDS:
        return ""
    how_many = "Only one tool" if ended else "No tool"
    most_worn = table["wear"].groupby(table["tool"]).max().dropna()
    if limit is None or len(most_worn) < FEWEST_ENDS:
        return (
            f"{how_many} of {len(ends):,} reached the end of its life, and at least {FEWEST_ENDS} must. Run more "
            "tools to their end, or give measured wear and a `limit` that they reach."
        )
    lower = most_worn.quantile(1 / 3, interpolation="lower")
    return (
        f"{how_many} reaches the limit of {quantity(limit, unit)}, and at least {FEWEST_ENDS} must. The most wear is "
        f"{quantity(most_worn.max(), unit)}. Lower the limit: {(most_worn >= lower).sum():,} of the {len(ends):,} "
        f"tools reach limit={lower:.10g}. Or run more tools to their end."
    )


def _given_ends(table: pd.DataFrame) -> pd.Series:
    """From each tool's last recording with life left, since earlier values may have been capped."""
    given = table[table["rul"] >= 0]
    return (given["clock"] + given["rul"]).groupby(given["tool"]).last()


def _worn_out(table: pd.DataFrame, limit: float | None) -> pd.Series:
    """When each tool's wear first reached the limit, between the measurements on either side."""
    if limit is None:
        return table["clock"].iloc[:0]
    measured = table.loc[table["wear"].notna(), ["tool", "clock", "wear"]]
    before = measured.groupby("tool").shift()
    worn = measured[reaches(measured["wear"].to_numpy(), limit)].drop_duplicates("tool")
    before = before.loc[worn.index]
    overshoot = ((worn["wear"] - limit) / (worn["wear"] - before["wear"])).clip(lower=0)
    time_over = (overshoot * (worn["clock"] - before["clock"])).fillna(0)  # 0 where the first measurement is over
    return (worn["clock"] - time_over).set_axis(worn["tool"])
