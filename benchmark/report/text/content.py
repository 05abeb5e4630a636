"""Everything that a report says, gathered once for every format."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ...records import RunRecord
from ...scoring.standings import Standings
from ...scoring.training_sizes import training_sizes
from . import words
from .columns import Sheet
from .findings import Passage, findings_of
from .further import OF_TESTS
from .glossary import glossary_of
from .grids import grid_sheets
from .joined import duel_sheets, joined_sheets, reference_facts
from .leaderboard import leaderboard_sheet
from .notes import absences
from .overall import overall_sheet
from .protocol import data_summary, hardware_summary, methods_paragraph
from .published import reruns_of
from .ranks import ranks_sheet
from .sizes import sizes_sheet
from .told import OF_TRAINING

if TYPE_CHECKING:
    from ...results import Results

BUDGETS = {
    "quick": "quick, a smoke test whose scores are not to be quoted",
    "standard": "standard. Networks are smaller, and train for less long, than in their papers",
    "paper": "paper, with the networks' published sizes and epochs",
}
MOST_IN_LEGEND = 6


@dataclass(frozen=True)
class Board:
    """One table's leaderboard, and the further tables under it."""

    standings: Standings
    sheet: Sheet
    absences: Sequence[str]
    of_tests: Sequence[Sheet]
    of_training: Sequence[Sheet]  # and others that the terminal leaves out

    @classmethod
    def of(cls, standings: Standings) -> Board:
        def sheets(makers: Sequence[Callable[[Standings], Iterator[Sheet]]]) -> list[Sheet]:
            return [sheet for make in makers for sheet in make(standings)] if standings.methods else []

        return cls(
            standings,
            leaderboard_sheet(standings),
            absences(standings.table),
            sheets((grid_sheets, *OF_TESTS)),
            sheets((duel_sheets, *OF_TRAINING)),
        )

    @property
    def further(self) -> list[Sheet]:
        return [*self.of_tests, *self.of_training]


@dataclass(frozen=True)
class Content:
    results: Results

    @property
    def record(self) -> RunRecord:
        return self.results.record

    @cached_property
    def facts(self) -> list[str]:
        study = self.record.study
        return [
            *([f"Study: “{study.name}”, as run by wearbench."] if study.name else []),
            *reference_facts(self.results),
            *(
                f"Data set {words.dataset_label(name, data)}: {data_summary(data)}."
                for name, data in self.record.datasets.items()
            ),
            *([f"Budget: {BUDGETS.get(study.budget, study.budget)}."] if self._budget_matters else []),
            f"Hardware: {hardware_summary(self.record.hardware)}.",
        ]

    @property
    def _budget_matters(self) -> bool:
        return self.record.study.budget != "standard" or any(entry.network for entry in self.record.entries)

    @cached_property
    def joined(self) -> list[Sheet]:
        return list(joined_sheets(self.results))

    @cached_property
    def overall(self) -> list[Sheet]:
        return [overall_sheet(ranking) for ranking in self.results.tables.rankings]

    @cached_property
    def findings(self) -> list[Passage]:
        return findings_of(self.results)

    @cached_property
    def boards(self) -> list[Board]:
        return [Board.of(standings) for standings in in_reading_order(self.results)]

    @cached_property
    def published(self) -> list[Sheet]:
        return [rerun.sheet for rerun in reruns_of(self.results)]

    @cached_property
    def sizes(self) -> list[Sheet]:
        return [sizes_sheet(sizes) for sizes in training_sizes(self.results.standings)]

    @cached_property
    def ranks(self) -> list[Sheet]:
        return [ranks_sheet(across) for across in self.results.across]

    @cached_property
    def glossary(self) -> dict[str, str]:
        of_tables = [sheet for board in self.boards for sheet in (board.sheet, *board.further)]
        return glossary_of([*self.overall, *of_tables, *self.ranks])

    @cached_property
    def legend(self) -> dict[str, str]:
        return legend_of(self.results.standings)

    @cached_property
    def data_notes(self) -> list[Passage]:
        """Each remark once, under all the data sets that it holds for: variants of one share most."""
        holders: dict[str, list[str]] = {}
        for name, data in self.record.datasets.items():
            for remark in dict.fromkeys([*data.suspicions, *data.findings, *data.notes]):
                holders.setdefault(remark, []).append(words.dataset_label(name, data))
        remarks: dict[str, list[str]] = {}
        for remark, datasets in holders.items():
            remarks.setdefault(" · ".join(datasets), []).append(remark)
        return [Passage(subject, own) for subject, own in remarks.items()]

    @cached_property
    def methods(self) -> tuple[str, list[str]]:
        return methods_paragraph(self.results)


def in_reading_order(results: Results) -> list[Standings]:
    """Clean tables first, then leaky ones, then those without a score."""
    return sorted(results.standings, key=lambda each: (not each.methods, bool(each.table.record.leaky)))


def legend_of(every: Sequence[Standings]) -> dict[str, str]:
    """What each row stands for. A name that means different things in different tables is given for each."""
    places: dict[str, dict[str, list[str]]] = {}
    for standings in every:
        for method in standings.table.entries:
            if meaning := " ".join(meaning_of(standings, method)):
                places.setdefault(method, {}).setdefault(meaning, []).append(words.table_label(standings.table))
    rows: dict[str, list[str]] = {}
    for method, meanings in places.items():
        for meaning, tables in meanings.items():
            name = f"{method} (in {words.listing(tables, 2)})" if len(meanings) > 1 else method
            rows.setdefault(meaning, []).append(name)
    return {words.listing(named): meaning for meaning, named in rows.items()}


def meaning_of(standings: Standings, method: str) -> Iterator[str]:
    """A row's summary, and what its fits noted."""
    table = standings.table
    if summary := table.entries[method].summary:
        yield summary
    noted = (fit["notes"] for fit in table.diagnostics.get(method, ()) if isinstance(fit.get("notes"), list))
    yield from list(dict.fromkeys(str(note) for notes in noted for note in notes))[:MOST_IN_LEGEND]
