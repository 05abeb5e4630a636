"""The same methods under each split, from the loosest to the strictest."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...scoring.standings import Standings
from ..text import words
from ..text.findings import by_problem
from .charts import category, slopes
from .figure import Figure

LINES = " | "  # parts the lines of a step's name
CAPTION = (
    "The same methods on the same data, from the loosest split to the strictest. Only a split that is not leaky says "
    "what to expect of a new tool. The black and grey lines are the baselines, which read no sensor."
)
SHORT = {
    "windows": "same recordings",
    "recordings": "same tools",
    "cases": "same tools",
    "later recordings": "later recordings",
}


def splits(every: Sequence[Standings]) -> Iterator[Figure]:
    for problem in by_problem(each for each in every if not each.table.record.variant_of):
        if len(problem) < 2:
            continue
        methods = dict.fromkeys(method for standings in reversed(problem) for method in standings.methods)
        series = {
            method: [each.methods[method].score.value if method in each.methods else np.nan for each in problem]
            for method in methods
        }
        steps = [
            words.split_label(each.table) + LINES + SHORT.get(each.table.record.holds_out, words.tested_on(each.table))
            for each in problem
        ]
        x = category("step", axis={"labelAngle": 0, "labelExpr": f"split(datum.label, '{LINES}')"})
        longest = max(len(line) for step in steps for line in step.split(LINES))
        chart = {**slopes(problem, series, steps, x), "width": {"step": max(130, 7 * longest)}}
        title = "The leakage gap" if problem[0].table.record.leaky else "Scores by split"
        yield Figure(title, words.problem_label(problem[0].table), CAPTION, chart)
