"""Computes views in one pass over the recordings, a few at a time, and stores each as a file to memory-map."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array
from ...cache import Cache, digest
from ...data.dataset import Dataset, Source
from ...data.survey import Survey, feature_digests
from ...errors import BenchError
from ...learning.rows import Ragged
from ...learning.views import View
from ...registry import OWN_PACKAGES
from ..running.calls import Call, Executor, Failure
from ..running.progress import progress
from .fingerprints import HARNESS, Fingerprints
from .requests import Request, read_recordings
from .stored import Stored, Writer

BATCH = 6  # recordings a call
HASHING_THREADS = 4
LEAST_READING = 60  # seconds a recording, under any --timeout: every method needs the pass that reads them
READER_CODE = f"{HARNESS}.data.formats.signal_files"  # what a data set's own reader may call
SIGNAL_CODE = [f"{HARNESS}.signals.{name}" for name in ("gaps", "steady", "noise", "denoise")]


class ViewStore:
    """The stored views of one data set."""

    def __init__(
        self,
        dataset: Dataset,
        cache: Cache,
        code: Fingerprints,
        timeout: float | None = None,
        memory: float | None = None,
    ) -> None:
        self.dataset, self.cache, self.code, self.timeout, self.memory = dataset, cache, code, timeout, memory
        self.definition = functools.cache(code.definition)
        self.ready: dict[Request, Ragged | Failure] = {}
        self.surveys: list[Survey] | None = None
        signals, features = dataset.signals, dataset.features
        paths = [each.path for each in (signals.sources if signals else ()) if isinstance(each, Source)]
        files = dict.fromkeys([*dataset.files, *paths])
        with ThreadPoolExecutor(HASHING_THREADS) as threads:
            self.checksums = dict(zip(files, threads.map(self._checksum, files), strict=True))
        if signals is not None:
            sources = [self._source_digest(source) for source in signals.sources]
            self.content = digest(sources, signals.channels, signals.picked, signals.rate, signals.steady)
        else:
            self.content = "" if features is None else digest(list(features), features.to_numpy(float))

    def key(self, request: Request) -> str:
        """Covers the recordings' content, the view and its code. Labels play no part."""
        code = self.definition(type(request.view)), self._own_code()
        return digest(self.content, request, *code, *map(self.key, request.parts))

    @functools.cached_property
    def digests(self) -> Array:
        """Equal for recordings with the same content, and empty where that is unknown. Needs `prepare` first."""
        if self.surveys is not None:
            return np.array([survey.digest for survey in self.surveys])
        features = self.dataset.features
        return np.array(
            [""] * len(self.dataset.table) if features is None else feature_digests(features.to_numpy(float))
        )

    def prepare(self, requests: Iterable[Request], executor: Executor) -> None:
        """Survey the recordings, and compute whichever of these views the cache lacks."""
        missing = [request for request in dict.fromkeys(requests) if not self._load(request)]
        if joined := [request for request in missing if request.parts]:
            self.prepare([part for request in missing for part in request.parts or [request]], executor)
            for request in joined:
                self._join(request)
            return
        if self.dataset.signals is None:
            for request in missing:
                assert self.dataset.features is not None
                with contextlib.closing(Writer(self.cache)) as writer:
                    for row in self.dataset.features.to_numpy(float):
                        writer.add(row[None])
                    self._store(request, writer)
            return
        survey_key = digest("surveys", self.content, self._own_code())
        stored = self.cache.read("views", survey_key)
        self.surveys = stored and [Survey(**survey) for survey in stored]
        # A plugin's view has a pass to itself, so that its crash takes nothing else with it.
        built_in = [request for request in missing if type(request.view).__module__.startswith(f"{HARNESS}.")]
        if built_in or not stored:
            surveys = self._pass(built_in, executor, alone=False)
            if isinstance(surveys, Failure):
                raise BenchError(f"{self.dataset.name}: {surveys.reason}")
            self.surveys = surveys
            self.cache.write("views", survey_key, [asdict(survey) for survey in surveys])
        for request in missing:
            if request not in self.ready and isinstance(
                failure := self._pass([request], executor, alone=True), Failure
            ):
                self.ready[request] = failure

    def ragged(self, requests: Mapping[str, Request], executor: Executor) -> dict[str, Ragged]:
        """These views, computed if need be. Raises where one fails."""
        self.prepare(requests.values(), executor)
        found = {name: self.ready[request] for name, request in requests.items()}
        if failures := [view.reason for view in found.values() if isinstance(view, Failure)]:
            raise BenchError(failures[0])
        return {name: view for name, view in found.items() if isinstance(view, Ragged)}

    def _pass(self, requests: list[Request], executor: Executor, *, alone: bool) -> list[Survey] | Failure:
        signals = self.dataset.signals
        assert signals is not None
        surveys: list[Survey] = []
        failures: list[Failure] = []
        seconds = self.timeout and (self.timeout if alone else max(self.timeout, LEAST_READING))
        readers = {each.reader.__module__ for each in signals.sources if isinstance(each, Source)}
        foreign = sorted(name for name in readers if name.partition(".")[0] not in OWN_PACKAGES)
        family = f"view {type(requests[0].view)}" if alone else " ".join(foreign)
        terms = Call(list, None, self.memory if alone else None, self.code.snapshot, family=family)

        def calls() -> Iterator[tuple[int, Call]]:
            for number, begin in enumerate(range(0, len(signals.sources), BATCH)):
                batch = replace(signals, sources=signals.sources[begin : begin + BATCH])
                if not failures:
                    read = functools.partial(read_recordings, batch, requests)
                    yield number, replace(terms, function=read, seconds=seconds and seconds * len(batch.sources))

        with contextlib.ExitStack() as stack:
            advance = stack.enter_context(progress(f"Reading {self.dataset.name}", len(signals.sources)))
            writers = {request: stack.enter_context(contextlib.closing(Writer(self.cache))) for request in requests}
            for outcome in _in_order(executor.run(calls())):
                if isinstance(outcome, Failure):
                    failures.append(outcome)
                    continue
                advance(len(outcome))
                for survey, views in outcome:
                    surveys.append(survey)
                    for request, items in zip(requests, views, strict=True):
                        if isinstance(items, Failure):
                            self.ready.setdefault(request, items)
                        else:
                            writers[request].add(items)
            if failures:
                return failures[0]
            for request in requests:
                if request not in self.ready:
                    self._store(request, writers[request])
        return surveys

    def _join(self, request: Request) -> None:
        found = [self.ready[part] for part in request.parts]
        if failures := [part for part in found if isinstance(part, Failure)]:
            self.ready[request] = failures[0]
            return
        parts = [part for part in found if isinstance(part, Ragged)]
        with contextlib.closing(Writer(self.cache)) as writer:
            for row in range(len(parts[0].start)):
                writer.add(np.hstack([part.values[part.start[row] : part.stop[row]] for part in parts]))
            self._store(request, writer)

    def _store(self, request: Request, writer: Writer) -> None:
        layout = writer.finish()
        self.cache.write("views", self.key(request), layout)
        self.ready[request] = self._ragged(request, layout)

    def _load(self, request: Request) -> bool:
        layout = None if request in self.ready else self.cache.read("views", self.key(request))
        if layout:
            path = self.cache.path("arrays", layout["sha256"])
            if path.is_file() and self.cache.checksum(path) == layout["sha256"]:
                self.ready[request] = self._ragged(request, layout)
        return request in self.ready

    def _ragged(self, request: Request, layout: dict[str, Any]) -> Ragged:
        stop = np.cumsum(layout["counts"])
        stored = Stored(self.cache.path("arrays", layout["sha256"]), layout["dtype"], (int(stop[-1]), *layout["item"]))
        return Ragged(stored, stop - layout["counts"], stop, self._names(request.view), request.cut)

    def _names(self, view: View) -> tuple[str, ...]:
        signals, features = self.dataset.signals, self.dataset.features
        return view.names(signals.channels) if signals else tuple(map(str, () if features is None else features))

    def _own_code(self) -> str:
        """What stands between a file's samples and a view. The rest of the engine plays no part."""
        files = [self.code.file(name) for name in (__name__, Request.__module__, Stored.__module__, Survey.__module__)]
        return digest(files, [self.code.module(name) for name in SIGNAL_CODE])

    def _source_digest(self, source: Source | Array) -> str:
        if not isinstance(source, Source):
            return digest(np.asarray(source))
        code = self.definition(source.reader), self.code.module(READER_CODE)
        return digest(self.checksums[source.path], code, source.arguments)

    def _checksum(self, path: Path) -> str:
        try:
            return self.cache.checksum(path)
        except OSError as error:
            raise BenchError(f"{path} cannot be read: {error.strerror}.") from error


def _in_order(outcomes: Iterable[tuple[int, Any]]) -> Iterator[Any]:
    early, due = {}, 0
    for number, outcome in outcomes:
        early[number] = outcome
        while due in early:
            yield early.pop(due)
            due += 1
