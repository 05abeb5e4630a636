"""The task `rul`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .kind import Labels, register_task

if TYPE_CHECKING:
    from ..data.dataset import Dataset


@register_task("rul", noun="life left", from_end=True, trend="falls")
def rul(dataset: Dataset) -> Labels:
    """Remaining useful life: how long the tool has left, in the unit of the clock."""
    values, at_least = dataset.life_left()
    return Labels(values, unit=dataset.clock_unit, at_least=at_least)
