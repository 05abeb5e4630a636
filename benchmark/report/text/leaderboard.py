"""A table's leaderboard as text."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...data.wording import counted
from ...records import EntryRecord
from ...scoring.frames import EVERY_METRIC, OF_LIFE, metric_values
from ...scoring.intervals import Estimate
from ...scoring.lives import shortfalls
from ...scoring.standings import Standings
from ...scoring.table import Table
from . import glossary, words
from .columns import DETAIL, ESSENTIAL, USEFUL, Sheet, TextColumn, figures, filled, names, shares
from .notes import STAR, notes_of, suspicions

LEVELS = dict.fromkeys(("precision", "recall", "kappa", "auroc"), DETAIL) | dict.fromkeys(OF_LIFE, ESSENTIAL)
MARKS = (
    "LEAKY: this row has a leak of its own. Not audited: its predictions were made elsewhere. Developed here: the "
    "method or its features were designed on this data set, so expect less of it on others. Plugin: it ran in place "
    "of a built-in. Run here: the other rows of its table are published ones."
)


def leaderboard_sheet(standings: Standings) -> Sheet:
    table = standings.table
    folds = f", in {counted(fold_count(table), 'fold')}" if standings.methods else ""
    caption = f"Scores for predicting {words.about(table)}{folds}."
    if table.record.leaky:
        caption += " The split is leaky."
    if not standings.methods:
        return Sheet("", words.table_label(table), caption, [], leaky=bool(table.record.leaky))
    columns = [*_scores(standings), *_effort(standings), *_metrics(standings), *_stability_and_cost(standings)]
    return Sheet(
        "",
        words.table_label(table),
        caption,
        filled(columns),
        list(notes_of(standings)),
        [method in standings.best_group for method in standings.methods],
        bool(table.record.leaky),
    )


def fold_count(table: Table) -> int:
    rows = table.layout
    return len(np.unique(rows.fold[rows.runs[0]]))


def _scores(standings: Standings) -> Iterator[TextColumn]:
    table = standings.table
    ranked = standings.methods.values()
    decimals = words.decimals_of(standings)
    ranks = [f"{each.rank}*" if each.entry.method in standings.best_group else str(each.rank) for each in ranked]
    yield TextColumn("rank", ranks, [each.rank for each in ranked], meaning=f"By the first score. {STAR}")
    yield names(standings.methods)
    scores = [each.score.value for each in ranked]
    yield figures(words.metric_label(table), scores, decimals, meaning=glossary.METRICS[table.kind.metric])
    yield TextColumn(
        "warnings",
        [_warnings(each.entry, suspicions(standings)) for each in ranked],
        meaning="The checks suspect that an input of this row gives the answer away. The table's notes say which.",
    )
    yield TextColumn(
        "95% interval",
        [words.interval(each.score, decimals) for each in ranked],
        [each.score.low for each in ranked],
        meaning="Where the score may lie on other tools like these.",
    )
    yield TextColumn("note", [", ".join(_marks(table, each.entry)) for each in ranked], meaning=MARKS)
    if not standings.testable:
        for index, tool in enumerate(table.tools):
            title = f"errors on {tool}" if table.kind.is_classification else f"on {tool}"
            yield figures(title, [each.totals.tool_errors[index] for each in ranked], decimals)
    if table.baseline:
        yield from _against(standings, table.baseline)


def _warnings(entry: EntryRecord, every: Sequence[str]) -> str:
    if not entry.warnings:
        return ""
    if len(every) == 1:
        return "suspected leak"
    return "suspected leak " + ", ".join(str(every.index(warning) + 1) for warning in entry.warnings)


def _marks(table: Table, entry: EntryRecord) -> Iterator[str]:
    if table.is_joined and not entry.reference:
        yield words.RUN_HERE
    if not table.is_fair(entry.method):
        yield "LEAKY"
    if not entry.audited:
        yield "not audited"
    if entry.developed_here:
        yield "developed here"
    if entry.hides:
        yield "plugin"


def _against(standings: Standings, baseline: str) -> Iterator[TextColumn]:
    duels = list(map(standings.duels_with(baseline).get, standings.methods))
    gaps = [duel.difference if duel else Estimate(np.nan) for duel in duels]
    yield TextColumn(f"vs {baseline}", [duel.verdict if duel else "" for duel in duels], meaning=glossary.VERDICT)
    yield TextColumn(
        f"minus {baseline}",
        [words.difference(gap, words.decimals_of(standings)) for gap in gaps],
        [gap.value for gap in gaps],
        DETAIL,
        "The row's score less the baseline's, with the 95% interval that gives the verdict.",
    )
    yield TextColumn(
        "won–tied–lost",
        [f"{duel.wins}–{duel.ties}–{duel.losses}" if duel else "" for duel in duels],
        [duel.wins - duel.losses if duel else np.nan for duel in duels],
        DETAIL,
        "The tools on which the row's error was below, equal to and above the baseline's.",
    )


def _effort(standings: Standings) -> Iterator[TextColumn]:
    entries = [standing.entry for standing in standings.methods.values()]
    trials = [entry.trials if entry.audited else np.nan for entry in entries]
    seeds = [entry.seeds if entry.audited else np.nan for entry in entries]
    yield figures("trials", trials, 0, meaning="The most settings that tuning tried in each fold. 0 is untuned.")
    yield figures("seeds", seeds, 0, meaning="How often each fold was trained, from different random starts.")
    if len({entry.budget for entry in entries}) > 1:
        yield TextColumn("budget", [entry.budget for entry in entries])
    yield TextColumn(
        "inputs",
        ["+".join(entry.inputs) or "none" if entry.audited else "unknown" for entry in entries],
        level=USEFUL,
        meaning="What it saw: the sensors, the machine's settings, the tool's age (clock), or its earlier recordings "
        "(history).",
    )


def _metrics(standings: Standings) -> Iterator[TextColumn]:
    table = standings.table
    values: list[Mapping[str, float]] = [metric_values(standing) for standing in standings.methods.values()]
    of_plugins = {name for standing in standings.methods.values() for name in standing.entry.metrics}
    for name in dict.fromkeys([*EVERY_METRIC, *sorted({name for own in values for name in own})]):
        own = [each.get(name, np.nan) for each in values]
        if name in of_plugins or name not in EVERY_METRIC:
            yield figures(name, own, 3, USEFUL, glossary.OF_PLUGIN)
        elif name != table.kind.metric:
            level = LEVELS.get(name, USEFUL)
            title = words.METRIC_NAMES.get(name, name)
            yield figures(title, own, words.decimals_of(standings, name), level, glossary.METRICS[name])
    misses = list(map(standings.limit_misses.get, standings.methods))
    yield TextColumn(
        "never reached limit",
        [f"{words.mean_count(each.never_reached)} of {each.passed}" if each else "" for each in misses],
        [each.never_reached if each else np.nan for each in misses],
        USEFUL,
        "Of the tools whose wear passed the limit, those on which no prediction ever reached it.",
    )
    short = shortfalls(table)
    yield shares(
        "fell short",
        [short.get(method, np.nan) for method in standings.methods],
        USEFUL if table.is_joined else ESSENTIAL,  # a published row has none
        "On tools that never reached their end, the share of rows with less life predicted than the tool then had.",
    )


def _stability_and_cost(standings: Standings) -> Iterator[TextColumn]:
    ranked = standings.methods.values()
    decimals = words.decimals_of(standings)
    spread = "The standard deviation of the first score between training seeds, or between draws of the folds."
    yield figures("SD over seeds", [each.seed_sd for each in ranked], decimals, USEFUL, spread)
    yield figures("SD over repeats", [each.repeat_sd for each in ranked], decimals, USEFUL, spread)
    costs = [standings.costs[method] for method in standings.methods]
    yield figures("fit (s)", [cost.fit_seconds for cost in costs], 2, USEFUL, "One fold's training, tuning included.")
    predicting = "Predicting one row, with its features or pictures."
    yield figures("predict (ms)", [cost.predict_ms for cost in costs], 2, USEFUL, predicting)
    yield TextColumn(
        "parameters",
        ["" if np.isnan(cost.parameters) else f"{cost.parameters:,}" for cost in costs],
        [cost.parameters for cost in costs],
        USEFUL,
        "The weights of a network, in the first fold.",
    )
