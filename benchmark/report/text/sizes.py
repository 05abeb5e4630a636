"""What more training tools would gain."""

from collections.abc import Iterator

import numpy as np

from ...data.wording import counted
from ...scoring.standings import Duel
from ...scoring.training_sizes import TrainingSizes
from . import words
from .columns import Sheet, figures, names


def sizes_subject(sizes: TrainingSizes) -> str:
    table = sizes.largest.table
    split = table.record.variant_of or table.record.split
    if table.record.inspect:
        split += f", inspect={table.record.inspect}"
    return f"{words.problem_label(table)} · {split}{' (LEAKY)' if table.record.leaky else ''}"


def scores_by_size(sizes: TrainingSizes) -> dict[str, list[float]]:
    every = list(sizes.by_tools.values())
    methods = dict.fromkeys(method for standings in reversed(every) for method in standings.methods)
    return {
        method: [each.methods[method].score.value if method in each.methods else np.nan for each in every]
        for method in methods
    }


def sizes_sheet(sizes: TrainingSizes) -> Sheet:
    table = sizes.largest.table
    scores = scores_by_size(sizes)
    columns = [names(words.method_label(table, method) for method in scores)]
    for tools, own in zip(sizes.by_tools, zip(*scores.values(), strict=True), strict=True):
        columns.append(figures(counted(tools, "tool"), own, words.decimals_of(sizes.largest)))
    what = f"{words.metric_label(table)} against the number of training tools"
    caption = f"{what}, in the data set {words.dataset_label(table.record.dataset, table.data)}."
    return Sheet(what, sizes_subject(sizes), caption, columns, leaky=bool(table.record.leaky))


def sizes_sentences(sizes: TrainingSizes) -> Iterator[str]:
    """The curve of the leader with the most tools. Where that is a baseline, also that of the best other method."""
    every = sizes.by_tools.values()
    shared = [method for method in sizes.largest.fair if all(method in each.methods for each in every)]
    learners = [method for method in shared if not sizes.largest.table.entries[method].baseline]
    for method in dict.fromkeys([*shared[:1], *learners[:1]]):
        steps = words.listing(f"{words.score(each, method)} with {tools}" for tools, each in sizes.by_tools.items())
        yield f"Would more training tools help {method}? It scores {steps}. {_last_step(sizes, method)}".strip()


def _last_step(sizes: TrainingSizes, method: str) -> str:
    (fewer, before), (most, after) = list(sizes.by_tools.items())[-2:]
    if before.table.tools != after.table.tools or not after.testable:
        return ""
    duel = Duel.of(after.methods[method].totals, before.methods[method].totals, after.table.blocks)
    gain = "still gains clearly" if duel.verdict == "better" else "shows no clear gain"
    return f"From {fewer} to {most} tools it {gain}."
