"""Labels on which any score would be wrong."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ...errors import BenchError
from ..wear import jumps_in
from ..wording import counted, some

if TYPE_CHECKING:
    import pandas as pd

NINES = re.compile(r"-1|-9|-?9\.?9[9.]*")
THOUSANDFOLD = (150, 7000)  # between two groups of tools, allowing for their own differences
CLEAR_GAP = 20  # between the groups' nearest members
ABSURD = 100  # times the median


def refuse_bad_labels(table: pd.DataFrame) -> None:
    """Raise where wear or life left holds a placeholder, or wear is in two units."""
    for column, noun in {"wear": "wear", "rul": "life left"}.items():
        _refuse_placeholders(table[table[column].notna()], column, noun)
    _refuse_dips(table[table["wear"].notna() & table["order"].notna()])
    worn = table[table["wear"] > 0]
    _refuse_tools_in_other_units(worn)
    _refuse_rows_in_other_units(worn)


def _refuse_placeholders(table: pd.DataFrame, column: str, noun: str) -> None:
    """A number such as 999 or -1 that lies far outside the others."""
    values = table[column]
    for code in {values.min(), values.max()}:
        is_code = values == code
        others = values.mask(is_code)
        if not NINES.fullmatch(f"{code:.12g}") or others.isna().all():
            continue
        if code < 0:
            # Whole numbers may well pass through 0 to -1.
            apart = others.min() >= 0 and (code < -1 or others.min() > 0 or others.max() < 5)
        else:
            own_most = others.groupby(table["tool"]).transform("max").fillna(others.max())
            apart = (code > 2 * own_most[is_code]).any() and (code > 100 or code > 5 * others.max())
        if apart:
            names = table["recording"][is_code]
            raise BenchError(
                f"The {noun} is {code:g} for {counted(len(names), 'recording')} ({some(names, 3)}), and otherwise "
                f"{others.min():g} to {others.max():g}. That looks like a placeholder, and would be scored as a "
                "measurement. Leave such cells empty."
            )


def _refuse_dips(table: pd.DataFrame) -> None:
    """Wear that falls to next to nothing and comes straight back. A reground tool would wear anew instead."""
    wear, tools = table["wear"], table["tool"]
    is_tiny = wear.abs() <= wear.groupby(tools).cummax() / ABSURD
    others = wear.mask(is_tiny).groupby(tools)
    before, after = others.ffill(), others.bfill()
    dips = is_tiny & (before > wear.groupby(tools).transform("max") / 3) & (after > 0.8 * before)
    if dips.sum() > 1:
        names = table["recording"][dips]
        raise BenchError(
            f"Wear falls to {wear[dips].iloc[0]:g} and comes back in {counted(len(names), 'recording')} "
            f"({some(names, 3)}). Those are placeholders for wear that was not measured, or are in another unit. "
            "Leave their cells empty, or convert them."
        )


def _refuse_tools_in_other_units(worn: pd.DataFrame) -> None:
    typical = worn.groupby("tool")["wear"].median().sort_values()
    jumps = jumps_in(typical)
    if not (jumps >= CLEAR_GAP).any():
        return
    above = jumps.argmax() + 1
    small, large = typical.iloc[:above], typical.iloc[above:]
    low = worn["wear"][worn["tool"].isin(small.index)]
    thousandfold = THOUSANDFOLD[0] <= large.median() / small.median() <= THOUSANDFOLD[1]
    # A tool that is hardly worn has a few steps of the others' last decimal, where one in mm has finer ones.
    if thousandfold and (low.nunique() >= 3 or large.min() > 10):
        raise BenchError(
            f"Wear seems to be in two units, such as µm and mm: it is about {large.median():.3g} in "
            f"{some(large.index)}, and {small.median():.3g} in {some(small.index)}. Convert all tools to one unit."
        )


def _refuse_rows_in_other_units(worn: pd.DataFrame) -> None:
    rising = worn["wear"].sort_values()
    jumps = jumps_in(rising)
    clear = (jumps >= CLEAR_GAP).nonzero()[0]
    if not len(clear):
        return
    small, large = rising.iloc[: clear[-1] + 1], rising.iloc[clear[-1] + 1 :]
    # A few tiny values are just new tools.
    if len(small) >= max(len(rising) / 4, 5) and large.median() > ABSURD * small.median():
        names = worn["recording"][large.index.sort_values()]
        raise BenchError(
            f"Wear is {large.min():g} or more for {counted(len(large), 'recording')} ({some(names, 3)}), and at most "
            f"{small.max():g} for the others. Those are in another unit, such as µm among mm, or are placeholders. "
            "Convert them, or leave their cells empty."
        )
