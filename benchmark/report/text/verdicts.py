"""Sentences on one table: which method leads, whether that is more than chance, and what the sensors are worth."""

from collections.abc import Iterator, Sequence

from ...data.wording import counted
from ...records import EntryRecord
from ...scoring.inspections import inspection_gains
from ...scoring.sensor_sets import TOLERANCE, SensorSets, sensor_sets
from ...scoring.standings import Standings
from . import words
from .notes import development_score


def senses(entry: EntryRecord) -> bool:
    return "sensors" in entry.inputs or "history" in entry.inputs


def table_sentences(standings: Standings) -> list[str]:
    if not standings.fair:
        return []
    first = standings.table.entries[standings.fair[0]]
    return [
        f"{leader(standings)} {_company(standings)}".strip(),
        *([development_score([first.method])] if first.developed_here else []),
        *_against_baselines(standings),
        *(_sensor_set(standings, sets) for sets in sensor_sets(standings)),
        *inspection_sentences(standings),
    ]


def leader(standings: Standings) -> str:
    table = standings.table
    leaders = _leaders(standings)
    first = standings.methods[leaders[0]]
    best = words.score(standings, leaders[0])
    if len(leaders) == 1 and standings.testable:
        best += f" (95% interval {words.interval(first.score, words.decimals_of(standings))})"
    named = words.with_verb((words.method_label(table, method) for method in leaders), "has", "share")
    metric = words.METRIC_NAMES[table.kind.metric]
    if len(standings.fair) < len(standings.methods):
        metric += " of the rows without a leak"
    return words.sentence(f"{words.circumstances(table)}, {named} the best {metric}: {best}")


def _leaders(standings: Standings) -> list[str]:
    rank = standings.methods[standings.fair[0]].rank
    return [method for method in standings.fair if standings.methods[method].rank == rank]


def _company(standings: Standings) -> str:
    leaders = _leaders(standings)
    others = standings.fair[len(leaders) :]
    if not others:
        return ""
    if not standings.testable:
        return f"With {counted(len(standings.table.tools), 'tool')}, no test can say whether that is more than luck."
    subject = "It" if len(leaders) == 1 else "That"
    if close := [method for method in standings.best_group if method in others]:
        return f"{subject} cannot be told from {words.listing(close, words.MOST_NAMED)}."
    unbeaten = [method for method in others if not standings.is_beaten(method)]
    if not unbeaten:
        return f"{subject} is clearly better than every other method."
    rivals = words.listing(unbeaten, words.MOST_NAMED)
    return f"Given the spread over tools and the number of methods, the lead over {rivals} could be luck."


def _against_baselines(standings: Standings) -> Iterator[str]:
    """Sensors without the clock, and sensors with it, answer two different questions."""
    table = standings.table
    sensing = [method for method in standings.fair if senses(table.entries[method])]
    outside = [method for method in standings.fair if not table.entries[method].audited]
    baselines = [method for method in standings.fair if method in (table.clock, table.constant)]
    if not baselines:
        return
    if table.clock in baselines:
        assert table.clock is not None
        timed = [method for method in sensing if "clock" in table.entries[method].inputs]
        alone = [method for method in sensing if method not in timed]
        if alone:
            yield f"Do sensors alone beat the clock? {_answer(standings, alone, table.clock)}"
        if timed:
            yield f"Do sensors add anything to the clock? {_answer(standings, timed, table.clock)}"
        elif alone:
            yield "Do sensors add anything to the clock? Not tested: that takes a method with both, by inputs=all."
    # A clock that does worse than a constant is no hurdle.
    if sensing and baselines[0] == table.constant:
        yield f"Do sensors beat a constant guess? {_answer(standings, sensing, baselines[0])}"
    if outside:
        yield f"Do the outside predictions beat {baselines[0]}? {_answer(standings, outside, baselines[0])}"


def _answer(standings: Standings, methods: Sequence[str], baseline: str) -> str:
    table = standings.table
    better = standings.shown_better(methods, baseline)
    best = (better or methods)[0]
    duel = standings.duel(best, baseline)
    named = words.method_label(table, best)
    figures = (
        f"scores {words.score(standings, best)} against {words.score(standings, baseline)}, and wins on {duel.wins} of "
        f"{counted(len(table.tools), 'tool')}"
    )
    if not standings.testable:
        return f"There are too few tools to tell. At best, {named} {figures}."
    if better:
        winners = words.with_verb((words.method_label(table, method) for method in better), "is", "are")
        return f"Yes: {winners} clearly better than {baseline}. {'It' if len(better) == 1 else named} {figures}."
    if duel.verdict == "worse":
        return f"No: even the best, {named}, is clearly worse than {baseline}. It {figures}."
    if duel.verdict == "better":
        return (
            f"Not clearly. {named} {figures}. Taken alone that is better, but as the best of {len(methods)} methods it "
            "could be luck."
        )
    return f"Not clearly. At best, {named} {figures}."


def _sensor_set(standings: Standings, sets: SensorSets) -> str:
    def sensors(row: str) -> str:
        return f"{'+'.join(standings.table.entries[row].channels)} ({words.score(standings, row)})"

    best = sets.rows[0]
    lead = f"Which sensors does {sets.method} need?"
    within = f"within {TOLERANCE:.0%} of the best set, {sensors(best)}"
    if not sets.smaller:
        return f"{lead} The best set, {sensors(best)}, is also the smallest that was tried."
    if sets.enough:
        return f"{lead} {sensors(sets.enough)} is the smallest set that is shown to be {within}."
    if open_rows := [row for row in sets.smaller if row not in sets.ruled_out]:
        candidates = words.with_verb(map(sensors, open_rows), "is", "are")
        return f"{lead} There are too few tools to tell whether {candidates} {within}."
    return f"{lead} All of {sensors(best)}: it is the smallest set within {TOLERANCE:.0%} of the best that was tried."


def inspection_sentences(standings: Standings) -> Iterator[str]:
    """The gain of the leader, and of the clock: measuring may do what sensors would."""
    gains = inspection_gains(standings)
    for method in dict.fromkeys([*standings.fair[:1], standings.table.clock]):
        if method not in gains or method not in standings.fair:
            continue
        gain = gains[method]
        verdict = {
            "better": "a clear gain",
            "worse": "a clear loss",
            "unclear": "which could be luck",
            "": "on too few tools for a test",
        }[gain.duel.verdict]
        yield (
            f"Inspecting one measurement in {standings.table.record.inspect} takes {method} from "
            f"{words.amount(standings, gain.without)} to {words.score(standings, method)} on the same rows, {verdict}."
        )
