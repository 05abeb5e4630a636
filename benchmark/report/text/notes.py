"""The notes under a leaderboard."""

from collections.abc import Iterator

import numpy as np

from ...data.wording import counted
from ...scoring.frames import EVERY_METRIC
from ...scoring.intervals import FEWEST_TOOLS
from ...scoring.standings import Standings
from ...scoring.table import Table, tested_in
from . import words

UNLIKE = "Not the reference's signals"
STAR = "* marks the best, and those close behind that cannot be told from it, allowing for the number of methods."
ALARMS = ("LEAKY", "Suspected leak", UNLIKE)  # how the notes start that a reader must not miss


def notes_of(standings: Standings) -> Iterator[str]:
    yield from leak_notes(standings)
    yield from unlike_notes(standings.table)
    yield from _size(standings)
    yield from _statistics(standings)
    yield from _origins(standings)
    if standings.table.record.not_replayed:
        yield f"Tool changes were not replayed. {standings.table.record.not_replayed}"


def suspicions(standings: Standings) -> list[str]:
    return list(dict.fromkeys(warning for each in standings.methods.values() for warning in each.entry.warnings))


def leak_notes(standings: Standings) -> Iterator[str]:
    table = standings.table
    if table.record.leaky:
        yield f"{words.LEAKY} The first leak found: {table.record.leak}"
    by_leak: dict[str, list[str]] = {}
    for method in standings.methods:
        if not table.is_fair(method):
            by_leak.setdefault(table.entries[method].leak, []).append(method)
    for leak, methods in by_leak.items():
        yield f"LEAKY: {words.with_verb(methods, 'has', 'have')} a leak, and so no star and no claim. {leak}"
    warnings = suspicions(standings)
    for number, warning in enumerate(warnings, 1):
        methods = [method for method in standings.methods if warning in table.entries[method].warnings]
        name = f"Suspected leak {number}" if len(warnings) > 1 else "Suspected leak"
        yield f"{name}, which may flatter {words.listing(methods, words.MOST_NAMED)}. {warning}"


def unlike_notes(table: Table) -> Iterator[str]:
    if unlike := table.record.unlike_reference:
        yield (
            f"{UNLIKE}: {table.record.dataset} has its folds and labels, but differs in {words.listing(unlike, 6)}. "
            "A gap to a published row may come from that."
        )


def absences(table: Table) -> list[str]:
    """Why methods have no score, with those that share a reason in one sentence."""
    by_reason: dict[tuple[str, str], list[str]] = {}
    for method, entry in table.entries.items():
        if method not in table.tested:
            by_reason.setdefault((entry.status, entry.reason), []).append(method)
    return [f"{status.capitalize()}: {words.listing(names)}. {why}" for (status, why), names in by_reason.items()]


def _size(standings: Standings) -> Iterator[str]:
    record = standings.table.record
    ranked = list(standings.methods.values())
    budgets = words.listing(dict.fromkeys(each.entry.budget for each in ranked))
    size = f"{counted(ranked[0].rows, 'test row')} of {counted(len(standings.table.tools), 'tool')}"
    yield f"{size}, at the {budgets} budget."
    if record.unlabelled:
        yield f"Not scored, since there is no label: {counted(record.unlabelled, 'more row')}."
    if record.passed_over:
        yield f"{counted(record.passed_over, 'more row')} went unscored, as the publisher does not score them."
    if record.inspections:
        yield f"{counted(record.inspections, 'row')} went unscored as inspections, whose wear was revealed."
    if record.kind.from_end and record.censored_tools:
        censored = counted(record.censored_tools, "tested tool")
        yield f"Censored: {censored} had not reached the end of life when last seen."


def _statistics(standings: Standings) -> Iterator[str]:
    table = standings.table
    if not standings.testable:
        own = "error rate" if table.kind.is_classification else "RMSE"
        yield f"Too few tools for intervals or tests, which need {FEWEST_TOOLS}: each tool's own {own} is shown."
    else:
        yield STAR
        yield from _shared_models(table)
    if table.classes:
        rows = next(iter(standings.methods.values())).totals.rows
        shares = rows.sum(axis=(0, 1)) / rows.sum()
        yield (
            f"Chance level: {1 / np.count_nonzero(shares):.3f} macro-F1, by guessing in the classes' proportions; "
            f"{shares.max():.3f} accuracy, by always naming the commonest class."
        )


def _shared_models(table: Table) -> Iterator[str]:
    """Tools that one trained model scored can err together, and are then less evidence than they seem."""
    rows = table.layout
    first = rows.runs[0]
    tool, fold = tested_in(rows.tool[first], rows.fold[first])
    tools = len(np.unique(tool))
    folds = len(np.unique(fold))
    if len(fold) == folds:  # each fold tests one tool
        return
    if len(fold) == tools * folds:
        yield "All tools were scored by the same trained models, so the intervals may be too narrow."
    elif table.blocks is not None:
        yield "Tools in one fold share a trained model; the intervals widen where such tools err together."
    else:
        yield "Some tools were scored by the same trained models, so the intervals may be too narrow."


def _origins(standings: Standings) -> Iterator[str]:
    entries = [standing.entry for standing in standings.methods.values()]
    if standings.table.is_joined:
        yield f"Rows without the note “{words.RUN_HERE}” are published ones, and their times are from another machine."
    if outside := [entry.method for entry in entries if not entry.audited]:
        yield (
            f"Not audited: the predictions of {words.listing(outside)} were made elsewhere, so nothing shows that "
            "they kept to these folds."
        )
    if developed := [entry.method for entry in entries if entry.developed_here]:
        yield development_score(developed)
    hidden = [name for entry in entries for name in entry.hides]
    hidden += [f'metric "{name}"' for entry in entries for name in entry.metrics if name in EVERY_METRIC]
    for name in dict.fromkeys(hidden):
        yield f"A plugin hides the built-in {name}, and ran in its place."


def development_score(methods: list[str]) -> str:
    return (
        f"{words.with_verb(methods, 'was', 'were')} designed, wholly or in part, with this data set in view, so this "
        "is a development score: expect less on other data."
    )
