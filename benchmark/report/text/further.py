"""Further tables on the tested tools. Each function yields its sheets where the run has what they need."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from ...data.wording import counted
from ...scoring.inspections import inspection_gains
from ...scoring.standings import Faulty, Standings
from ...scoring.table import Table
from . import glossary, words
from .columns import Sheet, TextColumn, figures, filled, names, shares

NOISE = "noise"


def further_sheet(table: Table, title: str, caption: str, columns: Iterable[TextColumn], *notes: str) -> Sheet:
    caption = f"{caption}, when predicting {words.about(table)}."
    return Sheet(title, words.table_label(table), caption, filled(columns), notes, leaky=bool(table.record.leaky))


def marked_names(table: Table, methods: Iterable[str]) -> TextColumn:
    return names(words.method_label(table, method) for method in methods)


def tool_changes(standings: Standings) -> Iterator[Sheet]:
    replay = standings.replay
    if replay is None:
        return
    changes = replay.changes.values()
    savings = [replay.saving(method).interval() for method in replay.changes]
    late = [each.late_changes for each in changes]
    columns = [
        marked_names(standings.table, replay.changes),
        TextColumn(
            "late changes",
            [f"{words.mean_count(each.late_changes)} of {each.tools}" for each in changes],
            late,
            meaning="The tools that reached their end before the method said to change them.",
        ),
        shares(
            "life used", [each.life_used for each in changes], meaning="The share of the tools' lives that was used."
        ),
        figures(
            "cost",
            [each.cost for each in changes],
            2,
            meaning="The cost of tools for each unit of cutting time, where 1 is changing each exactly at its end.",
        ),
        shares(
            "saving",
            [saving.value for saving in savings],
            meaning="How much less it costs than fixed, which changes every tool at one age. Below 0 is a loss.",
        ),
        TextColumn("95% interval", list(map(words.percent_interval, savings)), [saving.low for saving in savings]),
    ]
    notes = [
        f"A late change costs {replay.late_cost:g} tools. The safety margins, and the age at which fixed changes every "
        "tool, were chosen on training tools alone."
    ]
    if replay.censored:
        censored = counted(replay.censored, "tool")
        notes.append(f"Counted up to the last recording, since no end was reached: {censored}.")
    yield further_sheet(
        standings.table, "tool changes", "The cost of changing tools as each method says", columns, *notes
    )


def inspections(standings: Standings) -> Iterator[Sheet]:
    gains = inspection_gains(standings)
    if not gains:
        return
    table = standings.table
    decimals = words.decimals_of(standings)
    gaps = [gain.duel.difference for gain in gains.values()]
    columns = [
        marked_names(table, gains),
        figures("with", [standings.methods[method].score.value for method in gains], decimals),
        figures("without", [gain.without for gain in gains.values()], decimals),
        TextColumn("difference", [words.difference(gap, decimals) for gap in gaps], [gap.value for gap in gaps]),
        TextColumn("verdict", [gain.duel.verdict for gain in gains.values()], meaning=glossary.VERDICT),
    ]
    what = f"{words.metric_label(table)} with and without inspections"
    yield further_sheet(table, what, what, columns, "The same trained models, on the same rows.")


def classes(standings: Standings) -> Iterator[Sheet]:
    table = standings.table
    if not table.classes:
        return
    by_class = np.array([standing.totals.by_class for standing in standings.methods.values()])
    columns = [marked_names(table, standings.methods)]
    for name, (counts, precision, recall) in zip(table.classes, by_class.T, strict=True):
        pairs = zip(precision, recall, strict=True)
        cells = [" / ".join(words.number(share) or "none" for share in pair) for pair in pairs]
        columns.append(TextColumn(f"{name} (count {words.mean_count(counts[0])})", cells, recall.tolist()))
    note = (
        "Precision is the share of a class's predictions that are right, and recall the share of its rows that are "
        "found. The count is its test rows."
    )
    yield further_sheet(
        table, "precision / recall of each class", "The precision and recall of each class", columns, note
    )


def fault_label(faulty: Faulty) -> str:
    if faulty.fault == NOISE:
        return f"{faulty.snr_db:g} dB"
    channel = faulty.channel or "all sensors"
    return f"{channel} lost" if faulty.fault == "lost" else f"{channel} gain ×{faulty.amount:g}"


def scores_by_fault(standings: Standings) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """For noise, and for faults of a sensor: its name, a sentence on it, and the scores as methods × levels."""
    every = standings.under_faults
    noise = sorted((each for each in every if each.fault == NOISE), key=lambda each: -each.snr_db)
    others = [each for each in every if each.fault != NOISE]
    kinds = (
        (NOISE, "no noise", noise, "with Gaussian noise at each signal-to-noise ratio"),
        ("a faulty sensor", "no fault", others, "with a sensor lost or its gain changed"),
    )
    for name, sound, levels, how in kinds:
        by_level = {sound: standings} | {fault_label(each): each.standings for each in levels}
        scores = pd.DataFrame(
            {
                level: {method: standing.score.value for method, standing in scored.methods.items()}
                for level, scored in by_level.items()
            }
        )
        if levels:
            tested = scores.loc[list(standings.methods)].dropna(thresh=2)
            yield name, f"Trained on sound signals, and tested {how}.", tested


def faulty_sensors(standings: Standings) -> Iterator[Sheet]:
    table = standings.table
    for name, note, scores in scores_by_fault(standings):
        levels = (figures(level, own.tolist(), words.decimals_of(standings)) for level, own in scores.items())
        what = f"{words.metric_label(table)} under {name}"
        yield further_sheet(table, what, what, [marked_names(table, scores.index), *levels], note)


def mean_importances(table: Table) -> pd.DataFrame:
    """With the columns method, group, name and increase."""
    if table.importances.empty:
        return table.importances
    scored = table.importances[table.importances["method"].isin(table.scored)]
    return scored.groupby(["method", "group", "name"], sort=False, as_index=False)["increase"].mean()


def importance_label(table: Table) -> str:
    return "loss of macro-F1" if table.kind.is_classification else f"rise in {words.metric_label(table)}"


def importances(standings: Standings) -> Iterator[Sheet]:
    table = standings.table
    means = mean_importances(table)
    if means.empty:
        return
    for group, rows in means.groupby("group", sort=False):
        wide = rows.pivot(index="method", columns="name", values="increase")
        wide = wide.loc[[method for method in standings.methods if method in wide.index], rows["name"].unique()]
        columns = (figures(name, own.tolist(), words.decimals_of(standings)) for name, own in wide.items())
        note = (
            f"The {importance_label(table)} on the tested tools when that {group} is shuffled. Near 0, the method did "
            "not rely on it, or had the same from another."
        )
        caption = f"The permutation importance of each {group}"
        yield further_sheet(
            table, f"what mattered, by {group}", caption, [marked_names(table, wide.index), *columns], note
        )


OF_TESTS = (tool_changes, inspections, classes, faulty_sensors, importances)
