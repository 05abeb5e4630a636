"""What inspections gain: a table's trained models, scored again without them."""

from dataclasses import dataclass, replace

import numpy as np

from .standings import Duel, Standings
from .tools import ToolTotals


@dataclass(frozen=True)
class Inspected:
    """A method with its inspections, against the same trained models on the same rows without them."""

    without: float
    duel: Duel


def inspection_gains(standings: Standings) -> dict[str, Inspected]:
    table = standings.table
    gains = {}
    for method, standing in standings.methods.items():
        scored = table.scored.get(method)  # a published row has none
        if scored and not np.isnan(scored.y_uninspected).any():
            uninspected = replace(scored, y_pred=scored.y_uninspected.astype(scored.y_pred.dtype))
            without = ToolTotals.of(uninspected, len(table.tools), len(table.classes))
            gains[method] = Inspected(without.score.value, Duel.of(standing.totals, without, table.blocks))
    return gains
