"""Asks the fitted model about new cuts, each with as much of its tool's history as the model reads."""

from __future__ import annotations

import bisect
import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..engine.caching.requests import Request
from ..learning.learner import Prediction
from ..learning.model import Model
from ..learning.ragged import Ragged
from ..learning.rows import Rows
from .needs import Needs
from .tools.life import Cut, Life

SMALL_ITEMS = 2**16  # bytes. These are kept in any case, so that an inspection can be entered later


@dataclass(frozen=True)
class Sequel:
    """Cuts that the model takes as one tool's life, and the wear that each reveals."""

    cuts: list[Cut]
    inspected: list[float]


@dataclass(frozen=True)
class Predictor:
    model: Model
    needs: Needs
    requests: Mapping[str, Request]
    own_clock: bool

    def predict(self, wanted: Sequence[tuple[Life, Cut]]) -> dict[Cut, Prediction]:
        """A prediction of one row for each of these cuts, which come in the order of their arrival."""
        waiting = {cut for _, cut in wanted}
        found: dict[Cut, Prediction] = {}
        together: list[Sequel] = []
        for life, cut in reversed(wanted):  # the latest cut's history holds most of the others
            if cut not in waiting:
                continue
            sequel = self._sequel(life, cut)
            count = len(waiting)
            waiting.difference_update(sequel.cuts)
            if len(sequel.cuts) > 1 and len(waiting) == count - 1:
                found[cut] = self.model.predict_last(self._rows([sequel]))
            else:
                together.append(sequel)
        if together:
            prediction = self.model.predict(self._rows(together))
            for row, cut in enumerate(cut for sequel in together for cut in sequel.cuts):
                found.setdefault(cut, prediction.take(np.array([row])))
        return found

    def can_drop_items(self, cut: Cut) -> bool:
        """Whether no later prediction will read this cut's views."""
        if not cut.is_usable:
            return True
        if self._reads_life or not math.isnan(cut.wear):
            return False
        return sum(items.nbytes for items in cut.items.values()) > SMALL_ITEMS

    @property
    def _reads_life(self) -> bool:
        return self.needs.history or self.model.task.monotone

    def _sequel(self, life: Life, cut: Cut) -> Sequel:
        inspections = [each for each in life.inspected if each.number < cut.number and not each.is_stray]
        if not (self._reads_life or inspections):
            return Sequel([cut], [math.nan])
        cuts = life.history(cut)
        numbers = [each.number for each in cuts]
        inspected = [math.nan] * len(cuts)
        for each in inspections:
            # One that came with an unsound recording counts for the last sound one before it.
            place = bisect.bisect_right(numbers, each.number) - 1
            if place >= 0 and (cuts[place].items or not self.requests):
                inspected[place] = each.wear
        return Sequel(cuts, inspected)

    def _rows(self, sequels: Sequence[Sequel]) -> Rows:
        cuts = [cut for sequel in sequels for cut in sequel.cuts]
        lengths = [len(sequel.cuts) for sequel in sequels]
        ages = np.array([cut.age for cut in cuts])
        places = np.concatenate([np.arange(1.0, length + 1) for length in lengths])
        order = places if self.own_clock or np.isnan(ages).any() else ages
        tools = np.repeat(np.arange(len(sequels)), lengths).astype(str)
        views = {name: self._ragged(name, cuts) for name in self.requests}
        return replace(
            Rows.new(tools, np.arange(len(cuts)).astype(str), order),
            inspected=np.concatenate([sequel.inspected for sequel in sequels]),
            clock=ages if self.needs.clock else None,
            settings={name: np.array([cut.settings[name] for cut in cuts]) for name in self.needs.settings},
            sensors=views.get("sensors"),
            pooled=views.get("pooled"),
        )

    def _ragged(self, name: str, cuts: Sequence[Cut]) -> Ragged:
        """A cut whose items were dropped only holds its place, and is given the first that remain."""
        items = [cut.items[name] for cut in cuts if cut.items]
        has_items = np.array([bool(cut.items) for cut in cuts])
        counts = np.array([len(each) for each in items])
        own = np.where(has_items, has_items.cumsum() - 1, 0)
        stop: Array = counts.cumsum()[own]
        request = self.requests[name]
        names = self.needs.features or request.names(self.needs.channels)
        values = functools.cache(functools.partial(np.concatenate, items))
        return Ragged(values, stop - counts[own], stop, names, request.windowing)
