"""What each method's fits cost."""

from dataclasses import dataclass

import numpy as np

from .table import Table


@dataclass(frozen=True)
class Cost:
    fit_seconds: float = np.nan  # of one fold, tuning included
    predict_ms: float = np.nan  # for one row, with its features or pictures
    parameters: float = np.nan  # of a network, in its first fit


def costs_of(table: Table) -> dict[str, Cost]:
    published = {method: table.entries[method].reference for method in table.tested}
    costs = {method: Cost(**row.costs) if row else Cost() for method, row in published.items()}
    if table.fits.empty:
        return costs
    fits = table.fits.reindex(columns=["fit_seconds", "predict_seconds", "view_seconds", "predicted"]).astype(float)
    means = fits.fillna({"view_seconds": 0}).groupby(table.fits["method"]).mean()
    means["predict_ms"] = 1000 * (means["predict_seconds"] + means["view_seconds"]) / means["predicted"]
    for method, seconds, milliseconds in means[["fit_seconds", "predict_ms"]].itertuples():
        told = table.diagnostics.get(method, [{}])[0].get("parameters")
        costs[method] = Cost(seconds, milliseconds, told if isinstance(told, int) and told > 0 else np.nan)
    return costs
