"""The tasks `wear` and `state`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..data.wear import wear_states
from ..errors import NotApplicable
from .kind import Labels, register_task

if TYPE_CHECKING:
    from ..data.dataset import Dataset

NAME = "wear"


@register_task(NAME, from_wear=True, trend="rises")
def wear(dataset: Dataset) -> Labels:
    """How worn the tool is, in the data set's unit."""
    measured = dataset.table["wear"]
    if measured.isna().all():
        raise NotApplicable("The data set has no wear.")
    return Labels(measured.to_numpy(dtype=float), unit=dataset.unit)


@register_task("state", noun="wear state", output="classes", from_wear=True, trend="rises")
def state(dataset: Dataset) -> Labels:
    """Between which of the data set's thresholds the wear lies."""
    measured = wear(dataset).values
    if not dataset.states:
        raise NotApplicable("The data set has no state thresholds.")
    if reason := dataset.why_one_state():
        raise NotApplicable(reason)
    edges = [f"{edge:g}" for edge in dataset.states]
    spans = [f"below {edges[0]}", *map("{} to {}".format, edges, edges[1:]), f"from {edges[-1]}"]
    return Labels(wear_states(measured, dataset.states), tuple(f"{span} {dataset.unit}".strip() for span in spans))
