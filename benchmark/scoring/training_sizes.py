"""Scores against the number of training tools: tables that differ in `train=` alone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .standings import Standings
from .table import Table


@dataclass(frozen=True)
class TrainingSizes:
    by_tools: Mapping[int, Standings]  # from the fewest tools to the most

    @property
    def largest(self) -> Standings:
        return self.by_tools[max(self.by_tools)]


def training_sizes(every: Iterable[Standings]) -> list[TrainingSizes]:
    families: dict[tuple[object, ...], list[Standings]] = {}
    for standings in every:
        record = standings.table.record
        if standings.methods and len(standings.table.folds):
            key = record.dataset, record.task, record.variant_of or record.split, record.inspect
            families.setdefault(key, []).append(standings)
    several = (family for family in families.values() if len(family) > 1)
    by_tools = ({_training_tools(each.table): each for each in family} for family in several)
    return [TrainingSizes(dict(sorted(sizes.items()))) for sizes in by_tools if len(sizes) > 1]


def _training_tools(table: Table) -> int:
    """In a typical fold."""
    folds = table.folds
    by_fold = (folds["train"] > 0).groupby([folds["repeat"], folds["fold"]]).sum()
    return round(float(by_fold.median()))
