"""What follows from several tables together, worked out once for every output."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from .across import Across, across_datasets
from .overall import Overall
from .pools import Pool, pools_of
from .standings import Standings


@dataclass(frozen=True)
class Tables:
    standings: Sequence[Standings]

    @cached_property
    def pools(self) -> list[Pool]:
        return pools_of(self.standings)

    @cached_property
    def rankings(self) -> list[Overall]:
        """The overall ranking of each task and split, clean ones first."""
        return [Overall.of(pool) for pool in sorted(self.pools, key=lambda pool: pool.leaky)]

    @cached_property
    def across(self) -> list[Across]:
        return across_datasets(self.pools)
