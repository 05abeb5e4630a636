"""The overall ranking of a task, as a table and in words."""

from collections.abc import Iterable, Iterator

from ...data.wording import counted
from ...scoring.intervals import Estimate
from ...scoring.overall import Overall, Skilled
from ...scoring.pools import Pool
from . import words
from .columns import USEFUL, Sheet, TextColumn, figures, filled, names, shares

FEW_DATASETS = 6
SKILL = (
    "How much of the baseline's error a method removes, as a geometric mean over the data sets. 0% is the baseline, "
    "100% is no error, and below 0 is worse than the baseline. The error is RMSE, or 1 − macro-F1."
)
WIN_RATE = "The share of its meetings with another row, on one data set, in which its error is lower. A tie is half."
MARKS = (
    "Developed on: the method or its features were designed on those data sets, so expect less of it on others. "
    "No score on: it could not run there, or had a leak, and counts as the baseline."
)


def pool_label(pool: Pool) -> str:
    """As in "wear · tool"."""
    simulated = " (simulated)" if pool.simulated else ""
    return f"{pool.task}{simulated} · {pool.split}{' (LEAKY)' if pool.leaky else ''}"


def datasets_of(pool: Pool) -> str:
    return words.listing((member.table.record.dataset for member in pool.members), FEW_DATASETS)


def overall_label(overall: Overall) -> str:
    return f"Overall · {pool_label(overall.pool)}"


def skilled_label(method: str, own: Skilled) -> str:
    """A row's name with its marks in short, for a figure."""
    marks = {
        "developed on some": own.developed_on,
        "no score on some": own.missing,
        "suspected leak": own.suspected_on,
        "not audited": not own.audited,
    }
    shown = ", ".join(mark for mark, applies in marks.items() if applies)
    return f"{method} ({shown})" if shown else method


def overall_sheet(overall: Overall) -> Sheet:
    pool, rows = overall.pool, overall.methods.values()
    mixed = any(own.published for own in rows)
    columns = [
        TextColumn("rank", [str(own.rank) for own in rows], [own.rank for own in rows]),
        names(overall.methods),
        shares("skill", [own.skill.value for own in rows], meaning=SKILL),
        _limits("skill's 95% interval", [own.skill for own in rows]),
        shares("win rate", [own.win_rate.value for own in rows], meaning=WIN_RATE),
        _limits("win rate's 95% interval", [own.win_rate for own in rows]),
        figures("fit (s)", [own.fit_seconds for own in rows], 2, USEFUL),
        TextColumn("note", ["; ".join(_marks(own, mixed=mixed)) for own in rows], meaning=MARKS),
    ]
    caption = f"Skill and win rate for the {pool.table.kind.noun}, over {counted(len(pool.families), 'data set')}."
    own_rows = [mixed and not own.published for own in rows]
    return Sheet("", overall_label(overall), caption, filled(columns), list(_notes(overall)), own_rows, pool.leaky)


def _limits(title: str, estimates: Iterable[Estimate]) -> TextColumn:
    listed = list(estimates)
    return TextColumn(title, list(map(words.percent_interval, listed)), [estimate.low for estimate in listed])


def _marks(own: Skilled, *, mixed: bool) -> Iterator[str]:
    if mixed and not own.published:
        yield words.RUN_HERE
    where = {"developed on": own.developed_on, "no score on": own.missing, "suspected leak on": own.suspected_on}
    for mark, datasets in where.items():
        if datasets:
            yield f"{mark} {', '.join(datasets)}"
    if not own.audited:
        yield "not audited"


def skill_sentence(overall: Overall, method: str) -> str:
    own = overall.methods[method]
    limits = f" (95% interval {text})" if (text := words.percent_interval(own.skill)) else ""
    sentence = f"{method} ranks {own.rank} of {len(overall.methods)}, with a skill of {words.percent(own.skill.value)}"
    remarks = [f"{sentence}{limits}."]
    if own.skill.low < 0 < own.skill.value:
        remarks.append("Its lead over the baseline could be luck.")
    if own.developed_on:
        remarks.append(f"It was developed on {words.listing(own.developed_on)}, so expect less on other data.")
    if own.missing:
        remarks.append(f"It has no score on {words.listing(own.missing)}, and counts as the baseline there.")
    if own.suspected_on:
        remarks.append(f"A leak is suspected in its score on {words.listing(own.suspected_on)}.")
    return " ".join(remarks)


def _notes(overall: Overall) -> Iterator[str]:
    pool = overall.pool
    if pool.leaky:
        yield words.LEAKY
    yield skill_sentence(overall, next(iter(overall.methods)))
    by_baseline: dict[str, list[str]] = {}
    for member in pool.members:
        by_baseline.setdefault(str(member.table.baseline), []).append(member.table.record.dataset)
    against = words.listing(f"{baseline} on {words.listing(datasets)}" for baseline, datasets in by_baseline.items())
    yield f"Skill is measured against {against}."
    if any(member.table.entries[str(member.table.baseline)].developed_here for member in pool.members):
        yield "The baseline was itself developed on some of this data, which makes it harder to beat here."
    for family in pool.families:
        if len(family) > 1:
            variants = words.listing(pool.members[position].table.record.dataset for position in family)
            yield f"{variants} are variants of one data set, and count once."
    if len(pool.families) == 1:
        yield "With one data set, any interval is over its tools alone, and says nothing of other data."
    elif len(pool.families) < FEW_DATASETS:
        yield f"The intervals are for other data sets like these. With only {len(pool.families)}, they are wide."
    yield from apart_sentences(pool)


def apart_sentences(pool: Pool) -> Iterator[str]:
    tables = [standings.table for standings in pool.apart]
    simulated = [table.record.dataset for table in tables if table.data.simulated and not pool.simulated]
    if simulated:
        yield f"Left out, since simulated data is never averaged with real: {words.listing(simulated)}."
    if others := [table.record.dataset for table in tables if table.record.dataset not in simulated]:
        yield f"Left out, since the published rows were not run there: {words.listing(others)}."
