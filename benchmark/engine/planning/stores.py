"""Loads a study's data sets, each with the store of its views."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...arrays import Array
from ...cache import Cache
from ...data.checks.duplicates import copies_between
from ...data.load import load_dataset
from ...errors import BenchError
from ...study import Study
from ..caching.fingerprints import Fingerprints
from ..caching.view_store import ViewStore


class Stores:
    """Loads each data set once, however many parts and teachers name it."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.cache = Cache(study.cache_dir)
        self.code = Fingerprints(self.cache)
        self._loaded: dict[Any, ViewStore] = {}
        self._copies: dict[tuple[ViewStore, ViewStore], tuple[Array, Array]] = {}

    def of(self, given: Any) -> ViewStore:
        """From a name, a card, a DataFrame or a data set; or a pair of a row name and any of those."""
        name, source = given if isinstance(given, tuple) else (None, given)
        key = (name, source if isinstance(source, str) else id(source))
        if key not in self._loaded:
            dataset = load_dataset(source, self.study.data_dir, self.cache.root)
            named = replace(dataset, name=str(name or dataset.name))
            self._loaded[key] = ViewStore(named, self.cache, self.code, self.study.timeout, self.study.memory)
        return self._loaded[key]

    def by_name(self, given: Iterable[Any]) -> dict[str, ViewStore]:
        """One store for each name that rows will have."""
        named: dict[str, ViewStore] = {}
        for store in map(self.of, given):
            first = named.setdefault(store.dataset.name, store)
            if first is not store and not _same(first, store):
                raise BenchError(f'Two data sets are named "{store.dataset.name}". Give each a name of its own.')
        return named

    def copies(self, one: ViewStore, other: ViewStore) -> tuple[Array, Array]:
        """Pairs of positions, in two surveyed data sets, of recordings with the same origin or content."""
        if (one, other) not in self._copies:
            self._copies[one, other] = copies_between((one.dataset, one.surveys), (other.dataset, other.surveys))
        return self._copies[one, other]


def _same(one: ViewStore, other: ViewStore) -> bool:
    ours, theirs = one.dataset, other.dataset
    same_labels = (ours.states, ours.limit, ours.cap) == (theirs.states, theirs.limit, theirs.cap)
    return one.content == other.content and same_labels and ours.table.equals(theirs.table)
