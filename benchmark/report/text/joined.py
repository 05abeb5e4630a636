"""Where a run's own rows stand among published ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from ...scoring.standings import Duel, Standings
from ...scoring.table import Table
from . import glossary, words
from .columns import Sheet, TextColumn, figures, filled, names
from .further import further_sheet, marked_names
from .notes import unlike_notes
from .overall import datasets_of, pool_label, skill_sentence

if TYPE_CHECKING:
    from ...results import Results

DUELS = (
    "Each duel is the paired 95% interval on the same tools, taken alone: among twenty equal rows, about one would "
    "seem better or worse by chance. A duel with a leaky row is not counted. duels.csv has them all."
)


def _duels(standings: Standings) -> dict[str, dict[str, Duel]]:
    """Each row that was run here, against each published one."""
    table = standings.table
    published = [method for method in standings.methods if table.entries[method].reference]
    own = [method for method in standings.methods if method not in published] if published else []
    return {method: {rival: standings.duel(method, rival) for rival in published} for method in own}


def _fair_verdicts(table: Table, method: str, duels: Mapping[str, Duel]) -> dict[str, str]:
    """By rival. A duel counts only where neither row has a leak."""
    fair = [rival for rival in duels if table.is_fair(method) and table.is_fair(rival)]
    return {rival: duels[rival].verdict or "unclear" for rival in fair}


def standing_sentences(standings: Standings) -> Iterator[str]:
    table = standings.table
    metric = words.METRIC_NAMES[table.kind.metric]
    for method, duels in _duels(standings).items():
        rank = f"ranks {standings.methods[method].rank} of {len(standings.methods)}"
        sentence = f"{words.method_label(table, method)} {rank}. Its {metric} is {words.score(standings, method)}."
        verdicts = _fair_verdicts(table, method, duels)
        for verdict in ("worse", "better"):
            if rivals := [rival for rival, found in verdicts.items() if found == verdict]:
                sentence += f" It is clearly {verdict} than {words.listing(rivals, words.MOST_NAMED)}."
        yield sentence


def duel_sheets(standings: Standings) -> Iterator[Sheet]:
    table, decimals = standings.table, words.decimals_of(standings)
    for method, duels in _duels(standings).items():
        gaps = [duel.difference for duel in duels.values()]
        columns = [
            marked_names(table, duels),
            figures("its score", [standings.methods[rival].score.value for rival in duels], decimals),
            TextColumn("difference", [words.difference(gap, decimals) for gap in gaps], [gap.value for gap in gaps]),
            TextColumn("verdict", [duel.verdict for duel in duels.values()], meaning=glossary.VERDICT),
        ]
        what = f"duels of {words.method_label(table, method)} with each published row"
        note = (
            f"The difference is the {words.metric_label(table)} of {method} less the row's. The verdict is on {method}."
        )
        yield further_sheet(table, what, f"The {what}", columns, note)


def joined_sheets(results: Results) -> Iterator[Sheet]:
    """One table of the run's own rows, with their ranks and duels, and their overall skill under it."""
    rows = [(each, method, duels) for each in results.standings for method, duels in _duels(each).items()]
    if not rows:
        return
    tallies = [Counter(_fair_verdicts(standings.table, method, duels).values()) for standings, method, duels in rows]
    ranks = [standings.methods[method].rank for standings, method, _ in rows]
    columns = [
        TextColumn("table", [words.table_label(standings.table) for standings, _, _ in rows]),
        names(words.method_label(standings.table, method) for standings, method, _ in rows),
        TextColumn("score", [words.score(standings, method) for standings, method, _ in rows]),
        TextColumn("rank", [f"{rank} of {len(row[0].methods)}" for rank, row in zip(ranks, rows, strict=True)], ranks),
        *(
            figures(title, [tally[verdict] for tally in tallies], 0)
            for verdict, title in {"better": "duels won", "unclear": "unclear", "worse": "lost"}.items()
        ),
        TextColumn("best published", [_best_published(standings, duels) for standings, _, duels in rows]),
    ]
    unlike = dict.fromkeys(note for each in results.standings for note in unlike_notes(each.table))
    notes = [*_skill_sentences(results), *unlike, DUELS]
    caption = "The rank of each row that was run here, and its duels with the published rows."
    yield Sheet("", "Among the published rows", caption, filled(columns), notes)


def _best_published(standings: Standings, ranked: Iterable[str]) -> str:
    """The first of these rows that has no leak, with its score."""
    best = max(ranked, key=standings.table.is_fair)
    return f"{words.method_label(standings.table, best)}: {words.score(standings, best)}"


def _skill_sentences(results: Results) -> Iterator[str]:
    """Each of the run's own methods, in each overall ranking that has published rows."""
    for overall in results.tables.rankings:
        for method, own in overall.methods.items():
            if overall.pool.table.is_joined and not own.published:
                yield f"{pool_label(overall.pool)}, over {datasets_of(overall.pool)}: {skill_sentence(overall, method)}"
    if reference := results.record.reference:
        for name, reason in reference.lacking.items():
            yield f"Not run on {name}, so the rankings leave it out for every row. {reason}"


def reference_facts(results: Results) -> Iterator[str]:
    if reference := results.record.reference:
        name = f" “{reference.name}”" if reference.name else ""
        yield f"Reference{name}: its rows were run with wearbench {reference.release}, and not trained again."
        if reference.by_hand:
            yield f"Of its data sets, these cannot be downloaded by wearbench: {words.listing(reference.by_hand)}."


def tables_sheet(results: Results, by_hand: Collection[str]) -> Sheet:
    """What a reference holds."""
    tables = [standings.table for standings in results.standings]
    columns = [
        TextColumn("table", list(map(words.table_label, tables))),
        figures("tools", [len(table.tools) for table in tables], 0),
        figures("rows", [len(table.tested) for table in tables], 0),
        TextColumn("download", ["by hand" if table.record.dataset in by_hand else "automatic" for table in tables]),
    ]
    notes = [f"{name} stands for {data.run_as}." for name, data in results.record.datasets.items() if data.run_as]
    return Sheet("", results.record.study.name or "Reference", "", columns, notes)
