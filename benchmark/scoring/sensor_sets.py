"""Which sensors are worth buying: rows that differ in their channels alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .many import level_for_each
from .paired import Difference
from .standings import Standings

TOLERANCE = 0.1


@dataclass(frozen=True)
class SensorSets:
    """One method with several sets of sensors."""

    method: str  # without its channels
    rows: Sequence[str]  # best first
    smaller: Sequence[str]  # the rows with fewer sensors than the best
    enough: str | None  # the smallest of those that is shown to be within the tolerance of the best
    ruled_out: Sequence[str]  # those that are shown not to be


def sensor_sets(standings: Standings) -> Iterator[SensorSets]:
    families: dict[str, list[str]] = {}
    for method in standings.fair:
        entry = standings.table.entries[method]
        if entry.channels:
            families.setdefault(entry.variant_of or method, []).append(method)
    for family, rows in families.items():
        if len({frozenset(standings.table.entries[row].channels) for row in rows}) > 1:
            yield _compared(standings, family, rows)


def _compared(standings: Standings, family: str, rows: Sequence[str]) -> SensorSets:
    table = standings.table
    sizes = {row: len(table.entries[row].channels) for row in rows}
    smaller = sorted((row for row in rows if sizes[row] < sizes[rows[0]]), key=sizes.__getitem__)
    if not (smaller and standings.testable):
        return SensorSets(family, rows, smaller, None, ())
    bar = standings.methods[rows[0]].totals.score.times(1 + table.kind.sign * TOLERANCE)
    gaps = {row: Difference(standings.methods[row].totals.score, bar, table.blocks) for row in smaller}
    level = level_for_each(list(gaps.values()))
    within = [row for row, gap in gaps.items() if gap.favours_a and gap.p < level]
    ruled_out = [row for row, gap in gaps.items() if not gap.favours_a and gap.p < level]
    return SensorSets(family, rows, smaller, within[0] if within else None, ruled_out)
