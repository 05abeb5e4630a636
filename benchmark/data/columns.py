"""The standard columns of a data set's table, and how those that a table lacks are derived from the others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import BenchError, did_you_mean
from .names import as_text

if TYPE_CHECKING:
    import pandas as pd

STANDARD_COLUMNS = (
    "recording", "tool", "case", "condition", "capture", "order", "clock", "wear", "label",
    "rul", "failed", "official", "raw_clock",
)  # fmt: skip
OFFICIAL_PARTS = ("train", "test", "scored")


def completed(table: pd.DataFrame, settings: Sequence[str]) -> pd.DataFrame:
    """The table with every standard column, and then its own."""
    import pandas as pd

    if table.empty:
        raise BenchError("The data set has no recordings.")
    for name in ("tool", *settings):
        if name not in table:
            raise BenchError(f'The table has no column "{name}".{did_you_mean(name, map(str, table))}')

    def text(name: str, default: Any) -> pd.Series:
        return as_text(table[name]) if name in table else pd.Series(default, index=table.index, dtype=str)

    def number(name: str, default: Any) -> pd.Series:
        if name not in table:
            return pd.Series(default, index=table.index, dtype=float)
        try:
            return table[name].astype(float)
        except (TypeError, ValueError) as error:
            raise BenchError(f'The column "{name}" must hold numbers ({error}). Mend it, or rename it.') from error

    tool = text("tool", "")
    condition = text("condition", _conditions(table, settings, tool))
    has_one_condition = condition.groupby(tool).transform("nunique") == 1
    order = number("order", number("clock", np.nan))
    clock = number("clock", order)
    place_in_life = order.groupby(tool).rank(method="first", na_option="top")
    recording = text("recording", tool + "/" + place_in_life.astype(int).astype(str))
    standard = pd.DataFrame(
        {
            "recording": recording,
            "tool": tool,
            "case": text("case", tool.where(has_one_condition, tool + " " + condition)),
            "condition": condition,
            "capture": text("capture", recording),
            "order": order,
            "clock": clock,
            "wear": number("wear", np.nan),
            "label": text("label", ""),
            "rul": number("rul", np.nan),
            "failed": number("failed", np.nan),
            "official": text("official", ""),
            "raw_clock": clock,
        }
    )
    _refuse_bad_rows(standard)
    return pd.concat([standard, table.drop(columns=list(standard), errors="ignore")], axis=1)


def _conditions(table: pd.DataFrame, settings: Sequence[str], tool: pd.Series) -> list[str] | str:
    """Each row's settings in words, such as "feed=0.1 depth=2"."""
    if not settings:
        return "all"
    described = [f"{name}=" + _of_tool(as_text(table[name]), tool) for name in settings]
    return [" ".join(row) for row in zip(*described, strict=True)]


def _of_tool(setting: pd.Series, tool: pd.Series) -> pd.Series:
    """A tool's only value stands in its empty cells, or each would make another case of that tool."""
    known = setting.where(setting != "").groupby(tool)
    return setting.mask(known.transform("nunique") == 1, known.transform("first"))


def _refuse_bad_rows(table: pd.DataFrame) -> None:
    rename = "If that column means something else, rename it."
    is_flag = table["failed"].fillna(0).isin([0, 1])
    is_part = table["official"].isin(["", *OFFICIAL_PARTS])
    problems = {
        "has no tool.": table["tool"] == "",
        "has no order, though others have.": table["order"].isna() & table["order"].notna().any(),
        "has no clock, though others have.": table["clock"].isna() & table["clock"].notna().any(),
        "has infinite wear.": np.isinf(table["wear"]),
        "has infinite life left.": np.isinf(table["rul"]),
        f"has a value of failed that is neither true nor false. {rename}": ~is_flag,
        f"has a value of official other than {', '.join(OFFICIAL_PARTS)}. {rename}": ~is_part,
        "is listed twice.": table["recording"].duplicated(),
    }
    for problem, rows in problems.items():
        if rows.any():
            raise BenchError(f'Recording "{table["recording"][rows].iloc[0]}" {problem}')
