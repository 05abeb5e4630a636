"""Another data set for a method to learn from, such as a teacher's, cleared of each fold's test tools."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...learning.rows import Ragged, Rows
from ...learning.task import SideData
from ..caching.cache import digest
from ..caching.requests import Request
from ..caching.view_store import ViewStore
from .contests import labelled_rows


@dataclass(frozen=True)
class Side:
    """The other data set, in the method's view."""

    views: ViewStore
    request: Request
    rows: Rows
    twins: dict[str, set[str]]  # for each tool of the study's data set, the tools here that are the same specimen

    @classmethod
    def of(cls, views: ViewStore, request: Request, task: str, own: ViewStore) -> Side:
        rows = labelled_rows(views.dataset, "fault" if task == "fault" else "wear")
        return cls(views, request, rows, _twins(own, views))

    @property
    def digest(self) -> str:
        twins = sorted((tool, sorted(others)) for tool, others in self.twins.items())
        labels = self.rows.y, self.views.dataset.states, self.views.dataset.classes
        return digest(self.views.key(self.request), self.rows.tool, self.rows.order, *labels, twins)

    def for_fold(self, train: Rows, test: Rows) -> SideData:
        """Of a tested tool's twin, only those recordings stay that the fold itself trains on and does not test."""
        kept = np.ones(len(self.rows), bool)
        given = train.labelled | ~train.target  # labels that the split withholds are kept from the teacher too
        for tool in self.twins.keys() & {*test.tool, *train.tool[~given]}:
            allowed = np.setdiff1d(train.order[given & (train.tool == tool)], test.order[test.tool == tool])
            kept &= ~np.isin(self.rows.tool, list(self.twins[tool])) | np.isin(self.rows.order, allowed)
        sensors, dataset = self.views.ready[self.request], self.views.dataset
        assert isinstance(sensors, Ragged)
        rows = replace(self.rows, sensors=sensors, clock=None, settings={}).take(kept)
        return SideData(dataset.name, rows, dataset.states, dataset.classes, digest(self.digest, kept))


def _twins(own: ViewStore, other: ViewStore) -> dict[str, set[str]]:
    """Tools that share a recording's content, or their name and their number of recordings, as two exports would."""
    own_tools, other_tools = own.dataset.table["tool"], other.dataset.table["tool"]
    holders: dict[str, set[str]] = {}
    for content, tool in zip(other.digests, other_tools, strict=True):
        holders.setdefault(content, set()).add(tool)
    sizes = other_tools.value_counts()
    twins = {tool: {tool} for tool, size in own_tools.value_counts().items() if sizes.get(tool) == size}
    for content, tool in zip(own.digests, own_tools, strict=True):
        if content and content in holders:
            twins.setdefault(tool, set()).update(holders[content])
    return twins
