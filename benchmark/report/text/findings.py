"""What the results show, in plain sentences."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...data.wording import counted
from ...scoring.standings import Standings
from ...scoring.table import Table
from ...scoring.training_sizes import training_sizes
from . import words
from .joined import standing_sentences
from .notes import absences, leak_notes, unlike_notes
from .published import reruns_of
from .ranks import across_label, across_sentences
from .shop import end_of_life_sentences, saving_sentences
from .sizes import sizes_sentences
from .verdicts import inspection_sentences, leader, table_sentences

if TYPE_CHECKING:
    from ...results import Results

CLEAN_SPLIT = "tool"
FROM_LOOSEST = ("", "windows", "recordings", "cases", "later recordings", "tools")


@dataclass(frozen=True)
class Passage:
    subject: str
    sentences: Sequence[str]  # the most telling first


def findings_of(results: Results) -> list[Passage]:
    """Each data set and task, starting with those that say what a tool change would save."""
    reruns = reruns_of(results)
    found = []
    for splits in sorted(by_problem(results.standings), key=lambda splits: _main(splits).replay is None):
        problem = splits[0].table.record.key[:2]
        tried = [each.table for each in results.standings if each.table.record.key[:2] == problem]
        own = (rerun for rerun in reruns if rerun.table.record.key[:2] == problem)
        published = [sentence for rerun in own for sentence in rerun.sentences()]
        found.append(Passage(words.table_label(_main(splits).table), [*_of_splits(splits, tried), *published]))
    for across in results.across:
        if not across.pool.leaky:
            found.append(Passage(across_label(across), across_sentences(across)))
    if missing := list(_missing(results)):
        found.append(Passage("Missing from this run", missing))
    return found


def by_problem(every: Iterable[Standings]) -> list[list[Standings]]:
    """The scored tables of each data set and task, from the leakiest split to the strictest."""
    problems: dict[tuple[str, str], list[Standings]] = {}
    for standings in every:
        if standings.methods:
            problems.setdefault(standings.table.record.key[:2], []).append(standings)
    return [sorted(splits, key=lambda standings: _strictness(standings.table)) for splits in problems.values()]


def _strictness(table: Table) -> tuple[int, ...]:
    return not table.record.leaky, FROM_LOOSEST.index(table.record.holds_out), bool(table.record.by)


def _main(splits: Sequence[Standings]) -> Standings:
    """The table that speaks for a problem: the plainest test on unseen tools."""

    def departures(standings: Standings) -> tuple[int, ...]:
        record = standings.table.record
        looseness = -FROM_LOOSEST.index(record.holds_out)
        fewer_tools = (True, -record.train) if record.train else (False, 0)
        return bool(record.leaky), looseness, *fewer_tools, bool(record.inspect), standings.replay is None

    return min(splits, key=departures)


def _of_splits(splits: Sequence[Standings], tried: Sequence[Table]) -> Iterator[str]:
    main = _main(splits)
    if main.table.record.leaky:
        yield f"Every split here is leaky, so nothing is known about a new tool. {_advice(main.table, tried)}"
        yield from table_sentences(main)
        return
    yield from leak_notes(main)
    yield from unlike_notes(main.table)
    yield from standing_sentences(main)
    yield from saving_sentences(main)
    yield from table_sentences(main)
    yield from end_of_life_sentences(main)
    if splits[0].table.record.leaky:
        yield from _gap(splits[0], main)
    curves = [sizes for sizes in training_sizes(splits) if not sizes.largest.table.record.leaky]
    for standings in splits:
        record = standings.table.record
        on_a_curve = record.train and curves
        if standings is not main and standings.fair and not record.leaky and not on_a_curve:
            yield f"{leader(standings)} That is the split {record.split}."
            yield from inspection_sentences(standings)
    for sizes in curves:
        yield from sizes_sentences(sizes)


def _advice(strictest: Table, tried: Sequence[Table]) -> str:
    """What would give a clean table. It is never a split that this run has tried."""
    record = strictest.record
    if record.holds_out == "tools":
        return f"{record.leak} {record.advice or 'Mend that in the data, and run again.'}"
    for table in tried:
        if table.record.split == CLEAN_SPLIT:
            return f"The split {CLEAN_SPLIT} gave no score. {' '.join(absences(table))}"
    return record.advice or f"Run again with the split {CLEAN_SPLIT}."


def _gap(leaky: Standings, clean: Standings) -> Iterator[str]:
    """How the method that a leaky split would have chosen fares without the leak."""
    chosen = (name for name in leaky.methods if name in clean.fair and not clean.table.entries[name].baseline)
    if method := next(chosen, None):
        loss = clean.table.kind.sign * (clean.methods[method].score.value - leaky.methods[method].score.value)
        yield (
            f"{'Leakage flatters' if loss > 0 else 'Leakage did not help'}: {method} scores "
            f"{words.score(leaky, method)} under the leaky {leaky.table.record.split}, and "
            f"{words.score(clean, method)} on {words.tested_on(clean.table)}."
        )


def _missing(results: Results) -> Iterator[str]:
    study = results.record.study
    entries = results.record.entries
    if failed := [entry.method for entry in entries if entry.status == "failed" and not entry.reference]:
        named = words.listing(dict.fromkeys(failed), words.MOST_NAMED)
        yield f"{counted(len(failed), 'row')} failed, and went unranked: {named}. The tables give the reasons."
    if any(entry.network and entry.budget == "quick" for entry in entries):
        yield "The quick budget is a smoke test: it shows that networks run, and not what they can do."
    if parts := dict.fromkeys(f"“{part.name}”" for part in study.parts if part.left_out):
        limit = f"The {study.budget} budget" + (f", with --tiers {study.tiers}," if study.tiers else "")
        yield f"{limit} leaves out these parts of the study: {words.listing(parts)}."
    errors: dict[str, str] = {}
    for standings in results.standings:
        for standing in standings.methods.values():
            errors |= standing.entry.metric_errors
    for name, error in errors.items():
        yield f'The metric "{name}" failed, and is left empty there. {error}'
