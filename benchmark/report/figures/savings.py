"""What changing tools by each method saves."""

from collections.abc import Iterator

from ...records import FIXED
from ...scoring.intervals import Estimate
from ...scoring.standings import Standings
from ..text import words
from .charts import quantity, ranges
from .figure import Figure
from .theme import BLUE, FAINT, VERMILION

COLOURS = {"a clear saving": BLUE, "unclear": FAINT, "a clear loss": VERMILION}


def savings(standings: Standings) -> Iterator[Figure]:
    replay = standings.replay
    if replay is None:
        return
    found = {method: replay.saving(method).interval() for method in replay.changes if method != FIXED}
    columns = {
        "method": [words.method_label(standings.table, method) for method in found],
        "low": [saving.low for saving in found.values()],
        "value": [saving.value for saving in found.values()],
        "high": [saving.high for saving in found.values()],
        "kind": list(map(_kind, found.values())),
    }
    scale = {"domain": [-1, 1], "clamp": True}
    x = quantity("value", "saving on the fixed interval (cut off at −100%)", scale=scale, axis={"format": "%"})
    caption = (
        f"The cost of tools for each unit of cutting time, where a late change costs {replay.late_cost:g} tools. Bars "
        "are 95% intervals over tools, each for its method alone."
    )
    yield Figure("Saving in tool changes", words.table_label(standings.table), caption, ranges(columns, x, COLOURS, 0))


def _kind(saving: Estimate) -> str:
    if saving.low > 0:
        return "a clear saving"
    return "a clear loss" if saving.high < 0 else "unclear"
