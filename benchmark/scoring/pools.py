"""Which tables may be averaged together, and which of them are the same evidence."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..data.load import CARD_SUFFIXES
from .standings import Standings
from .table import Table


@dataclass(frozen=True)
class Pool:
    """The tables of one task and split: all clean or all leaky, and all real or all simulated."""

    task: str
    split: str
    leaky: bool
    members: Sequence[Standings]
    apart: Sequence[Standings]  # tables of that task and split that may not be averaged with these

    @property
    def table(self) -> Table:
        """The first of its tables, for what they share."""
        return self.members[0].table

    @property
    def simulated(self) -> bool:
        return self.table.data.simulated

    @cached_property
    def families(self) -> list[list[int]]:
        """The positions of the members, with variants of one data set together."""
        families: list[list[int]] = []
        marks = [_marks_of_origin(member.table) for member in self.members]
        for position, own in enumerate(marks):
            related = [family for family in families if any(own & marks[other] for other in family)]
            merged = [*(other for family in related for other in family), position]
            families = [*(family for family in families if family not in related), sorted(merged)]
        return sorted(families)


def pools_of(every: Iterable[Standings]) -> list[Pool]:
    """One for each task and split that was run on several data sets, or that has published rows.

    Where a task has real data, its simulated data stays out. Where published rows stand in some tables, the other
    tables stay out: those methods had no chance to run there.
    """
    scored = [standings for standings in every if standings.table.baseline]
    with_real_data = {each.table.record.task for each in scored if not each.table.data.simulated}
    alike: dict[tuple[str, str, bool], list[Standings]] = {}
    for standings in scored:
        record = standings.table.record
        alike.setdefault((record.task, record.pooled_as or record.split, bool(record.leaky)), []).append(standings)
    pools = []
    for (task, split, leaky), tables in alike.items():
        members = [each for each in tables if not (each.table.data.simulated and task in with_real_data)]
        joined = [each for each in members if each.table.is_joined]
        members = joined or members
        if joined or (members and len({each.table.record.dataset for each in tables}) > 1):
            apart = [each for each in tables if not any(each is member for member in members)]
            pools.append(Pool(task, split, leaky, members, apart))
    return pools


def _marks_of_origin(table: Table) -> set[str]:
    """Variants of one data set share at least one of these, however a study has named them."""
    data = table.data
    # Two cards may have the same words, and yet name tables in different folders.
    files = {checksum for name, checksum in data.files.items() if not name.lower().endswith(CARD_SUFFIXES)}
    return {data.source or table.record.dataset.partition(":")[0], data.checksum, *files}
