"""What the options `inspect` and `train` do to any split."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array
from ..errors import NotApplicable

if TYPE_CHECKING:
    import pandas as pd


def inspections(table: pd.DataFrame, every: int) -> Array:
    """Marks every Nth measured recording of each tool. Rows that were cut from one recording count as one."""
    measured = table["wear"].notna()
    if not measured.any():
        raise NotApplicable("An inspection reveals a measured wear, and the data set has none.")
    if table["order"].isna().any():
        raise NotApplicable("Inspections need recordings in order. Name the column under `order:` in the card.")
    rows = table.loc[measured, ["tool", "capture"]]
    captures = rows.drop_duplicates()
    due = captures[(captures.groupby("tool").cumcount() + 1) % every == 0]
    if due.empty:
        most = captures.groupby("tool").size().max()
        raise NotApplicable(f"No tool was measured more than {most} times, so inspect={every} inspects none. Lower it.")
    marks: Array = (measured & table["capture"].isin(due["capture"])).to_numpy()
    return marks


def fewer_tools(train: Array, labelled: Array, tool: Array, count: int, rng: np.random.Generator) -> Array:
    """The training positions of `count` tools, drawn from those that have one among `labelled`.

    With one generator, a larger draw holds every smaller one, so a learning curve shows what further tools add.
    """
    candidates = np.unique(tool[labelled])
    if len(candidates) < count:
        raise NotApplicable(f"A fold has only {len(candidates)} labelled tools to train on. Lower train={count}.")
    drawn: Array = train[np.isin(tool[train], rng.permutation(candidates)[:count])]
    return drawn
