"""Each method's error on each tool."""

from collections.abc import Iterator

import numpy as np

from ...scoring.standings import Standings
from ..text import words
from .charts import heat, titled
from .data import part_shown
from .figure import Figure

MOST_TOOLS = 40


def tool_errors(standings: Standings) -> Iterator[Figure]:
    table = standings.table
    errors = np.array([standing.totals.tool_errors for standing in standings.methods.values()])
    hardest = np.sort(np.argsort(-np.median(errors, axis=0), kind="stable")[:MOST_TOOLS])
    errors = errors[:, hardest]
    darkest = float(np.quantile(errors, 0.95)) or 1.0
    typical = max(float(np.median(errors, axis=1).min()), darkest / 100)  # of the best method
    decimals = 2 if table.kind.is_classification else max(words.decimals_for(typical) - 1, 0)
    labels = np.array([words.number(error, decimals) for error in errors.ravel().tolist()])
    methods = [words.method_label(table, method) for method in standings.methods]
    name = words.tool_error_label(table)
    chart = heat(errors, labels, methods, [table.tools[index] for index in hardest], name, darkest)
    caption = "Darker is worse. A dark column is a tool that no method understands."
    caption += part_shown(len(hardest), len(table.tools), "tools, the hardest,")
    yield Figure(f"{name} on each tool", words.table_label(table), caption, titled(chart, x="tool"))
