"""Mean ranks across data sets, in words and as a table."""

from ...scoring.across import Across, Ranking
from ...scoring.intervals import ALPHA
from . import words
from .columns import Sheet, figures, names
from .overall import FEW_DATASETS, apart_sentences


def across_label(across: Across) -> str:
    tables = [member.table for member in across.members]
    named = words.listing(words.dataset_label(table.record.dataset, table.data) for table in tables)
    if len(tables) > words.MOST_NAMED:
        named = f"{len(tables)} data sets"
        if across.pool.simulated:
            named += " (simulated)"
    pool = across.pool
    return f"Across {named} · {pool.task} · {pool.split}{' (LEAKY)' if pool.leaky else ''}"


def ranking_sentence(ranking: Ranking, datasets: int) -> str:
    leader, *others = ranking.groups[0]
    lead = f"Over {datasets} data sets, {leader} has the best mean rank: {ranking.mean_ranks[leader]:.2f}."
    test = f"Friedman's test ({words.p_value(ranking.p)})"
    if ranking.p >= ALPHA:
        weak = ", and is weak with so few" if datasets < FEW_DATASETS else ""
        return f"{lead} {test} finds no difference between the methods{weak}."
    if not others:
        return f"{lead} {test} finds differences; by Nemenyi's test it is ahead of all others."
    company = words.listing(others, words.MOST_NAMED)
    return f"{lead} {test} finds differences; by Nemenyi's test it cannot be told from {company}."


def across_sentences(across: Across) -> list[str]:
    sentences = [ranking_sentence(across.ranking, len(across.members))]
    entries = [member.table.entries[across.ranking.ranked[0]] for member in across.members]
    if developed := [entry.dataset for entry in entries if entry.developed_here]:
        sentences.append(f"Its scores on {words.listing(developed)} are development scores.")
    if suspected := [entry.dataset for entry in entries if entry.warnings]:
        sentences.append(f"A leak is suspected in its scores on {words.listing(suspected)}.")
    if across.left_out:
        left_out = words.listing(across.left_out)
        sentences.append(f"Left out, for lack of a fair score on at least one of these data sets: {left_out}.")
    if len(across.pool.families) < len(across.members):
        sentences.append("Some of these data sets are variants of one, so the tests overstate the evidence.")
    return [*sentences, *apart_sentences(across.pool)]


def marked_across(across: Across, method: str) -> str:
    """A row's name, marked if some of its scores are development scores."""
    developed = [each.table.record.dataset for each in across.members if each.table.entries[method].developed_here]
    return f"{method} (developed on {words.listing(developed, words.MOST_NAMED)})" if developed else method


def ranks_sheet(across: Across) -> Sheet:
    """Each method's mean rank, and the scores that it comes from."""
    ranked = across.ranking.ranked
    mean_ranks = [across.ranking.mean_ranks[method] for method in ranked]
    meaning = "A method's rank on each data set, averaged. 1 is best."
    columns = [
        names(marked_across(across, method) for method in ranked),
        figures("mean rank", mean_ranks, 2, meaning=meaning),
    ]
    for member in across.members:
        title = f"{words.metric_label(member.table)} on {member.table.record.dataset}"
        scores = [member.methods[method].score.value for method in ranked]
        columns.append(figures(title, scores, words.decimals_of(member)))
    table = across.pool.table
    caption = (
        f"Mean ranks over {len(across.members)} data sets for the {table.kind.noun}, {words.circumstances(table)}."
    )
    return Sheet("", across_label(across), caption, columns, across_sentences(across), leaky=bool(table.record.leaky))
