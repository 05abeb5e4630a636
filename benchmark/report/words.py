"""How numbers, lists and tables are named, the same in every output."""

from collections.abc import Iterable

import numpy as np

from ..scoring.intervals import Estimate
from ..scoring.standings import Standings
from ..scoring.table import Record, Table

METRIC_NAMES = {
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "macro_f1": "macro-F1",
    "auroc": "AUROC",
    "severe_miss": "severe miss",
}
IN_UNIT_OF_WEAR = ("rmse", "mae", "width")


def printable(text: str) -> str:
    """One line without control characters, which a terminal would obey and XML forbids."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def number(value: float, decimals: int = 3, *, signed: bool = False) -> str:
    if not np.isfinite(value):
        return ""
    return f"{value:{'+' if signed else ''}z{'.2e' if abs(value) >= 1e6 else f'.{decimals}f'}}"


def interval(estimate: Estimate, decimals: int, *, signed: bool = False) -> str:
    low, high = (number(limit, decimals, signed=signed) for limit in (estimate.low, estimate.high))
    return f"{low} to {high}" if low and high else ""


def decimals_for(value: float) -> int:
    """The decimals that show three significant digits."""
    return int(np.clip(2 - np.floor(np.log10(value)), 0, 9)) if 0 < value < np.inf else 3


def decimals_of(standings: Standings, metric: str = "") -> int:
    """The decimals of a metric in a table; by default of the one that ranks it."""
    if (metric or standings.table.metric) not in IN_UNIT_OF_WEAR or not standings.methods:
        return 3
    return decimals_for(float(np.median([standing.score.value for standing in standings.methods.values()])))


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def listing(names: Iterable[str], most: int | None = None) -> str:
    """As in "a, b and c", or "a, b and 5 more"."""
    words = list(names)
    if most is not None and len(words) > most + 1:
        words[most:] = [f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def with_unit(name: str, table: Table) -> str:
    return f"{name} ({table.data['unit']})" if table.task == "wear" and table.data["unit"] else name


def metric_label(table: Table, metric: str = "") -> str:
    """A metric's name, with its unit if it has one; by default that of the ranking metric."""
    metric = metric or table.metric
    name = METRIC_NAMES.get(metric, metric)
    return with_unit(name, table) if metric in IN_UNIT_OF_WEAR else name


def dataset_label(name: str, data: Record) -> str:
    return f"{name} (simulated)" if data["simulated"] else name


def problem_label(table: Table) -> str:
    return f"{dataset_label(table.dataset, table.data)} · {table.task}"


def split_label(table: Table) -> str:
    return f"{table.split} (LEAKY)" if table.leaky else table.split


def table_label(table: Table) -> str:
    return f"{problem_label(table)} · {split_label(table)}"


def tested_on(table: Table) -> str:
    """What the folds show the test rows to be."""
    if table.leaky:
        return "tools seen in training"
    if not table.unseen:
        return "later recordings of known tools"
    return "unseen conditions" if table.split.startswith("loco") and "by=condition" in table.split else "unseen tools"
