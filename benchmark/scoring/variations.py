"""A table's trained models, scored again: with a faulty sensor, and without their inspections."""

from dataclasses import dataclass, replace

import numpy as np

from .standings import Duel, Standings
from .tools import ToolTotals


@dataclass(frozen=True)
class Faulty:
    """The scores when the tested recordings have one fault."""

    fault: str  # "noise", "lost" or "gain"
    snr_db: float
    channel: str  # empty for all
    amount: float  # the factor of a gain
    standings: Standings


def under_faults(standings: Standings) -> list[Faulty]:
    table = standings.table
    if table.noisy.empty:
        return []
    levels = table.noisy.groupby(["fault", "snr_db", "channel", "amount"], sort=False, dropna=False)
    return [
        Faulty(fault, snr_db, channel, amount, Standings.of(replace(table, predictions=rows)))
        for (fault, snr_db, channel, amount), rows in levels
    ]


@dataclass(frozen=True)
class Inspected:
    """A method with its inspections, against the same trained models on the same rows without them."""

    without: float
    duel: Duel


def inspection_gains(standings: Standings) -> dict[str, Inspected]:
    table = standings.table
    gains = {}
    for method, standing in standings.methods.items():
        scored = table.scored[method]
        if not np.isnan(scored.y_uninspected).any():
            uninspected = replace(scored, y_pred=scored.y_uninspected.astype(scored.y_pred.dtype))
            without = ToolTotals.of(uninspected, len(table.tools), len(table.classes))
            gains[method] = Inspected(without.score.value, Duel.of(standing.totals, without, table.blocks))
    return gains
