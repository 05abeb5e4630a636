"""What the results show, in plain sentences."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..data.wording import counted
from ..results import Results
from ..scoring.across import Across, Ranking
from ..scoring.intervals import ALPHA
from ..scoring.standings import Standings
from ..scoring.table import BASELINES, Table
from . import words
from .published import reruns_of

MOST_NAMED = 4


@dataclass(frozen=True)
class Finding:
    subject: str
    sentences: Sequence[str]  # the most telling first


def findings_of(results: Results) -> list[Finding]:
    reruns, found = reruns_of(results), []
    for splits in by_problem(results.standings):
        table = splits[0].table
        own = (rerun for rerun in reruns if (rerun.table.dataset, rerun.table.task) == (table.dataset, table.task))
        beside = [sentence for rerun in own for sentence in rerun.sentences()]
        found.append(Finding(words.problem_label(table), [*_of_splits(splits), *beside]))
    found += [Finding(across_label(each), across_sentences(each)) for each in results.across if not each.table.leaky]
    if missing := list(_missing(results)):
        found.append(Finding("Missing from this run", missing))
    return found


def by_problem(every: Iterable[Standings]) -> list[list[Standings]]:
    """The scored tables of each data set and task, from the leakiest split to the strictest."""
    problems: dict[tuple[str, str], list[Standings]] = {}
    for standings in every:
        if standings.methods:
            problems.setdefault((standings.table.dataset, standings.table.task), []).append(standings)
    return [sorted(splits, key=lambda standings: _strictness(standings.table)) for splits in problems.values()]


def _strictness(table: Table) -> tuple[bool, ...]:
    return not table.leaky, not table.split.startswith("mixed-windows"), table.unseen, "condition" in table.split


def _of_splits(splits: Sequence[Standings]) -> Iterator[str]:
    clean = [standings for standings in splits if not standings.table.leaky]
    if not clean:
        yield "Every split here is leaky, so nothing is known about a new tool. Run again with the split tool."
        yield from table_sentences(splits[-1])
        return
    main = next((standings for standings in clean if standings.table.unseen), clean[0])
    yield from table_sentences(main)
    if splits[0].table.leaky:
        yield from _gap(splits[0], main)
    yield from (_leader(standings) for standings in clean if standings is not main)


def table_sentences(standings: Standings) -> list[str]:
    """Which method leads, whether that is more than chance, and whether the sensors add anything."""
    return [f"{_leader(standings)} {_company(standings)}".strip(), *_sensors(standings)]


def _score(standings: Standings, method: str) -> str:
    table = standings.table
    unit = table.data["unit"] if table.task == "wear" else ""
    return f"{words.number(standings.methods[method].score.value, words.decimals_of(standings))} {unit}".strip()


def _leader(standings: Standings) -> str:
    table = standings.table
    leaders = [method for method, standing in standings.methods.items() if standing.rank == 1]
    interval = words.interval(standings.methods[leaders[0]].score, words.decimals_of(standings))
    return (
        f"On {words.tested_on(table)} ({table.split}), {words.listing(leaders, MOST_NAMED)} "
        f"{'has' if len(leaders) == 1 else 'share'} the best {words.METRIC_NAMES[table.metric]}: "
        f"{_score(standings, leaders[0])}{f' (95% interval {interval})' if interval and len(leaders) == 1 else ''}."
    )


def _company(standings: Standings) -> str:
    if len(standings.methods) == 1:
        return ""
    if not standings.testable:
        return f"With {counted(len(standings.table.tools), 'tool')}, no test can say whether that is more than luck."
    leader, *others = standings.best_group
    if len(standings.best_group) == len(standings.methods):
        return "No method is clearly better than any other."
    if others:
        return f"It cannot be told from {words.listing(others, MOST_NAMED)}."
    if all(standings.duel(leader, rival).verdict == "better" for rival in standings.methods if rival != leader):
        return "It is clearly better than every other method."
    return "Every other method is clearly beaten by at least one."


def _sensors(standings: Standings) -> Iterator[str]:
    table = standings.table
    sensing = [
        name for name in standings.methods if {"sensors", "history"} & set(table.entries[name]["inputs"].split("+"))
    ]
    baselines = [name for name in ("clock", "dummy") if name in standings.methods]
    if not sensing or not baselines:
        return
    # A clock that does worse than a constant is no hurdle, so the higher-ranked baseline has its say too.
    strongest = min(baselines, key=lambda name: standings.methods[name].rank)
    for baseline in dict.fromkeys([baselines[0], strongest]):
        rival = "the clock" if baseline == "clock" else "a constant guess (dummy)"
        where = f"{rival} on {words.tested_on(table)}"
        duels = {method: standings.duel(method, baseline) for method in sensing}
        better = [method for method, duel in duels.items() if duel.verdict == "better"]
        first = (better or sensing)[0]
        scores = f"scores {_score(standings, first)} against {_score(standings, baseline)}"
        wins = f"wins on {duels[first].wins} of {counted(len(table.tools), 'tool')}"
        best = f"{'it' if len(better) == 1 else first} {scores}, and {wins}"
        if not standings.testable:
            yield f"There are too few tools to test sensors against {where}. At best, {best}."
        elif better:
            verb = "is" if len(better) == 1 else "are"
            yield f"With sensors, {words.listing(better, MOST_NAMED)} {verb} clearly better than {where}: {best}."
        else:
            yield f"No sensor method is clearly better than {where}. At best, {best}."


def _gap(leaky: Standings, clean: Standings) -> Iterator[str]:
    """How the method that a leaky split would have chosen fares without the leak."""
    for method in [name for name in leaky.methods if name in clean.methods and name not in BASELINES][:1]:
        loss = clean.table.sign * (clean.methods[method].score.value - leaky.methods[method].score.value)
        yield (
            f"{'Leakage flatters' if loss > 0 else 'Leakage did not help'}: {method} scores {_score(leaky, method)} "
            f"under the leaky {leaky.table.split}, and {_score(clean, method)} on {words.tested_on(clean.table)}."
        )


def across_label(across: Across) -> str:
    names = words.listing(words.dataset_label(member.table.dataset, member.table.data) for member in across.members)
    if len(across.members) > MOST_NAMED:
        simulated = sum(member.table.data["simulated"] for member in across.members)
        names = f"{len(across.members)} data sets" + f" ({simulated} simulated)" * bool(simulated)
    return f"Across {names} · {across.table.task} · {words.split_label(across.table)}"


def ranking_sentence(ranking: Ranking, datasets: int) -> str:
    leader, *others = ranking.groups[0]
    lead = f"Over {datasets} data sets, {leader} has the best mean rank: {ranking.mean_ranks[leader]:.2f}."
    test = f"Friedman's test ({words.p_value(ranking.p)})"
    if ranking.p >= ALPHA:
        return f"{lead} {test} finds no difference between the methods{', and is weak with so few' * (datasets < 6)}."
    company = f"it cannot be told from {words.listing(others, MOST_NAMED)}" if others else "it is ahead of all others"
    return f"{lead} {test} finds differences; by Nemenyi's test {company}."


def across_sentences(across: Across) -> list[str]:
    sentences = [ranking_sentence(across.ranking, len(across.members))]
    if across.left_out:
        sentences.append(
            f"Left out, for lack of a score on at least one of these data sets: {words.listing(across.left_out)}."
        )
    if any(_related(a.table, b.table) for a, b in itertools.combinations(across.members, 2)):
        sentences.append("Some of these data sets are variants of one, so the tests overstate the evidence.")
    return sentences


def _related(a: Table, b: Table) -> bool:
    """Whether two data sets are variants of one. A study may rename them, but they still read the same files."""
    same_name = a.dataset.partition(":")[0] == b.dataset.partition(":")[0]
    return same_name or not set(a.data["files"].values()).isdisjoint(b.data["files"].values())


def _missing(results: Results) -> Iterator[str]:
    failed = [entry["method"] for entry in results.entries if entry["status"] == "failed"]
    if failed:
        names = words.listing(dict.fromkeys(failed), MOST_NAMED)
        yield f"{counted(len(failed), 'row')} failed, and went unranked: {names}. The tables give the reasons."
    if results.legacy["study"]["budget"] == "quick" and any(entry["network"] for entry in results.entries):
        yield "The quick budget is a smoke test: it shows that networks run, and not what they can do."
    if parts := [f"“{part['name']}”" for part in results.legacy["study"].get("parts", ()) if part["left_out"]]:
        budget = results.legacy["study"]["budget"]
        yield f"The {budget} budget leaves out these parts of the study: {words.listing(parts)}."
    errors = {name: error for entry in results.entries for name, error in entry["metric_errors"].items()}
    yield from (f'The metric "{name}" failed, and is left empty there. {error}' for name, error in errors.items())
