"""Two failures that a good RMSE can hide: never reaching the wear limit, and giving a tool less life than it had."""

from dataclasses import dataclass

from .table import Table


@dataclass(frozen=True)
class Misses:
    """Of the tools whose measured wear passed the limit, those on which a method's prediction never reached it."""

    never_reached: float  # a mean over seeds and repeats
    passed: int


def limit_misses(table: Table) -> dict[str, Misses]:
    """For a table that predicts wear itself. The replay has every recording; without one, the scored rows serve."""
    limit = table.data.limit
    if limit is None or not table.kind.from_wear or table.kind.is_classification or not table.scored:
        return {}
    rows = table.replay if len(table.replay) else table.predictions.rename(columns={"y_true": "wear"})
    runs = ["method", "seed", "repeat"]
    highest = rows.groupby([*runs, "tool"])[["wear", "y_pred"]].max()
    missed = highest.loc[highest["wear"] >= limit, "y_pred"] < limit
    counts = missed.groupby(runs).agg(["sum", "size"]).groupby("method").mean()
    return {
        method: Misses(counts.loc[method, "sum"], round(counts.loc[method, "size"]))
        for method in table.scored
        if method in counts.index
    }


def shortfalls(table: Table) -> dict[str, float]:
    """Each method's share of the unscored rows of censored tools with less life predicted than was then seen."""
    rows = table.censored
    if rows.empty:
        return {}
    return dict((rows["y_pred"] < rows["at_least"]).groupby(rows["method"]).mean())
