"""How numbers, lists and tables are named, the same in every output."""

from collections.abc import Iterable

import numpy as np

from ..scoring.standings import Standings
from ..scoring.table import Table

METRIC_NAMES = {
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "macro_f1": "macro-F1",
    "auroc": "AUROC",
    "severe_miss": "severe miss",
}


def printable(text: str) -> str:
    """One line without control characters, which a terminal would obey and XML forbids."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def number(value: float, decimals: int = 3, *, signed: bool = False) -> str:
    if not np.isfinite(value):
        return ""
    return f"{value:{'+' if signed else ''}z{'.2e' if abs(value) >= 1e6 else f'.{decimals}f'}}"


def decimals_for(value: float) -> int:
    """The decimals that show three significant digits."""
    return int(np.clip(2 - np.floor(np.log10(value)), 0, 9)) if 0 < value < np.inf else 3


def decimals_of(standings: Standings) -> int:
    """The decimals of a table's ranking metric."""
    if standings.table.task != "wear" or not standings.methods:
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


def metric_label(table: Table) -> str:
    return with_unit(METRIC_NAMES[table.metric], table)


def dataset_label(table: Table) -> str:
    return f"{table.dataset} (simulated)" if table.data["simulated"] else table.dataset


def split_label(table: Table) -> str:
    return f"{table.split} (LEAKY)" if table.leaky else table.split


def table_label(table: Table) -> str:
    return f"{dataset_label(table)} · {table.task} · {split_label(table)}"


def tested_on(table: Table) -> str:
    """What the folds show the test rows to be."""
    if table.leaky:
        return "tools seen in training"
    if not table.unseen:
        return "later recordings of known tools"
    return "unseen conditions" if table.split.startswith("loco") and "by=condition" in table.split else "unseen tools"
